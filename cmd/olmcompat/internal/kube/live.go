package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

const pageSize = "100"

// Live is an API server. It asks the server first which kinds it has, as any user may. So no right
// to an API that is not installed is needed, and a 404 later on is a failure.
type Live struct {
	client
	// versions holds each group's versions, the preferred one first.
	versions map[string][]string
	groups   map[string][]endpoint
}

// NewLive prepares to read a server.
func NewLive(transport *http.Client, server *url.URL) *Live {
	return &Live{client: client{transport, server}, groups: map[string][]endpoint{}}
}

type endpoint struct {
	kind            Kind
	version, plural string
}

func (l *Live) discoverGroups(ctx context.Context) error {
	if l.versions != nil {
		return nil
	}
	answer, err := fetch[struct {
		Groups []struct {
			Name     string
			Versions []struct{ Version string }
		}
	}](ctx, l.client, l.url(), "APIGroupList")
	if err != nil {
		return err
	}
	l.versions = map[string][]string{}
	for _, group := range answer.Groups {
		for _, v := range group.Versions {
			l.versions[group.Name] = append(l.versions[group.Name], v.Version)
		}
	}
	return nil
}

func (l *Live) endpoints(ctx context.Context, group string) ([]endpoint, error) {
	if known, ok := l.groups[group]; ok {
		return known, nil
	}
	if err := l.discoverGroups(ctx); err != nil {
		return nil, err
	}
	var endpoints []endpoint
	for _, v := range l.versions[group] {
		answer, err := fetch[struct{ Resources []struct{ Name, Kind string } }](
			ctx,
			l.client,
			l.url(group, v),
			"APIResourceList",
		)
		if err != nil {
			return nil, err
		}
		for _, resource := range answer.Resources {
			if isSubresource := strings.Contains(resource.Name, "/"); !isSubresource {
				endpoints = append(endpoints, endpoint{Kind{group, resource.Kind}, v, resource.Name})
			}
		}
	}
	l.groups[group] = endpoints
	return endpoints, nil
}

func (l *Live) endpoint(ctx context.Context, k Kind) (e endpoint, served bool, err error) {
	endpoints, err := l.endpoints(ctx, k.Group)
	if i := slices.IndexFunc(endpoints, func(e endpoint) bool { return e.kind == k }); i >= 0 {
		return endpoints[i], true, nil
	}
	return endpoint{}, false, err
}

// Kinds implements [Store].
func (l *Live) Kinds(ctx context.Context, group string) ([]Kind, error) {
	endpoints, err := l.endpoints(ctx, group)
	var kinds []Kind
	for _, e := range endpoints {
		kinds = append(kinds, e.kind)
	}
	return kinds, err
}

// List implements [Store].
func (l *Live) List(ctx context.Context, k Kind, only Filter) ([]Object, error) {
	e, served, err := l.endpoint(ctx, k)
	if !served {
		return nil, err
	}
	objects, _, err := l.list(ctx, e, only)
	return objects, err
}

func (c client) list(
	ctx context.Context,
	e endpoint,
	only Filter,
) (objects []Object, resourceVersion string, err error) {
	target, query := c.collection(e, only.Namespace), url.Values{"limit": {pageSize}}
	for {
		target.RawQuery = query.Encode()
		page, err := fetch[struct {
			Metadata struct{ Continue, ResourceVersion string }
			Items    []json.RawMessage
		}](ctx, c, target, e.kind.Name+"List")
		if err != nil {
			return nil, "", err
		}
		for _, item := range page.Items {
			o, err := e.parse(item)
			if err != nil {
				return nil, "", err
			}
			if only.keeps(o) {
				objects = append(objects, o)
			}
		}
		if page.Metadata.Continue == "" {
			return objects, page.Metadata.ResourceVersion, nil
		}
		query.Set("continue", page.Metadata.Continue)
	}
}

func (e endpoint) parse(item []byte) (Object, error) {
	o, err := parseObject(item)
	if err != nil {
		return o, fmt.Errorf("a %s: %w", e.kind.Name, err)
	}
	// The items of a built-in list do not repeat their type.
	o.APIVersion, o.Kind = e.kind.Group+"/"+e.version, e.kind.Name
	return o, nil
}

// collection is where a kind's objects are: those of a namespace, or with "" all.
func (c client) collection(e endpoint, namespace string) *url.URL {
	if namespace == "" {
		return c.url(e.kind.Group, e.version, e.plural)
	}
	return c.url(e.kind.Group, e.version, "namespaces", namespace, e.plural)
}

func (l *Live) locate(ctx context.Context, k Kind, namespace, name string) (*url.URL, error) {
	e, served, err := l.endpoint(ctx, k)
	if err != nil {
		return nil, err
	}
	if !served {
		return nil, ErrNotFound
	}
	return l.collection(e, namespace).JoinPath(url.PathEscape(name)), nil
}

// Get implements [Store].
func (l *Live) Get(ctx context.Context, k Kind, namespace, name string) (Object, error) {
	target, err := l.locate(ctx, k, namespace, name)
	if err != nil {
		return Object{}, err
	}
	data, err := fetch[json.RawMessage](ctx, l.client, target, k.Name)
	if hasStatus(err, http.StatusNotFound) {
		return Object{}, ErrNotFound
	}
	if err != nil {
		return Object{}, err
	}
	return parseObject(data)
}

// ErrChanged says that an object is no longer as it was read.
var ErrChanged = errors.New("the object has changed")

// Patch merges a spec, and any annotations, into the very object that had that resourceVersion.
func Patch[Spec any](ctx context.Context, l *Live, k Kind, at Metadata, spec Spec) error {
	target, err := l.locate(ctx, k, at.Namespace, at.Name)
	if err != nil {
		return err
	}
	patch, err := json.Marshal(struct {
		Metadata Metadata `json:"metadata"`
		Spec     Spec     `json:"spec"`
	}{Metadata{ResourceVersion: at.ResourceVersion, Annotations: at.Annotations}, spec})
	if err != nil {
		return err
	}
	_, err = l.do(ctx, http.MethodPatch, target, patch)
	if hasStatus(err, http.StatusConflict) || hasStatus(err, http.StatusNotFound) {
		return ErrChanged
	}
	return err
}

// Metadata is as much of an object's as is written.
type Metadata struct {
	Name            string            `json:"name,omitempty"`
	GenerateName    string            `json:"generateName,omitempty"`
	Namespace       string            `json:"namespace,omitempty"`
	ResourceVersion string            `json:"resourceVersion,omitempty"`
	Annotations     map[string]string `json:"annotations,omitempty"`
}

// AsRead names the object as it was when it was read.
func (o Object) AsRead() Metadata {
	return Metadata{
		Name:            o.Metadata.Name,
		Namespace:       o.Metadata.Namespace,
		ResourceVersion: string(o.Metadata.ResourceVersion),
	}
}

// Version implements [Server].
func (l *Live) Version(ctx context.Context) (string, error) {
	answer, err := fetch[struct{ GitVersion string }](ctx, l.client, l.server.JoinPath("version"), "")
	return answer.GitVersion, err
}
