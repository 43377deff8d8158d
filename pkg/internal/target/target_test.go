package target

import (
	"strings"
	"testing"
)

func TestIndex(t *testing.T) {
	names := []string{"v4.9", "v4.20", "v4.16", "k8s"}
	for name, want := range map[string]int{"": 1, "v4.16": 2, "4.16": 2, "k8s": 3} {
		if got, err := Index(names, name); got != want || err != nil {
			t.Errorf("Index(%q) = %d, %v, want %d", name, got, err, want)
		}
	}
	if _, err := Index(names, "v4.2"); err == nil || !strings.Contains(err.Error(), "v4.9, v4.20") {
		t.Errorf("got %v", err)
	}
	if _, err := Index([]string{""}, "v4.2"); err == nil || !strings.Contains(err.Error(), "nor any other") {
		t.Errorf("got %v", err)
	}
}
