package cluster

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/pkg/axis"
)

// newSurvey starts with the versions that are given, for each matrix that has their axis.
func newSurvey(c *Cluster, packages []Package, opts Options) (*installed.Survey, error) {
	s := &installed.Survey{Store: c.store}
	given := map[string][]string{}
	for name, texts := range opts.With {
		given[strings.ToLower(name)] = append(given[strings.ToLower(name)], texts...)
	}
	if len(opts.Istio) > 0 {
		given[axis.Istio] = slices.Concat(opts.Istio, given[axis.Istio])
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		var unknown []error
		for _, p := range packages {
			if a, err := p.Matrix.Axis(name); err != nil {
				unknown = append(unknown, err)
			} else if err := s.Give(a, given[name]); err != nil {
				return nil, err
			}
		}
		if len(unknown) > 0 && len(unknown) == len(packages) {
			return nil, unknown[0]
		}
	}
	return s, nil
}

func reportOf(s *installed.Survey) *Report {
	report := &Report{Subscriptions: []Subscription{}, Running: []Running{}}
	for _, seen := range s.Sightings {
		if seen.Name == axis.Istio && report.Istio == nil {
			report.Istio = []Istio{}
		}
		for _, instance := range seen.Found {
			report.Running = append(
				report.Running,
				Running{seen.Name, seen.Title, instance.Version.String(), instance.Source},
			)
			if seen.Name == axis.Istio {
				report.Istio = append(report.Istio, Istio{instance.Version.String(), instance.Source})
			}
		}
	}
	return report
}

// sightingAdvice says what to do about the versions that could not be told.
func (s subject) sightingAdvice() (advice []string) {
	for _, seen := range s.sightings {
		if len(seen.Unknowns) > 0 {
			advice = append(
				advice,
				fmt.Sprintf("check again once %s can be told, or name its versions with %s", seen.Title, seen.Flag),
			)
		}
	}
	return advice
}

// takeStated believes a Subscription's annotation as the guard does, for the axes that the options leave out.
func (in *installation) takeStated() {
	var stated installed.Survey
	if err := stated.GiveStated(in.Matrix, in.Object); err != nil {
		in.doubt("%v", err)
	}
	in.sightings = slices.Clone(in.sightings)
	for _, given := range stated.Sightings {
		if i := slices.IndexFunc(
			in.sightings,
			func(seen installed.Observation) bool { return seen.Axis == given.Axis && !seen.Given },
		); i >= 0 {
			in.sightings[i] = given
		}
	}
}
