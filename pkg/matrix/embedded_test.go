package matrix_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

const embeddable = `# a secret comment
schema: olmcompat/v1
package: demo
bundles: /home/secret/bundles
published: ../secret
unreleased: secret
follow: secret.yaml
icon: secret.svg
vars: {TOKEN: secret}
image: secret.example.com/demo:v{version}
embed: true
guard: {image: "secret.example.com/olmcompat:v1", marker: false}
x-secret: &row {operator: 1.0+, x-secret: 1}
support:
  - {<<: *row, istio: 1.30, note: "It's ${HOME}, <b> \"é\" \\ \u2028 😀\n"}
streams: [{name: old, images: {app: secret.example.com/app:v1}}]
selector: {tables: [secret.go], variables: false}
channels: [{name: stable, relink: true}]
targets: [{name: v4.18, frozen: true}]
`

func versionsIn(t *testing.T, names string) (versions []version.Version) {
	t.Helper()
	for name := range strings.FieldsSeq(names) {
		v, err := version.Parse(name)
		if err != nil {
			t.Fatal(err)
		}
		versions = append(versions, v)
	}
	return versions
}

// embedded returns the annotation of the first of the releases.
func embedded(t *testing.T, text, releases string) string {
	t.Helper()
	m, err := matrix.Parse([]byte(text), "compat/secret.yaml")
	if err != nil {
		t.Fatal(err)
	}
	versions := versionsIn(t, releases)
	annotation, err := matrix.Embed(m, versions[0], versions[1:])
	if err != nil {
		t.Fatal(err)
	}
	return annotation
}

func TestAnEmbeddedMatrixHasNothingOfTheMaintainersMachine(t *testing.T) {
	text := embedded(t, embeddable, "1.0.0")
	if strings.Contains(text, "secret") || strings.ContainsAny(text, "$\n") {
		t.Errorf("got %s", text)
	}
	e, err := matrix.ParseEmbedded(text, "demo.v1.0.0")
	if err != nil {
		t.Fatal(err)
	}
	if row := e.Support[0]; row.Operand.String() != "1.30" || row.Note != "It's ${HOME}, <b> \"é\" \\ \u2028 😀\n" {
		t.Errorf("got %+v", row)
	}
	if !e.Guard.Runs.IsEnabled() || !e.Selector.Variables.Off {
		t.Errorf("got %+v", e.Matrix)
	}
}

func TestAnEmbeddedMatrixSaysWhatItsFileDoes(t *testing.T) {
	releases := versionsIn(t, "1.0.0 1.1.0 1.87.0 2.0.0 2.1.0 2.5.0 2.7.0 2.8.0 2.20.0")
	for _, file := range []string{"testdata/formats/matrix-v1.yaml", "compat", "examples/postgres/compat"} {
		all, err := matrix.LoadAll(testenv.Repo(file))
		if err != nil {
			t.Fatal(err)
		}
		text, err := matrix.Embed(all[0], releases[0], releases)
		if err != nil {
			t.Fatal(err)
		}
		e, err := matrix.ParseEmbedded(text, "bundle")
		if err != nil || !e.AgreesWith(all[0], releases) ||
			len(e.ChannelsOf(releases)) != len(all[0].ChannelsOf(releases)) {
			t.Errorf("%s: got %s, %v", file, text, err)
		}
	}
}

func TestAMatrixThatIsTooLargeIsNotEmbedded(t *testing.T) {
	m, err := matrix.Parse([]byte(embeddable+"deprecated: "+strings.Repeat("x", 130<<10)), "demo.yaml")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := matrix.Embed(m, version.Version{}, nil); err == nil || !strings.Contains(err.Error(), "demo.yaml:11") {
		t.Errorf("got %v", err)
	}
}

// carrying returns a catalog whose releases have the given annotations.
func carrying(annotations map[string]string, deprecated string) *fbc.Catalog {
	c := &fbc.Catalog{Channels: []fbc.Channel{{Package: "demo"}}, Deprecations: []fbc.Deprecations{{
		Package: "demo",
		Entries: []fbc.Deprecation{{Reference: fbc.Reference{Schema: fbc.SchemaBundle, Name: deprecated}}},
	}}}
	for release, text := range annotations {
		quoted, _ := json.Marshal(text)
		c.Channels[0].Entries = append(c.Channels[0].Entries, fbc.Entry{Name: release})
		c.Bundles = append(c.Bundles, fbc.Bundle{Name: release, Package: "demo", Properties: []fbc.Property{
			{Type: "olm.package", Value: fmt.Appendf(nil, `{"version":%q}`, release)},
			{Type: "olm.csv.metadata", Value: fmt.Appendf(nil, `{"annotations":{"olmcompat.matrix":%s}}`, quoted)},
		}})
	}
	return c
}

