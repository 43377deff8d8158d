package lint_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"sigs.k8s.io/yaml"

	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/lint"
)

func soundObjects() (objects []any) {
	p := project{releases: "1.0.0 form=object\n1.1.0 offers=a related=a annotation=k"}
	sound := p.expand(
		"stable: 1.0.0; 1.1.0 <1.0.0; 1.2.0 <1.1.0 !1.1.1 skipRange: \"<1.2.0\"; 1.1.1\nfast: 1.1.0; 1.2.0 <1.1.0" +
			deprecated + "{schema: olm.channel, name: fast}}\n- {message: Old., reference: {schema: olm.bundle, name: demo.v1.0.0}}",
	)
	for document := range bytes.SplitSeq([]byte(sound), []byte("---\n")) {
		var object any
		if err := yaml.Unmarshal(document, &object); err != nil {
			panic(err)
		}
		objects = append(objects, object)
	}
	return objects
}

// mutate changes one place in a JSON value, at a random depth.
func mutate(random *rand.Rand, value any) any {
	words := []any{
		"",
		nil,
		1.5,
		true,
		[]any{},
		map[string]any{},
		[]any{""},
		[]any{nil},
		"demo",
		"Demo_",
		"stable",
		"fast",
		"1.1.0",
		"v1.1.0",
		"1.1.0+a",
		"<v1",
		"A/B:c:d",
		"e30=",
		"ezs6",
		"demo.v1.0.0",
		"demo.v1.1.0",
		"demo.v1.1.1",
		"demo.v1.2.0",
		[]any{"demo.v1.1.0"},
		[]any{"demo.v1.2.0"},
		"olm.package",
		"olm.channel",
		"olm.bundle",
		"olm.deprecations",
		"olm.gvk",
		"olm.bundle.object",
		"olm.csv.metadata",
	}
	deeper := random.IntN(8) > 0
	switch v := value.(type) {
	case map[string]any:
		keys := slices.Sorted(maps.Keys(v))
		switch {
		case len(keys) > 0 && deeper:
			key := keys[random.IntN(len(keys))]
			if v[key] = mutate(random, v[key]); random.IntN(12) == 0 {
				delete(v, key)
			}
		default:
			added := []string{
				"replaces",
				"skips",
				"skipRange",
				"release",
				"Name",
				"Schema",
				"icon",
				"package",
				"name",
				"properties",
				"keywords",
				"provider",
			}
			v[added[random.IntN(len(added))]] = words[random.IntN(len(words))]
		}
		return v
	case []any:
		if len(v) == 0 {
			break
		}
		switch i := random.IntN(len(v)); {
		case deeper:
			v[i] = mutate(random, v[i])
			return v
		case random.IntN(2) == 0:
			return slices.Delete(v, i, i+1)
		default:
			return append(v, v[i])
		}
	}
	return words[random.IntN(len(words))]
}

func writeMutant(t *testing.T, dir string, sound []byte, seed uint64) []byte {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 0))
	var objects any
	if err := json.Unmarshal(sound, &objects); err != nil {
		t.Fatal(err)
	}
	for range min(seed, 1+seed%2) {
		objects = mutate(random, objects)
	}
	var file []byte
	for _, object := range objects.([]any) {
		if seed%3 == 0 {
			file = append(append(file, "---\n"...), must(yaml.Marshal(object))...)
		} else {
			file = append(append(file, must(json.MarshalIndent(object, "", " "))...), '\n')
		}
	}
	writeFile(t, filepath.Join(dir, "catalog.yaml"), string(file))
	return file
}

func lintRejects(t *testing.T, dir string) (rejects, callsInvalid bool) {
	t.Helper()
	report, err := lint.Run(t.Context(), lint.Options{Catalog: dir})
	invalid := slices.ContainsFunc(report.Findings, func(f diag.Finding) bool {
		return f.Rule == "invalid-catalog" || f.Rule == "multiple-heads" || f.Rule == diag.RuleUnreadable
	})
	return err != nil || report.Fails(diag.Error), invalid
}

// The two calls here are all that opm validate does; the next test runs the program itself.
func TestLintRejectsWhatOPMsLibraryRejects(t *testing.T) {
	dir, sound := t.TempDir(), must(json.Marshal(soundObjects()))
	const seeds = 1000
	rejected := 0
	for seed := range uint64(seeds) {
		file := writeMutant(t, dir, sound, seed)
		config, err := declcfg.LoadFS(t.Context(), os.DirFS(dir))
		if err == nil {
			_, err = declcfg.ConvertToModel(*config)
		}
		switch rejects, callsInvalid := lintRejects(t, dir); {
		case err != nil && !rejects:
			t.Fatalf("seed %d: lint passes what opm rejects: %v\n%s", seed, err, file)
		case err == nil && callsInvalid, seed == 0 && rejects:
			t.Fatalf(
				"seed %d: lint calls invalid what opm passes\n%s\n%s",
				seed,
				text(must(lint.Run(t.Context(), lint.Options{Catalog: dir})).Findings),
				file,
			)
		case err != nil:
			rejected++
		}
	}
	if rejected < seeds/4 || rejected > seeds*9/10 {
		t.Errorf("opm rejected %d of %d mutants, which tests too little", rejected, seeds)
	}
}

func TestLintRejectsWhatOPMRejects(t *testing.T) {
	opm, dir, sound := testenv.OPM(t), t.TempDir(), must(json.Marshal(soundObjects()))
	for seed := range uint64(30) {
		file := writeMutant(t, dir, sound, seed)
		out, err := exec.CommandContext(t.Context(), opm, "validate", dir).CombinedOutput()
		if rejects, _ := lintRejects(t, dir); err != nil && (!rejects || seed == 0) {
			t.Fatalf("seed %d: lint passes what opm rejects: %s\n%s", seed, out, file)
		}
	}
}
