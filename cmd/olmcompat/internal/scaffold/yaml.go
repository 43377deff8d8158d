package scaffold

import (
	"slices"
	"strconv"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
)

// flowMapping returns a one-line YAML mapping of alternating keys and values. The values must already be
// written as YAML. Empty ones are left out.
func flowMapping(keysAndValues ...string) string {
	var entries []string
	for pair := range slices.Chunk(keysAndValues, 2) {
		if pair[1] != "" && pair[1] != `""` {
			entries = append(entries, pair[0]+": "+pair[1])
		}
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

// scalar writes a string as YAML for use in a one-line mapping or list.
func scalar(text string) string { return textutil.YAMLFlowScalar(text) }

// scalarUnlessDefault is [scalar], but returns "" for the default value, so that [flowMapping] leaves it out.
func scalarUnlessDefault[T ~string](text, defaultValue T) string {
	if text == defaultValue {
		return ""
	}
	return scalar(string(text))
}

// boolUnlessDefault is [scalarUnlessDefault] for a boolean.
func boolUnlessDefault(value, defaultValue bool) string {
	if value == defaultValue {
		return ""
	}
	return strconv.FormatBool(value)
}

// scalarOrList returns a single YAML value as it is, and several as a one-line list.
func scalarOrList(values []string) string {
	if len(values) == 1 {
		return values[0]
	}
	return "[" + strings.Join(values, ", ") + "]"
}
