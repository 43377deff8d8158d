package fbc_test

import (
	"strings"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/olmcompat/olmcompat/pkg/diag"
)

func TestADocumentWithNoObjectIsRefusedWhereOpmRefusesIt(t *testing.T) {
	const object = "schema: example.com/note\n"
	for text, line := range map[string]int{
		"# Licence\n---\n" + object:                1,
		"\n---\n" + object:                         1,
		"---\n---\n" + object:                      1,
		"---\n# Licence\n---\n" + object:           1,
		"%YAML 1.1\n---\n" + object:                1,
		"# Nothing yet\n":                          1,
		object + "---\n# The end\n":                3,
		object + "---\n\n---\n" + object:           3,
		object + "---\n---\n":                      3,
		object + "---\nnull\n":                     3,
		object + "--- {" + object[:24] + "}\n":     2,
		`{"schema": "example.com/note"}` + " null": 1,

		"":                              0,
		"# Licence\n" + object:          0,
		"--- # Licence\n" + object:      0,
		"---\r\n# Licence\r\n" + object: 0,
		object + "---\n":                0,
		object + "---\n---\n" + object:  0,
		object + "text: |\n  ---\n":     0,
	} {
		_, opmErr := declcfg.LoadReader(strings.NewReader(text))
		_, findings := readFiles(t, map[string]string{"catalog.yaml": text})
		got := 0
		if len(findings) == 1 && findings[0].Rule == diag.RuleInvalid {
			got = findings[0].Line
		}
		if got != line || len(findings) > min(1, line) || (opmErr != nil) != (line > 0) {
			t.Errorf("%q: want a finding at line %d, got %v; opm says %v", text, line, findings, opmErr)
		}
	}
}
