package yamljson

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// longSchema has blocks at several depths that are long enough to be remembered.
func longSchema() string {
	text := "kind: A\nschema:\n"
	for i := range 3 {
		text += fmt.Sprintf("  field%d:\n    items:\n    - a: 1\n", i)
		for j := range 3 {
			text += fmt.Sprintf("    part%d:\n      text: |\n        %s\n", j, strings.Repeat("word ", 110))
			text += "      plain: one\n        two\n      # A comment.\n\n      quoted: \"a\n        b\"\n"
		}
	}
	return text + "last: true\n"
}

func mustPass(t failer, o *Outliner, text []byte) Outline {
	outline, err := o.Outline(Document{Text: text, Line: 1}, "file")
	if err != nil {
		t.Fatalf("%v", err)
	}
	o.Pass(outline)
	return outline
}

func TestOnlyWhatHasPassedIsSkipped(t *testing.T) {
	o, text := NewOutliner("schema"), longSchema()
	if _, err := o.Outline(Document{Text: []byte(text), Line: 1}, "file"); err != nil {
		t.Fatal(err)
	}
	if mustPass(t, o, []byte(text)).Abridged {
		t.Error("a block was skipped that had only been parsed")
	}
	if got := mustPass(t, o, []byte(text)).JSON; string(got) != `{"kind":"A","last":true,"schema":null}` {
		t.Errorf("the same text gave %.200s", got)
	}
	got := string(mustPass(t, o, []byte(strings.Replace(text, "a: 1", "a: 2", 1))).JSON)
	want := `{"field0":{"items":[{"a":2}],"part0":null,"part1":null,"part2":null},"field1":null,"field2":null}`
	if !strings.Contains(got, want) {
		t.Errorf("one changed value gave %.300s", got)
	}
	got = string(mustPass(t, o, []byte(strings.Replace(text, "field2", "moved", 1))).JSON)
	if !strings.Contains(got, `"moved":{"items":[{"a":1}],"part0":{`) {
		t.Errorf("a block under another key gave %.300s", got)
	}
}

// checkOutline checks that, after an earlier document has passed, an outline fails exactly if the whole
// document does, and otherwise lacks only values that the earlier document has at the same path.
func checkOutline(t failer, earlier, text []byte, key string) {
	o := NewOutliner(key)
	passed, err := o.Outline(Document{Text: earlier, Line: 1}, "file")
	if err == nil {
		o.Pass(passed)
	}
	outline, err := o.Outline(Document{Text: text, Line: 1}, "file")
	whole, wholeErr := Document{Text: text, Line: 1}.JSON("file")
	if (err == nil) != (wholeErr == nil) {
		t.Fatalf("%q\nthe outline gives %v, and the whole %v", text, err, wholeErr)
	}
	if err == nil && !lacksOnlyKnown(outline.JSON, whole, passed.JSON) {
		t.Fatalf("%q\noutline: %.2000s\n  whole: %.2000s", text, outline.JSON, whole)
	}
}

func lacksOnlyKnown(outline, whole, known []byte) bool {
	switch {
	case bytes.Equal(outline, whole):
		return true
	case string(outline) == "null":
		return bytes.Contains(known, whole)
	case outline[0] != whole[0]:
		return false
	}
	parts := func(data []byte) (list [][]byte) {
		for key, value := range Fields(data) {
			list = append(list, fmt.Appendf(nil, `"%s"`, key), value)
		}
		for item := range Items(data) {
			list = append(list, item)
		}
		return list
	}
	ours, all := parts(outline), parts(whole)
	for i := range min(len(ours), len(all)) {
		if !lacksOnlyKnown(ours[i], all[i], known) {
			return false
		}
	}
	return len(ours) > 0 && len(ours) == len(all)
}

func TestAnOutlineMissesNoDamage(t *testing.T) {
	random, text := rand.New(rand.NewPCG(1, 2)), longSchema()
	lines := strings.SplitAfter(text, "\n")
	damage := []string{"", " ", "  ", "\t", ": ", "- ", "#", "\"", "[", "\n", "x: y\n", "        x\n", "\x01", "|\n"}
	for range 1500 {
		// Damage near the start of a line is what can move the end of a block.
		line := random.IntN(len(lines) - 1)
		at := len(strings.Join(lines[:line], "")) + random.IntN(min(len(lines[line]), 16))
		removed := min(random.IntN(3), len(text)-1-at)
		damaged := text[:at] + damage[random.IntN(len(damage))] + text[at+removed:]
		checkOutline(t, []byte(text), []byte(damaged), "schema")
	}
}

func FuzzOutline(f *testing.F) {
	f.Add([]byte(longSchema()))
	addSeeds(f)
	f.Fuzz(func(t *testing.T, text []byte) { checkOutline(t, []byte(longSchema()), text, "schema") })
}