func TestTheMatrixOfTheReleaseThatCameOutLastIsUsed(t *testing.T) {
	of := func(releases string) string { return embedded(t, embeddable, releases) }
	type releases = map[string]string
	for name, c := range map[string]struct {
		releases         releases
		deprecated, want string
	}{
		"none":              {releases{"1.0.0": ""}, "", "none"},
		"the highest":       {releases{"1.0.0": of("1.0.0"), "2.0.0": of("2.0.0 1.0.0")}, "", "2.0.0 []"},
		"a backport":        {releases{"1.0.1": of("1.0.1 2.0.0"), "2.0.0": of("2.0.0 1.0.0")}, "", "1.0.1 []"},
		"after a backport":  {releases{"1.0.1": of("1.0.1 2.0.0"), "2.0.0": of("2.0.0"), "1.0.2": of("1.0.2 1.0.1 2.0.0")}, "", "1.0.2 []"},
		"another branch":    {releases{"1.0.1": of("1.0.1 1.0.0"), "2.0.0": of("2.0.0 1.0.0")}, "", "2.0.0 [1.0.1]"},
		"a candidate":       {releases{"1.0.0": of("1.0.0"), "2.0.0-rc.1": of("2.0.0-rc.1 1.0.0")}, "", "2.0.0-rc.1 []"},
		"an older nightly":  {releases{"1.1.0": of("1.1.0"), "2.0.0-rc.1": of("2.0.0-rc.1")}, "", "1.1.0 [2.0.0-rc.1]"},
		"withdrawn":         {releases{"1.0.0": of("1.0.0"), "2.0.0": of("2.0.0 1.0.0")}, "2.0.0", "1.0.0 []"},
		"the newest lacks":  {releases{"1.0.0": of("1.0.0"), "1.0.1": ""}, "", "1.0.0 [1.0.1]"},
		"copied along":      {releases{"1.0.0": of("1.0.0"), "2.0.0": of("1.0.0")}, "", "2.0.0 [2.0.0]"},
		"an old one broken": {releases{"1.0.0": "{", "2.0.0": of("2.0.0 1.0.0")}, "", "2.0.0 []"},
		"the newest broken": {releases{"1.0.0": of("1.0.0"), "2.0.0": "{"}, "", "the matrix in 2.0.0 cannot be read"},
		"a later format":    {releases{"1.0.0": `{"schema":"olmcompat/embedded/v2","releases":7}`}, "", "unknown format"},
		"a later key":       {releases{"1.0.0": strings.Replace(of("1.0.0"), "support", "needs", 1)}, "", `unknown key "needs"`},
		"another package":   {releases{"1.0.0": strings.Replace(of("1.0.0"), "demo", "other", 1)}, "", "package other"},
		"no matrix":         {releases{"1.0.0": `{"schema":"olmcompat/embedded/v1","release":"1.0.0"}`}, "", "cannot be read"},
		"too large":         {releases{"1.0.0": of("1.0.0") + strings.Repeat(" ", 128<<10)}, "", "limit"},
	} {
		got := "none"
		if e, err := matrix.FromCatalogs("demo", nil, carrying(c.releases, c.deprecated)); err != nil {
			got = err.Error()
		} else if e != nil {
			got = fmt.Sprint(e.Bundle, " ", e.Later)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestAnEmbeddedMatrixCannotNameFiles(t *testing.T) {
	text := strings.Replace(
		embedded(t, embeddable, "1.0.0"),
		`"package"`,
		`"bundles":"/etc","icon":"/etc/a","package"`,
		1,
	)
	if e, err := matrix.ParseEmbedded(text, "bundle"); err != nil || len(e.Bundles) > 0 || e.Icon.Ref != "" {
		t.Errorf("got %+v, %v", e, err)
	}
}

func FuzzParseEmbedded(f *testing.F) {
	f.Add(`{"schema":"olmcompat/embedded/v1","release":"1.0.0","matrix":{"schema":"olmcompat/v1","package":"a"}}`)
	f.Add(`{"schema":"olmcompat/embedded/v1","release":"1.0.0","matrix":[null]}`)
	f.Add(`{"schema":"olmcompat/embedded/v1","release":"1.0.0","matrix":null}`)
	f.Fuzz(func(t *testing.T, text string) {
		if e, err := matrix.ParseEmbedded(text, "bundle"); err == nil && !e.Releases.Contains(e.Release) {
			t.Errorf("it does not know its own release %s", e.Release)
		}
	})
}

func TestAStoredEmbeddedMatrixOpensWhole(t *testing.T) {
	text, err := os.ReadFile(testenv.Repo("testdata", "formats", "embedded-v1.json"))
	if err != nil {
		t.Fatal(err)
	}
	e, err := matrix.ParseEmbedded(string(text), "meshlens.v2.1.0")
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(e.Release, e.Lines(), e.Gates[0].From, len(e.Streams), len(e.Channels), e.Releases)
	const want = "2.1.0 [1.28 1.29 1.30] 1.4+ 2 2 1.0.0, 1.1.0..1.1.1, 1.2.0, 1.3.0, 1.4.0, 2.0.0, 2.1.0"
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
