package cluster

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/internal/kube"
	"github.com/olmcompat/olmcompat/pkg/internal/profile"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// survey finds what a cluster runs, once for all the packages that ask.
type survey struct {
	store     kube.Store
	sightings []sighting
}

// sighting is what runs of one axis.
type sighting struct {
	profile.Profile
	profile.Sighting
}

// newSurvey starts with the versions that are given, for each matrix that has their axis.
func newSurvey(c *Cluster, packages []Package, opts Options) (*survey, error) {
	s := &survey{store: c.store}
	given := map[string][]string{}
	for name, texts := range opts.With {
		given[strings.ToLower(name)] = append(given[strings.ToLower(name)], texts...)
	}
	if len(opts.Istio) > 0 {
		given[profile.Istio] = slices.Concat(opts.Istio, given[profile.Istio])
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		var unknown []error
		for _, p := range packages {
			if a, err := p.Matrix.Axis(name); err != nil {
				unknown = append(unknown, err)
			} else if err := s.give(a, given[name]); err != nil {
				return nil, err
			}
		}
		if len(unknown) > 0 && len(unknown) == len(packages) {
			return nil, unknown[0]
		}
	}
	return s, nil
}

func (s *survey) give(a axis.Axis, texts []string) error {
	if s.index(a) >= 0 {
		return nil
	}
	given := sighting{Profile: profile.Of(a)}
	for _, text := range texts {
		v, err := a.Parse(text)
		if err != nil {
			return err
		}
		given.Found = append(given.Found, profile.Instance{Version: v, Source: "given"})
	}
	s.sightings = append(s.sightings, given)
	return nil
}

func (s *survey) index(a axis.Axis) int {
	return slices.IndexFunc(s.sightings, func(seen sighting) bool { return seen.Axis == a })
}

// of returns what runs of the axes that a matrix judges, or of its operand if it judges none.
func (s *survey) of(ctx context.Context, m *matrix.Matrix) []sighting {
	var found []sighting
	judged := m.Judged()
	for k, a := range slices.Backward(m.AllAxes()) {
		known := profile.Of(a)
		switch wanted := slices.Contains(judged, a) || k == 0 && m.NeedsOperand(); {
		case s.index(a) >= 0 && (wanted || profile.IsPlatform(a.Name)):
		case !wanted:
			continue
		case k == 0 && m.Installs() && (!known.Findable() || m.Selector.SuppliesDefault && a.Find.Field == m.Field()):
			continue // its resources say which versions it runs
		case a.Name == profile.Kubernetes && len(found) > 0 && len(found[0].Found) > 0 && found[0].Name == profile.OpenShift:
			continue // the judge knows which is under that
		default:
			s.sightings = append(s.sightings, sighting{known, known.Look(ctx, s.store)})
		}
		found = append(found, s.sightings[s.index(a)])
	}
	slices.Reverse(found)
	return found
}

func (s *survey) report() *Report {
	report := &Report{Subscriptions: []Subscription{}, Running: []Running{}}
	for _, seen := range s.sightings {
		if seen.Name == profile.Istio && report.Istio == nil {
			report.Istio = []Istio{}
		}
		for _, instance := range seen.Found {
			report.Running = append(report.Running, Running{seen.Name, seen.Title, instance.Version.String(), instance.Source})
			if seen.Name == profile.Istio {
				report.Istio = append(report.Istio, Istio{instance.Version.String(), instance.Source})
			}
		}
	}
	return report
}

// doubtSightings notes what could not be told of the versions that run, and returns what to do about it.
func (in *installation) doubtSightings() (advice []string) {
	for _, seen := range in.sightings {
		if len(seen.Doubts) > 0 {
			in.doubt("cannot tell which %s runs: %s", seen.Title, strings.Join(seen.Doubts, "; "))
			advice = append(advice, fmt.Sprintf("check again once %s can be told, or name its versions with %s", seen.Title, seen.Flag))
		}
	}
	return advice
}

// running holds each axis's known versions, oldest first.
type running map[string][]axis.Version

func runningOf(sightings []sighting) running {
	r := running{}
	for _, seen := range sightings {
		if versions := seen.Versions(); len(versions) > 0 {
			r[seen.Name] = versions
		}
	}
	return r
}

// questions returns every way to take one version of each axis.
func (r running) questions() []axis.With {
	questions := []axis.With{{}}
	for _, name := range slices.Sorted(maps.Keys(r)) {
		var longer []axis.With
		for _, with := range questions {
			for _, v := range r[name] {
				longer = append(longer, with.And(axis.With{name: v}))
			}
		}
		questions = longer
	}
	return questions
}

// replacing returns a copy with other versions of an axis, or with none.
func (r running) replacing(name string, versions ...axis.Version) running {
	changed := maps.Clone(r)
	if changed[name] = versions; len(versions) == 0 {
		delete(changed, name)
	}
	return changed
}
