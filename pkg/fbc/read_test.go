package fbc_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

const cleanYAML = `---
# The package.
schema: olm.package
name: demo
defaultChannel: stable
---
schema: olm.channel
package: demo
name: stable
entries:
  - name: demo.v1.0.0
  - name: demo.v1.1.0
    skipRange: <1.1.0
---
schema: olm.bundle
package: demo
name: demo.v1.1.0
properties:
  - {type: olm.package, value: {packageName: demo, version: 1.1.0}}
`

const cleanJSON = `{"schema": "olm.package", "name": "demo", "defaultChannel": "stable"}
{
	"schema": "olm.channel", "package": "demo", "name": "stable",
	"entries": [
		{
			"name": "demo.v1.0.0"
		},
		{"name": "demo.v1.1.0", "skipRange": "\u003c1.1.0"}
	]
}{"schema": "olm.bundle", "package": "demo", "name": "demo.v1.1.0",
  "properties": [{"type": "olm.package", "value": {"packageName": "demo", "version": "1.1.0"}}]}`

func readFiles(t testing.TB, files map[string]string) (*fbc.Catalog, []diag.Finding) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(text), 0o600))
		if err != nil {
			t.Fatal(err)
		}
	}
	c, findings, err := fbc.Read(dir, "c")
	if err != nil {
		t.Fatal(err)
	}
	return c, findings
}

func TestObjectsAndEntriesKnowTheirLines(t *testing.T) {
	for text, want := range map[string][]int{cleanYAML: {3, 7, 11, 12, 15}, cleanJSON: {1, 2, 5, 8, 10}} {
		c, findings := readFiles(t, map[string]string{"demo/catalog.yaml": text})
		entries := c.Channels[0].Entries
		got := []int{
			c.Packages[0].At.Line,
			c.Channels[0].At.Line,
			entries[0].At.Line,
			entries[1].At.Line,
			c.Bundles[0].At.Line,
		}
		if !slices.Equal(got, want) || len(findings) > 0 ||
			entries[1].At.File != filepath.Join("c", "demo", "catalog.yaml") {
			t.Errorf("lines %v in %s, want %v; findings %v", got, entries[1].At.File, want, findings)
		}
	}
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	want, _ := readFiles(t, map[string]string{"c.yaml": cleanYAML})
	for name, text := range map[string]string{
		"JSON":            cleanJSON,
		"JSON, marked":    "\ufeff" + cleanJSON,
		"JSON in YAML":    strings.NewReplacer("}\n{", "}\n---\n{", "}{", "}\n---\n{", "\t", " ").Replace(cleanJSON),
		"CRLF and a mark": string(fileio.Encoding{Mark: fileio.UTF8, CRLF: true}.Encode([]byte(cleanYAML))),
		"UTF-16":          string(fileio.Encoding{Mark: fileio.UTF16LE}.Encode([]byte(cleanYAML))),
		"end markers":     strings.ReplaceAll(cleanYAML, "\n---\n", "\n...\n--- # next\n") + "...\n---\n",
		"no last newline": strings.TrimSpace(cleanYAML),
	} {
		got, findings := readFiles(t, map[string]string{"c.yaml": text})
		if diff := cmp.Diff(want, got, cmpopts.IgnoreTypes(diag.Position{})); diff != "" || diag.HasErrors(findings) {
			t.Errorf("%s: %v\n%s", name, findings, diff)
		}
	}
}

func TestIgnoredAndStrayFiles(t *testing.T) {
	c, findings := readFiles(t, map[string]string{
		"demo/index":            cleanYAML,
		"demo/README.md":        "# Demo\n\nText.",
		".DS_Store":             "\x00\x00\x00\x01Bud1\x00",
		"demo/._index.yaml":     "\x00\x05\x16\x07",
		".indexignore":          "**/objects/\n*.json\n!kept.json\n",
		"demo/objects/crd.yaml": "kind: X",
		"a.json":                "{",
		"kept.json":             `{"schema": "mine"}`,
	})
	var stray []string
	for _, f := range findings {
		stray = append(stray, f.Rule+" "+string(f.Severity)+" "+filepath.Base(f.File))
	}
	want := []string{"stray-file warning .DS_Store", "stray-file warning ._index.yaml", "stray-file warning README.md"}
	if !slices.Equal(stray, want) || len(c.Bundles) != 1 || len(c.Others) != 1 {
		t.Errorf("got %q, %d bundles and %d others", stray, len(c.Bundles), len(c.Others))
	}
}

func TestWhatCannotBeReadIsNamedWithItsLine(t *testing.T) {
	bomb := "schema: x\na: &a " + strings.Repeat("x", 100_000) + "\nb: [" + strings.Repeat("*a,", 100) + "]\n"
	for text, want := range map[string]string{
		cleanYAML + "---\nschema: x\nname: a\n\tb: c\n":                          ":22: error: not valid YAML",
		cleanJSON + "\n{\"schema\": \"x\",\n}":                                   ":13: error: not valid JSON",
		cleanYAML + "---\nname: x\n":                                             ":21: error: this object has no schema",
		cleanYAML + "---\napiVersion: v1\nkind: Service\n":                       ":21: error: this is a Kubernetes manifest",
		cleanJSON + strings.Repeat("[", 20_000):                                  "nested deeper than the limit",
		cleanJSON + "\n{\"schema\": [\"x\"}}\n{}":                                ":12: error: not valid JSON",
		cleanJSON + "\n}":                                                        ":12: error: not valid JSON",
		cleanJSON + "\n{\"schema\": \"x":                                         ":12: error: not valid JSON",
		cleanYAML + "---\n- a\n":                                                 ":21: error: a catalog holds objects",
		cleanYAML + "---\nschema: olm.channel\nentries:\n- skips: a":             ":23: error: skips must be a list",
		cleanYAML + "---\nschema: x\na: [" + strings.Repeat("1,", 500_000) + "]": ":20: error: this object has more than the limit",
		cleanYAML + "...\nschema: x\n":                                           "error: ",
		cleanJSON + strings.Repeat("[", 300) + strings.Repeat("]", 300):          "nested deeper than the limit",
		cleanYAML + strings.Repeat("---\n"+bomb, 3):                              "aliases expand to more than the limit",
	} {
		c, findings := readFiles(t, map[string]string{"c.yaml": text})
		if len(findings) != 1 || !strings.Contains(findings[0].String(), want) || len(c.Channels) != 1 {
			t.Errorf("got %d channels and %.300v, want %q", len(c.Channels), findings, want)
		}
	}
}

