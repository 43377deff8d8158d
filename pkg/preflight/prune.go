package preflight

import (
	"bytes"
	"fmt"
	"slices"

	crdv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// differingParts returns the schema of each version of the old CRD and then of the new one, reduced to
// the fields that crdify may report. It returns nil if there are none.
//
// crdify copies the whole subtree of every field that it looks at, which is slow for a large CRD.
// It gives the same answers for the reduced schemas as for the whole ones.
func differingParts(old, next *crd, compared [][2]int) [][]byte {
	p := pruner{compared: compared, oldVersions: len(old.schemas)}
	return p.prune(slices.Concat(old.schemas, next.schemas))
}

// pruner walks the schemas of every version of two CRDs in step. Its methods take a field as a list
// with one schema for each version, those of the old CRD first. A version that lacks the field has nil.
type pruner struct {
	// compared holds the pairs of indexes into that list which crdify compares.
	compared [][2]int
	// oldVersions is the number of versions that the old CRD has.
	oldVersions int
}

// comparedVersions pairs each version of the new CRD with the same version of the old one. It also pairs
// a newly served version with each other served one, unless a webhook converts between them.
// crdify compares all served versions, but finds nothing new in two that were both served before.
// The check from before crdify does, so for that one every served version counts as new.
func comparedVersions(before, after *crdv1.CustomResourceDefinition, check crdCheck) (pairs [][2]int) {
	offset := len(before.Spec.Versions)
	converts := after.Spec.Conversion != nil && after.Spec.Conversion.Strategy == crdv1.WebhookConverter
	for i, v := range after.Spec.Versions {
		former := slices.IndexFunc(before.Spec.Versions, func(old crdv1.CustomResourceDefinitionVersion) bool {
			return old.Name == v.Name
		})
		if former >= 0 {
			pairs = append(pairs, [2]int{former, offset + i})
		}
		wasServed := former >= 0 && before.Spec.Versions[former].Served && !check.beforeCrdify
		if converts || !v.Served || wasServed {
			continue
		}
		for k, other := range after.Spec.Versions {
			if other.Served && k != i {
				pairs = append(pairs, [2]int{offset + i, offset + k})
			}
		}
	}
	return pairs
}

// uniform reports whether every version has the field, with the same schema.
func uniform(field []*schema) bool {
	return !slices.ContainsFunc(field, func(s *schema) bool { return s == nil || !bytes.Equal(s.text, field[0].text) })
}

// absent reports whether no version has the field.
func absent(field []*schema) bool {
	return !slices.ContainsFunc(field, func(s *schema) bool { return s != nil })
}

// agree reports whether one part of the field's schema is equal in each pair of versions that is compared.
func (p pruner) agree(field []*schema, part func(*schema) []byte) bool {
	return !slices.ContainsFunc(p.compared, func(pair [2]int) bool {
		a, b := field[pair[0]], field[pair[1]]
		return (a == nil) != (b == nil) || a != nil && !bytes.Equal(part(a), part(b))
	})
}

// prune returns each version's JSON for the field with only the parts that differ, or nil if none does.
func (p pruner) prune(field []*schema) [][]byte {
	old, next := field[:p.oldVersions], field[p.oldVersions:]
	if p.agree(field, func(s *schema) []byte { return s.text }) || absent(old) && uniform(next) {
		return nil
	}
	// The children of a removed field need no report of their own.
	removed := absent(next) && uniform(old)
	var childNames []string
	for _, s := range field {
		if s != nil && !removed && !slices.Equal(s.names, childNames) {
			childNames = slices.Compact(slices.Sorted(slices.Values(slices.Concat(childNames, s.names))))
		}
	}
	keywordsDiffer := !p.agree(field, func(s *schema) []byte { return s.keywords })
	differs := keywordsDiffer
	properties, items := make([][]byte, len(field)), make([][]byte, len(field))
	child := make([]*schema, len(field))
	for _, name := range childNames {
		clear(child)
		for i, s := range field {
			if s != nil {
				child[i] = s.children[name]
			}
		}
		for i, text := range p.prune(child) {
			differs = true
			if text != nil && name == itemsKey {
				items[i] = fmt.Appendf(nil, `"items":%s,`, text)
			} else if text != nil {
				properties[i] = fmt.Appendf(properties[i], "%s:%s,", name, text)
			}
		}
	}
	if !differs {
		return nil
	}
	pruned := make([][]byte, len(field))
	for i, s := range field {
		if s == nil {
			continue
		}
		members := items[i]
		if keywordsDiffer {
			members = slices.Concat(s.keywords, members)
		}
		if properties[i] != nil {
			members = fmt.Appendf(members, `"properties":%s`, jsonObject(properties[i]))
		}
		pruned[i] = jsonObject(members)
	}
	return pruned
}
