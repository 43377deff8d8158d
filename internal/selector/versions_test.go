package selector

import (
	"fmt"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/pkg/axis"
)

// The commands read an operand's version with package axis, and operators read it with the
// selector, which cannot import that. These tests keep the two from drifting apart.

const refused = "refused"

// readByAxis and readBySelector return the numbers that a text means, or refused.
// The selector counts a prerelease as its release, so prereleases are left out.
func readByAxis(text string, by axis.Granularity) string {
	v, err := axis.Axis{Title: "operand", By: by}.Parse(text)
	if err != nil {
		return refused
	}
	numbers, _, _ := strings.Cut(v.String(), "-")
	return numbers
}

func readBySelector(text string, by axis.Granularity) string {
	v, err := parseVersion(text, by == axis.Major)
	if err != nil {
		return refused
	}
	var numbers []string
	for i, n := range v.first {
		if n == v.last[i] {
			numbers = append(numbers, fmt.Sprint(n))
		}
	}
	return strings.Join(numbers, ".")
}

func TestTheSelectorAndTheCommandsReadVersionsAlike(t *testing.T) {
	cases := []struct{ text, byMinor, byMajor string }{
		{"1.29", "1.29", "1.29"},
		{"1.29.1", "1.29.1", "1.29.1"},
		{" V1.29.1\n", "1.29.1", "1.29.1"},
		{"1.029", "1.29", "1.29"},
		{"v1.29.x", "1.29", "1.29"},
		{"1.29.*", "1.29", "1.29"},
		{"16", refused, "16"},
		{"16.X", refused, "16"},

		// Image tags and vendors' builds.
		{"1.29.1-distroless", "1.29.1", "1.29.1"},
		{"1.29.1+k3s1", "1.29.1", "1.29.1"},
		{"1.29.1_ubi", "1.29.1", "1.29.1"},
		{"1.29-latest", "1.29", "1.29"},
		{"16-alpine", refused, "16"},
		{"1.29.0-rc.1", "1.29.0", "1.29.0"},
		{"1.29.0-rc.1.2", "1.29.0", "1.29.0"},
		{"1.29.1.Final", "1.29.1", "1.29.1"},
		{"3.9.0.redhat-00004", "3.9.0", "3.9.0"},
		{"1.2.3.4", "1.2.3", "1.2.3"},
		{"1.29.Final", "1.29", "1.29"},
		{"1.29.x.Final", "1.29", "1.29"},
		{"16.Final", refused, "16"},

		// A number with letters attached belongs to the suffix.
		{"1.29.0rc1", "1.29", "1.29"},
		{"16.4beta1", refused, "16"},

		{"", refused, refused},
		{"latest", refused, refused},
		{"16beta1", refused, refused},
		{"release-1.29", refused, refused},
		{"1.29, 1.30", refused, refused},
		{">=1.29", refused, refused},
		{"15..17", refused, refused},
		{"15+", refused, refused},
		{"1.99999999999999999999", refused, refused},
	}
	for _, c := range cases {
		for by, want := range map[axis.Granularity]string{axis.Minor: c.byMinor, axis.Major: c.byMajor} {
			if got := readByAxis(c.text, by); got != want {
				t.Errorf("%q by %s: axis.Parse gives %s, want %s", c.text, by, got, want)
			}
			if got := readBySelector(c.text, by); got != want {
				t.Errorf("%q by %s: the selector gives %s, want %s", c.text, by, got, want)
			}
		}
	}
}

// The selector takes the end of a range for a suffix, and accepts a whole major if it is written
// with ".x". The commands must refuse these, because they need one version within one line.
func TestOnlyTheSelectorAcceptsTextsThatNameSeveralLinesOrPatches(t *testing.T) {
	for text, want := range map[string]string{"1.24.1..1.24.5": "1.24", "1.24.1+": "1.24", "1.x": "1"} {
		if got := readByAxis(text, axis.Minor); got != refused {
			t.Errorf("%q: axis.Parse gives %s, want an error", text, got)
		}
		if got := readBySelector(text, axis.Minor); got != want {
			t.Errorf("%q: the selector gives %s, want %s", text, got, want)
		}
	}
}
