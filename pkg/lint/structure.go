package lint

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

// checkStructure finds what opm validate rejects, other than the shape of a channel's graph.
func (s *subject) checkStructure() {
	if len(s.target.Packages) == 0 {
		s.reportUndeclared()
		return
	}
	s.Package, _ = graph.New(s.target.Catalog, s.name)
	s.checkPackage()
	bundles := s.checkBundleObjects()
	s.checkChannelObjects(bundles)
	s.checkDeprecations(bundles)
}

func (s *subject) invalid(at diag.Position, format string, args ...any) note {
	return s.report(diag.Error, diag.RuleInvalid, at, format, args...)
}

func (s *subject) reportUndeclared() {
	var at diag.Position
	switch c := s.target; {
	case s.damaged:
		return
	case len(c.Channels) > 0:
		at = c.Channels[0].At
	case len(c.Bundles) > 0:
		at = c.Bundles[0].At
	case len(c.Deprecations) > 0:
		at = c.Deprecations[0].At
	default:
		return
	}
	if s.name == "" {
		s.invalid(at, "this object names no package").fix("set package")
		return
	}
	s.invalid(at, "no olm.package declares the package %q", s.name).fix("correct package here, or add the olm.package")
}

func (s *subject) checkPackage() {
	p := s.target.Packages[0]
	if len(validation.IsDNS1123Label(p.Name)) > 0 {
		s.invalid(p.At, "%q cannot be a package's name", p.Name).
			fix("use up to 63 lower-case letters, digits and hyphens")
	}
	for _, again := range s.target.Packages[1:] {
		s.invalid(again.At, "package %s is already declared at %s", p.Name, p.At).fix("keep one olm.package")
	}
	var names []string
	for _, c := range s.Channels() {
		names = append(names, c.Name)
	}
	switch {
	case p.DefaultChannel == "":
		s.report(diag.Error, diag.RuleDefaultChannel, p.At, "package %s has no default channel", p.Name).
			fix("set defaultChannel%s", choose("", names))
	case s.Channel(p.DefaultChannel) == nil && !s.damaged:
		s.report(diag.Error, diag.RuleDefaultChannel, p.At, "the default channel of %s is %s, which does not exist", p.Name, p.DefaultChannel).
			in(p.DefaultChannel).
			fix("add that channel, or set defaultChannel%s", choose(p.DefaultChannel, names))
	case s.deprecates(fbc.SchemaChannel, p.DefaultChannel) && !s.deprecates(fbc.SchemaPackage, ""):
		s.report(diag.Warning, diag.RuleDefaultChannel, p.At, "the default channel of %s is %s, which is deprecated, so new users start on it", p.Name, p.DefaultChannel).
			in(p.DefaultChannel).
			fix("set defaultChannel to the channel that takes its place")
	}
}

func choose(typed string, names []string) string {
	if meant := textutil.Closest(typed, names); meant != "" && typed != "" {
		return " to " + meant
	}
	if len(names) == 0 {
		return ""
	}
	return " to one of " + textutil.List(names)
}

func (s *subject) deprecates(schema, name string) bool {
	return slices.ContainsFunc(s.target.Deprecations, func(d fbc.Deprecations) bool {
		return slices.ContainsFunc(
			d.Entries,
			func(e fbc.Deprecation) bool { return e.Reference == fbc.Reference{Schema: schema, Name: name} },
		)
	})
}

func (s *subject) checkChannelObjects(bundles map[string]diag.Position) {
	channels, listed := map[string]diag.Position{}, map[string]bool{}
	for _, c := range s.target.Channels {
		first, repeated := channels[c.Name]
		switch {
		case repeated:
			s.invalid(c.At, "channel %s is already declared at %s", c.Name, first).in(c.Name).fix("join the two")
		case c.Name == "":
			s.invalid(c.At, "this channel has no name").fix("set name")
		case len(c.Entries) == 0:
			s.invalid(c.At, "channel %s has no entries", c.Name).in(c.Name).fix("add one, or remove the channel")
		}
		if !repeated {
			channels[c.Name] = c.At
		}
		s.checkEntries(c, bundles, listed)
	}
	for _, b := range s.target.Bundles {
		if !listed[b.Name] && !s.damaged {
			release, known := s.Release(b.Name)
			n := s.invalid(b.At, "bundle %s is in no channel", b.Name)
			if n.fix("add an entry for it to a channel, or remove it"); known {
				n.about(release)
			}
		}
	}
}

func (s *subject) checkEntries(c fbc.Channel, bundles map[string]diag.Position, listed map[string]bool) {
	seen := make(map[string]bool, len(c.Entries))
	for _, e := range c.Entries {
		_, exists := bundles[e.Name]
		switch {
		case e.Name == "":
			s.invalid(e.At, "an entry of channel %s has no name", c.Name).in(c.Name).fix("set name to that of a bundle")
		case seen[e.Name]:
			s.invalid(e.At, "channel %s lists %s twice", c.Name, e.Name).in(c.Name).fix("join the two entries")
		case !exists && !s.damaged:
			s.invalid(e.At, "channel %s lists %s, but there is no such olm.bundle", c.Name, e.Name).
				in(c.Name).
				fix("add the bundle, or correct or remove the entry")
		}
		if slices.Contains(e.Skips, "") {
			s.invalid(e.At, "%s skips an empty name", e.Name).in(c.Name).fix("remove that item")
		}
		seen[e.Name], listed[e.Name] = true, true
	}
}

func (s *subject) checkDeprecations(bundles map[string]diag.Position) {
	for i, d := range s.target.Deprecations {
		if i > 0 {
			s.invalid(d.At, "package %s already has an olm.deprecations, at %s", s.name, s.target.Deprecations[0].At).
				fix("join the two")
		}
		seen := map[fbc.Reference]bool{}
		for _, e := range d.Entries {
			_, isBundle := bundles[e.Reference.Name]
			switch ref := e.Reference; {
			case seen[ref]:
				s.invalid(e.At, "%s is deprecated twice", strings.TrimSpace(ref.Schema+" "+ref.Name)).
					fix("keep one entry")
			case ref.Schema == fbc.SchemaBundle && !isBundle && !s.damaged,
				ref.Schema == fbc.SchemaChannel && s.Channel(ref.Name) == nil && !s.damaged:
				s.invalid(e.At, "the deprecated %s %q does not exist", ref.Schema, ref.Name).
					fix("correct the name, or remove the entry")
			case ref.Schema == fbc.SchemaPackage && ref.Name != "":
				s.invalid(e.At, "a reference to the package takes no name").fix("remove name")
			case !slices.Contains([]string{fbc.SchemaPackage, fbc.SchemaChannel, fbc.SchemaBundle}, ref.Schema):
				s.invalid(e.At, "a deprecation cannot refer to the schema %q", ref.Schema).
					fix("use olm.package, olm.channel or olm.bundle")
			case e.Message == "":
				s.invalid(e.At, "this deprecation has no message").fix("tell its users where to go")
			}
			seen[e.Reference] = true
		}
	}
}
