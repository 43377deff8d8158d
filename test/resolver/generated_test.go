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
		from.Installed = installed{"larder.v" + current, current}
		got := resolverOf(t, output).walk(from).Versions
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

func resolverOf(t *testing.T, output catalog.Output) *olm {
	var text bytes.Buffer
	must(t, fbc.Write(&text, output.Catalog, fbc.JSON))
	resolver, err := startOLM(t, fstest.MapFS{"catalog.json": {Data: text.Bytes()}})
	must(t, err)
	return resolver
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
		walks, hops := compare(t, project, output)
		if hops == 0 {
			t.Error("OLM made no hop at all")
		}
		t.Logf("%s: %d channels, %d walks, %d hops", m.Package, len(output.Channels), walks, hops)
	}
}

// compare subscribes to every channel afresh and from every release, member or not.
func compare(t *testing.T, project *catalog.Project, output catalog.Output) (walks, hops int) {
	resolver := resolverOf(t, output)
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
				s.Installed = installed{from.Name, from.String()}
			}
			walked := resolver.walk(s)
			predicted := predictor.Path(graph.Subscription{OLM: graph.V0, Channel: channel.Name, Installed: from})
			if walked.End != endSettled || !slices.Equal(walked.Versions, version.Strings(predicted.Hops)) {
				t.Errorf("%+v: OLM gives %+v, but path predicts %v and %s", s, walked, predicted.Hops, predicted.End)
			}
			expectGuarantees(t, project.Matrix, output.Target, channel, from, walked)
			walks, hops = walks+1, hops+len(walked.Names)
		}
	}
	return walks, hops
}

// expectGuarantees holds OLM's own hops against the matrix.
func expectGuarantees(
	t *testing.T,
	m *matrix.Matrix,
	target string,
	channel matrix.Channel,
	from *graph.Release,
	walked walk,
) {
	var at *version.Version
	if from != nil {
		at = &from.Version
	}
	for _, text := range walked.Versions {
		to, err := version.Parse(text)
		must(t, err)
		_, withdrawn := m.Withdrawn(to)
		platform, support := m.Target(target).Platform.Versions(), m.SupportOf(to)
		unsupported := !support.Evaluate("", platform).Allows() ||
			slices.ContainsFunc(channel.Lines, func(line axis.Version) bool {
				return support.Evaluate("", platform.And(axis.Versions{m.Operand().Name: line})).Verdict == axis.Unsupported
			})
		barred := at != nil &&
			(to.LT(*at) || slices.ContainsFunc(m.Gates, func(g matrix.Gate) bool { return g.Bars(*at, to) }))
		if withdrawn || unsupported || barred {
			t.Errorf(
				"%s: OLM goes from %v to %s: withdrawn %t, unsupported %t, barred %t",
				channel.Name,
				at,
				to,
				withdrawn,
				unsupported,
				barred,
			)
		}
		at = &to
	}
	unhindered := from != nil && len(m.Gates) == 0 && channel.Rule.Jumps == matrix.JumpsAny &&
		from.Version.LT(channel.Head())
	mustArrive := from == nil || unhindered || slices.ContainsFunc(channel.Members, from.Version.EQ)
	if mustArrive && (at == nil || !at.EQ(channel.Head())) {
		t.Errorf("%s: OLM takes %v to %v, short of the head %s", channel.Name, from, at, channel.Head())
	}
}
