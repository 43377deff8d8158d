package declared

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/axis"
)

// versionsIn reads the versions in the value of a variable. That is a list or a map in JSON or YAML, or else
// words such as 3.9.0, IMAGE:3.9.0 or 3.9.0=IMAGE. One item without a version makes it all unreadable, since
// the value is then not of the form that it seems to be.
func versionsIn(value, operand string) ([]axis.Version, error) {
	items, err := itemsOf(strings.TrimSpace(value), operand)
	if err != nil {
		return nil, err
	}
	if len(items) == 0 {
		return nil, errors.New("it is empty")
	}
	var versions []axis.Version
	for _, texts := range items {
		v := firstVersion(operand, texts...)
		if v.IsZero() {
			return nil, fmt.Errorf("%q names no version", strings.Join(texts, "="))
		}
		versions = append(versions, v)
	}
	return versions, nil
}

// structuredPattern matches the start of a list or a map.
var structuredPattern = regexp.MustCompile(`^([\[{]|- |[^\s=]+:\s)`)

// itemsOf splits a value into items. Each item is the texts that may give its version, best first.
func itemsOf(value, operand string) (items [][]string, err error) {
	if !structuredPattern.MatchString(value) {
		isSeparator := func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ';' }
		for word := range strings.FieldsFuncSeq(equalsPattern.ReplaceAllString(value, "="), isSeparator) {
			items = append(items, strings.SplitN(word, "=", 2))
		}
		return items, nil
	}
	// Nodes keep each number as it is written, so that 3.10 does not become 3.1.
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(strings.ReplaceAll(value, "\t", " ")), &document); err != nil {
		return nil, fmt.Errorf("it is neither JSON nor YAML: %w", err)
	}
	root := document.Content[0]
	if root.Kind == yaml.MappingNode && len(root.Content) == 2 && root.Content[1].Kind == yaml.SequenceNode &&
		parseVersion(root.Content[0].Value).IsZero() {
		root = root.Content[1] // The list is wrapped, as in {"versions": [...]}.
	}
	if root.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(root.Content, 2) {
			items = append(items, []string{pair[0].Value, versionText(pair[1], operand)})
		}
		return items, nil
	}
	for _, item := range root.Content {
		items = append(items, strings.SplitN(versionText(item, operand), "=", 2))
	}
	return items, nil
}

var equalsPattern = regexp.MustCompile(`[ \t]*=[ \t]*`)

// versionText returns the text of a scalar, or that of the field which gives an object's version.
func versionText(node *yaml.Node, operand string) string {
	keys := yamledit.Keys(node)
	for _, wanted := range []string{
		squeeze(operand) + "version", "version", "upstreamversion", "operandversion", squeeze(operand), "tag", "image",
	} {
		if i := slices.IndexFunc(keys, func(key string) bool { return squeeze(key) == wanted }); i >= 0 {
			return yamledit.Text(node, keys[i])
		}
	}
	return node.Value
}

// firstVersion returns the version in the first of the texts that is a version or an image tagged with one.
func firstVersion(operand string, texts ...string) axis.Version {
	for _, text := range texts {
		v := parseVersion(text)
		if isImage(text) {
			v = versionOfTag(registry.Split(text).Tag, operand)
		}
		if !v.IsZero() {
			return v
		}
	}
	return axis.Version{}
}

var imagePattern = regexp.MustCompile(`^(oci://|docker://)?[a-z0-9][-\w.]*[/:@][-\w./:@]+$`)

func isImage(text string) bool { return imagePattern.MatchString(text) }

// longNumberPattern matches a date or a commit, which would otherwise pass for a major version.
var longNumberPattern = regexp.MustCompile(`^[vV]?\d{4,}($|[^.\d])`)

// parseVersion returns zero if the text is not a version.
func parseVersion(text string) axis.Version {
	v, err := axis.Parse(text)
	if err != nil || longNumberPattern.MatchString(text) {
		return axis.Version{}
	}
	return v
}

var dottedPattern = regexp.MustCompile(`(?:^|[-_])v?(\d+\.\d+(?:\.\d+)?)`)

// versionOfTag reads a tag such as 3.9.0, 0.45.0-kafka-3.9.0 or ubi8-15.4-1. It returns zero if the tag has no
// version, or has several and does not say which is the operand's.
func versionOfTag(tag, operand string) axis.Version {
	if _, rest, named := strings.Cut(strings.ToLower(tag), operand); named {
		if v := parseVersion(strings.TrimLeft(rest, "-_")); !v.IsZero() {
			return v
		}
	}
	v := parseVersion(tag)
	if found := dottedPattern.FindAllStringSubmatch(tag, -1); v.IsZero() && len(found) == 1 {
		return parseVersion(found[0][1])
	}
	return v
}

// squeeze returns a name's letters and digits in lower case.
func squeeze(name string) string { return strings.Join(wordsOf(name), "") }

func wordsOf(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}
