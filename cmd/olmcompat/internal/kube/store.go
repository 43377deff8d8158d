// Package kube reads Kubernetes objects from an API server or from the output of kubectl get, and makes
// the few writes that check and the guard need.
//
// A [Store] is a source of objects: a [Client], a [Cache] that watches, or a [Dump]. All traffic goes
// through client-go. This package adds the checks that a verdict depends on: a response counts only if
// it is the list or the object that was asked for, so that a proxy's login page is never taken for an
// empty cluster or for a successful write.
package kube

import (
	"context"
	"errors"
)

// ErrNotFound says that an object does not exist.
var ErrNotFound = errors.New("not found")

// Store is a source of objects.
type Store interface {
	// List returns the objects that the filter keeps. A kind that is not installed has none.
	List(ctx context.Context, k Kind, filter Filter) ([]Object, error)
	// Get returns [ErrNotFound] for an object that does not exist.
	Get(ctx context.Context, k Kind, namespace, name string) (Object, error)
	// Kinds returns the kinds of an API group.
	Kinds(ctx context.Context, group string) ([]Kind, error)
}

// Server is implemented by the stores that are connected to an API server.
type Server interface {
	// ServerVersion returns the version of Kubernetes, such as v1.33.2+k3s1.
	ServerVersion(ctx context.Context) (string, error)
}

// Filter narrows a list while it is read, so that other objects are never held in memory.
// The zero value keeps every object.
type Filter struct {
	Namespace string
	// Keep may be nil. A [Cache] goes on calling it, from another goroutine, after List has returned.
	Keep func(Object) bool
	// Key identifies Keep to a [Cache]. Different functions for one kind and namespace need different keys.
	Key string
	// Fields, if set, holds the dotted paths of all that the caller reads, apart from an object's name.
	// A server's objects then take no memory for the rest, and a change to the rest is not reported.
	Fields []string

	// Labels, if set, is a selector that spares a server from sending what Keep would drop anyway.
	// Only a [Client] uses it.
	Labels string

	// name, if set, is the only one that the server is asked for.
	name string
}

func (f Filter) keeps(o Object) bool {
	inNamespace := f.Namespace == "" || o.Metadata.Namespace == f.Namespace
	return inNamespace && (f.Keep == nil || f.Keep(o))
}
