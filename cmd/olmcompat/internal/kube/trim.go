package kube

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// trimmed returns a copy of an object with only its name and some fields. Where a field's parent is not an
// object, it keeps that as text, so that reading the field still fails.
func trimmed(u *unstructured.Unstructured, fields []string) *unstructured.Unstructured {
	kept := &unstructured.Unstructured{}
	kept.SetGroupVersionKind(u.GroupVersionKind())
	kept.SetNamespace(u.GetNamespace())
	kept.SetName(u.GetName())
	for _, field := range fields {
		path := strings.Split(field, ".")
		value, found, err := unstructured.NestedFieldNoCopy(u.Object, path...)
		if err != nil {
			value, found, path = "", true, path[:len(path)-1]
		}
		if found {
			_ = unstructured.SetNestedField(kept.Object, value, path...) // It fails only below a parent that is kept.
		}
	}
	return kept
}
