package lint

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/preflight"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// subject is one package in one target's catalog, and what is found in it.
type subject struct {
	// Package is nil if no olm.package declares it.
	*graph.Package
	name string
	// target's Catalog holds this package alone.
	target fbc.Target
	// project and matrix are nil if the package has no matrix.
	project *catalog.Project
	matrix  *matrix.Matrix
	// generated is set if the edges come from the matrix, which is then what to edit.
	generated bool
	// damaged is set if objects may be missing because a file is unreadable.
	damaged bool

	olm graph.OLM
	// checker is shared by the targets of a package that has a matrix.
	checker *preflight.Checker
	// whole has the target's other packages too.
	whole *fbc.Catalog
	// earlier holds the package in the targets for older platforms, and arrivals the bundles that only those have.
	earlier  []fbc.Target
	arrivals map[string]*fbc.Bundle

	releases []graph.Release
	heads    map[string][]graph.Release
	sources  map[string]*catalog.Release
	traits   map[string]*streams.Field
	book     *streams.OfferReader
	offers   map[string]streams.Offer
	tables   map[string]carried
	findings []diag.Finding
	// causes holds a targetFinding's cause by its place in findings.
	causes map[int]string
}

func (in *inputs) subjects() []*subject {
	var subjects []*subject
	for _, target := range in.targets {
		packages, whole := target.ByPackage(), in.servedWith(target)
		for _, name := range slices.Sorted(maps.Keys(packages)) {
			target.Catalog = packages[name]
			s := &subject{
				name:      name,
				target:    target,
				project:   in.projects[name],
				generated: in.generated,
				damaged:   in.isDamaged(target.Catalog),
				whole:     whole,
				causes:    map[int]string{},
			}
			if s.olm, s.checker = in.olm, cmp.Or(in.checkers[name], &preflight.Checker{}); s.project != nil {
				s.olm = cmp.Or(s.olm, graph.OLM(s.project.Matrix.OLM))
				s.matrix = s.project.Matrix.RestrictTo(s.platform().Platform.Versions())
			}
			subjects = append(subjects, s)
		}
	}
	linkTargets(subjects)
	return subjects
}

// servedWith returns the catalog that a target is part of: each matrix generates its own.
func (in *inputs) servedWith(target fbc.Target) *fbc.Catalog {
	if !in.generated || len(in.projects) < 2 {
		return target.Catalog
	}
	whole := &fbc.Catalog{}
	for _, other := range in.targets {
		if other.Name == target.Name {
			whole.Packages, whole.Bundles = append(
				whole.Packages,
				other.Packages...), append(
				whole.Bundles,
				other.Bundles...)
		}
	}
	return whole
}

// platform is the matrix's target for this catalog, with every release let in.
func (s *subject) platform() matrix.Target {
	t := s.project.Matrix.Target(s.target.Name)
	if s.target.Platform.IsOpenShift() {
		t = matrix.Target{Name: s.target.Platform.OpenShift.String(), Platform: s.target.Platform}
	}
	t.Operator = version.All()
	return t
}

// isMade reports a catalog that has the generator's guarantees throughout, as nothing in it was published before.
func (s *subject) isMade() bool { return s.generated && len(s.project.Published) == 0 }

// operand and field are the usual ones where there is no matrix.
func (s *subject) operand() axis.Axis { return s.book.Matrix.Operand() }
func (s *subject) field() string      { return s.book.Matrix.Field() }

func (in *inputs) isDamaged(c *fbc.Catalog) bool {
	return len(in.damaged) > 0 && (len(c.Packages) == 0 || len(c.Bundles) == 0 || len(c.Channels) == 0 ||
		in.damaged[folderOf(c.Packages[0].At)] ||
		slices.ContainsFunc(c.Channels, func(o fbc.Channel) bool { return in.damaged[folderOf(o.At)] }) ||
		slices.ContainsFunc(c.Bundles, func(o fbc.Bundle) bool { return in.damaged[folderOf(o.At)] }))
}

