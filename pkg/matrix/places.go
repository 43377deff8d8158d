package matrix

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// PlaceKind is the part of a bundle that a [Place] is in.
type PlaceKind string

// The kinds of place.
const (
	// PlaceEnv is an environment variable of the operator.
	PlaceEnv PlaceKind = "env"
	// PlaceRelated is an entry of the CSV's relatedImages.
	PlaceRelated PlaceKind = "related"
	// PlaceImage is the tags of an image, wherever the CSV names it.
	PlaceImage PlaceKind = "image"
	// PlaceCRD is the enum, or else the default, of a field in the CRDs.
	PlaceCRD PlaceKind = "crd"
	// PlaceMetadata is all that a bundle and its catalogs say about OpenShift. It has no name.
	PlaceMetadata PlaceKind = "metadata"
)

// Place says where a bundle lists the versions that it works with.
type Place struct {
	Kind PlaceKind
	// Name is the name of a variable or entry, in which one * stands for a version; the end of an image's
	// repository; or the path of a field.
	Name string
}

// ParsePlace reads the place of an operand's versions, such as "env:KAFKA_IMAGES".
func ParsePlace(text string) (Place, error) {
	kind, name, _ := strings.Cut(text, ":")
	p := Place{Kind: PlaceKind(kind), Name: strings.TrimSpace(name)}
	valid := false
	switch p.Kind {
	case PlaceEnv, PlaceRelated:
		valid = p.Name != "" && strings.Count(p.Name, "*") <= 1
	case PlaceImage:
		valid = p.Name != "" && !strings.Contains(p.Name, "*")
	case PlaceCRD:
		valid = pathPattern.MatchString(p.Name)
	case PlaceMetadata:
	}
	if !valid {
		return Place{}, fmt.Errorf("%q is not a place in a bundle, "+
			"such as env:NAME, related:NAME, image:REPOSITORY or crd:spec.version", text)
	}
	return p, nil
}

// String writes the place as a matrix does.
func (p Place) String() string { return strings.TrimSuffix(string(p.Kind)+":"+p.Name, ":") }

// SupportSource is a row under the key supportFrom. It says where the bundles of some releases state what
// their support rows must say.
type SupportSource struct {
	// Places holds a place for the operand, for OpenShift or for both, by the name of the axis.
	Places   map[string]Place
	Operator version.Set
	At       diag.Position
}

// PlaceOf returns where a release's bundle lists its versions of an axis, by the first row of supportFrom
// that says so. It returns false if those support rows are written by hand.
func (m *Matrix) PlaceOf(a axis.Axis, release version.Version) (Place, bool) {
	for _, row := range m.SupportFrom {
		if place, named := row.Places[a.Name]; named && row.Operator.Contains(release) {
			return place, true
		}
	}
	return Place{}, false
}

// installsExactVersions reports whether the field takes just the versions that the bundles list. The support
// rows then stand in for a list of streams.
func (m *Matrix) installsExactVersions() bool {
	return len(m.Streams) == 0 && m.Operand().Installs &&
		slices.ContainsFunc(m.SupportFrom, func(s SupportSource) bool {
			_, named := s.Places[m.operandName()]
			return named
		})
}

// exactStreams returns a stream for each version of the operand that the support rows name, newest first.
func (m *Matrix) exactStreams() []Stream {
	operand := m.Operand()
	var named []axis.Version
	for _, row := range m.Support {
		named = append(named, operand.Enumerate(row.Operand)...)
	}
	var streams []Stream
	for _, v := range slices.Backward(axis.Sorted(named)) {
		set, whole := v.Named(), v.Set()
		releases := m.combineRows(operand, func(row Support, versions version.Set) version.Set {
			if versions.Covers(whole) {
				return row.Operator
			}
			return version.Set{}
		})
		streams = append(
			streams,
			Stream{Name: v.String(), Operator: releases, Operand: set, At: m.PositionOf("support")},
		)
	}
	return streams
}

func (d *decoder) supportSource(node *yaml.Node) SupportSource {
	row := SupportSource{Places: map[string]Place{}, Operator: version.All(), At: d.at(node)}
	operand := d.m.operandName()
	known := fields{"operator": into(&row.Operator, d.set)}
	known[operand] = func(node *yaml.Node) {
		place, err := ParsePlace(node.Value)
		if err != nil {
			d.fail(d.at(node), err.Error(), "")
		}
		row.Places[operand] = place
	}
	known[axis.OpenShift] = func(node *yaml.Node) {
		row.Places[axis.OpenShift] = Place{Kind: oneOf(d, PlaceMetadata)(node)}
	}
	problemsBefore := len(d.problems)
	d.mapping(node, "a supportFrom row", known)
	if len(row.Places) == 0 && len(d.problems) == problemsBefore {
		d.fail(row.At, "a supportFrom row names no place", fmt.Sprintf(`add one, as in %s: "env:VERSIONS"`, operand))
	}
	return row
}
