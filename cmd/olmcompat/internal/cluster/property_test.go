package cluster_test

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/cluster"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/projecttest"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// unsafeDumps each have one thing wrong with them, in a lensProject after requireSize.
func unsafeDumps() [][]string {
	atFirst, istio := following("stable", "1.0.0", ""), istiod("1.29.1")
	return [][]string{
		{atFirst, istiod("1.27.0"), istio},
		{atFirst, istio, lens("a", "")},
		{atFirst, istio, crdStoring("v1beta1, v1")},
		{atFirst, istio, operatorGroup("a", "spec: {targetNamespaces: [ops]}")},
		{atFirst, istio, csvStatus("1.0.0", "phase: Failed")},
		{following("stable", "1.0.0", "installPlanRef: {name: plan}"), istio, failedPlan},
		{following("stable", "1.0.0", "conditions: [{type: ResolutionFailed, status: 'True'}]"), istio},
		{following("alpha", "1.0.0", ""), istio},
		{extension("1.0.0", ""), istio},
	}
}

// damage makes a YAML text unreadable: by a slip in its syntax, or by giving one value the wrong type.
// Leaving something out is no damage, since the rest may then describe a sound cluster or bundle.
func damage(t *testing.T, random *rand.Rand, text string) string {
	if random.IntN(3) == 0 {
		lines := strings.Split(text, "\n")
		slip := []string{"a slip: of the: pen", "\t[", `"`, "\x00"}[random.IntN(4)]
		return strings.Join(slices.Insert(lines, random.IntN(len(lines)+1), slip), "\n")
	}
	var root map[string]any
	must(t, yaml.Unmarshal([]byte(text), &root))
	for parent := root; ; {
		key := slices.Sorted(maps.Keys(parent))[random.IntN(len(parent))]
		value := parent[key]
		if list, isList := value.([]any); isList && len(list) > 0 && random.IntN(4) > 0 {
			value = list[random.IntN(len(list))]
		}
		if child, isMap := value.(map[string]any); isMap && len(child) > 0 && random.IntN(4) > 0 {
			parent = child
			continue
		}
		parent[key] = [][]int{{7}}
		break
	}
	damaged, err := json.Marshal(root)
	must(t, err)
	return string(damaged)
}

func TestDamagingAnyInputNeverTurnsUnsafeIntoSafe(t *testing.T) {
	p := lensProject(t, istioRows)
	requireSize(p)
	files := p.Files()
	names := slices.Sorted(maps.Keys(files))
	random := rand.New(rand.NewPCG(20, 1))
	for _, sound := range unsafeDumps() {
		expectAnswer(t, mustCheck(p, cluster.LoadOptions{}, sound...), upgrade.Unsafe)
		for range 40 {
			dump, name := slices.Clone(sound), names[random.IntN(len(names))]
			var damaged string
			if i := random.IntN(2 * len(dump)); i < len(dump) {
				damaged = damage(t, random, dump[i])
				dump[i] = damaged
			} else {
				damaged = damage(t, random, files[name])
				p.Write(name, damaged)
			}
			if report, err := tryCheck(p, cluster.LoadOptions{}, dump...); err == nil && report.Safe() {
				t.Errorf("with this damage:\n%s\n%q is safe:\n%s", damaged, sound, report)
			}
			p.Write(name, files[name])
		}
	}
}

func TestAReusedPackageAnswersLikeANewOne(t *testing.T) {
	p := lensProject(t, istioRows+"targets: [{name: v4.18, operator: 1.0..1.1}, {name: v4.19}]\n")
	requireSize(p)
	reused := loadPackage(p)
	random := rand.New(rand.NewPCG(20, 2))
	dumps := append(unsafeDumps(), objects(following("stable", "1.0.0", ""), istiod("1.29.1")))
	for range 40 {
		dump := slices.Clone(dumps[random.IntN(len(dumps))])
		if release := []string{"", "4.17.0", "4.18.0", "4.19.0"}[random.IntN(4)]; release != "" {
			dump = append(dump, openShift(release))
		}
		got, want := check(t, reused, dump...), check(t, loadPackage(p), dump...)
		if got.String() != want.String() {
			t.Fatalf("reused:\n%s\nnew:\n%s", got, want)
		}
	}
}

func loadPackage(p projecttest.Project) []cluster.Package {
	loaded, _, err := cluster.LoadPackage(p.T.Context(), p.Load().Matrix, cluster.LoadOptions{})
	p.Must(err)
	return []cluster.Package{loaded}
}
