package declared

import (
	"errors"
	"fmt"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Reading is what one bundle says about one axis.
type Reading struct {
	Release version.Version
	Axis    axis.Axis
	Place   matrix.Place
	// Versions holds the versions that the release works with.
	Versions version.Set
	// At is the position of the bundle.
	At diag.Position

	// parts divides Versions into the sets that may each have a row of their own.
	parts []version.Set
	// limit, if it is not empty, means that the rows may give the release any of these versions instead.
	limit version.Set
}

// Allows reports whether the support rows may give the release some versions, whatever Versions holds.
func (r *Reading) Allows(versions version.Set) bool {
	return !versions.IsEmpty() && r.limit.Covers(versions)
}

// Read reads the places that the matrix records under supportFrom. The bundles must be in version order, and
// published holds the published catalogs by the names of their targets.
//
// A place that cannot be read gives a finding and no reading. That is an error if the bundle should list its
// operand's versions and does not, and otherwise a warning.
func Read(
	m *matrix.Matrix, bundles []*bundle.Bundle, published map[string]*fbc.Catalog,
) (readings []Reading, problems []diag.Finding) {
	return ReadAmong(m, bundles, bundles, published)
}

// ReadAmong is like [Read], for only some of a package's bundles. all holds the package's bundles in version
// order, with or without those, since a release that is not published yet goes where the one before it went.
func ReadAmong(
	m *matrix.Matrix, bundles, all []*bundle.Bundle, published map[string]*fbc.Catalog,
) (readings []Reading, problems []diag.Finding) {
	if len(m.SupportFrom) == 0 {
		return nil, nil
	}
	catalogs := indexCatalogs(published)
	for i, b := range bundles {
		// A matrix cannot tell rebuilds of one version apart, so only the last one counts.
		if i+1 < len(bundles) && bundles[i+1].Version.EQ(b.Version) {
			continue
		}
		for _, a := range m.AllAxes() {
			place, recorded := m.PlaceOf(a, b.Version)
			if !recorded {
				continue
			}
			r := Reading{Release: b.Version, Axis: a, Place: place, At: b.At}
			var err error
			if place.Kind == matrix.PlaceMetadata {
				err = r.readOpenShift(b, all, catalogs)
			} else {
				err = r.readOperand(m, b)
			}
			if err != nil {
				problems = append(problems, r.problem(m, err))
			} else {
				readings = append(readings, r)
			}
		}
	}
	return readings, problems
}

func (r *Reading) readOperand(m *matrix.Matrix, b *bundle.Bundle) error {
	c, err := contentsOf(b)
	if err != nil {
		return err
	}
	versions, err := c.versionsAt(r.Place, r.Axis)
	if err != nil {
		return err
	}
	for _, v := range versions {
		if _, err := r.Axis.Parse(v.String()); err != nil {
			return fmt.Errorf("%w; if only its major versions matter, give the axis by: major", err)
		}
		if r.Place.Kind != matrix.PlaceCRD || !isRetired(m, r.Release, v) {
			r.parts = append(r.parts, v.Named())
		}
	}
	r.Versions = version.Set{}.Union(r.parts...)
	return nil
}

// isRetired reports whether the matrix lists a release's streams, and had one for a version only in earlier
// releases. An enum keeps such a value, so that existing resources stay valid.
func isRetired(m *matrix.Matrix, release version.Version, v axis.Version) bool {
	installs := func(s matrix.Stream) bool { return s.Operand.Equal(v.Named()) }
	if !slices.ContainsFunc(m.Streams, installs) {
		return false
	}
	own := m.StreamsOf(release)
	return len(own) > 0 && !slices.ContainsFunc(own, installs)
}

func (r *Reading) problem(m *matrix.Matrix, cause error) diag.Finding {
	f := r.finding(m, r.At,
		fmt.Sprintf("the %s versions of %s cannot be read from %s: %v", r.Axis.Title, r.Release, r.Place, cause),
		"correct the bundle; or in supportFrom give this release another place, or leave it out and write its rows")
	switch {
	case errors.Is(cause, errNoManifests):
		f.Rule = diag.RuleNotChecked
		f.Hint = "add its folder to bundles, or leave it out of supportFrom's operator"
	case r.Place.Kind != matrix.PlaceMetadata:
		f.Severity = diag.Error
	}
	return f
}

// finding returns a warning about the reading.
func (r *Reading) finding(m *matrix.Matrix, at diag.Position, message, hint string) diag.Finding {
	rule := diag.RuleStreamsDrift
	if r.Place.Kind == matrix.PlaceMetadata {
		rule = diag.RulePlatformMismatch
	}
	return diag.Finding{
		Rule:     rule,
		Severity: diag.Warning,
		Position: at,
		Package:  m.Package,
		Versions: []string{r.Release.String()},
		Message:  message,
		Hint:     hint,
	}
}

// Drift warns of each release whose support rows are not what its bundle says, or whose bundle cannot be read.
// Its arguments are those of [Read].
func Drift(m *matrix.Matrix, bundles []*bundle.Bundle, published map[string]*fbc.Catalog) []diag.Finding {
	readings, findings := Read(m, bundles, published)
	for i := range findings {
		findings[i].Severity = diag.Warning
	}
	for _, r := range readings {
		if !r.agreesWith(m) && !r.lacksOnlyOlderPlatforms(m) {
			findings = append(findings, r.drift(m))
		}
	}
	return findings
}

// lacksOnlyOlderPlatforms reports whether the rows just start at a later OpenShift than the bundle does. That is
// so for any bundle that is added by hand once an old catalog is frozen, and it harms nobody.
func (r *Reading) lacksOnlyOlderPlatforms(m *matrix.Matrix) bool {
	stated := r.inRows(m)
	return r.Place.Kind == matrix.PlaceMetadata && !stated.IsEmpty() &&
		stated.Equal(r.Versions.Intersect(stated.Union(version.AtLeast(stated.Lowest()))))
}

func (r *Reading) drift(m *matrix.Matrix) diag.Finding {
	message := fmt.Sprintf("%s has %s %s by its bundle's %s, but %s by the support rows", r.Release, r.Axis.Title,
		r.describe(r.Versions), r.Place, r.describe(r.inRows(m)))
	return r.finding(m, m.PositionOf("supportFrom"), message, "run 'olmcompat sync'")
}

func (r *Reading) describe(versions version.Set) string {
	if versions.IsEmpty() {
		return "none"
	}
	return r.Axis.Describe(versions)
}

// CheckClaims returns a [diag.RefusedError] if the support rows give a release versions of the operand that its
// bundle does not list, as a range of releases does when a backport is put among the bundles by hand.
func CheckClaims(m *matrix.Matrix, bundles []*bundle.Bundle) error {
	bundles = slices.DeleteFunc(slices.Clone(bundles), func(b *bundle.Bundle) bool {
		_, recorded := m.PlaceOf(m.Operand(), b.Version)
		return !recorded || m.Supported(b.Version, m.Operand()).IsEmpty()
	})
	readings, refusals := Read(m, bundles, nil)
	refusals = slices.DeleteFunc(refusals, func(f diag.Finding) bool { return f.Severity != diag.Error })
	for _, r := range readings {
		if r.Place.Kind != matrix.PlaceMetadata && !r.Versions.Covers(r.inRows(m)) {
			f := r.drift(m)
			f.Severity = diag.Error
			refusals = append(refusals, f)
		}
	}
	if len(refusals) > 0 {
		return &diag.RefusedError{Findings: refusals}
	}
	return nil
}
