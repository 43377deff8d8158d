package streams

import (
	"cmp"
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

// Listing is the list of one release's streams, as its bundle or the project's own files give it.
type Listing struct {
	Release version.Version
	// ByKind holds the streams' names for each kind of resource. Names from a file are under "".
	ByKind map[string][]string
	// Default is the stream that is used if the field is not set, or "" if that is not known.
	Default string
	// Enum is true if the names come from a CRD's enum, which usually includes retired streams too.
	Enum bool
	// Integer is true if the field is an integer.
	Integer bool
	// Presence is as in a [Field].
	Presence map[string]Presence
	// At is the position of the bundle or of the first file.
	At diag.Position
	// Err is set if the bundle cannot be read in full. The listing may then be incomplete.
	Err error

	// The remaining fields are set only from files.

	// Retired lists the streams that the release no longer installs.
	Retired []string
	// Refs maps each alias to the stream that it stands for.
	Refs map[string]string
	// Images holds each stream's images by component.
	Images map[string]map[string]string
}

// ListFromBundle lists the streams in a bundle's dropdowns for a field. If the bundle has no dropdown and
// enums is true, it lists the CRDs' enums instead. The enums and the default need the manifests. The caller
// must check [Listing.Err].
func ListFromBundle(b *bundle.Bundle, manifests []bundle.Manifest, field string, enums bool) Listing {
	// The csv form needs an image, but any will do.
	rendered, err := b.Render(b.Name, fbc.MetadataCSV)
	found := (&FieldReader{Field: field}).Read(&rendered, manifests)
	l := Listing{
		Release:  b.Version,
		ByKind:   map[string][]string{},
		Default:  found.Default,
		Integer:  found.Integer,
		Presence: found.Presence,
		Enum:     enums && len(found.Offered) == 0,
		At:       b.At,
		Err:      cmp.Or(err, found.Err),
	}
	lists := found.Offered
	if l.Enum {
		lists = found.Allowed
	}
	for _, list := range lists {
		kind, _, _ := strings.Cut(list.Scope, " ")
		l.ByKind[kind] = list.Values
	}
	return l
}

// UsesEnums reports whether a matrix follows bundles of which none has a dropdown, so that their streams
// have to be read from the CRDs' enums.
func UsesEnums(m *matrix.Matrix, bundles []*bundle.Bundle) bool {
	mayHaveDropdown := func(b *bundle.Bundle) bool {
		l := ListFromBundle(b, nil, m.Field(), false)
		return len(l.ByKind) > 0 || l.Err != nil
	}
	return m.Follow.Bundles && !slices.ContainsFunc(bundles, mayHaveDropdown)
}

// ListFromBuiltBundle is like [ListFromBundle], with the matrix's field. It reads the bundle's folder again
// if the manifests were not kept, and ignores the CRD's default if the matrix says that the selector supplies
// one.
func ListFromBuiltBundle(m *matrix.Matrix, b *bundle.Bundle, enums bool) (Listing, error) {
	l, err := listWithManifests(b, m.Field(), enums)
	if m.Selector.SuppliesDefault {
		l.Default = ""
	}
	return l, err
}

// CRDDefault returns the default that a bundle's CRDs give the matrix's field. It is "" if they give none, or
// if the bundle comes from a catalog that lacks them.
func CRDDefault(m *matrix.Matrix, b *bundle.Bundle) (string, error) {
	l, err := listWithManifests(b, m.Field(), false)
	return l.Default, err
}

// PresenceInRelease says which of a release's kinds have a field. It looks in the one of the bundles that has the
// catalog entry's name, which it reads again if it has to, or else in the entry.
func PresenceInRelease(entry *fbc.Bundle, bundles []*bundle.Bundle, field string) (map[string]Presence, error) {
	if i := slices.IndexFunc(bundles, func(b *bundle.Bundle) bool { return b.Name == entry.Name }); i >= 0 {
		l, err := listWithManifests(bundles[i], field, false)
		return l.Presence, err
	}
	found := (&FieldReader{Field: field}).Read(entry, nil)
	return found.Presence, found.Err
}

func listWithManifests(b *bundle.Bundle, field string, enums bool) (Listing, error) {
	whole := b
	if b.Files != nil && (len(b.Manifests) == 0 || b.Manifests[0].JSON == nil) {
		// The default is in the CRDs' schemas, which only a thorough read keeps.
		var err error
		whole, err = bundle.Read(b.Files, "", bundle.Options{Thorough: true})
		if err != nil {
			return Listing{}, err
		}
	}
	l := ListFromBundle(b, whole.Manifests, field, enums)
	return l, l.Err
}

// Names returns the names of the streams of all kinds, each once.
func (l Listing) Names() []string {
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

// DropDanglingAliases removes each alias, such as v1.24-latest, for whose line the release has no stream left. It
// calls report for each.
func (l Listing) DropDanglingAliases(operand axis.Axis, report func(kind, alias, line string)) {
	installable := version.Strings(Lines(operand, l.Names()))
	for _, kind := range slices.Sorted(maps.Keys(l.ByKind)) {
		l.ByKind[kind] = slices.DeleteFunc(l.ByKind[kind], func(value string) bool {
			line := AliasRange(operand, value)
			dangling := line != "" && line != "*" && !slices.Contains(installable, line)
			if dangling {
				report(kind, value, line)
			}
			return dangling
		})
	}
}

// InferKinds returns the restrictions of each of an installer's kinds, by comparing its streams with those of the
// other kinds in the same releases. A kind may start at a later version, or may take no aliases. The listings
// must be in version order.
func InferKinds(operand axis.Axis, listings ...Listing) []matrix.Kind {
	own := map[string][]string{}
	ofAllKinds := map[string][]string{}
	for _, l := range listings {
		for kind, values := range l.ByKind {
			own[kind] = append(own[kind], values...)
			ofAllKinds[kind] = append(ofAllKinds[kind], l.Names()...)
		}
	}
	delete(own, "")
	var kinds []matrix.Kind
	for _, name := range slices.Sorted(maps.Keys(own)) {
		kind := matrix.Kind{
			Name:    name,
			Operand: version.All(),
			Aliases: takesAliases(operand, name, listings),
		}
		ownLines, allLines := Lines(operand, own[name]), Lines(operand, ofAllKinds[name])
		if len(ownLines) > 0 && ownLines[0] != allLines[0] {
			kind.Operand, _ = version.ParseSet(ownLines[0].String() + "+") // a line always parses
		}
		kinds = append(kinds, kind)
	}
	return kinds
}

// takesAliases reports whether a kind takes aliases, by the newest full release that has both the kind and
// some alias. A prerelease may be an experiment, so it counts only if there is no such release.
func takesAliases(operand axis.Axis, kind string, listings []Listing) bool {
	isAlias := func(value string) bool { return AliasRange(operand, value) != "" }
	takes, isFromFullRelease := true, false
	for _, l := range listings {
		isFull := !version.IsPrerelease(l.Release)
		if len(l.ByKind[kind]) > 0 && slices.ContainsFunc(l.Names(), isAlias) && (isFull || !isFromFullRelease) {
			takes, isFromFullRelease = slices.ContainsFunc(l.ByKind[kind], isAlias), isFull
		}
	}
	return takes
}
