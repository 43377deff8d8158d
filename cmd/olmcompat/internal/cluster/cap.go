package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/pkg/graph"
)

// capAnnotation of a ClusterExtension holds the bound that we added to its version range, which tells that from its owner's.
const capAnnotation = "olmcompat.cap"

// ownRange is a ClusterExtension's version range without our bound.
func ownRange(o kube.Object, stated string) string {
	bound := "<=" + string(o.Metadata.Annotations[capAnnotation])
	if stated == bound {
		return ""
	}
	return eachAlternative(stated, func(part string) string { return strings.TrimSuffix(part, ", "+bound) })
}

func capped(own, newest string) string {
	if own == "" {
		return "<=" + newest
	}
	return eachAlternative(own, func(part string) string { return part + ", <=" + newest })
}

func eachAlternative(versionRange string, edit func(string) string) string {
	parts := strings.Split(versionRange, "||")
	for i := range parts {
		parts[i] = edit(strings.TrimSpace(parts[i]))
	}
	return strings.Join(parts, " || ")
}

// capping is a ClusterExtension under the highest bound that is safe.
type capping struct {
	at      kube.Metadata
	verdict Subscription
}

// findCap tries each release as the bound, newest first. With none that is safe, it stays on the installed one.
func (in *installation) findCap(resources []installed.Resource) *capping {
	if in.olm != graph.V1 ||
		in.installed != nil && string(in.extension.Spec.Source.Catalog.Version) == in.installed.String() {
		return nil
	}
	own, bounds := ownRange(
		in.Object,
		string(in.extension.Spec.Source.Catalog.Version),
	), graph.SortedReleases(
		in.graph.Releases(),
	)
	if in.installed != nil {
		bounds = append(
			[]graph.Release{*in.installed},
			slices.DeleteFunc(bounds, func(r graph.Release) bool { return r.Compare(*in.installed) <= 0 })...)
	}
	for i, bound := range slices.Backward(bounds) {
		bound.Version.Build = nil // a range takes no notice of it
		ext, trial := in.extension, &installation{
			Object:  in.Object,
			subject: in.subject,
			olm:     in.olm,
			unread:  in.unread,
		}
		ext.Spec.Source.Catalog.Version = kube.Scalar(capped(own, bound.Version.String()))
		trial.extend(ext)
		verdict := newJudge(trial, resources).verdict()
		// Only a bound that is reached has been judged: a later catalog may open a way to any other.
		reached := len(trial.route) > 0 && trial.route[len(trial.route)-1].Version.EQ(bound.Version)
		if verdict.Safe && reached || i == 0 && in.installed != nil {
			c := &capping{in.AsRead(), verdict}
			c.at.Annotations = map[string]string{capAnnotation: bound.Version.String()}
			return c
		}
	}
	return nil
}

// Cap keeps each ClusterExtension at the newest release that is safe, by an upper bound on its version range:
// OLM v1 knows no approval and no hold. It takes a report that was made with [Options.Cap], and makes that tell of the new ranges.
func (c *Cluster) Cap(ctx context.Context, report *Report) error {
	server, isLive := c.store.(*kube.Live)
	if !isLive {
		return errors.New("a dump cannot be capped")
	}
	var failures []error
	for i := range report.Subscriptions {
		s := &report.Subscriptions[i]
		if s.capping == nil || s.capping.verdict.Range == s.Range {
			continue
		}
		type members = map[string]map[string]string
		switch err := kube.Patch(ctx, server, extensionKind, s.capping.at, map[string]members{"source": {"catalog": {"version": s.capping.verdict.Range}}}); {
		case err == nil:
			*s = s.capping.verdict
			s.Capped = true
		case errors.Is(err, kube.ErrChanged):
			s.hold("the ClusterExtension changed while it was being judged")
			s.Advice = []string{"check again"}
		default:
			failures = append(failures, fmt.Errorf("capping ClusterExtension %s: %w", s.Name, err))
		}
	}
	return errors.Join(failures...)
}
