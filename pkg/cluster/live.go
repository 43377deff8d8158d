package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

const pageSize = "250"

// live asks the server first which kinds it has, as any user may. So no right
// to an API that is not installed is needed, and a 404 later on is a failure.
type live struct {
	client
	// versions holds each group's versions, the preferred one first.
	versions map[string][]string
	groups   map[string][]endpoint
}

type endpoint struct {
	kind            kind
	version, plural string
}

func (l *live) discoverGroups(ctx context.Context) error {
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

func (l *live) endpoints(ctx context.Context, group string) ([]endpoint, error) {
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
				endpoints = append(endpoints, endpoint{kind{group, resource.Kind}, v, resource.Name})
			}
		}
	}
	l.groups[group] = endpoints
	return endpoints, nil
}

func (l *live) endpoint(ctx context.Context, k kind) (e endpoint, served bool, err error) {
	endpoints, err := l.endpoints(ctx, k.group)
	if i := slices.IndexFunc(endpoints, func(e endpoint) bool { return e.kind == k }); i >= 0 {
		return endpoints[i], true, nil
	}
	return endpoint{}, false, err
}

func (l *live) kinds(ctx context.Context, group string) ([]kind, error) {
	endpoints, err := l.endpoints(ctx, group)
	var kinds []kind
	for _, e := range endpoints {
		kinds = append(kinds, e.kind)
	}
	return kinds, err
}

func (l *live) list(ctx context.Context, k kind) ([]object, error) {
	e, served, err := l.endpoint(ctx, k)
	if !served {
		return nil, err
	}
	var objects []object
	target, query := l.url(k.group, e.version, e.plural), url.Values{"limit": {pageSize}}
	for {
		target.RawQuery = query.Encode()
		page, err := fetch[struct {
			Metadata struct{ Continue string }
			Items    []json.RawMessage
		}](ctx, l.client, target, k.name+"List")
		if err != nil {
			return nil, err
		}
		for _, item := range page.Items {
			o, err := parseObject(item)
			if err != nil {
				return nil, fmt.Errorf("a %s: %w", k.name, err)
			}
			// The items of a built-in list do not repeat their type.
			o.APIVersion, o.Kind = k.group+"/"+e.version, k.name
			objects = append(objects, o)
		}
		if page.Metadata.Continue == "" {
			return objects, nil
		}
		query.Set("continue", page.Metadata.Continue)
	}
}

func (l *live) locate(ctx context.Context, k kind, namespace, name string) (*url.URL, error) {
	e, served, err := l.endpoint(ctx, k)
	if err != nil {
		return nil, err
	}
	if !served {
		return nil, errNotFound
	}
	return l.url(k.group, e.version, "namespaces", namespace, e.plural, name), nil
}

func (l *live) get(ctx context.Context, k kind, namespace, name string) (object, error) {
	target, err := l.locate(ctx, k, namespace, name)
	if err != nil {
		return object{}, err
	}
	data, err := fetch[json.RawMessage](ctx, l.client, target, k.name)
	if hasStatus(err, http.StatusNotFound) {
		return object{}, errNotFound
	}
	if err != nil {
		return object{}, err
	}
	return parseObject(data)
}
