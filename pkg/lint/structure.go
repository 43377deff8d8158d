package lint

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

// checkStructure finds what opm validate rejects, other than heads, cycles and stranded entries.
// It sets l.Package, unless the package is not declared.
func (l *packageLinter) checkStructure() {
	if len(l.target.Packages) == 0 {
		l.reportUndeclared()
		return
	}
	l.Package, _ = graph.New(l.target.Catalog, l.packageName) // The only error is that the package is not declared.
	l.checkPackage()
	bundles := l.checkBundleObjects()
	l.checkChannelObjects(bundles)
	l.checkDeprecations(bundles)
}

// invalid adds a finding about something that opm rejects, and that has no rule of its own.
func (l *packageLinter) invalid(at diag.Position) findingBuilder {
	return l.report(diag.Error, diag.RuleInvalid, at)
}

// reportUndeclared reports the first object of a package that has no olm.package.
func (l *packageLinter) reportUndeclared() {
	var at diag.Position
	switch c := l.target; {
	case l.damaged:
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
	if l.packageName == "" {
		l.invalid(at).messagef("this object names no package").hint("set package")
		return
	}
	l.invalid(at).
		messagef("no olm.package declares the package %q", l.packageName).
		hint("correct package here, or add the olm.package")
}

// checkPackage checks the olm.package and its default channel.
func (l *packageLinter) checkPackage() {
	p := l.target.Packages[0]
	if len(validation.IsDNS1123Label(p.Name)) > 0 {
		l.invalid(p.At).
			messagef("%q cannot be a package's name", p.Name).
			hint("use up to 63 lower-case letters, digits and hyphens")
	}
	for _, again := range l.target.Packages[1:] {
		l.invalid(again.At).messagef("package %s is already declared at %s", p.Name, p.At).hint("keep one olm.package")
	}
	var names []string
	for _, c := range l.Channels() {
		names = append(names, c.Name)
	}
	switch {
	case p.DefaultChannel == "":
		l.report(diag.Error, diag.RuleDefaultChannel, p.At).
			messagef("package %s has no default channel", p.Name).
			hintf("set defaultChannel%s", suggestChannel("", names))
	case l.Channel(p.DefaultChannel) == nil && !l.damaged:
		l.report(diag.Error, diag.RuleDefaultChannel, p.At).
			messagef("the default channel of %s is %s, which does not exist", p.Name, p.DefaultChannel).
			inChannel(p.DefaultChannel).
			hintf("add that channel, or set defaultChannel%s", suggestChannel(p.DefaultChannel, names))
	case isDeprecated(l.target, fbc.SchemaChannel, p.DefaultChannel) && !isDeprecated(l.target, fbc.SchemaPackage, ""):
		l.report(diag.Warning, diag.RuleDefaultChannel, p.At).
			messagef("the default channel of %s is %s, which is deprecated, so new users start on it",
				p.Name, p.DefaultChannel).
			inChannel(p.DefaultChannel).
			hint("set defaultChannel to the channel that takes its place")
	}
}

// suggestChannel returns the end of a hint: the name that is closest to what was typed, or else all the names.
func suggestChannel(typed string, names []string) string {
	if meant := textutil.Closest(typed, names); meant != "" && typed != "" {
		return " to " + meant
	}
	if len(names) == 0 {
		return ""
	}
	return " to one of " + textutil.List(names)
}

// checkChannelObjects checks the olm.channel objects, and that each bundle is in one.
func (l *packageLinter) checkChannelObjects(bundles map[string]diag.Position) {
	channels, listed := map[string]diag.Position{}, map[string]bool{}
	for _, c := range l.target.Channels {
		first, repeated := channels[c.Name]
		switch {
		case repeated:
			l.invalid(c.At).
				messagef("channel %s is already declared at %s", c.Name, first).
				inChannel(c.Name).
				hint("join the two")
		case c.Name == "":
			l.invalid(c.At).messagef("this channel has no name").hint("set name")
		case len(c.Entries) == 0:
			l.invalid(c.At).
				messagef("channel %s has no entries", c.Name).
				inChannel(c.Name).
				hint("add one, or remove the channel")
		}
		if !repeated {
			channels[c.Name] = c.At
		}
		l.checkEntries(c, bundles, listed)
	}
	for _, b := range l.target.Bundles {
		if !listed[b.Name] && !l.damaged {
			finding := l.invalid(b.At).messagef("bundle %s is in no channel", b.Name)
			finding.hint("add an entry for it to a channel, or remove it")
			if release, known := l.Release(b.Name); known {
				finding.about(release)
			}
		}
	}
}

// checkEntries checks a channel's entries, and adds their names to listed.
func (l *packageLinter) checkEntries(c fbc.Channel, bundles map[string]diag.Position, listed map[string]bool) {
	seen := make(map[string]bool, len(c.Entries))
	for _, e := range c.Entries {
		_, exists := bundles[e.Name]
		switch {
		case e.Name == "":
			l.invalid(e.At).
				messagef("an entry of channel %s has no name", c.Name).
				inChannel(c.Name).
				hint("set name to that of a bundle")
		case seen[e.Name]:
			l.invalid(e.At).
				messagef("channel %s lists %s twice", c.Name, e.Name).
				inChannel(c.Name).
				hint(l.repeatedEntryHint(c.Name, e.Name))
		case !exists && !l.damaged:
			l.invalid(e.At).
				messagef("channel %s lists %s, but there is no such olm.bundle", c.Name, e.Name).
				inChannel(c.Name).
				hint("add the bundle, or correct or remove the entry")
		}
		if slices.Contains(e.Skips, "") {
			l.invalid(e.At).messagef("%s skips an empty name", e.Name).inChannel(c.Name).hint("remove that item")
		}
		seen[e.Name], listed[e.Name] = true, true
	}
}

func (l *packageLinter) repeatedEntryHint(channel, name string) string {
	if l.generated && len(filter(l.project.Releases, func(r catalog.Release) bool { return r.Name == name })) > 1 {
		return "several bundles have that name: correct metadata.name in their CSVs"
	}
	return l.edgeHint(l.Channel(channel), "join the two entries")
}

func (l *packageLinter) checkDeprecations(bundles map[string]diag.Position) {
	for i, d := range l.target.Deprecations {
		if i > 0 {
			l.invalid(d.At).
				messagef("package %s already has an olm.deprecations, at %s",
					l.packageName, l.target.Deprecations[0].At).
				hint("join the two")
		}
		seen := map[fbc.Reference]bool{}
		for _, e := range d.Entries {
			_, isBundle := bundles[e.Reference.Name]
			switch ref := e.Reference; {
			case seen[ref]:
				l.invalid(e.At).
					messagef("%s is deprecated twice", strings.TrimSpace(ref.Schema+" "+ref.Name)).
					hint("keep one entry")
			case ref.Schema == fbc.SchemaBundle && !isBundle && !l.damaged,
				ref.Schema == fbc.SchemaChannel && l.Channel(ref.Name) == nil && !l.damaged:
				l.invalid(e.At).
					messagef("the deprecated %s %q does not exist", ref.Schema, ref.Name).
					hint("correct the name, or remove the entry")
			case ref.Schema == fbc.SchemaPackage && ref.Name != "":
				l.invalid(e.At).messagef("a reference to the package takes no name").hint("remove name")
			case !slices.Contains([]string{fbc.SchemaPackage, fbc.SchemaChannel, fbc.SchemaBundle}, ref.Schema):
				l.invalid(e.At).
					messagef("a deprecation cannot refer to the schema %q", ref.Schema).
					hint("use olm.package, olm.channel or olm.bundle")
			case e.Message == "":
				l.invalid(e.At).messagef("this deprecation has no message").hint("tell its users where to go")
			}
			seen[e.Reference] = true
		}
	}
}
