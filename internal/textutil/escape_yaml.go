package textutil

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

var (
	plainPattern = regexp.MustCompile(`^(\.\./)*[\w$/]([-\w$/.@:+{} ]*[-\w$/.@+}])?$`)
	// Kubernetes reads YAML 1.1, which has more booleans, and numbers in base 60.
	oldYAMLPattern = regexp.MustCompile(`^(?i:y|n|yes|no|on|off|[\d_]+(:[\d_.]+)+)$`)
)

// YAMLScalar returns text as YAML, in quotes if it could be read as anything else.
func YAMLScalar(text string) string {
	plain := yaml.Node{Kind: yaml.ScalarNode, Value: text}
	if plainPattern.MatchString(text) && !strings.Contains(text, ": ") && plain.ShortTag() == "!!str" &&
		!oldYAMLPattern.MatchString(text) {
		return text
	}
	return YAMLQuoted(text)
}

var flowPattern = regexp.MustCompile(`^(\.\./)*[A-Za-z][-\w./]*$`)

// YAMLFlowScalar is like [YAMLScalar], for a value inside braces or brackets.
// It leaves only words and paths unquoted.
func YAMLFlowScalar(text string) string {
	if flowPattern.MatchString(text) {
		return YAMLScalar(text)
	}
	return YAMLQuoted(text)
}

// YAMLQuoted puts text in double quotes, with only the escapes that YAML and JSON share.
func YAMLQuoted(text string) string {
	var quoted strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\' || r == '\n' || r == '\t':
			quoted.WriteString(strings.TrimSuffix(strconv.Quote(string(r))[1:], `"`))
		case r <= 0xffff && !unicode.IsPrint(r):
			fmt.Fprintf(&quoted, `\u%04x`, r)
		default:
			quoted.WriteRune(r)
		}
	}
	return `"` + quoted.String() + `"`
}
