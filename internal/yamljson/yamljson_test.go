package yamljson

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestSplit(t *testing.T) {
	var got []string
	for _, d := range Split([]byte("# only a note\n---\na: x --- y\n---- : b\n---\n\n--- {c: 1}\n...\n---"), 9) {
		got = append(got, fmt.Sprintf("%d %s", d.Line, d.Text))
	}
	if want := []string{"2 ---\na: x --- y\n---- : b\n", "7 --- {c: 1}\n...\n"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestErrorsCountLinesFromTheStartOfTheStream(t *testing.T) {
	for text, want := range map[string]string{
		"a: 1\nb: c: d\n": "f:11: error: not valid YAML",
		"a: .nan\n":       "f:10: error: this YAML has no JSON form",
	} {
		if _, err := (Document{Text: []byte(text), Line: 10}).JSON(
			"f",
		); err == nil ||
			!strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q gave %v, want %s", text, err, want)
		}
	}
}

func TestItemLines(t *testing.T) {
	for _, start := range []string{"a: 1\n", "a: &anchor 1\n"} {
		d := Document{
			Text: []byte(start + "Entries:\n- name: x\n  skips:\n  - y\n# note\n- name: z\nother:\n- 1\n"),
			Line: 10,
		}
		if got := d.ItemLines("entries"); !slices.Equal(got, []int{12, 16}) {
			t.Errorf("after %q: %v", start, got)
		}
	}
}

func TestWalkingJSON(t *testing.T) {
	const data = ` { "a\"" : [ 1 , "]\\" , {"k":[]} ] , "b":null }`
	var got []string
	for key, value := range Fields([]byte(data)) {
		got = append(got, string(key))
		for item := range Items(value) {
			got = append(got, string(item))
		}
	}
	if want := []string{`a\"`, `1`, `"]\\"`, `{"k":[]}`, `b`}; !slices.Equal(got, want) || Depth([]byte(data)) != 4 {
		t.Errorf("got %q at depth %d, want %q at 4", got, Depth([]byte(data)), want)
	}
	if got := NullValuesOf(
		[]byte(`{"k":{"k":1},"x\"k":2,"z":[{"k":"}"}]}`),
		"k",
	); string(
		got,
	) != `{"k":null,"x\"k":2,"z":[{"k":null}]}` {
		t.Errorf("Without gave %s", got)
	}
	if got := UnescapeHTML([]byte(`"\u003e=1 \\u003c \u0026\u003c\n"`)); string(got) != `">=1 \\u003c &<\n"` {
		t.Errorf("UnescapeHTML gave %s", got)
	}
}
