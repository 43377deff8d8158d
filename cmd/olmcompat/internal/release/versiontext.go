package release

import (
	"strings"

	"github.com/olmcompat/olmcompat/pkg/version"
)

// replaceVersion replaces each occurrence of the version old that is not part of a longer number.
// For example, 1.2.0 does not occur in 11.2.0 or in 1.2.0.1.
func replaceVersion(text, old, with string) (replaced string, found bool) {
	isDigit := func(i int) bool { return i >= 0 && i < len(text) && text[i] >= '0' && text[i] <= '9' }
	// continues reports whether the number goes on at index i, looking in the direction of step.
	continues := func(i, step int) bool { return isDigit(i) || isDigit(i+step) && text[i] == '.' }
	var result strings.Builder
	for i := 0; i < len(text); {
		if old != "" && strings.HasPrefix(text[i:], old) && !continues(i-1, -1) && !continues(i+len(old), 1) {
			result.WriteString(with)
			found = true
			i += len(old)
		} else {
			result.WriteByte(text[i])
			i++
		}
	}
	return result.String(), found
}

// containsVersion reports whether [replaceVersion] would find v in the text.
func containsVersion(text, v string) bool {
	_, found := replaceVersion(text, v, v)
	return found
}

// tagOf spells a version for an image tag or a label value, neither of which may contain "+".
func tagOf(v version.Version) string { return strings.ReplaceAll(v.String(), "+", "_") }
