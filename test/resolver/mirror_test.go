package resolver

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/platform"
)

// mirrored is a subscriber of a cluster that is to be mirrored. Each has a namespace of its own.
type mirrored struct {
	name, pkg, channel string
	olm                graph.OLM
	installed          graph.Release
}

func (s mirrored) object() string {
	if s.olm == graph.V1 {
		channels, _ := json.Marshal(
			slices.DeleteFunc([]string{s.channel}, func(name string) bool { return name == "" }),
		)
		return fmt.Sprintf(`{"apiVersion": "olm.operatorframework.io/v1", "kind": "ClusterExtension",
			"metadata": {"name": %q}, "spec": {"namespace": %[1]q, "source": {"catalog": {"packageName": %q, "channels": %s}}},
			"status": {"install": {"bundle": {"name": %q, "version": "%s"}}}}`,
			s.name, s.pkg, channels, s.installed.Name, s.installed)
	}
	return fmt.Sprintf(`{"apiVersion": "operators.coreos.com/v1alpha1", "kind": "Subscription",
		"metadata": {"name": %q, "namespace": %[1]q}, "spec": {"name": %q, "channel": %q, "installPlanApproval": "Manual"},
		"status": {"installedCSV": %q, "currentCSV": %[4]q}}`, s.name, s.pkg, s.channel, s.installed.Name)
}

// wholeCatalog is one target's catalog, as we and as oc-mirror read it.
type wholeCatalog struct {
	target    string
	config    *declcfg.DeclarativeConfig
	graphs    map[string]*graph.Package
	providers *graph.Providers
}

func readWholeCatalogs(t *testing.T, dir string) (all []wholeCatalog) {
	t.Helper()
	targets, err := os.ReadDir(dir)
	must(t, err)
	for _, target := range targets {
		config, err := declcfg.LoadFS(t.Context(), os.DirFS(filepath.Join(dir, target.Name())))
		must(t, err)
		for i, b := range config.Bundles {
			// These are most of a catalog, and the filter does not read them.
			config.Bundles[i].Properties = slices.DeleteFunc(b.Properties, func(p property.Property) bool {
				return p.Type == property.TypeCSVMetadata || p.Type == property.TypeBundleObject
			})
		}
		graphs, providers := graphsIn(t, filepath.Join(dir, target.Name()))
		all = append(all, wholeCatalog{target.Name(), config, graphs, providers})
	}
	return all
}

func graphsIn(t *testing.T, dir string) (map[string]*graph.Package, *graph.Providers) {
	t.Helper()
	catalog, err := fbc.Load(dir, dir)
	must(t, err)
	graphs := map[string]*graph.Package{}
	for _, g := range graph.Packages(catalog) {
		graphs[g.Name] = g
	}
	return graphs, graph.NewProviders(catalog)
}

func (s mirrored) path(graphs map[string]*graph.Package, target string, dependencies bool) graph.Path {
	if graphs[s.pkg] == nil {
		return graph.Path{Outcome: graph.Outcome{End: graph.Failed, Last: &s.installed}}
	}
	return graphs[s.pkg].Path(graph.Subscription{
		OLM:          s.olm,
		Channel:      s.channel,
		Installed:    &s.installed,
		Dependencies: dependencies,
		Platform:     platform.FromName(target),
	})
}

// mirrorRun is what mirror has made for a cluster.
type mirrorRun struct {
	// flags name the cluster and where it goes, and pruned is the output folder.
	flags          []string
	pruned, stderr string
	config         imageSet
	// cuts holds, for each target, the packages of the pruned catalog and of the one that oc-mirror makes.
	cuts map[string]map[string]map[string]*graph.Package
}

