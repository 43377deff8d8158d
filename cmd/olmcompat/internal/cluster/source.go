package cluster

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/catalogs"
	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Source holds the catalogs of one CatalogSource or ClusterCatalog, or those that the user has named in its place.
type Source struct {
	// Kind, Namespace and Name are all "" for [Options.Catalog], which stands in for any.
	Kind, Namespace, Name string

	byOpenShift map[version.Minor]openedCatalog
}

type openedCatalog struct {
	catalog *catalogs.Catalog
	err     error
}

// On returns the whole catalog for one of [Inventory.OpenShifts].
func (s *Source) On(openShift version.Minor) (*catalogs.Catalog, error) {
	opened, isKnown := s.byOpenShift[openShift]
	if !isKnown {
		return nil, fmt.Errorf("no catalog was read for OpenShift %s", openShift)
	}
	return opened.catalog, opened.err
}

// catalogOpener opens each path or image once, however many origins have it.
type catalogOpener struct {
	*survey
	sets map[string]openedSet
	// shared is the source of [Options.Catalog], or nil.
	shared *Source
}

type openedSet struct {
	set *catalogs.Set
	err error
}

func (c *catalogOpener) set(ctx context.Context, ref string) (*catalogs.Set, error) {
	opened, isKnown := c.sets[ref]
	if !isKnown {
		opened.set, opened.err = catalogs.Open(ctx, ref, c.opts.Pull)
		c.sets[ref] = opened
	}
	return opened.set, opened.err
}

// openNamed fails for a path that the user has named and that cannot be opened, since that is a slip of
// theirs. An image that cannot be pulled only leaves its subscribers unknown.
func (c *catalogOpener) openNamed(ctx context.Context) error {
	for _, ref := range append(slices.Sorted(maps.Values(c.opts.SourceCatalogs)), c.opts.Catalog) {
		if ref == "" || registry.HasHost(ref) || strings.HasPrefix(ref, registry.Scheme) {
			continue
		}
		if _, err := c.set(ctx, ref); err != nil {
			return err
		}
	}
	return nil
}

// open gives an origin its source, unless it has one.
func (c *catalogOpener) open(ctx context.Context, o *origin) {
	isShared := o.named != "" && o.named == c.opts.Catalog
	if isShared && o.source == nil {
		o.source = c.shared
	}
	if o.source != nil {
		return
	}
	o.source = &Source{Kind: o.kind, Namespace: o.namespace, Name: o.name}
	if isShared {
		o.source = &Source{}
		c.shared = o.source
	}
	o.source.byOpenShift = map[version.Minor]openedCatalog{}
	for _, openShift := range c.openShifts {
		catalog, err := c.catalogOf(ctx, o, openShift)
		o.source.byOpenShift[openShift] = openedCatalog{catalog, err}
	}
}

func (c *catalogOpener) catalogOf(ctx context.Context, o *origin, openShift version.Minor) (*catalogs.Catalog, error) {
	if o.named != "" {
		set, err := c.set(ctx, o.named)
		switch {
		case err != nil:
			return nil, err
		case c.opts.Target != "":
			return set.Named(c.opts.Target)
		}
		return set.For(openShift)
	}
	image, err := o.imageOn(c.openShifts[0], openShift)
	if err != nil {
		return nil, err
	}
	// The prefix keeps an object of the cluster from naming a path on this machine.
	set, err := c.set(ctx, registry.Scheme+image)
	if err != nil {
		return nil, o.askForCatalog(o.String() + ": " + OneLine(err))
	}
	// It is the cluster's catalog, whichever version its tag names.
	return set.Named("")
}

// catalogsRead lists the catalogs that the installations were judged in.
func (s *survey) catalogsRead() (read []Catalog) {
	for step, openShift := range s.openShifts {
		for _, in := range s.installations {
			at := in.catalogs[step]
			if at.err != nil || at.origin == nil {
				continue
			}
			label := at.origin.source.byOpenShift[openShift].catalog.Label
			c := Catalog{openShiftName(openShift), strings.TrimPrefix(label, registry.Scheme)}
			if !slices.Contains(read, c) {
				read = append(read, c)
			}
		}
	}
	return read
}
