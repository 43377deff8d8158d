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
