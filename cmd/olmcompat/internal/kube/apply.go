package kube

import (
	"context"
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Apply creates or updates an object by server-side apply, which takes the rights to create and patch that
// one name. The value must encode as the whole object.
func Apply[T any](ctx context.Context, c *Client, ref Ref, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	r, err := c.resourceFor(ctx, ref.Kind)
	if err != nil {
		return err
	}
	options := metav1.PatchOptions{FieldManager: "olmcompat", Force: new(true)}
	got, err := c.dynamic.Resource(r.gvr).
		Namespace(ref.Namespace).
		Patch(ctx, ref.Name, types.ApplyPatchType, data, options)
	if err != nil {
		return explainRequestError(err, Describe(ref.Kind.Name, ref.Namespace, ref.Name))
	}
	return expectObject(got, ref.Kind, ref.Namespace, ref.Name)
}
