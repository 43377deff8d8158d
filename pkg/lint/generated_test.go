package lint_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/catalog/catalogtest"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/lint"
)

// randomProject has holes, prereleases, withdrawals and gates.
func randomProject(random *rand.Rand) (rows string, releases []string) {
	minors := 3 + random.IntN(5)
	for minor := range minors {
		for _, rest := range []string{"0-rc.1", "0", "1", "2-fix", "2"} {
			if rest == "0" || random.IntN(3) == 0 {
				releases = append(releases, fmt.Sprintf("1.%d.%s", minor, rest))
			}
		}
	}
	rows = "support:\n"
	for istio := range 4 {
		first := random.IntN(minors)
		rows += fmt.Sprintf(
			"- {istio: \"1.%d\", operator: \"1.%d..1.%d, 1.%d\"}\n",
			20+istio,
			first,
			first+random.IntN(3),
			random.IntN(minors),
		)
	}
	if random.IntN(2) == 0 {
		rows += fmt.Sprintf("avoid: [{operator: %q}]\n", releases[random.IntN(len(releases))])
	}
	if gate := 1 + random.IntN(minors-1); random.IntN(3) == 0 {
		rows += fmt.Sprintf("gates: [{to: 1.%d+, from: 1.%d+}]\n", gate, random.IntN(gate))
	}
	jumps := func() string { return []string{"any", "shared", "none"}[random.IntN(3)] }
	rows += fmt.Sprintf(
		"eol: ..1.20\nchannels: [{name: stable, jumps: %s}, {name: \"istio-{istio}\", jumps: %s}, \"stable-{operator}\", {name: fast, prereleases: true, jumps: %s}]",
		jumps(),
		jumps(),
		jumps(),
	)
	return rows, releases
}

func TestWhatGenerateWritesHasNoGraphFinding(t *testing.T) {
	const seeds = 400
	built := 0
	for seed := range uint64(seeds) {
		rows, releases := randomProject(rand.New(rand.NewPCG(seed, 0)))
		_, output, err := catalogtest.Project(rows, releases...)
		if _, refused := errors.AsType[*diag.RefusedError](err); refused {
			continue
		}
		if err != nil {
			t.Fatal(err)
		}
		if findings := lint.CheckInMemory(output.Catalog); len(findings) > 0 {
			t.Fatalf("seed %d, releases %v:\n%s\n%s", seed, releases, rows, text(findings))
		}
		built++
	}
	if built < seeds/2 {
		t.Errorf("only %d of %d matrices gave a catalog", built, seeds)
	}
}

func TestRebuildsOfOneVersionAreOnlyWarnedOf(t *testing.T) {
	for name, want := range map[string][]string{"12-build-metadata": nil, "13-release-field": {"no-upgrade-path warning demo/ 0"}} {
		rendered := testenv.Repo("testdata", "olm-answers", name)
		expectLines(t, summaries(lintBundles(t, "demo", rendered, "")), want...)
	}
	written := must(
		lint.Run(t.Context(), lint.Options{Catalog: testenv.Repo("testdata", "olm-answers", "13-release-field")}),
	)
	expectLines(t, summaries(written.Findings), "downgrade-edge warning demo/stable 1")
}

func TestTheExampleIsClean(t *testing.T) {
	t.Chdir(testenv.Repo())
	for _, opts := range []lint.Options{{}, {Catalog: "catalog"}, {Matrices: []string{"compat"}, Catalog: "catalog"}, {Against: "catalog"}} {
		if findings := must(lint.Run(t.Context(), opts)).Findings; len(findings) > 0 {
			t.Errorf("%+v:\n%s", opts, text(findings))
		}
	}
}

func TestOneUnreadableFileDoesNotHideTheRest(t *testing.T) {
	findings := project{
		catalog: "stable: 1.0.0; 1.1.0",
		files: map[string]string{
			"catalog/other/package.yaml": "schema: olm.package\nname: other\ndefaultChannel: stable\n",
			"catalog/other/rest.yaml":    "schema: olm.channel\nname: [stable\n",
		},
	}.lint(t)
	expectLines(t, summaries(findings), "multiple-heads error demo/stable 2", "unreadable error / 0")
}

func TestAFaultThatTargetsShareIsOneFinding(t *testing.T) {
	broken := project{}.expand("stable: 1.0.0; 1.1.0")
	findings := project{
		catalog: "stable: 1.0.0",
		files:   map[string]string{"catalog/v4.18/demo/c.yaml": broken, "catalog/v4.19/demo/c.yaml": broken},
	}.lint(
		t,
	)
	if len(findings) != 1 || !strings.HasSuffix(findings[0].Message, "(in v4.18 and v4.19)") {
		t.Error(text(findings))
	}
}

func TestTargetsAreComparedWithTheirOwnPast(t *testing.T) {
	old, all := project{}.expand("stable: 1.0.0"), project{}.expand("stable: 1.0.0; 1.1.0 <1.0.0")
	p := project{matrix: "targets: [{name: v4.18, operator: 1.0}, v4.19]", releases: "1.0.0\n1.1.0"}
	for name, test := range map[string]struct {
		published map[string]string
		want      []string
	}{
		"unchanged":      {map[string]string{"v4.18/demo": old, "v4.19/demo": all}, nil},
		"a target goes":  {map[string]string{"v4.17/demo": old, "v4.19/demo": all}, []string{"package-removed error demo/ 1"}},
		"one is split":   {map[string]string{"demo": all}, []string{"subscriber-stranded error demo/stable 1"}},
		"someone else's": {map[string]string{"v4.19/demo": all, "v4.19/other": strings.ReplaceAll(all, "demo", "other")}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			opts := p.write(t)
			opts.Against = "published"
			for folder, catalog := range test.published {
				writeFile(t, "published/"+folder+"/catalog.yaml", catalog)
			}
			if got := summaries(must(lint.Run(t.Context(), opts)).Findings); !slices.Equal(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
