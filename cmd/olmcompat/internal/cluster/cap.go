package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
)

// capAnnotation records the upper bound that [Cluster.Cap] added to a ClusterExtension's version range,
// so that a later run can tell it from the range that the user wrote.
const capAnnotation = "olmcompat.cap"

// withoutCap removes an upper bound that [withCap] added to a version range.
func withoutCap(versionRange, bound string) string {
	if versionRange == "<="+bound {
		return ""
	}
	return mapAlternatives(versionRange, func(part string) string { return strings.TrimSuffix(part, ", <="+bound) })
}

// withCap adds an upper bound to a version range, which may be empty.
func withCap(versionRange, bound string) string {
	if versionRange == "" {
		return "<=" + bound
	}
	return mapAlternatives(versionRange, func(part string) string { return part + ", <=" + bound })
}

// mapAlternatives edits each of the alternatives that "||" separates in a version range.
func mapAlternatives(versionRange string, edit func(string) string) string {
	parts := strings.Split(versionRange, "||")
	for i := range parts {
		parts[i] = edit(strings.TrimSpace(parts[i]))
	}
	return strings.Join(parts, " || ")
}

// versionCap is the highest safe upper bound for a ClusterExtension.
type versionCap struct {
	extension kube.Ref
	bound     string
	// result is the extension's entry in the report once the bound is in place. It has the new range.
	result Subscription
}

// findCap tries each release as the upper bound, newest first. If no upgrade is safe, the bound is the
// installed release. It returns nil if there is nothing to cap, or no matrix to go by.
func (s *survey) findCap(in *installation) *versionCap {
	if in.olm != graph.V1 || in.Matrix == nil || in.isPinnedToInstalled() {
		return nil
	}
	userRange := withoutCap(in.extension.versionRange(), string(in.Metadata.Annotations[capAnnotation]))
	candidates := graph.SortedReleases(in.graph.Releases())
	if in.installed != nil {
		newer := slices.DeleteFunc(candidates, func(r graph.Release) bool { return r.Compare(*in.installed) <= 0 })
		candidates = append([]graph.Release{*in.installed}, newer...)
	}
	for i, candidate := range slices.Backward(candidates) {
		bound := candidate.Version
		bound.Build = nil // version ranges ignore build metadata
		capped := in.extension
		capped.Spec.Source.Catalog.Version = kube.Scalar(withCap(userRange, bound.String()))
		if capped.versionRange() != in.extension.versionRange() {
			// How OLM fares with the present range says nothing about another.
			capped.Status.Conditions = slices.DeleteFunc(
				slices.Clone(capped.Status.Conditions),
				func(c condition) bool {
					return c.Type == progressing
				},
			)
		}
		trial := &installation{
			Object:          in.Object,
			preparedPackage: in.preparedPackage,
			olm:             in.olm,
			resources:       in.resources,
			migrations:      in.migrations,
			shown:           in.shown,
		}
		trial.readExtension(capped)
		result := newEvaluator(trial).evaluate()
		// A bound that the route does not reach has not been evaluated, and a later catalog could lead to it.
		reached := len(trial.route) > 0 && trial.route[len(trial.route)-1].Version.EQ(bound)
		isInstalled := i == 0 && in.installed != nil
		if result.Safe && reached || isInstalled {
			s.reportProblems(trial, &result)
			return &versionCap{in.Ref(), bound.String(), result}
		}
	}
	return nil
}

// Cap keeps each ClusterExtension at the newest safe release, by adding an upper bound to its version
// range. OLM v1 has no other way to hold an upgrade. The report must have been made with [Options.Cap],
// and Cap updates it to describe the new ranges.
func (c *Cluster) Cap(ctx context.Context, report *Report) error {
	client, isLive := c.store.(*kube.Client)
	if !isLive {
		return errors.New("a dump cannot be capped")
	}
	var failures []error
	for i := range report.Subscriptions {
		s := &report.Subscriptions[i]
		if s.proposedCap == nil || s.proposedCap.result.Range == s.Range {
			continue
		}
		err := s.proposedCap.write(ctx, client)
		switch {
		case err == nil:
			*s = s.proposedCap.result
			s.Capped = true
		case errors.Is(err, kube.ErrChanged):
			s.conclude(upgrade.Unknown, "the ClusterExtension changed while it was being checked")
			s.Advice = []string{"check again"}
		default:
			failures = append(failures, fmt.Errorf("capping ClusterExtension %s: %w", s.Name, err))
		}
	}
	return errors.Join(failures...)
}

func (v *versionCap) write(ctx context.Context, client *kube.Client) error {
	spec := map[string]map[string]map[string]string{"source": {"catalog": {"version": v.result.Range}}}
	return kube.Patch(ctx, client, v.extension, spec, map[string]string{capAnnotation: v.bound})
}
