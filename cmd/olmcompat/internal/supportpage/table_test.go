package supportpage_test

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"sigs.k8s.io/yaml"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/projecttest"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/supportpage"
	"github.com/olmcompat/olmcompat/pkg/catalog/catalogtest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func table(t *testing.T, rows string) *supportpage.Table {
	t.Helper()
	project, built, err := catalogtest.Project(rows, "1.0.0", "1.1.0", "1.2.0", "1.3.0", "1.4.0-rc.1")
	must(t, err)
	made, err := supportpage.New(project, built)
	must(t, err)
	return made
}

const channels = "\nchannels: [{name: stable}, {name: 'istio-{istio}'}]\n"

func TestByIstio(t *testing.T) {
	none, noPins := []string{}, []supportpage.Pin{}
	for name, c := range map[string]struct {
		rows string
		want []supportpage.OperandVersion
	}{
		"streams that are Istio patches stand under their minor": {
			`support: [{istio: 1.24, operator: "1.3"}]
streams: [{name: v1.24.1, operator: "1.3", istio: 1.24.1}]` + channels,
			[]supportpage.OperandVersion{{Version: "1.24", Channel: "istio-1.24", Operators: []string{"1.3.0"}, Streams: []supportpage.Pin{{Name: "v1.24.1", Operators: []string{"1.3.0"}}}, Notes: none}},
		},
		"withdrawn releases and prereleases are not offered": {
			`support: [{istio: 1.3, operator: "..1.1", note: Old.}, {istio: 1.30, operator: "1.1+"}, {istio: 1.31, operator: "2.0+"}]
avoid: [1.1.0]
eol: "..1.3"
streams: [{name: old, operator: "1.3+", istio: 1.3}]` + channels,
			[]supportpage.OperandVersion{
				{Version: "1.3", Channel: "istio-1.3", Operators: []string{"1.0.0"}, EOL: true, Streams: []supportpage.Pin{{Name: "old", Operators: []string{"1.3.0"}}}, Notes: []string{"Old."}},
				{Version: "1.30", Channel: "istio-1.30", Operators: []string{"1.2.0", "1.3.0"}, Streams: noPins, Notes: none},
				{Version: "1.31", Operators: none, Streams: noPins, Notes: none},
			},
		},
		"a release that drops a patch stays out of the channel": {
			`support: [{istio: "1.20.0..1.20.5", operator: "..1.2"}, {istio: "1.20.5", operator: "1.3"}]` + channels,
			[]supportpage.OperandVersion{
				{Version: "1.20.0", Channel: "istio-1.20", Operators: []string{"1.0.0", "1.1.0", "1.2.0"}, Streams: noPins, Notes: none},
				{Version: "1.20.5", Channel: "istio-1.20", Operators: []string{"1.0.0", "1.1.0", "1.2.0", "1.3.0"}, Streams: noPins, Notes: none},
			},
		},
		"a target has only its own releases": {
			`support: [{istio: 1.20, operator: "1.0+"}]` + "\ntargets: [{name: v4.20, operator: 1.2+}]",
			[]supportpage.OperandVersion{{Version: "1.20", Operators: []string{"1.2.0", "1.3.0"}, Streams: noPins, Notes: none, Targets: []string{"v4.20"}}},
		},
	} {
		if diff := cmp.Diff(c.want, table(t, c.rows).OperandVersions); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestAMatrixWithoutRowsHasDocsToo(t *testing.T) {
	bare := table(t, "")
	encoded, err := json.Marshal(bare)
	must(t, err)
	page, err := bare.HTML(supportpage.Options{})
	must(t, err)
	if strings.Contains(string(encoded), "null") || !strings.Contains(string(page), "none listed") ||
		!strings.Contains(bare.Markdown(supportpage.Options{}), "| 1.3.0 | none listed |") {
		t.Errorf("%s\n%s", encoded, bare.Markdown(supportpage.Options{}))
	}
}

func TestRangesSkipNoMinor(t *testing.T) {
	got := table(t, `support: [{istio: "1.20..1.21, 1.23", operator: "1.0+"}]`).Markdown(supportpage.Options{})
	if !strings.Contains(got, "| 1.3.0 | 1.20–1.21, 1.23 |") {
		t.Error(got)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const odd = "<script>x</script> a|b `c` ``` {{ d }} #e: [f](g) <!-- olmcompat:end -->"
	name := strings.NewReplacer("/", "", "{", "", "}", "").Replace(odd)
	rows := strings.NewReplacer("NOTE", strconv.Quote(odd+"\n# h"), "NAME", strconv.Quote(name)).Replace(`
support: [{istio: 1.20, operator: "1.0+", note: NOTE}]
streams: [{name: NAME, note: NOTE}]
avoid: [{operator: 1.1.0, note: NOTE}]
gates: [{to: 1.3+, from: 1.2+, note: NOTE}]
channels: [{name: NAME, deprecated: NOTE}]
deprecated: NOTE`)
	made := table(t, rows)

	text, manifests, _ := strings.Cut(made.Markdown(supportpage.Options{}), "````yaml\n")
	columns := 0
	for line := range strings.Lines(text) {
		cells := strings.Count(line, "|") - strings.Count(line, `\|`)
		if strings.Contains(line, "<") || strings.Contains(line, "{{") || strings.Contains(line, " `c`") ||
			strings.HasPrefix(line, "# ") ||
			cells > 0 && columns > 0 && cells != columns {
			t.Errorf("markup in %s", line)
		}
		columns = cells
	}
	var subscription v1alpha1.Subscription
	manifest, _, _ := strings.Cut(manifests, "\n````\n")
	must(t, yaml.UnmarshalStrict([]byte(manifest), &subscription))
	if spec := subscription.Spec; spec.Channel != name || spec.StartingCSV != "demo.v1.2.0" ||
		spec.InstallPlanApproval != v1alpha1.ApprovalManual {
		t.Errorf("the Subscription has %+v", spec)
	}

	page, err := made.HTML(supportpage.Options{})
	must(t, err)
	if n := strings.Count(string(page), "<script"); n != 2 || strings.Contains(string(page), "<!--") {
		t.Errorf("the page has %d scripts, or a comment", n)
	}
}

func TestTheMaintainerIsToldOfPlansThatAreLeftOut(t *testing.T) {
	for newest, want := range map[string][]string{
		"1.31":  nil,
		"1.32":  {"33 versions of Istio"},
		"1.120": {"121 versions of Istio", "no plans from before Istio 1.1"},
	} {
		var got []string
		options := supportpage.Options{Warn: func(sentence string) { got = append(got, sentence) }}
		_, err := table(t, `support: [{istio: "1.0..`+newest+`", operator: "1.0+"}]`).HTML(options)
		must(t, err)
		if !slices.EqualFunc(got, want, strings.Contains) {
			t.Errorf("up to Istio %s the warnings are %q, want %q", newest, got, want)
		}
	}
}

const dated = `
support:
  - {istio: "1.20", operator: "..1.1", note: Old.}
  - {istio: "1.21", operator: 1.1+}
  - {kubernetes: 1.29..1.31, operator: "..1.1"}
  - {kubernetes: 1.31..1.33, operator: 1.2+}
  - {istio: "1.20", openshift: 4.16..4.18, operator: "*"}
  - {istio: "1.21", openshift: 4.18+, operator: 1.1+}
avoid: [1.2.0]
targets: [v4.16, v4.18]
asOf: 2026-06-01
lifecycle:
  - {istio: "1.20", released: 2025-01-02, ends: 2026-03-04}
  - {istio: "1.21", released: 2025-09-10, ends: 2026-12-31}
  - {operator: "1.0", released: 2025-02-01, ends: 2026-02-01}
`

func TestDatesAndPlatformsHaveColumns(t *testing.T) {
	got := table(t, dated).Markdown(supportpage.Options{})
	for _, want := range []string{
		"As of 2026-06-01.",
		"| Istio | Releases | Kubernetes | OpenShift | Released | End of life | Notes |",
		"| 1.21 | 1.1.0, 1.3.0 | 1.29–1.33 | 4.18+ | 2025-09-10 | 2026-12-31 |  |",
		"| 1.20 | 1.0.0–1.1.0 | 1.29–1.31 | 4.16–4.18 | 2025-01-02 | yes, 2026-03-04 | Old. |",
		"| 1.0.0 | 1.20 | 1.29–1.31 | 4.16–4.18 | 4.16, 4.18 | `stable` | 2025-02-01 | yes, 2026-02-01 |  |",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}

func everyTarget(t *testing.T, rows string) *supportpage.Table {
	t.Helper()
	project, _, err := catalogtest.Project(rows, "1.0.0", "1.1.0", "1.2.0", "1.3.0")
	must(t, err)
	made, err := supportpage.ForEveryTarget(project)
	must(t, err)
	return made
}

func TestOlderTargetsAreNotHidden(t *testing.T) {
	made := everyTarget(t, `support:
  - {istio: "1.20", operator: "1.0"}
  - {istio: "1.21", operator: 1.0+}
targets: [{name: v4.18, operator: ..1.2}, {name: v4.19, operator: 1.1+}, {name: upstream, operator: "1.3"}]`+channels)
	got := made.Markdown(supportpage.Options{})
	for _, want := range []string{
		"| Istio | Releases | Channel | Catalogs |",
		"| 1.21 | 1.0.0–1.3.0 | `istio-1.21` | 4.18–4.19; `upstream` |",
		"| 1.20 | 1.0.0 | `istio-1.20` | 4.18 |",
		"| 1.3.0 | 1.21 | 4.19; `upstream` |",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
	want := supportpage.Target{
		Name: "v4.18", OpenShift: "4.18", Kubernetes: "1.31", DefaultChannel: "stable",
		Channels: []supportpage.Channel{
			{Name: "stable", Head: "1.2.0"}, {Name: "istio-1.20", Head: "1.0.0"}, {Name: "istio-1.21", Head: "1.2.0"},
		},
	}
	if diff := cmp.Diff(want, made.Targets[1]); diff != "" || made.Target != "v4.19" {
		t.Errorf("the newest target is %s, and (-want +got):\n%s", made.Target, diff)
	}
}

func TestAnOpenShiftThatIsTheOperandHasOnlyItsOwnCatalog(t *testing.T) {
	made := everyTarget(t, `axes: [openshift]
support: [{openshift: 4.17..4.19, operator: 1.0+}]
targets: [{name: v4.18, operator: ..1.2}, {name: v4.19, operator: 1.1+}]`)
	want := map[string]string{"4.17": "", "4.18": "1.0.0–1.2.0", "4.19": "1.1.0–1.3.0"}
	if diff := cmp.Diff(want, made.Ranges); diff != "" {
		t.Error(diff)
	}
}

func TestAnEstimateStaysOneInEveryFormat(t *testing.T) {
	made := table(t, `support: [{istio: "1.22", operator: 1.0+}]
asOf: 2026-06-01
lifecycle: [{istio: "1.22", ends: ~Jan 2025}]`)
	if made.OperandVersions[0].EOL {
		t.Error("an estimate has ended Istio 1.22")
	}
	written := func(text []byte, err error) string {
		must(t, err)
		return string(text)
	}
	for name, got := range map[string]string{
		"JSON":     written(json.Marshal(made)),
		"YAML":     written(made.YAML()),
		"Kiali":    written(made.Kiali()),
		"HTML":     written(made.HTML(supportpage.Options{})),
		"Markdown": made.Markdown(supportpage.Options{}),
	} {
		if !strings.Contains(got, "~Jan 2025") || strings.Contains(got, "2025-01") {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}

func TestAlikeReleasesOfALongHistoryShareARow(t *testing.T) {
	var releases []string
	for minor := range 20 {
		releases = append(releases, "1."+strconv.Itoa(minor)+".0")
	}
	project, built, err := catalogtest.Project(
		`support: [{istio: "1.20", operator: "..1.9"}, {istio: "1.21", operator: 1.9+}]`,
		releases...)
	must(t, err)
	want := "| 1.10.0–1.19.0 | 1.21 | `stable` |\n| 1.9.0 | 1.20–1.21 | `stable` |\n| 1.0.0–1.8.0 | 1.20 | `stable` |\n"
	made, err := supportpage.New(project, built)
	must(t, err)
	got := made.Markdown(supportpage.Options{})
	if !strings.Contains(got, want) {
		t.Error(got)
	}
}

func TestThePageSaysWhatItCouldNotCheck(t *testing.T) {
	if got := table(t, dated).Unchecked; len(got) != 1 || !strings.Contains(got[0], "Without the bundles' manifests") {
		t.Errorf("without manifests, unchecked is %q", got)
	}

	files := projecttest.Small(t, "", "1.0.0", "2.0.0")
	files.Replace("bundles/2.0.0/manifests/crd.yaml", "# a stream", "\n                maxLength: ten")
	project := files.Load()
	built, err := project.BuildTarget("")
	must(t, err)
	made, err := supportpage.New(project, built)
	must(t, err)
	if got := made.Markdown(supportpage.Options{}); !strings.Contains(got, "crd.yaml") {
		t.Errorf("the page does not name the unreadable file:\n%s", got)
	}
}

func TestTheYAMLSaysWhatTheJSONDoes(t *testing.T) {
	made := table(t, dated+"deprecated: \"yes\"\n")
	text, err := made.YAML()
	must(t, err)
	encoded, err := json.Marshal(made)
	must(t, err)
	var fromYAML, fromJSON any
	must(t, yaml.Unmarshal(text, &fromYAML)) // as YAML 1.1, which Jekyll and Hugo read
	must(t, json.Unmarshal(encoded, &fromJSON))
	if diff := cmp.Diff(fromJSON, fromYAML); diff != "" || !strings.Contains(string(text), `"1.20": "1.0.0–1.1.0"`) {
		t.Errorf("%s\n%s", diff, text)
	}
}

func TestKialisShape(t *testing.T) {
	text, err := table(t, dated).Kiali()
	must(t, err)
	_, got, _ := strings.Cut(string(text), "\n")
	if want := `versionRange:
  - meshVersion: "1.21"
    kialiVersions: "1.1 and higher"
    notes: "End of life: 2026-12-31. Avoid 1.2.0."
  - meshVersion: "1.20"
    kialiVersions: "1.0-1.1"
    notes: "Istio 1.20 is out of support. End of life: 2026-03-04. Old."
`; got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestThePageNamesNoChannelThatOLMV1Refuses(t *testing.T) {
	page, err := table(t, `support: [{istio: "1.20", operator: "1.0..1.2"}, {istio: "1.21", operator: "1.2+"}]
channels: [{name: stable}, {name: "Istio_{istio}"}]`).HTML(supportpage.Options{})
	must(t, err)
	text := string(page)
	if strings.Contains(text, "channels: [Istio_") || !strings.Contains(text, "channels: [stable]") ||
		!strings.Contains(text, "channel: Istio_1.20") {
		t.Error(text)
	}
}
