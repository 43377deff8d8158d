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

const pageSize = "250"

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
		answer, err := fetch[struct{ Resources []struct{ Name, Kind string } }](ctx, l.client, l.url(group, v), "APIResourceList")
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
func (l *Live) List(ctx context.Context, k Kind) ([]Object, error) {
	e, served, err := l.endpoint(ctx, k)
	if !served {
		return nil, err
	}
	var objects []Object
	target, query := l.url(k.Group, e.version, e.plural), url.Values{"limit": {pageSize}}
	for {
		target.RawQuery = query.Encode()
		page, err := fetch[struct {
			Metadata struct{ Continue string }
			Items    []json.RawMessage
		}](ctx, l.client, target, k.Name+"List")
		if err != nil {
			return nil, err
		}
		for _, item := range page.Items {
			o, err := parseObject(item)
			if err != nil {
				return nil, fmt.Errorf("a %s: %w", k.Name, err)
			}
			// The items of a built-in list do not repeat their type.
			o.APIVersion, o.Kind = k.Group+"/"+e.version, k.Name
			objects = append(objects, o)
		}
		if page.Metadata.Continue == "" {
			return objects, nil
		}
		query.Set("continue", page.Metadata.Continue)
	}
}

func (l *Live) locate(ctx context.Context, k Kind, namespace, name string) (*url.URL, error) {
	e, served, err := l.endpoint(ctx, k)
	if err != nil {
		return nil, err
	}
	if !served {
		return nil, ErrNotFound
	}
	return l.url(k.Group, e.version, "namespaces", namespace, e.plural, name), nil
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

// PatchSpec merges JSON into the spec of the very object that had that resourceVersion.
func (l *Live) PatchSpec(ctx context.Context, k Kind, namespace, name, resourceVersion, spec string) error {
	target, err := l.locate(ctx, k, namespace, name)
	if err != nil {
		return err
	}
	_, err = l.do(ctx, http.MethodPatch, target, fmt.Appendf(nil, `{"metadata":{"resourceVersion":%s},"spec":%s}`, appendString(nil, resourceVersion), spec))
	if hasStatus(err, http.StatusConflict) || hasStatus(err, http.StatusNotFound) {
		return ErrChanged
	}
	return err
}

// Version returns the server's own, as in v1.33.2+k3s1.
func (l *Live) Version(ctx context.Context) (string, error) {
	answer, err := fetch[struct{ GitVersion string }](ctx, l.client, l.server.JoinPath("version"), "")
	return answer.GitVersion, err
}
