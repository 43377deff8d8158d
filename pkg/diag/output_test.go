package diag_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/pkg/diag"
)

func awkward() []diag.Finding {
	return []diag.Finding{
		{
			Rule:     "cycle",
			Severity: diag.Error,
			Message:  "100%\n::stop-commands::x \x1b[2J",
			Hint:     "mend it",
			Position: diag.Position{File: "a b,c:d.yaml", Line: 3},
		},
		{Rule: "other", Severity: diag.Info, Message: "nowhere"},
	}
}

func written(t *testing.T, write func(*strings.Builder) error) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTextStaysTextInALogAndOnATerminal(t *testing.T) {
	for want, write := range map[string]func(*strings.Builder) error{
		"::error file=a b%2Cc%3Ad.yaml,line=3,title=cycle::100%25%0A::stop-commands::x \\x1b[2J%0Afix: mend it\n::notice title=other::nowhere\n": func(w *strings.Builder) error {
			return diag.WriteGitHub(w, awkward())
		},
		`a b,c:d.yaml:3: error: 100%\n::stop-commands::x \x1b[2J [cycle]` + "\n  fix: mend it\ninfo: nowhere [other]\n": func(w *strings.Builder) error {
			return diag.WriteText(w, awkward(), false)
		},
		"\x1b[1;36minfo:\x1b[0m nowhere \x1b[2m[other]\x1b[0m\n": func(w *strings.Builder) error { return diag.WriteText(w, awkward()[1:], true) },
	} {
		if got := written(t, write); got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}

func TestNoPartOfAFindingSteersATerminal(t *testing.T) {
	f := diag.Finding{
		Rule:     "r\a",
		Severity: diag.Error,
		Message:  "m\x1b[2J\n::x",
		Hint:     "h\u009b\r",
		Position: diag.Position{File: "f\b", Line: 1},
	}
	want := `f\b:1: error: m\x1b[2J\n::x [r\a]` + "\n" + `  fix: h\u009b\r`
	for _, got := range []string{f.String(), (&diag.InputError{Findings: []diag.Finding{f}}).Error(), (&diag.RefusedError{Findings: []diag.Finding{f}}).Error()} {
		if got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}

func TestJSONHasNoNull(t *testing.T) {
	for _, findings := range [][]diag.Finding{nil, awkward()} {
		got := written(t, func(w *strings.Builder) error { return diag.WriteJSON(w, findings) })
		if strings.Contains(got, "null") || !json.Valid([]byte(got)) {
			t.Error(got)
		}
	}
}

func TestSARIF(t *testing.T) {
	got := written(t, func(w *strings.Builder) error {
		return diag.WriteSARIF(
			w,
			awkward(),
			diag.Tool{Name: "tool", Rules: []diag.Rule{{Name: "cycle", Summary: "A ring."}}},
		)
	})
	got = strings.Join(strings.Fields(got), "")
	for _, want := range []string{
		`"version":"2.1.0"`, `"ruleId":"cycle","ruleIndex":0,"level":"error"`, `"ruleId":"other","ruleIndex":1,"level":"note"`,
		`"artifactLocation":{"uri":"./a%20b,c:d.yaml"},"region":{"startLine":3}`,
		`"text":"nowhere"},"locations":[{"physicalLocation":{"artifactLocation":{"uri":"."},"region":{"startLine":1}`,
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %s in %s", want, got)
		}
	}
}

func ExampleWriteText() {
	finding := diag.Finding{
		Rule: "default-channel", Severity: diag.Error, Position: diag.Position{File: "catalog.yaml", Line: 2},
		Message: "package demo has no default channel", Hint: "set defaultChannel",
	}
	_ = diag.WriteText(os.Stdout, []diag.Finding{finding}, false)
	// Output:
	// catalog.yaml:2: error: package demo has no default channel [default-channel]
	//   fix: set defaultChannel
}
