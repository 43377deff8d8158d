package diff

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/athand"
	"github.com/olmcompat/olmcompat/pkg/change"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// comparison compares one package in the old and the new catalog of one target.
type comparison struct {
	change.Pair
	offers *streams.OfferReader
	// assessor is made on first use, because that reads the bundles.
	assessor func() *athand.Assessor
	// newCatalog also has the bundles that only the old one has, which subscribers may run.
	newCatalog func() *upgrade.Catalog
	// edited holds the names of the published bundles that have changed.
	edited map[string]bool
}

func compareTargets(ctx context.Context, before, after []fbc.Target, project athand.Project) Report {
	report := Report{Packages: []Package{}}
	assessors := map[string]func() *athand.Assessor{}
	var catalogs []*fbc.Catalog
	for _, t := range after {
		catalogs = append(catalogs, t.Catalog)
	}
	for _, pair := range change.Pairs(before, after) {
		name := pair.Name()
		if assessors[name] == nil {
			project = project.WithEmbedded(name, catalogs...)
			assessors[name] = sync.OnceValue(func() *athand.Assessor { return project.Assessor(ctx, name) })
		}
		c := &comparison{
			Pair:     pair,
			offers:   streams.NewOfferReader(project.Matrix(name)),
			assessor: assessors[name],
			edited:   map[string]bool{},
		}
		c.newCatalog = sync.OnceValue(c.catalogWithOldBundles)
		if p := c.compare(); !p.isUnchanged() {
			report.add(p, pair.Target())
		}
	}
	return report
}

func (c *comparison) catalogWithOldBundles() *upgrade.Catalog {
	var removed []*fbc.Bundle
	for _, release := range missingFrom(c.New.Releases(), c.Old.Releases()) {
		removed = append(removed, c.Old.Bundle(release.Name))
	}
	return &upgrade.Catalog{Name: c.New.Target.Name, Graph: c.New.WithAbsent(removed), Platform: c.New.Target.Platform}
}

// add lists a package once for all the targets in which the change is the same.
func (r *Report) add(p Package, target string) {
	i := slices.IndexFunc(r.Packages, func(other Package) bool {
		other.Targets, other.releases = p.Targets, p.releases
		return other.Name == p.Name && reflect.DeepEqual(other, p)
	})
	if i < 0 {
		i = len(r.Packages)
		r.Packages = append(r.Packages, p)
	}
	if target != "" {
		r.Packages[i].Targets = append(r.Packages[i].Targets, target)
	}
}

func (p Package) isUnchanged() bool {
	return p.Status == Changed && p.DefaultChannel == nil &&
		len(p.Added)+len(p.Removed)+len(p.Edited)+len(p.Deprecations)+len(p.Channels) == 0
}

func (c *comparison) compare() Package {
	p := Package{Name: c.Name(), Targets: []string{}, Status: Changed, Edited: []Edit{}, Channels: []Channel{}}
	switch {
	case c.Old == nil:
		p.Status = Added
		c.Old = emptySide(p.Name)
	case c.New == nil:
		p.Status = Removed
		c.New = emptySide(p.Name)
	default:
		p.DefaultChannel = valueChange(c.Old.DefaultChannel, c.New.DefaultChannel)
	}
	before, after := c.Old.Releases(), c.New.Releases()
	p.releases = graph.SortedReleases(slices.Concat(before, after))
	p.Added = graph.VersionStrings(missingFrom(before, after))
	p.Removed = graph.VersionStrings(missingFrom(after, before))
	for _, edit := range c.ChangedBundles() {
		p.Edited = append(p.Edited, Edit{edit.Release.String(), edit.Parts})
		c.edited[edit.Release.Name] = true
	}
	p.Deprecations = c.deprecations()

	var names []string
	for _, channel := range slices.Concat(c.Old.Channels(), c.New.Channels()) {
		names = append(names, channel.Name)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if channel, differs := c.compareChannel(name); differs {
			p.Channels = append(p.Channels, channel)
		}
	}
	return p
}

// emptySide stands in for a package that one of the catalogs lacks.
func emptySide(name string) *change.Side {
	c := &fbc.Catalog{Packages: []fbc.Package{{Name: name}}}
	return &change.Side{Package: graph.Packages(c)[0], Target: fbc.Target{Catalog: c}}
}

// valueChange returns nil if the value does not change.
func valueChange(before, after string) *ValueChange {
	if before == after {
		return nil
	}
	return &ValueChange{before, after}
}

// missingFrom returns the releases that list lacks.
func missingFrom(list, releases []graph.Release) []graph.Release {
	listed := make(map[string]bool, len(list))
	for _, release := range list {
		listed[release.Name] = true
	}
	return slices.DeleteFunc(slices.Clone(releases), func(r graph.Release) bool { return listed[r.Name] })
}

// deprecations returns the messages that change, for what the new catalog still has.
func (c *comparison) deprecations() []Deprecation {
	before, after := deprecationMessages(c.Old), deprecationMessages(c.New)
	references := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.SortFunc(references, func(a, b fbc.Reference) int {
		return cmp.Or(cmp.Compare(b.Schema, a.Schema), cmp.Compare(a.Name, b.Name))
	})
	changed := []Deprecation{}
	for _, ref := range slices.Compact(references) {
		if before[ref] != after[ref] && contains(c.New, ref) {
			changed = append(changed, Deprecation{ref, ValueChange{before[ref], after[ref]}})
		}
	}
	return changed
}

// contains reports whether a catalog has the package, channel or bundle that a deprecation refers to.
func contains(side *change.Side, ref fbc.Reference) bool {
	switch {
	case len(side.Target.Bundles) == 0:
		return false
	case ref.Schema == fbc.SchemaChannel:
		return side.Channel(ref.Name) != nil
	case ref.Schema == fbc.SchemaBundle:
		return side.Bundle(ref.Name) != nil
	}
	return true
}

func deprecationMessages(side *change.Side) map[fbc.Reference]string {
	all := map[fbc.Reference]string{}
	for _, d := range side.Target.Deprecations {
		for _, entry := range d.Entries {
			all[entry.Reference] = entry.Message
		}
	}
	return all
}
