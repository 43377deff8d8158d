package kube

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var crdKind = Kind{Group: "apiextensions.k8s.io", Name: "CustomResourceDefinition"}

// Definition returns the CRD of a kind, or [ErrNotFound].
func (c *Client) Definition(ctx context.Context, k Kind) (Object, error) {
	r, err := c.resourceFor(ctx, k)
	if err != nil {
		return Object{}, err
	}
	return c.Get(ctx, crdKind, "", r.gvr.Resource+"."+k.Group)
}

// Definition returns the CRD of a kind, or [ErrNotFound]. It goes by its name if the dump has left out its spec.
func (d *Dump) Definition(_ context.Context, k Kind) (Object, error) {
	if err := d.refuseMisspelt(crdKind); err != nil {
		return Object{}, err
	}
	return d.findDefinition(k)
}

func (d *Dump) findDefinition(k Kind) (Object, error) {
	for _, o := range d.Objects(crdKind) {
		crd, err := Decode[struct {
			Spec struct {
				Group string
				Names struct{ Kind string }
			}
		}](o)
		if err != nil || (Kind{crd.Spec.Group, crd.Spec.Names.Kind}) == k {
			return o, err
		}
	}
	plural, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: k.Name})
	o, found := d.byName[objectKey{kind: crdKind, name: plural.Resource + "." + k.Group}]
	if !found {
		return o, ErrNotFound
	}
	return o, nil
}
