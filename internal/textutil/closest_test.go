package textutil

import "testing"

func TestMatch(t *testing.T) {
	keys := []string{"to", "istio", "operator", "skipRange"}
	for typed, want := range map[string]string{"itsio": "istio", "skiprange": "skipRange", "operators": "operator", "note": "", "": ""} {
		if got := Closest(typed, keys); got != want {
			t.Errorf("Match(%q) = %q, want %q", typed, got, want)
		}
	}
}
