// Package follow reads a release's streams from what the project itself keeps,
// its built bundles or its own tables, and brings a matrix in line with that.
package streams

import (
	"maps"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Listing is the streams that a source gives one release.
type Listing struct {
	Release version.Version
	// ByKind holds their names. A file's are under "".
	ByKind map[string][]string
	// Unset is the one that an unset field means, if that is known.
	Unset string
	// Enum is set if the names are an enum's, which also holds what is retired.
	Enum    bool
	Integer bool
	// Retired, Refs and Images are what only a file tells: values that are no
	// longer installed, what each alias stands for, and each stream's images.
	Retired []string
	Refs    map[string]string
	Images  map[string]map[string]string
	At      diag.Position
}

// ListFromBundle reads the dropdowns or else, with enums, those. Without manifests it cannot tell the default.
func ListFromBundle(b *bundle.Bundle, manifests []bundle.Manifest, field string, enums bool) Listing {
	// Any image gives the csv form. A release that cannot be rendered is for generate to report.
	rendered, _ := b.Render(b.Name, fbc.MetadataCSV)
	t := (&FieldReader{Field: field}).Read(&rendered, manifests)
	l := Listing{
		Release: b.Version,
		ByKind:  map[string][]string{},
		Unset:   t.Default,
		Integer: t.Integer,
		Enum:    enums && len(t.Offered) == 0,
		At:      b.At,
	}
	lists := t.Offered
	if l.Enum {
		lists = t.Allowed
	}
	for _, list := range lists {
		kind, _, _ := strings.Cut(list.Scope, " ")
		l.ByKind[kind] = list.Values
	}
	return l
}

// UsesEnums reports whether the enums must serve, since no release has a dropdown.
func UsesEnums(m *matrix.Matrix, bundles []*bundle.Bundle) bool {
	return m.Follow.Bundles &&
		!slices.ContainsFunc(
			bundles,
			func(b *bundle.Bundle) bool { return len(ListFromBundle(b, nil, m.Field(), false).ByKind) > 0 },
		)
}

// ListFromBuiltBundle is [ListFromBundle] for a matrix that is to follow the bundle.
func ListFromBuiltBundle(m *matrix.Matrix, b *bundle.Bundle, enums bool) (Listing, error) {
	whole := b
	if b.Files != nil && (len(b.Manifests) == 0 || b.Manifests[0].JSON == nil) {
		// The default is in the CRDs' schemas, which few readers keep.
		var err error
		if whole, err = bundle.Read(b.Files, "", bundle.Options{Thorough: true}); err != nil {
			return Listing{}, err
		}
	}
	l := ListFromBundle(b, whole.Manifests, m.Field(), enums)
	if m.Selector.SuppliesDefault {
		l.Unset = ""
	}
	return l, nil
}

// Values returns the names that any kind takes.
func (l Listing) Values() []string {
	var values []string
	for _, kind := range slices.Sorted(maps.Keys(l.ByKind)) {
		for _, value := range l.ByKind[kind] {
			if !slices.Contains(values, value) {
				values = append(values, value)
			}
		}
	}
	return values
}

// DropDangling removes each alias whose line the release cannot install, and tells of it.
func (l Listing) DropDangling(operand axis.Axis, tell func(kind, alias, line string)) {
	installable := version.Strings(Lines(operand, l.Values()))
	for _, kind := range slices.Sorted(maps.Keys(l.ByKind)) {
		l.ByKind[kind] = slices.DeleteFunc(l.ByKind[kind], func(value string) bool {
			line := AliasRange(operand, value)
			dangling := line != "" && line != "*" && !slices.Contains(installable, line)
			if dangling {
				tell(kind, value, line)
			}
			return dangling
		})
	}
}

// AliasRange returns the versions whose newest an alias stands for, or "".
func AliasRange(operand axis.Axis, name string) string {
	if name == "master" || name == "latest" {
		return "*"
	}
	if line, named := matrix.StreamLine(operand, name); named && matrix.IsLatestStream(name) {
		return line.String()
	}
	return ""
}

// Lines returns the lines that the values install. A line that has only a
// prerelease counts if it has an alias too, as a development build has not.
func Lines(operand axis.Axis, values []string) []axis.Version {
	var lines []axis.Version
	for _, value := range values {
		_, numbered := matrix.StreamVersions(operand, value)
		v, _ := matrix.StreamRank(operand, value)
		if line, _ := matrix.StreamLine(
			operand,
			value,
		); numbered &&
			(!version.IsPrerelease(v) || slices.Contains(values, "v"+line.String()+matrix.LatestSuffix)) {
			lines = append(lines, line)
		}
	}
	return axis.Sorted(lines)
}

// Installed returns what the name of an installer's stream says: the versions
// that it installs and their maturity, or those whose newest it stands for.
func Installed(operand axis.Axis, name string) (versions, latest, maturity string) {
	if _, numbered := matrix.StreamVersions(operand, name); !numbered {
		return "", AliasRange(operand, name), ""
	}
	if v, _ := matrix.StreamRank(
		operand,
		name,
	); len(v.Pre) > 0 &&
		slices.Contains([]string{"alpha", "beta", "rc"}, v.Pre[0].VersionStr) {
		maturity = v.Pre[0].VersionStr
	}
	return strings.TrimPrefix(name, "v"), "", maturity
}

// Kinds finds the limits of each of an installer's kinds: what it never offers although its releases do.
func Kinds(operand axis.Axis, listings ...Listing) []matrix.Kind {
	own, beside := map[string][]string{}, map[string][]string{}
	for _, l := range listings {
		for kind, values := range l.ByKind {
			own[kind], beside[kind] = append(own[kind], values...), append(beside[kind], l.Values()...)
		}
	}
	delete(own, "")
	var kinds []matrix.Kind
	for _, name := range slices.Sorted(maps.Keys(own)) {
		isAlias := func(value string) bool { return AliasRange(operand, value) != "" }
		kind := matrix.Kind{
			Name:    name,
			Operand: version.All(),
			Aliases: slices.ContainsFunc(own[name], isAlias) || !slices.ContainsFunc(beside[name], isAlias),
		}
		if mine, all := Lines(operand, own[name]), Lines(operand, beside[name]); len(mine) > 0 && mine[0] != all[0] {
			kind.Operand, _ = version.ParseSet(mine[0].String() + "+") // a line is a version
		}
		kinds = append(kinds, kind)
	}
	return kinds
}
