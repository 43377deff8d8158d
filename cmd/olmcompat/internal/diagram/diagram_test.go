package diagram_test

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/diagram"
	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/catalog/catalogtest"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// draw pictures releases 1.0.0, 1.1.0 and so on.
func draw(t *testing.T, rows string, count int) *diagram.Diagram {
	t.Helper()
	var releases []string
	for i := range count {
		releases = append(releases, fmt.Sprintf("1.%d.0", i))
	}
	project, built, err := catalogtest.Project(rows, releases...)
	must(t, err)
	upgrades, err := graph.New(built.Catalog, "demo")
	must(t, err)
	drawn, err := diagram.New(upgrades, diagram.Options{Matrix: project.Matrix})
	must(t, err)
	return drawn
}

// texts returns the character data of a well-formed SVG.
func texts(t *testing.T, svg string) (texts []string) {
	t.Helper()
	for decoder := xml.NewDecoder(strings.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return texts
		}
		must(t, err)
		if data, ok := token.(xml.CharData); ok {
			texts = append(texts, string(data))
		}
	}
}

func graphviz(t *testing.T, dot string) []string {
	t.Helper()
	testenv.Program(t, "dot")
	var complaints strings.Builder
	cmd := exec.CommandContext(t.Context(), "dot", "-Tsvg")
	cmd.Stdin, cmd.Stderr = strings.NewReader(dot), &complaints
	svg, err := cmd.Output()
	if err != nil || strings.Contains(complaints.String(), "Warning") {
		t.Fatalf("dot: %v %s\n%s", err, &complaints, dot)
	}
	return texts(t, string(svg))
}

func expect(t *testing.T, got []string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !slices.Contains(got, want) {
			t.Errorf("no %q in %q", want, got)
		}
	}
}

func TestUpgradesAndLosses(t *testing.T) {
	drawn := draw(t, `support: [{istio: 1.20, operator: "..1.1"}, {istio: 1.21, operator: 1.1+}]
streams: [{name: old, operator: 1.2, istio: 1.20}]
gates: [{to: 1.4+, from: 1.3+}]`, 5)
	expect(
		t,
		texts(t, drawn.SVG()),
		"goes to 1.3.0, losing Istio 1.20",
		"goes to 1.4.0",
		"1.2.0 to 1.3.0 loses Istio 1.20",
		"head of stable",
	)
	// 1.2.0 keeps Istio 1.20 through its stream, so only edges past it lose that.
	expect(
		t,
		strings.Split(drawn.Mermaid(), "\n"),
		"    c0r3 --> c0r2",
		`    c0r3 ==>|"loses Istio 1.20"| c0r1`,
		"    c0r1 ==> c0r0",
	)
	expect(t, graphviz(t, drawn.DOT()), "loses Istio 1.20", "1.4.0")
}

func TestALongChannelStaysSmall(t *testing.T) {
	var support []string
	for i := range 15 {
		support = append(support, fmt.Sprintf(`{istio: "1.%d", operator: "1.%d..1.%d"}`, 10+i, 5*i, 5*i+9))
	}
	drawn := draw(t, "jumps: any\nsupport: ["+strings.Join(support, ", ")+"]", 75)
	mermaid := drawn.Mermaid()
	if arrows := strings.Count(
		mermaid,
		"->",
	) + strings.Count(
		mermaid,
		"=>",
	); arrows != 15 ||
		!strings.Contains(mermaid, "Each goes straight to 1.74.0") {
		t.Errorf("%d arrows:\n%s", arrows, mermaid)
	}
	labels := strings.Fields(strings.ReplaceAll(strings.Join(graphviz(t, drawn.DOT()), " "), ",", " "))
	for i := range 75 {
		expect(t, labels, fmt.Sprintf("1.%d.0", i))
	}
}

func TestNamesStayText(t *testing.T) {
	const odd = `<script> a|b "c" \N &amp; ` + "`d`] %%"
	drawn := draw(t, "channels: [{name: stable}, {name: "+strconv.Quote(odd)+"}]", 2)
	expect(t, texts(t, drawn.SVG()), odd)
	expect(
		t,
		strings.Split(drawn.Mermaid(), "\n"),
		`  subgraph c1["#60;script#62; a#124;b #34;c#34; #92;N #38;amp; #96;d#96;#93; #37;#37;"]`,
	)
	expect(t, graphviz(t, drawn.DOT()), odd)
}

func TestUnsoundCatalogsCanBeDrawn(t *testing.T) {
	cases, err := filepath.Glob(testenv.Repo("testdata", "olm-answers", "*", "catalog.yaml"))
	must(t, err)
	var all []string
	for _, file := range cases {
		catalog, err := fbc.Load(file, file)
		must(t, err)
		for _, upgrades := range graph.Packages(catalog) {
			for _, channel := range upgrades.Channels() {
				drawn, err := diagram.New(upgrades, diagram.Options{Channel: channel.Name})
				must(t, err)
				all = append(all, texts(t, drawn.SVG())...)
				graphviz(t, drawn.DOT())
			}
		}
	}
	expect(t, all, "stuck")
}