// runMirror mirrors a cluster from the first of the catalogs to the last, and has opm validate every result.
func runMirror(t *testing.T, dir string, wholes []wholeCatalog, subscribers []mirrored) mirrorRun {
	t.Helper()
	work := t.TempDir()
	var objects []string
	for _, s := range subscribers {
		objects = append(objects, s.object())
	}
	dump := `{"apiVersion": "v1", "kind": "List", "items": [` + strings.Join(objects, ",\n") + "]}"
	must(t, os.WriteFile(filepath.Join(work, "dump.json"), []byte(dump), 0o666))
	run := mirrorRun{pruned: filepath.Join(work, "pruned"), cuts: map[string]map[string]map[string]*graph.Package{}}
	run.flags = []string{"--from", filepath.Join(work, "dump.json"), "--catalog", dir}
	run.flags = append(run.flags, "--with", "openshift="+wholes[0].target[1:])
	if len(wholes) > 1 {
		run.flags = append(run.flags, "--to", "openshift="+wholes[len(wholes)-1].target[1:])
	}
	const image = "registry.example.com/index:"
	var text string
	text, run.stderr = answer(
		t,
		slices.Concat([]string{"mirror", "-o", run.pruned, "--catalog-image", image + "{target}"},
			run.flags),
	)
	run.config = parseImageSet(t, text)
	for _, c := range run.config.Mirror.Operators {
		target := strings.TrimPrefix(c.Catalog, image)
		whole := wholes[slices.IndexFunc(wholes, func(w wholeCatalog) bool { return w.target == target })]
		filtered := filepath.Join(work, "filtered", target)
		must(t, declcfg.WriteFS(*c.filtered(t, *whole.config), filtered, declcfg.WriteJSON, ".json"))
		run.cuts[target] = map[string]map[string]*graph.Package{}
		for kind, folder := range map[string]string{"pruned": filepath.Join(run.pruned, target), "filtered": filtered} {
			if output, err := exec.Command(testenv.OPM(t), "validate", folder).CombinedOutput(); err != nil {
				t.Fatalf("opm refuses the %s catalog %s: %s", kind, target, output)
			}
			run.cuts[target][kind], _ = graphsIn(t, folder)
		}
	}
	return run
}

