package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/util/retry"
)

// ErrChanged says that an object has been changed or deleted since it was read.
var ErrChanged = errors.New("the object has changed")

// Ref identifies an object as it was when it was read.
type Ref struct {
	Kind                             Kind
	Namespace, Name, ResourceVersion string
}

// Ref returns the reference with which [Patch] changes the object.
func (o Object) Ref() Ref {
	return Ref{o.kind(), o.Metadata.Namespace, o.Metadata.Name, string(o.Metadata.ResourceVersion)}
}

type mergePatch[Part any] struct {
	Metadata struct {
		ResourceVersion string            `json:"resourceVersion,omitempty"`
		Annotations     map[string]string `json:"annotations,omitempty"`
	} `json:"metadata"`
	Spec   *Part `json:"spec,omitempty"`
	Status *Part `json:"status,omitempty"`
}

// Patch merges a spec and annotations, which may be nil, into an object. It returns [ErrChanged] if the
// object no longer has the reference's resourceVersion. It succeeds only if the server responds with
// that object, and the object has the new values.
func Patch[Spec any](ctx context.Context, c *Client, ref Ref, spec Spec, annotations map[string]string) error {
	patch := mergePatch[Spec]{Spec: &spec}
	patch.Metadata.Annotations = annotations
	return patch.send(ctx, c, ref)
}

// PatchStatus is like [Patch], for the status subresource.
func PatchStatus[Status any](ctx context.Context, c *Client, ref Ref, status Status) error {
	return mergePatch[Status]{Status: &status}.send(ctx, c, ref, "status")
}

func (patch mergePatch[Part]) send(ctx context.Context, c *Client, ref Ref, subresources ...string) error {
	patch.Metadata.ResourceVersion = ref.ResourceVersion
	data, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	r, err := c.resourceFor(ctx, ref.Kind)
	if err != nil {
		return err
	}
	resource := c.dynamic.Resource(r.gvr).Namespace(ref.Namespace)

	// client-go does not repeat a write whose connection broke. The resourceVersion makes that safe here.
	var got *unstructured.Unstructured
	attempts := 0
	err = retry.OnError(retry.DefaultBackoff, isConnectionLost, func() (err error) {
		attempts++
		got, err = resource.Patch(ctx, ref.Name, types.MergePatchType, data, metav1.PatchOptions{}, subresources...)
		return err
	})
	if attempts > 1 && apierrors.IsConflict(err) {
		// The conflict may be with an earlier attempt, of which only the response was lost.
		got, err = resource.Get(ctx, ref.Name, metav1.GetOptions{})
		if err == nil && verifyPatched(got, ref, data) != nil {
			return ErrChanged
		}
	}
	switch {
	case apierrors.IsConflict(err), apierrors.IsNotFound(err):
		return ErrChanged
	case err != nil:
		return explainRequestError(err, Describe(ref.Kind.Name, ref.Namespace, ref.Name))
	case got == nil:
		// OnError returns nil if the very first attempt is interrupted.
		return cmp.Or(ctx.Err(), context.DeadlineExceeded)
	}
	return verifyPatched(got, ref, data)
}

func isConnectionLost(err error) bool {
	return utilnet.IsConnectionReset(err) || utilnet.IsProbableEOF(err) || utilnet.IsHTTP2ConnectionLost(err)
}

// verifyPatched fails unless a response is the referenced object with the values of a merge patch.
func verifyPatched(got *unstructured.Unstructured, ref Ref, patch []byte) error {
	if err := expectObject(got, ref.Kind, ref.Namespace, ref.Name); err != nil {
		return err
	}
	var want unstructured.Unstructured
	if err := utiljson.Unmarshal(patch, &want.Object); err != nil {
		return err
	}
	want.SetResourceVersion(got.GetResourceVersion())
	if !containsJSON(got.Object, want.Object) {
		return fmt.Errorf("the API server accepted the patch, but the %s does not have the new values", ref.Kind.Name)
	}
	return nil
}

// containsJSON reports whether one decoded JSON value has all that another has. Objects may have more members.
func containsJSON(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		members, _ := got.(map[string]any)
		for key, value := range want {
			if !containsJSON(members[key], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := got.([]any)
		return slices.EqualFunc(items, want, containsJSON)
	}
	return got == want
}
