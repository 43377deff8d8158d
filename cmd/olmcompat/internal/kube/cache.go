package kube

import (
	"context"
	"errors"
	"strings"
)

// Cache is a [Store] that lists each kind once and then watches it. It is for use by one goroutine.
//
// It is built on the reflector that drives client-go's informers, but differs from an informer in two
// ways. It holds only the objects that a [Filter] keeps, so it stays small in a large cluster. And it
// never answers from a list that is no longer being watched, where an informer would serve stale
// objects while it retries.
type Cache struct {
	*Client
	// Changed receives a value when the result of an earlier List may be out of date.
	Changed chan struct{}

	// lifetime ends every watch.
	lifetime context.Context
	lists    map[listKey]*watchedList
	// used holds the lists that were read since the last call of StopUnused.
	used map[listKey]bool
}

type listKey struct {
	kind                 Kind
	namespace, filterKey string
}

// NewCache returns a cache that watches until the context ends.
func NewCache(lifetime context.Context, c *Client) *Cache {
	return &Cache{
		Client:   c,
		Changed:  make(chan struct{}, 1),
		lifetime: lifetime,
		lists:    map[listKey]*watchedList{},
		used:     map[listKey]bool{},
	}
}

// List implements [Store]. It fails if it cannot watch, because the result would then go stale unnoticed.
func (c *Cache) List(ctx context.Context, k Kind, filter Filter) ([]Object, error) {
	key := listKey{k, filter.Namespace, filter.Key + strings.Join(filter.Fields, " ")}
	c.used[key] = true
	if list := c.lists[key]; list != nil {
		if objects, err := list.read(ctx); err == nil {
			return objects, nil
		}
		c.stop(key) // its watch has failed, so start afresh
	}
	objects, err := c.start(ctx, key, filter)
	if err != nil {
		// The kind's CRD may be installed later, or serve other versions by now.
		c.forgetGroup(k.Group)
	}
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	return objects, err
}

// start lists a kind, and returns its objects once the server has accepted the watch.
func (c *Cache) start(ctx context.Context, key listKey, filter Filter) ([]Object, error) {
	resource, err := c.resourceFor(ctx, key.kind)
	if err != nil {
		return nil, err
	}
	c.lists[key] = startWatchedList(c.lifetime, c.Client, resource, filter, c.Changed)
	objects, err := c.lists[key].read(ctx)
	if err != nil {
		c.stop(key)
	}
	return objects, err
}

func (c *Cache) stop(key listKey) {
	c.lists[key].stop()
	delete(c.lists, key)
}

// StopUnused stops watching whatever has not been listed since the last call.
func (c *Cache) StopUnused() {
	for key := range c.lists {
		if !c.used[key] {
			c.stop(key)
		}
	}
	clear(c.used)
}
