package cluster

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/olmcompat/olmcompat/internal/faulty"
)

// judge is an OLM whose catalog holds some trials.
type judge interface {
	// begin installs the old release, and then lets OLM go for the new one.
	begin(t *testing.T, tr trial)
	// verdict says whether OLM has made the hop, and else what it has against it so far.
	verdict(t *testing.T, tr trial) (made bool, complaints string)
	// end takes the trial from OLM, which would retry a refused one at the others' cost.
	end(t *testing.T, tr trial)
}

func TestOLMv0RefusesEachFaultAndAcceptsItsTwin(t *testing.T) {
	trials := trialsFor(t, func(c faulty.Case) (refuses, canJudge bool) { return c.V0, !c.NeedsPods }, reasonsV0)
	// The catalog operator makes five requests a second, and no flag changes that.
	hold(t, trials, 6, startJudgeV0)
}

func TestOLMv1RefusesEachFaultAndAcceptsItsTwin(t *testing.T) {
	// OLM v1 unpacks a bundle itself, so it shows most faults that take a pod under v0.
	trials := trialsFor(t, func(c faulty.Case) (refuses, canJudge bool) {
		return c.V1 != changedSinceOurV1[c.Name], !c.NeedsPods || !c.V1 || reasonsV1[c.Name] != ""
	}, reasonsV1)
	// The controller works on one extension at a time.
	hold(t, trials, 2, startJudgeV1)
}

// trialsFor takes each fault that either OLM refuses, and each distinct twin.
func trialsFor(
	t *testing.T,
	claim func(faulty.Case) (refuses, canJudge bool),
	reasons map[string]string,
) (trials []trial) {
	twins, used := map[string]bool{}, 0
	for _, c := range faulty.Cases() {
		refuses, canJudge := claim(c)
		if !canJudge || !c.V0 && !c.V1 {
			continue
		}
		reason, known := reasons[c.Name]
		if known != refuses {
			t.Errorf("%s: a fault has a reason here if, and only if, its case says that this OLM refuses it", c.Name)
		}
		if known {
			used++
		}
		trials = append(trials, trial{c, true, reason})
		twin := trial{Case: c}
		if key := fmt.Sprint(c.OwnNamespace, contents(t, twin.write(t, "twin"))); !twins[key] {
			twins[key] = true
			trials = append(trials, twin)
		}
	}
	if used != len(reasons) {
		t.Errorf("%d of the reasons are for no case that is tried", len(reasons)-used)
	}
	return trials
}

func contents(t *testing.T, bundles fs.FS) map[string]string {
	files, err := fs.Glob(bundles, "*/*/*")
	must(t, err)
	texts := map[string]string{}
	for _, file := range files {
		data, err := fs.ReadFile(bundles, file)
		must(t, err)
		texts[file] = string(data)
	}
	return texts
}

// hold deals the trials out to some clusters, each of which tries a few at a time.
func hold(t *testing.T, trials []trial, clusters int, start func(*cluster, []trial) judge) {
	const atOnce = 3
	t.Parallel()
	for n := range clusters {
		share := trials[n*len(trials)/clusters : (n+1)*len(trials)/clusters]
		t.Run(fmt.Sprint("cluster-", n), func(t *testing.T) {
			j := start(startCluster(t), share)
			var running sync.WaitGroup
			turns := make(chan struct{}, atOnce)
			for _, tr := range share {
				turns <- struct{}{}
				// Not t.Parallel: these mostly wait, and must not take the places of whole clusters.
				running.Go(func() {
					defer func() { <-turns }()
					t.Run(tr.pkg(), func(t *testing.T) { try(t, j, tr) })
				})
			}
			running.Wait()
		})
	}
}

func try(t *testing.T, j judge, tr trial) {
	// Both OLMs try again at once, and a complaint is no refusal if that succeeds.
	const retries = 3 * time.Second
	j.begin(t, tr)
	defer j.end(t, tr)
	var refused time.Time
	eventually(t, func() error {
		made, complaints := j.verdict(t, tr)
		switch {
		case made && tr.reason != "":
			t.Fatalf("OLM made the hop, want a refusal with %q", tr.reason)
		case made:
			return nil
		case tr.reason == "":
			return fmt.Errorf("OLM has not made the hop: %s", complaints)
		case !strings.Contains(complaints, tr.reason):
			return fmt.Errorf("want a refusal with %q, got: %s", tr.reason, complaints)
		case refused.IsZero():
			refused = time.Now()
			t.Log("refused:", complaints)
		}
		if time.Since(refused) < retries {
			return errors.New("OLM may yet make the hop")
		}
		return nil
	})
}