func (s *subject) readTraits() {
	s.releases, s.sources = s.Releases(), map[string]*catalog.Release{}
	s.traits, s.offers, s.book = map[string]*streams.Field{}, map[string]streams.Offer{}, streams.NewOfferReader(
		s.matrix,
	)
	if s.project != nil {
		for i, release := range s.project.Releases {
			s.sources[release.Name] = &s.project.Releases[i]
		}
	}
	for _, release := range s.releases {
		t := s.book.Read(s.Bundle(release.Name), nil)
		s.traits[release.Name], s.offers[release.Name] = t, s.book.Of(release.Version, t)
	}
}

// note is a finding that is being written.
type note struct{ *diag.Finding }

func (s *subject) report(severity diag.Severity, rule string, at diag.Position, format string, args ...any) note {
	return add(
		&s.findings,
		diag.Finding{
			Rule:     rule,
			Severity: severity,
			Position: at,
			Package:  s.name,
			Message:  fmt.Sprintf(format, args...),
		},
	)
}

// blame gives the last finding its cause.
func (s *subject) blame(cause string) { s.causes[len(s.findings)-1] = cause }

// add returns a note that holds only until the next is added.
func add(findings *[]diag.Finding, f diag.Finding) note {
	*findings = append(*findings, f)
	return note{&(*findings)[len(*findings)-1]}
}

func (n note) in(channel string) note {
	n.Channel = channel
	return n
}

func (n note) about(releases ...graph.Release) note {
	n.Versions = graph.VersionStrings(releases)
	return n
}

func (n note) fix(format string, args ...any) { n.Hint = fmt.Sprintf(format, args...) }

func (s *subject) describe(releases []graph.Release) string {
	return graph.DescribeReleases(releases, s.releases)
}

// csvOf is the subject of a sentence, in the singular however many releases there are.
func (s *subject) csvOf(releases []graph.Release) string {
	return textutil.Plural(len(releases), "the CSV of ", "each CSV of ") + s.describe(releases)
}

func entryAt(c *graph.Channel, name string) diag.Position {
	entry, _ := c.Entry(name)
	return cmp.Or(entry.At, c.At)
}

func bothOLMs() []graph.OLM { return []graph.OLM{graph.V0, graph.V1} }

func subscription(c *graph.Channel, olm graph.OLM, installed graph.Release) graph.Subscription {
	return graph.Subscription{OLM: olm, Channel: c.Name, Installed: &installed}
}

// hop is an upgrade that OLM makes.
type hop struct {
	from, to graph.Release
	olm      graph.OLM
}

// hops yields the first upgrade from each release, under each OLM.
func (s *subject) hops(c *graph.Channel, from []graph.Release) iter.Seq[hop] {
	return func(yield func(hop) bool) {
		for _, release := range from {
			for _, olm := range bothOLMs() {
				if next, moves := s.Next(subscription(c, olm, release)); moves && !yield(hop{release, next, olm}) {
					return
				}
			}
		}
	}
}

// landing is the hops that end on one release.
type landing struct {
	to   graph.Release
	from []graph.Release
	olms []graph.OLM
}

// landings groups the hops that keep accepts, lowest release first.
func landings(hops iter.Seq[hop], keep func(hop) bool) []*landing {
	byName := map[string]*landing{}
	for h := range hops {
		if !keep(h) {
			continue
		}
		if byName[h.to.Name] == nil {
			byName[h.to.Name] = &landing{to: h.to}
		}
		l := byName[h.to.Name]
		if l.from = append(l.from, h.from); !slices.Contains(l.olms, h.olm) {
			l.olms = append(l.olms, h.olm)
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b *landing) int {
		return cmp.Or(a.to.Compare(b.to), cmp.Compare(a.to.Name, b.to.Name))
	})
}
