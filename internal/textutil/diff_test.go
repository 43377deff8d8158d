package textutil

import (
	"strings"
	"testing"
)

func TestUnifiedNumbersLinesFromTheStartOfTheFile(t *testing.T) {
	same := "1\n2\n3\n4\n5\n6\n"
	want := "--- f\n+++ f (expected)\n@@ -4,4 +4,4 @@\n 4\n 5\n 6\n-old\n+new\n"
	if got := UnifiedDiff("f", []byte(same+"old\n"), []byte(same+"new\n")); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if got := UnifiedDiff("f", []byte(same), []byte(same)); got != "" {
		t.Errorf("equal texts differ:\n%s", got)
	}
}

func TestUnifiedIsCutShort(t *testing.T) {
	got := UnifiedDiff("f", nil, []byte(strings.Repeat(strings.Repeat("x", 1000)+"\n", 10000)))
	if len(got) > (maxDiffLines+1)*(maxDiffWidth+5) || !strings.HasSuffix(got, "not shown)\n") {
		t.Errorf("got %d bytes, ending %q", len(got), got[len(got)-60:])
	}
}

func TestUnifiedShowsWhereLongLinesDiffer(t *testing.T) {
	for _, offset := range []int{0, 140, 190, 200, 1000} {
		for _, tail := range []int{0, 1000} {
			line := func(key, value string) string {
				return key + ": " + strings.Repeat("x", offset) + value + strings.Repeat("y", tail) + "\n"
			}
			have := line("table", "1.28") + line("matrix", "1.29")
			want := line("table", "1.30") + "short\n" + line("matrix", "1.31")
			got := UnifiedDiff("f", []byte(have), []byte(want))
			for _, part := range []string{"-table: ", "+table: ", "-matrix: ", "+matrix: ", "1.28", "1.29", "1.30", "1.31"} {
				if !strings.Contains(got, part) {
					t.Errorf("with a change at %d, the diff lacks %q:\n%s", offset, part, got)
				}
			}
		}
	}
}
