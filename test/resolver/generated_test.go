package resolver

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

func TestTheExamples(t *testing.T) {
	matrices, err := matrix.LoadAll(testenv.Repo(matrix.Folder), testenv.Repo("examples", "postgres", matrix.Folder))
	must(t, err)
	for _, m := range matrices {
		compareProject(t, m)
	}
}

// Each operator upgrade in a plan must be the one that OLM makes in the catalog of that step's platform.
func TestAPlanAcrossTargets(t *testing.T) {
	file := testenv.Repo("examples", "postgres", matrix.Folder, "larder.yaml")
	m, err := matrix.Load(file)
	must(t, err)
	project, err := catalog.Load(t.Context(), m, catalog.LoadOptions{})
	must(t, err)

	type step struct {
		Action, Operator, Channel string
		With                      map[string]string
	}
	var plan struct {
		Start step
		Steps []step
		Safe  bool
	}
	printed := olmcompat(t, "plan", file, "--format=json", "--operator=1.0.0",
		"--with=postgres=14", "--with=openshift=4.17", "--to=postgres=18", "--to=openshift=4.20")
	must(t, json.Unmarshal([]byte(printed), &plan))

	current := plan.Start.Operator
	upgrades := 0
	for _, step := range plan.Steps {
		if step.Action != "upgrade-operator" {
			continue
		}
		output, err := project.BuildTarget("v" + step.With["openshift"])
		must(t, err)
		from := subscriber{Package: m.Package, Channel: step.Channel}
		from.Installed = installedCSV{"larder.v" + current, current}
		got := resolverFor(t, output).follow(from).Versions
		if len(got) == 0 || got[0] != step.Operator {
			t.Errorf("in %s, OLM takes %s to %v, and the plan to %s", output.Target, current, got, step.Operator)
		}
		current = step.Operator
		upgrades++
	}
	if !plan.Safe || upgrades < 2 {
		t.Errorf("want a safe plan with at least two operator upgrades, got %s", printed)
	}
}

func resolverFor(t *testing.T, output catalog.Output) *resolver {
	var text bytes.Buffer
	must(t, fbc.Write(&text, output.Catalog, fbc.JSON))
	olm, err := startResolver(t, fstest.MapFS{"catalog.json": {Data: text.Bytes()}})
	must(t, err)
	return olm
}

func TestKiali(t *testing.T) {
	for _, table := range []string{"istio-support.2024.yaml", "istio-support.2026.yaml"} {
		t.Run(table, func(t *testing.T) {
			t.Parallel()
			compareProject(t, initMatrix(t, testenv.Corpus(t, "kiali", "bundles"), testenv.Corpus(t, "kiali", table)))
		})
	}
}

func TestSail(t *testing.T) {
	t.Parallel()
	compareProject(t, initMatrix(t, testenv.Corpus(t, "sail", "bundles")))
}

// initMatrix returns the matrix that "olmcompat init" writes for the bundles and the imported files.
func initMatrix(t *testing.T, bundles string, imports ...string) *matrix.Matrix {
	file := filepath.Join(t.TempDir(), "matrix.yaml")
	args := []string{"init", "--bundles", bundles, "--output", file}
	for _, path := range imports {
		args = append(args, "--import", path)
	}
	olmcompat(t, args...)
	m, err := matrix.Load(file)
	must(t, err)
	return m
}

func compareProject(t *testing.T, m *matrix.Matrix) {
	project, err := catalog.Load(t.Context(), m, catalog.LoadOptions{})
	must(t, err)
	outputs, err := project.Build()
	must(t, err)
	for _, output := range outputs {
		paths, upgrades := compareCatalog(t, project, output)
		if upgrades == 0 {
			t.Error("OLM made no upgrade at all")
		}
		t.Logf("%s: %d channels, %d paths, %d upgrades", m.Package, len(output.Channels), paths, upgrades)
	}
}

// compareCatalog compares OLM's upgrades with the predicted ones. It subscribes to each channel with
// nothing installed, and then with each release installed, whether or not the channel has that release.
func compareCatalog(t *testing.T, project *catalog.Project, output catalog.Output) (paths, upgrades int) {
	olm := resolverFor(t, output)
	predictor, err := graph.New(output.Catalog, project.Matrix.Package)
	must(t, err)

	starts := []*graph.Release{nil}
	for _, release := range project.Releases {
		starts = append(starts, &graph.Release{Name: release.Name, Version: release.Version})
	}
	for _, channel := range output.Channels {
		for _, from := range starts {
			s := subscriber{Package: project.Matrix.Package, Channel: channel.Name}
			if from != nil {
				s.Installed = installedCSV{from.Name, from.String()}
			}
			path := olm.follow(s)
			predicted := predictor.Path(graph.Subscription{OLM: graph.V0, Channel: channel.Name, Installed: from})
			if path.End != endSettled || !slices.Equal(path.Versions, version.Strings(predicted.Upgrades)) {
				t.Errorf("%+v: OLM gives %+v, but path predicts %v and %s", s, path, predicted.Upgrades, predicted.End)
			}
			expectGuarantees(t, project.Matrix, output.Target, channel, from, path)
			paths++
			upgrades += len(path.Names)
		}
	}
	return paths, upgrades
}

// expectGuarantees checks the upgrades that OLM made in a channel against the matrix: each one must be
// allowed, and the last must reach the channel's head wherever the matrix promises that.
func expectGuarantees(
	t *testing.T,
	m *matrix.Matrix,
	target string,
	channel matrix.Channel,
	from *graph.Release,
	path upgradePath,
) {
	var current *version.Version
	if from != nil {
		current = &from.Version
	}
	for _, text := range path.Versions {
		next, err := version.Parse(text)
		must(t, err)
		_, withdrawn := m.Withdrawn(next)
		supported := supportsChannel(m, target, channel, next)
		barred := current != nil && isBarred(m, *current, next)
		if withdrawn || !supported || barred {
			t.Errorf("%s: OLM goes from %v to %s: withdrawn %t, supported %t, barred %t",
				channel.Name, current, next, withdrawn, supported, barred)
		}
		current = &next
	}

	head := channel.Head()
	mayJumpToHead := from != nil && len(m.Gates) == 0 && channel.Rule.Jumps == matrix.JumpsAny && from.Version.LT(head)
	mustReachHead := from == nil || mayJumpToHead || slices.ContainsFunc(channel.Members, from.Version.EQ)
	if mustReachHead && (current == nil || !current.EQ(head)) {
		t.Errorf("%s: OLM takes %v to %v, short of the head %s", channel.Name, from, current, head)
	}
}

// supportsChannel reports whether a release supports the target's platform, and each version of the
// operand that the channel is for.
func supportsChannel(m *matrix.Matrix, target string, channel matrix.Channel, release version.Version) bool {
	platform := m.Target(target).Platform.Versions()
	support := m.SupportOf(release)
	for _, line := range channel.Lines {
		running := platform.Merge(axis.Versions{m.Operand().Name: line})
		if support.Evaluate("", running).Verdict == axis.Unsupported {
			return false
		}
	}
	return support.Evaluate("", platform).Allows()
}

// isBarred reports whether an upgrade goes backwards, or past one of the matrix's gates.
func isBarred(m *matrix.Matrix, from, to version.Version) bool {
	return to.LT(from) || slices.ContainsFunc(m.Gates, func(g matrix.Gate) bool { return g.Forbids(from, to) })
}