// answer runs a command whose answer may be no.
func answer(t *testing.T, args []string) (stdout, stderr string) {
	t.Helper()
	var out, messages bytes.Buffer
	cmd := exec.CommandContext(t.Context(), commandPath, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = t.TempDir(), &out, &messages
	if err := cmd.Run(); err != nil && cmd.ProcessState.ExitCode() != 1 {
		t.Fatalf("olmcompat %s: %v\n%s", args[0], err, &messages)
	}
	return out.String(), messages.String()
}

// expectSameUpgrades compares a subscriber's upgrades in the whole catalog with those in both smaller ones.
// If they end before the head, it also compares them for a cluster whose other catalogs meet every dependency.
func (run mirrorRun) expectSameUpgrades(t *testing.T, whole wholeCatalog, s mirrored) (want graph.Path) {
	t.Helper()
	for _, dependencies := range []bool{true, false} {
		want = s.path(whole.graphs, whole.target, dependencies)
		for _, kind := range []string{"pruned", "filtered"} {
			got := s.path(run.cuts[whole.target][kind], whole.target, dependencies)
			if fmt.Sprint(got.Upgrades) != fmt.Sprint(want.Upgrades) ||
				want.End == graph.AtHead && got.End != graph.AtHead {
				t.Errorf("%v in the %s %s: got %v (%s), want %v (%s)", s, kind, whole.target,
					got.Upgrades, got.Reason, want.Upgrades, want.Reason)
			}
		}
		if want.End == graph.AtHead {
			break
		}
	}
	return want
}

// expectPlanWorks follows the plan through the smaller catalogs. At each step the subscriber may also take all
// that OLM offers, and must find the same upgrades from there in the next catalog.
func (run mirrorRun) expectPlanWorks(t *testing.T, wholes []wholeCatalog, subscribers []mirrored) {
	t.Helper()
	var plan struct {
		Steps []struct{ Action, Name, Operator, Channel string }
	}
	text, _ := answer(t, slices.Concat([]string{"plan", "--format", "json"}, run.flags))
	must(t, json.Unmarshal([]byte(text), &plan))
	for _, s := range subscribers {
		on := 0
		ahead := run.expectSameUpgrades(t, wholes[0], s).Last
		for _, step := range plan.Steps {
			if step.Action == "upgrade-openshift" {
				on++
				if eager := s; ahead.Compare(s.installed) > 0 {
					eager.installed = *ahead
					run.expectSameUpgrades(t, wholes[on], eager)
				}
			} else if step.Name != s.name {
				continue
			}
			if step.Action == "uninstall" {
				break
			}
			switch step.Action {
			case "switch-channel":
				s.channel = step.Channel
			case "upgrade-operator":
				var err error
				s.installed, err = wholes[on].graphs[s.pkg].Find(step.Operator)
				must(t, err)
				for kind, graphs := range run.cuts[wholes[on].target] {
					if graphs[s.pkg].Bundle(s.installed.Name) == nil {
						t.Errorf(
							"the %s %s lacks %s, which the plan installs",
							kind,
							wholes[on].target,
							s.installed.Name,
						)
					}
				}
			}
			ahead = run.expectSameUpgrades(t, wholes[on], s).Last
		}
	}
}

// TestMirrorStrandsNobodyInTheCorpus mirrors each channel entry. A cluster has only one subscriber
// of each channel, since several would keep entries for each other.
func TestMirrorStrandsNobodyInTheCorpus(t *testing.T) {
	t.Parallel()
	dir := testenv.Corpus(t, "catalogs")
	wholes := readWholeCatalogs(t, dir)
	for i, whole := range wholes {
		t.Run(whole.target, func(t *testing.T) {
			var entries, upgradable int
			for round, subscribers := range clustersOfEveryEntry(whole) {
				run := runMirror(t, dir, wholes[i:i+1], subscribers)
				for _, s := range subscribers {
					path := run.expectSameUpgrades(t, whole, s)
					if entries++; len(path.Upgrades) == 0 {
						continue
					}
					upgradable++
					kept := run.cuts[whole.target]["pruned"][s.pkg].Channel(s.channel).Members()
					// A package may have more if another depends on it, or if a dependency of its own is missing.
					reachesHead := s.path(whole.graphs, whole.target, true).End == graph.AtHead
					if len(kept) > len(path.Upgrades) && reachesHead && !isRequired(whole, s.pkg) {
						t.Errorf("%+v needs %v, and the pruned channel has %v", s, path.Upgrades, kept)
					}
				}
				if round%25 == 0 && i+1 < len(wholes) {
					runMirror(t, dir, wholes[i:], subscribers).expectPlanWorks(t, wholes[i:], subscribers)
				}
				must(t, os.RemoveAll(filepath.Dir(run.pruned)))
			}
			t.Logf("%d entries, of which %d can be upgraded", entries, upgradable)
		})
	}
}

func clustersOfEveryEntry(whole wholeCatalog) (clusters [][]mirrored) {
	for _, p := range whole.config.Packages {
		for i, c := range whole.graphs[p.Name].Channels() {
			for round, release := range c.Members() {
				if round == len(clusters) {
					clusters = append(clusters, nil)
				}
				name := fmt.Sprint(p.Name, "-", i)
				clusters[round] = append(clusters[round], mirrored{name, p.Name, c.Name, graph.V0, release})
			}
		}
	}
	return clusters
}

// isRequired reports whether OLM installs a package for the sake of any bundle.
func isRequired(whole wholeCatalog, pkg string) bool {
	for _, g := range whole.graphs {
		for _, release := range g.Releases() {
			pulledIn := whole.providers.Resolve(g, release.Name).PulledIn
			if slices.ContainsFunc(pulledIn, func(p graph.PulledIn) bool { return p.Package() == pkg }) {
				return true
			}
		}
	}
	return false
}
