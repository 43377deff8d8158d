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

// upgradeRunner has an OLM attempt the upgrades of some cases, which its catalog holds.
// Each method takes the cluster as the case's own subtest sees it.
type upgradeRunner interface {
	// begin installs the old release, and then lets OLM go for the new one.
	begin(c *cluster, uc upgradeCase)
	// progress says whether OLM has made the upgrade, and what OLM has said against it so far.
	progress(c *cluster, uc upgradeCase) (upgraded bool, messages string)
	// end removes the case, since OLM would keep retrying a refused one at the cost of the others.
	end(c *cluster, uc upgradeCase)
}

// startRunner starts an OLM whose catalog holds the cases. It returns the cluster for the runner's methods.
type startRunner func(*cluster, []upgradeCase) (upgradeRunner, *cluster)

func TestOLMv0RefusesEachFaultAndAcceptsItsTwin(t *testing.T) {
	cases := selectCases(t, reasonsV0, func(c faulty.Case) (refuses, testable bool) { return c.V0, !c.NeedsPods })
	// The catalog operator makes five requests a second, and no flag changes that.
	runOnClusters(t, cases, 6, startV0Runner)
}

func TestOLMv1RefusesEachFaultAndAcceptsItsTwin(t *testing.T) {
	cases := selectCases(t, reasonsV1, func(c faulty.Case) (refuses, testable bool) {
		refuses = c.V1 != oppositeInOurV1[c.Name]
		// OLM v1 unpacks a bundle itself, so it shows most faults that take a pod under v0.
		testable = !c.HasDependencies && (!c.NeedsPods || !c.V1 || reasonsV1[c.Name] != "")
		return refuses, testable
	})
	// The controller works on one extension at a time.
	runOnClusters(t, cases, 2, startV1Runner)
}

// selectCases returns a case for each fault that either OLM refuses or is said to accept, and for each distinct twin.
// The function expect says whether this OLM refuses a fault, and whether that can be tested without pods.
func selectCases(
	t *testing.T,
	reasons map[string]string,
	expect func(faulty.Case) (refuses, testable bool),
) (cases []upgradeCase) {
	seenTwins := map[string]bool{}
	usedReasons := 0
	for _, fault := range faulty.Cases() {
		refuses, testable := expect(fault)
		if !testable || !fault.V0 && !fault.V1 && !fault.Accepted {
			continue
		}
		reason, hasReason := reasons[fault.Name]
		if hasReason != refuses {
			t.Errorf("%s: this OLM refuses it: %t, but it has a reason: %t", fault.Name, refuses, hasReason)
		}
		if hasReason {
			usedReasons++
		}
		cases = append(cases, upgradeCase{Case: fault, bad: true, reason: reason})

		if fault.Accepted {
			continue // Its twin would show no more.
		}
		twin := upgradeCase{Case: fault}
		key := fmt.Sprint(fault.OwnNamespace, readBundles(t, twin.write(t, "twin")))
		if !seenTwins[key] {
			seenTwins[key] = true
			cases = append(cases, twin)
		}
	}
	if usedReasons != len(reasons) {
		t.Errorf("%d of the reasons belong to no case that is run", len(reasons)-usedReasons)
	}
	return cases
}

// readBundles returns the text of each file in the bundles of some packages.
func readBundles(t *testing.T, packages map[string]fs.FS) map[string]string {
	texts := map[string]string{}
	for name, bundles := range packages {
		files, err := fs.Glob(bundles, "*/*/*")
		must(t, err)
		for _, file := range files {
			data, err := fs.ReadFile(bundles, file)
			must(t, err)
			texts[name+"/"+file] = string(data)
		}
	}
	return texts
}

// runOnClusters divides the cases among some clusters, each of which runs a few at a time.
func runOnClusters(t *testing.T, cases []upgradeCase, clusters int, start startRunner) {
	const atOnce = 3
	t.Parallel()
	for n := range clusters {
		share := cases[n*len(cases)/clusters : (n+1)*len(cases)/clusters]
		t.Run(fmt.Sprint("cluster-", n), func(t *testing.T) {
			runner, c := start(startCluster(t), share)
			var running sync.WaitGroup
			slots := make(chan struct{}, atOnce)
			for _, uc := range share {
				slots <- struct{}{}
				// These mostly wait. With t.Parallel they would use up the slots that whole clusters need.
				running.Go(func() {
					defer func() { <-slots }()
					t.Run(uc.pkg(), func(t *testing.T) { runCase(c.forSubtest(t), runner, uc) })
				})
			}
			running.Wait()
		})
	}
}

func runCase(c *cluster, runner upgradeRunner, uc upgradeCase) {
	// Both OLMs retry at once, and an error is no refusal if the retry succeeds.
	const timeForRetries = 3 * time.Second
	runner.begin(c, uc)
	defer runner.end(c, uc)
	var refusedAt time.Time
	c.eventually(func() error {
		upgraded, messages := runner.progress(c, uc)
		switch {
		case upgraded && uc.reason != "":
			c.t.Fatalf("OLM made the upgrade, want a refusal with %q", uc.reason)
		case upgraded:
			return nil
		case uc.reason == "":
			return fmt.Errorf("OLM has not made the upgrade: %s", messages)
		case !strings.Contains(messages, uc.reason):
			return fmt.Errorf("want a refusal with %q, got: %s", uc.reason, messages)
		case refusedAt.IsZero():
			refusedAt = time.Now()
			c.t.Log("refused:", messages)
		}
		if time.Since(refusedAt) < timeForRetries {
			return errors.New("OLM may yet make the upgrade")
		}
		return nil
	})
	if uc.Name == "conversion-unserved" {
		c.expectConversionToFail(uc.pkg())
	}
}

// expectConversionToFail shows the harm of a conversion webhook without a Service, which OLM has installed.
func (c *cluster) expectConversionToFail(pkg string) {
	c.eventually(func() error {
		result := run(c.t, c.applyCommand(fmt.Sprintf(
			"{apiVersion: %s.example.com/v0, kind: Panel, metadata: {namespace: default, name: a}}", pkg)))
		if result.status == 0 || !strings.Contains(result.stderr, `service "hooks" not found`) {
			return fmt.Errorf("want the webhook's Service to be missed, got: %s", result)
		}
		return nil
	})
}
