package kube

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/pager"
)

const (
	pageSize = 100
	// pagedAttempts is how often a list is started in pages, if its continue token keeps expiring.
	pagedAttempts = 3
	// objectOverhead is roughly what an [Object] takes in memory beyond its JSON.
	objectOverhead = 512
)

// Get implements [Store].
func (c *Client) Get(ctx context.Context, k Kind, namespace, name string) (Object, error) {
	r, err := c.resourceFor(ctx, k)
	if err != nil {
		return Object{}, err
	}
	got, err := c.dynamic.Resource(r.gvr).Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return Object{}, ErrNotFound
	}
	if err != nil {
		return Object{}, explainRequestError(err, Describe(k.Name, namespace, name))
	}
	if err := expectObject(got, k, namespace, name); err != nil {
		return Object{}, err
	}
	return fromUnstructured(got)
}

// List implements [Store].
func (c *Client) List(ctx context.Context, k Kind, filter Filter) ([]Object, error) {
	r, err := c.resourceFor(ctx, k)
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	list, err := c.list(ctx, r, filter)
	return list.objects, err
}

// ListNamed returns the objects of one name in a namespace. An aggregated API may have several, and may
// have been installed since the client last looked.
func (c *Client) ListNamed(ctx context.Context, k Kind, namespace, name string) ([]Object, error) {
	r, err := c.resourceFor(ctx, k)
	if err != nil {
		c.forgetGroup(k.Group)
		return nil, err
	}
	list, err := c.list(ctx, r, Filter{Namespace: namespace, name: name})
	return list.objects, err
}

// objectList is the part of a list that a filter keeps.
type objectList struct {
	objects         []Object
	resourceVersion string
}

// list reads a list in pages, and starts again if a continue token expires. It asks for the whole list
// in one response, as client-go's pager would at once, only as a last resort: that takes far more memory.
func (c *Client) list(ctx context.Context, r apiResource, filter Filter) (objectList, error) {
	for range pagedAttempts {
		list, err := c.listPages(ctx, r, filter, pageSize)
		if !apierrors.IsResourceExpired(err) && !apierrors.IsGone(err) {
			return list, err
		}
	}
	return c.listPages(ctx, r, filter, 0)
}

// listPages reads a list once, with up to limit objects in each page. A limit of 0 means no limit.
func (c *Client) listPages(ctx context.Context, r apiResource, filter Filter, limit int64) (objectList, error) {
	source := &pageSource{client: c, resource: r, namespace: filter.Namespace, tokens: map[[sha256.Size]byte]bool{}}
	pages := pager.ListPager{PageFn: source.nextPage, PageSize: limit}
	var objects []Object
	size := 0
	options := metav1.ListOptions{LabelSelector: filter.Labels}
	if filter.name != "" {
		options.FieldSelector = fields.OneTermEqualSelector(metav1.ObjectNameField, filter.name).String()
	}
	err := pages.EachListItem(ctx, options, func(item runtime.Object) error {
		o, err := r.parseItem(item, filter)
		if err != nil || !filter.keeps(o) {
			return err
		}
		objects = append(objects, o)
		size += len(o.json) + objectOverhead
		if size > c.maxBytes {
			return fmt.Errorf("the list is larger than the limit of %d MiB", c.maxBytes>>20)
		}
		return nil
	})
	if err != nil {
		return objectList{}, err
	}
	return objectList{objects, source.resourceVersion}, nil
}

// pageSource fetches the pages of one list, and checks that they are what was asked for.
type pageSource struct {
	client    *Client
	resource  apiResource
	namespace string
	// tokens holds a hash of each continue token so far.
	tokens          map[[sha256.Size]byte]bool
	resourceVersion string
}

func (s *pageSource) nextPage(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
	want := Kind{s.resource.kind.Group, s.resource.kind.Name + "List"}
	page, err := s.client.dynamic.Resource(s.resource.gvr).Namespace(s.namespace).List(ctx, options)
	if err != nil {
		return nil, explainRequestError(err, want.Name)
	}
	if kindOf(page) != want {
		return nil, unexpectedResponse(want.Name, fmt.Sprintf("kind %q of %q", page.GetKind(), page.GetAPIVersion()))
	}
	token := sha256.Sum256([]byte(page.GetContinue()))
	if s.tokens[token] {
		return nil, errors.New("the API server repeats a continue token, so the list would never end")
	}
	s.tokens[token] = true
	s.resourceVersion = page.GetResourceVersion()
	return page, nil
}

// parseItem converts an item of a list or the object of a watch event.
func (r apiResource) parseItem(item runtime.Object, filter Filter) (Object, error) {
	u, ok := item.(*unstructured.Unstructured)
	if !ok || kindOf(u) != r.kind || u.GetName() == "" {
		return Object{}, unexpectedResponse("only "+r.kind.Name+" objects", "something else among them")
	}
	if filter.Fields != nil {
		u = trimmed(u, filter.Fields)
	}
	return fromUnstructured(u)
}

// expectObject fails unless a response is the object that the request named.
func expectObject(got *unstructured.Unstructured, k Kind, namespace, name string) error {
	if kindOf(got) == k && got.GetNamespace() == namespace && got.GetName() == name {
		return nil
	}
	other := Describe(got.GetKind(), got.GetNamespace(), got.GetName())
	return unexpectedResponse(Describe(k.Name, namespace, name), fmt.Sprintf("%q of %q", other, got.GetAPIVersion()))
}

func kindOf(o runtime.Object) Kind {
	gvk := o.GetObjectKind().GroupVersionKind()
	return Kind{gvk.Group, gvk.Kind}
}

// fromUnstructured converts an object. It drops the managed fields, which are often half of its size.
func fromUnstructured(u *unstructured.Unstructured) (Object, error) {
	u.SetManagedFields(nil)
	data, err := json.Marshal(u.Object)
	if err != nil {
		return Object{}, err
	}
	o, err := parseObject(data)
	if err != nil {
		return Object{}, fmt.Errorf("%s: %w", Describe(u.GetKind(), u.GetNamespace(), u.GetName()), err)
	}
	return o, nil
}
