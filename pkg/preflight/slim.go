package preflight

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/yamljson"
)

// The API server's validation of one of Sail's CRDs takes a sixth of a second, and
// most of such a CRD is the same in the next release, or absent from an example.

// largeSchema is the size from which it pays to leave a field's schema out.
const largeSchema = 2 << 10

// slim returns the CRD's spec with an empty object in place of each large one that spare
// accepts. It spares none that has a default, or that a rule or default above it names.
func (c *crd) slim(spare func(path []string, text []byte) bool) []byte {
	spec := c.spec
	for v := range yamljson.Items(yamljson.Get(c.spec, "versions")) {
		if root := yamljson.Get(v, "schema", "openAPIV3Schema"); len(root) > largeSchema && root[0] == '{' {
			spec = bytes.Replace(spec, root, (&schema{text: root}).slim(nil, nil, spare), 1)
		}
	}
	return spec
}

func (s *schema) slim(path []string, above []byte, spare func([]string, []byte) bool) []byte {
	s.open()
	members, above := slices.Clone(s.own), slices.Concat(above, s.own)
	var properties []byte
	for name, child := range s.children {
		text, key := child.text, strings.Trim(name, `"`)
		if name == itemsKey {
			members = fmt.Appendf(members, `"items":%s,`, text)
			continue
		}
		if own := append(slices.Clone(path), key); len(text) > largeSchema && textAt(text, "type") == "object" {
			if yamljson.Get(text, "default") == nil && !bytes.Contains(above, []byte(key)) && spare(own, text) {
				text = []byte(`{"type":"object"}`)
			} else {
				text = child.slim(own, above, spare)
			}
		}
		properties = fmt.Appendf(properties, "%s:%s,", name, text)
	}
	if properties != nil {
		members = fmt.Appendf(members, `"properties":%s`, object(properties))
	}
	return object(members)
}
