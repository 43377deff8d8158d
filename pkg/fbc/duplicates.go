package fbc

import (
	"bytes"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// findDuplicateKeys reports repeated keys, of which opm keeps only the last. If a user
// forgets a "---" or "- ", a whole object or entry is silently lost that way.
func (d *decoder) findDuplicateKeys(data []byte, schema string) {
	if !d.mayRepeatKeys(data, schema) {
		return
	}
	roots, _ := fileio.ParseYAMLDocuments(d.doc.Text, d.label) // any error was reported by the first parse
	for _, root := range roots {
		d.duplicatesIn(root)
	}
}

// mayRepeatKeys is a quick test that avoids parsing nearly every document a second time.
// It looks for a key that occurs more often in the source than in data, the converted JSON.
func (d *decoder) mayRepeatKeys(data []byte, schema string) bool {
	if d.doc.isJSON {
		return schema == SchemaChannel
	}
	if schema == SchemaBundle {
		if d.noDuplicateKeys {
			return false
		}
		count := bytes.Count(d.doc.Text, []byte("\nschema:"))
		return count > 1 || count == 1 && bytes.HasPrefix(d.doc.Text, []byte("schema:"))
	}
	keys := []string{"schema", "name", "entries", "replaces", "skips", "skipRange", "defaultChannel"}
	return slices.ContainsFunc(keys, func(key string) bool {
		written := bytes.Count(d.doc.Text, []byte(key+":"))
		return written > 1 && written > bytes.Count(data, []byte(key+`":`))+bytes.Count(data, []byte(key+":"))
	})
}

// duplicatesIn reports the first repeated key of each mapping under node.
func (d *decoder) duplicatesIn(node *yaml.Node) {
	seen := map[string]int{}
	for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		key := node.Content[i].Value
		line := d.doc.Line + node.Content[i].Line - 1
		if first, repeated := seen[key]; repeated {
			d.report(diag.Finding{
				Rule:     diag.RuleDuplicateKey,
				Severity: diag.Warning,
				Position: d.at(line),
				Package:  d.pkg,
				Channel:  d.channel,
				Message:  fmt.Sprintf("%s is already set on line %d, and opm keeps only the last", key, first),
				Hint:     `keep one, or add the "---" or "- " that starts the next object or entry`,
			})
			return
		}
		seen[key] = line
	}
	for _, child := range node.Content {
		d.duplicatesIn(child)
	}
}
