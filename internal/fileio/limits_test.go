package fileio

import (
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/pkg/diag"
)

func TestOnlyAnExceededLimitIsALimitError(t *testing.T) {
	for name, test := range map[string]struct {
		text string
		want bool
	}{
		"nesting":                      {strings.Repeat("[", 500) + strings.Repeat("]", 500), true},
		"nesting past the library's":   {strings.Repeat("[", 100000), true},
		"values":                       {"a: [" + strings.Repeat("1,", maxValues) + "]", true},
		"aliases":                      {"a: &a " + strings.Repeat("x", 1e5) + "\nb: [" + strings.Repeat("*a,", 200) + "]", true},
		"an alias that holds itself":   {"a: &a [*a]\n", false},
		"a bracket that is not closed": {"a: [\n", false},
	} {
		_, err := ParseYAMLDocuments([]byte(test.text), "f")
		if err == nil || IsLimitError(err) != test.want {
			t.Errorf("%s: got %v, and want IsLimitError to be %v", name, err, test.want)
		} else if f := diag.FindingsOf(err, "elsewhere")[0]; f.File != "f" || f.Hint == "" {
			t.Errorf("%s: the finding lost its file or hint: %v", name, f)
		}
	}
}