func TestAWrappedCatalogIsToldWhatToRemove(t *testing.T) {
	const fences, list = "remove the Markdown fences", "this is a list [unreadable]\n  fix: write the objects one after another"
	for text, want := range map[string]struct {
		lines []int
		hint  string
	}{
		"```yaml\n" + cleanYAML + "```\n":                          {[]int{1, 21}, fences},
		"\n  ```yaml\n" + cleanYAML + "```\n":                      {[]int{2, 22}, fences},
		"Here it is:\n\n```yaml\n" + cleanYAML + "```\nThanks\n":   {[]int{3, 23}, fences},
		"~~~yaml\nschema: x\n~~~\n":                                {[]int{1}, fences},
		"```json\n" + cleanJSON + "\n```\n":                        {[]int{1}, fences},
		cleanJSON + "\n```\n":                                      {[]int{12}, fences},
		"schema: x\na: |\n  ```\n  b\n  ```\nc: @d\n":              {[]int{6}, "starts with a symbol"},
		`[{"schema": "x"}]`:                                        {[]int{1}, list},
		"\n" + `[{"schema": "x", "a": "\ud83d\ude00", "b": "\/"}]`: {[]int{2}, list},
		"---\n" + `{"schema": "x", "a": "\ud83d\ude00"}`:           {[]int{2}, "write the character itself"},
	} {
		_, findings := readFiles(t, map[string]string{"c.yaml": text})
		if !slices.EqualFunc(
			findings,
			want.lines,
			func(f diag.Finding, line int) bool { return f.Line == line && strings.Contains(f.String(), want.hint) },
		) {
			t.Errorf("%q gives %v, want %v", text, findings, want)
		}
	}
}

func TestAFileOfTooManyObjectsIsRefused(t *testing.T) {
	for name, object := range map[string]string{"c.yaml": "--- {schema: x}\n", "c.json": `{"schema": "x"}` + "\n"} {
		_, findings := readFiles(t, map[string]string{name: strings.Repeat(object, 100_002)})
		want := name + ":100001: error: the file has more than the limit of 100000 objects"
		if len(findings) != 1 || !strings.Contains(findings[0].String(), want) {
			t.Errorf("%s: got %.300v", name, findings)
		}
	}
}

func TestAForgottenMarkerIsNoticed(t *testing.T) {
	_, findings := readFiles(
		t,
		map[string]string{"c.yaml": strings.Replace(cleanYAML, "---\nschema: olm.bundle", "schema: olm.bundle", 1)},
	)
	if !slices.ContainsFunc(findings, func(f diag.Finding) bool { return f.Rule == "duplicate-key" && f.Line == 14 }) {
		t.Error(findings)
	}
}

func TestTargets(t *testing.T) {
	for want, folders := range map[string][]string{
		"[]":           {"demo"},
		"[v4.9 v4.20]": {"v4.20/demo", "v4.9/demo"},
		"[ v4.20]":     {"v4.20/demo", "demo"},
		"[edge okd]":   {"okd/demo", "edge/demo"},
	} {
		files := map[string]string{}
		for _, folder := range folders {
			files[folder+"/catalog.yaml"] = cleanYAML
		}
		c, _ := readFiles(t, files)
		var names []string
		for _, target := range c.Targets("c") {
			if names = append(names, target.Name); len(target.Bundles) != 1 {
				t.Errorf("%v: target %q has %d bundles", folders, target.Name, len(target.Bundles))
			}
		}
		if fmt.Sprint(names) != want {
			t.Errorf("%v: got %v, want %s", folders, names, want)
		}
	}
}

func TestOfferedInBothForms(t *testing.T) {
	const owned = `{"owned": [{"kind": "Istio", "specDescriptors": [
		{"path": "profile", "x-descriptors": ["urn:alm:descriptor:com.tectonic.ui:select:demo"]},
		{"path": "version", "x-descriptors": ["urn:alm:descriptor:com.tectonic.ui:fieldGroup:General", "urn:alm:descriptor:com.tectonic.ui:select:v1.24.1"]}]}]}`
	object, err := json.Marshal(
		map[string][]byte{
			"data": []byte(`{"kind": "ClusterServiceVersion", "spec": {"customresourcedefinitions": ` + owned + `}}`),
		},
	)
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range []fbc.Property{{Type: "olm.bundle.object", Value: object}, {Type: "olm.csv.metadata", Value: []byte(`{"crdDescriptions": ` + owned + `}`)}} {
		diff := cmp.Diff(
			map[string][]string{"Istio": {"v1.24.1"}},
			fbc.Bundle{Properties: []fbc.Property{p}}.OfferedAt("spec.version"),
		)
		if diff != "" {
			t.Error(p.Type, diff)
		}
	}
}
