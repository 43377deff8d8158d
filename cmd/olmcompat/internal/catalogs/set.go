// Package catalogs opens what --catalog names: a folder, file or image, with one catalog or one for each OpenShift
// version. It fetches and reads only the targets that are asked for, and parses only the packages that are.
package catalogs

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/source"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Set holds the catalogs that one reference names. It is safe for concurrent use.
type Set struct {
	tree    source.Tree
	targets []fbc.IndexedTarget
	// openTarget is set instead of targets if the reference is a pattern.
	openTarget func(name string) (*Set, error)

	mutex  sync.Mutex
	opened map[string]func() (*Catalog, error)
}

// Open opens a folder, file or image. If ref contains {target}, that stands for a name such as v4.19, and nothing is
// opened until a target is asked for.
func Open(ctx context.Context, ref string, opts source.Options) (*Set, error) {
	s := &Set{opened: map[string]func() (*Catalog, error){}}
	if strings.Contains(ref, published.TargetPlaceholder) {
		s.tree.Label = ref
		s.openTarget = func(name string) (*Set, error) {
			return Open(ctx, strings.ReplaceAll(ref, published.TargetPlaceholder, name), opts)
		}
		return s, nil
	}
	var err error
	if s.tree, err = source.Open(ctx, ref, opts); err != nil {
		return nil, err
	}
	if s.targets, err = fbc.IndexTargets(s.tree.Path, s.tree.Label); err != nil {
		return nil, err
	}
	if tag := versionTag.FindStringSubmatch(s.tree.Image); tag != nil && s.isSingle() {
		s.targets[0].Platform = platform.FromName(tag[1])
	}
	return s, nil
}

// versionTag matches the tag by which OpenShift's catalog images name their version.
var versionTag = regexp.MustCompile(`:(v[45]\.\d+)$`)

// Pattern returns the pattern that names a catalog image for every OpenShift version, if the image's tag is such a
// version. It returns any other reference as it is.
func Pattern(image string) string {
	return versionTag.ReplaceAllLiteralString(image, ":"+published.TargetPlaceholder)
}

func (s *Set) isSingle() bool { return len(s.targets) == 1 && s.targets[0].Name == "" }

// Targets returns the targets' names, oldest first. A single catalog has the name "". For a pattern it returns nil.
func (s *Set) Targets() (names []string) {
	for _, t := range s.targets {
		names = append(names, t.Name)
	}
	return names
}

// For returns the catalog of an OpenShift version, or the newest if that is zero. A single catalog serves every
// version, unless its path or tag names one.
func (s *Set) For(openshift version.Minor) (*Catalog, error) {
	switch {
	case openshift == version.Minor{}, s.isSingle() && !s.targets[0].Platform.IsOpenShift():
		return s.Named("")
	case s.openTarget != nil:
		return s.Named("v" + openshift.String())
	}
	var served []string
	for _, t := range s.targets {
		if t.Platform.OpenShift == openshift {
			return s.Named(t.Name)
		}
		if t.Platform.IsOpenShift() {
			served = append(served, t.Platform.OpenShift.String())
		}
	}
	message := "there is no catalog for OpenShift " + openshift.String()
	if len(served) > 0 {
		message += ", only for " + strings.Join(served, ", ")
	}
	return nil, diag.Unreadable(diag.Position{File: s.tree.Label}, message,
		fmt.Sprintf("name a folder that has v%s in it, or images with %s in place of their tag",
			openshift, published.TargetPlaceholder))
}

// Named returns the catalog of a target, or the newest if the name is "".
func (s *Set) Named(name string) (*Catalog, error) {
	if s.openTarget == nil {
		var err error
		if name, err = platform.Choose(s.Targets(), func(name string) string { return name }, name); err != nil {
			return nil, fmt.Errorf("%s: %w", s.tree.Label, err)
		}
	}
	s.mutex.Lock()
	if s.opened[name] == nil {
		s.opened[name] = sync.OnceValues(func() (*Catalog, error) { return s.open(name) })
	}
	open := s.opened[name]
	s.mutex.Unlock()
	return open()
}

func (s *Set) open(name string) (*Catalog, error) {
	if s.openTarget != nil {
		return s.openFromPattern(name)
	}
	t := s.targets[slices.Index(s.Targets(), name)]
	c := &Catalog{Name: name, Label: s.tree.Label, Image: s.tree.Image, Platform: t.Platform, Index: t.Index()}
	if name != "" {
		c.Label = strings.TrimSuffix(c.Label, "/") + "/" + name
	}
	if len(c.Packages()) > 0 {
		return c, nil
	}
	// An empty folder is a mistake, and does not show that every package is gone.
	if _, err := c.Package(""); err != nil {
		return nil, err
	}
	return nil, diag.Unreadable(diag.Position{File: c.Label}, "it holds no package", "name a file-based catalog")
}

func (s *Set) openFromPattern(name string) (*Catalog, error) {
	if name == "" || strings.Contains(name, published.TargetPlaceholder) {
		return nil, diag.Unreadable(diag.Position{File: s.tree.Label},
			"there is no OpenShift version to put in place of "+published.TargetPlaceholder,
			"name the catalog itself")
	}
	one, err := s.openTarget(name)
	if err != nil {
		return nil, err
	}
	inner := name
	if one.isSingle() {
		inner = ""
	}
	c, err := one.Named(inner)
	if err == nil {
		c.Name, c.Platform = name, platform.FromName(name)
	}
	return c, err
}
