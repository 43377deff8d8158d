package kube

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
)

// This file reads the discovery endpoints with client-go's REST client. Its discovery and restmapper
// packages would register every built-in API type at start-up, which would slow down every command.

// apiResource says where the server serves a kind.
type apiResource struct {
	kind Kind
	gvr  schema.GroupVersionResource
}

// getJSON reads a path that is not a resource. isValid tells the wanted response from other JSON.
func getJSON[T any](ctx context.Context, c *Client, path, want string, isValid func(T) bool) (T, error) {
	var value T
	result := c.rest.Get().AbsPath(path).Do(ctx)
	if err := result.Error(); err != nil {
		return value, err
	}
	body, _ := result.Raw() // its error is the one above
	if json.Unmarshal(body, &value) != nil || !isValid(value) {
		return value, unexpectedResponse(want, "something else at "+path)
	}
	return value, nil
}

// discoverGroups reads the versions of each API group, the preferred one first, unless they are cached.
func (c *Client) discoverGroups(ctx context.Context) error {
	if c.groupVersions != nil {
		return nil
	}
	isValid := func(list metav1.APIGroupList) bool { return list.Kind == "APIGroupList" }
	list, err := getJSON(ctx, c, "/apis", "APIGroupList", isValid)
	if err != nil {
		return err
	}
	c.groupVersions = map[string][]string{}
	for _, group := range list.Groups {
		for _, v := range group.Versions {
			c.groupVersions[group.Name] = append(c.groupVersions[group.Name], v.Version)
		}
	}
	return nil
}

// discoverResources returns the resources of an API group, those of the preferred version first.
func (c *Client) discoverResources(ctx context.Context, group string) ([]apiResource, error) {
	if cached, ok := c.groupResources[group]; ok {
		return cached, nil
	}
	if err := c.discoverGroups(ctx); err != nil {
		return nil, err
	}
	isValid := func(list metav1.APIResourceList) bool { return list.Kind == "APIResourceList" }
	var resources []apiResource
	for _, v := range c.groupVersions[group] {
		groupVersion := schema.GroupVersion{Group: group, Version: v}
		list, err := getJSON(ctx, c, "/apis/"+groupVersion.String(), "APIResourceList", isValid)
		if err != nil {
			return nil, err
		}
		for _, r := range list.APIResources {
			isSubresource := strings.Contains(r.Name, "/")
			if !isSubresource {
				resources = append(resources, apiResource{Kind{group, r.Kind}, groupVersion.WithResource(r.Name)})
			}
		}
	}
	c.groupResources[group] = resources
	return resources, nil
}

// resourceFor returns the resource of a kind, or [ErrNotFound] if the server does not serve it.
func (c *Client) resourceFor(ctx context.Context, k Kind) (apiResource, error) {
	resources, err := c.discoverResources(ctx, k.Group)
	if err != nil {
		return apiResource{}, err
	}
	i := slices.IndexFunc(resources, func(r apiResource) bool { return r.kind == k })
	if i < 0 {
		return apiResource{}, ErrNotFound
	}
	return resources[i], nil
}

// forgetGroup makes the next request for an API group discover it again.
func (c *Client) forgetGroup(group string) {
	c.groupVersions = nil
	delete(c.groupResources, group)
}

// Kinds implements [Store].
func (c *Client) Kinds(ctx context.Context, group string) ([]Kind, error) {
	resources, err := c.discoverResources(ctx, group)
	if err != nil {
		return nil, err
	}
	var kinds []Kind
	for _, r := range resources {
		kinds = append(kinds, r.kind)
	}
	return kinds, nil
}

// ServerVersion implements [Server].
func (c *Client) ServerVersion(ctx context.Context) (string, error) {
	info, err := getJSON(ctx, c, "/version", "a version", func(info version.Info) bool { return info.GitVersion != "" })
	return info.GitVersion, err
}
