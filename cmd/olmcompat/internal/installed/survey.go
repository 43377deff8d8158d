package installed

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// Survey finds what a cluster runs, once for all the matrices that ask.
type Survey struct {
	Store     kube.Store
	Sightings []Observation
}

// Observation is what runs of one axis.
type Observation struct {
	profile.Profile
	profile.Observation
	// Given says that someone stated it.
	Given bool
}

// Give states the versions of an axis, which are then not looked for.
func (s *Survey) Give(a axis.Axis, texts []string) error {
	if s.index(a) >= 0 {
		return nil
	}
	given := Observation{Profile: profile.Of(a), Given: true}
	for _, text := range texts {
		v, err := a.Parse(text)
		if err != nil {
			return err
		}
		given.Found = append(given.Found, profile.Instance{Version: v, Source: "given"})
	}
	s.Sightings = append(s.Sightings, given)
	return nil
}

// WithAnnotation of a Subscription states versions that its cluster does not show: NAME=VERSION, with commas between.
const WithAnnotation = "olmcompat.guard.with"

// GiveStated is [Survey.Give] for what a Subscription states.
func (s *Survey) GiveStated(m *matrix.Matrix, subscription kube.Object) (err error) {
	given := map[axis.Axis][]string{}
	for _, pair := range strings.FieldsFunc(string(subscription.Metadata.Annotations[WithAnnotation]), func(r rune) bool { return r == ',' }) {
		name, text, _ := strings.Cut(pair, "=")
		a, unknown := m.Axis(name)
		given[a], err = append(given[a], strings.TrimSpace(text)), cmp.Or(err, unknown)
	}
	for _, a := range m.AllAxes() {
		if len(given[a]) > 0 {
			err = cmp.Or(err, s.Give(a, given[a]))
		}
	}
	if err != nil {
		return fmt.Errorf("annotation %s of %s: %w", WithAnnotation, subscription, err)
	}
	return nil
}

func (s *Survey) index(a axis.Axis) int {
	return slices.IndexFunc(s.Sightings, func(seen Observation) bool { return seen.Axis == a })
}

// Of returns what runs of the axes that a matrix judges, or of its operand if it judges none.
func (s *Survey) Of(ctx context.Context, m *matrix.Matrix) []Observation {
	var found []Observation
	judged := m.ConstrainedAxes()
	for k, a := range slices.Backward(m.AllAxes()) {
		known := profile.Of(a)
		switch wanted := slices.Contains(judged, a) || k == 0 && m.NeedsOperand(); {
		case s.index(a) >= 0 && (wanted || axis.IsPlatform(a.Name)):
		case !wanted:
			continue
		case k == 0 && m.Installs() && (!known.Findable() || m.Selector.SuppliesDefault && a.Find.Field == m.Field()):
			continue // its resources say which versions it runs
		case a.Name == axis.Kubernetes && len(found) > 0 && len(found[0].Found) > 0 && found[0].Name == axis.OpenShift:
			continue // the judge knows which is under that
		default:
			s.Sightings = append(s.Sightings, Observation{Profile: known, Observation: known.Look(ctx, s.Store)})
		}
		found = append(found, s.Sightings[s.index(a)])
	}
	slices.Reverse(found)
	return found
}

// Running holds each axis's known versions, oldest first.
type Running map[string][]axis.Version

// RunningOf gathers them.
func RunningOf(sightings []Observation) Running {
	r := Running{}
	for _, seen := range sightings {
		if versions := seen.Versions(); len(versions) > 0 {
			r[seen.Name] = versions
		}
	}
	return r
}

// Questions returns every way to take one version of each axis.
func (r Running) Questions() []axis.Versions {
	questions := []axis.Versions{{}}
	for _, name := range slices.Sorted(maps.Keys(r)) {
		var longer []axis.Versions
		for _, with := range questions {
			for _, v := range r[name] {
				longer = append(longer, with.And(axis.Versions{name: v}))
			}
		}
		questions = longer
	}
	return questions
}

// replacing returns a copy with other versions of an axis, or with none.
func (r Running) replacing(name string, versions ...axis.Version) Running {
	changed := maps.Clone(r)
	if changed[name] = versions; len(versions) == 0 {
		delete(changed, name)
	}
	return changed
}
