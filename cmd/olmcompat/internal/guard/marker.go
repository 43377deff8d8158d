package guard

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// secondLookDelay is when OLM is asked again to resolve. The first request may reach it before the marker does.
const secondLookDelay = 2 * time.Second

var (
	errMarkerNotWritten = errors.New("cannot write the marker")
	// errMarkerConflicts says that the marker provides an API which a waiting release provides too.
	errMarkerConflicts = errors.New("the marker still conflicts with it")
)

// markerCSV is a CSV that installs nothing. It only provides made-up APIs.
type markerCSV struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metav1.ObjectMeta `json:"metadata"`
	Spec            json.RawMessage   `json:"spec"`
}

// markerSpec must have install.spec, without which OLM fails to sync the OperatorGroup.
const markerSpec = `{"displayName": "olmcompat upgrade hold",
	"description": "Makes OLM pass over the releases that do not suit this cluster.",
	"install": {"strategy": "deployment", "spec": {"deployments": []}},
	"installModes": [{"type": "OwnNamespace", "supported": true}, {"type": "SingleNamespace", "supported": true},
		{"type": "MultiNamespace", "supported": true}, {"type": "AllNamespaces", "supported": true}]}`

// newMarker returns the marker for a Subscription. Its owner is the Subscription, because a marker that a CSV
// owned would be deleted with that CSV at each upgrade.
func newMarker(pkg string, subscription kube.Object, kinds []string) markerCSV {
	properties, _ := json.Marshal(propertyList{markerProperties(pkg, kinds)}) // They were encoded just now.
	return markerCSV{
		TypeMeta: metav1.TypeMeta{APIVersion: olmobject.V0, Kind: installed.CSVKind.Name},
		Metadata: metav1.ObjectMeta{
			Name:      olmobject.MarkerName(pkg),
			Namespace: subscription.Metadata.Namespace,
			OwnerReferences: []metav1.OwnerReference{{
				APIVersion: subscription.APIVersion,
				Kind:       subscription.Kind,
				Name:       subscription.Metadata.Name,
				UID:        types.UID(subscription.Metadata.UID),
			}},
			Annotations: map[string]string{
				resolvedProperties: string(properties),
				// This hides it from the list of installed operators in OpenShift's console.
				"operators.operatorframework.io/operator-type": "non-standalone",
			},
		},
		Spec: json.RawMessage(markerSpec),
	}
}

// kinds returns the kinds of a package's made-up APIs that a CSV provides. It is an error if they cannot be read.
func (r *release) kinds(pkg string) ([]string, error) {
	text, found := r.Metadata.Annotations[resolvedProperties]
	if !found {
		return nil, nil
	}
	var list propertyList
	if err := json.Unmarshal([]byte(text), &list); err != nil {
		return nil, fmt.Errorf("the properties of %s cannot be read: %w", r.object, err)
	}
	return markerKinds(pkg, list.Properties...), nil
}

// keepMarker brings the marker in line with the cluster, if the release that runs has one. It returns what
// to say on the Subscription, or nil if there is no marker or Subscription.
func (g *guard) keepMarker(ctx context.Context, csvs releases, overridden bool) (*holdStatus, error) {
	installedVersion, table, err := csvs.own.parse()
	if err != nil || !table.Guard.KeepsMarker() {
		return nil, nil //nolint:nilerr // Without a table, the backstop holds every upgrade and says why.
	}
	subscription, err := g.subscriptionOf(ctx, table.Package)
	if err != nil || subscription.Metadata.Name == "" || subscription.Metadata.DeletionTimestamp != "" {
		return nil, err
	}
	status := &holdStatus{subscription: subscription}
	marker, err := csvs.describeMarker(table.Package, installedVersion)
	if err != nil {
		return status, err
	}
	head, headErr := g.channelHead(ctx, table.Package, subscription)
	var gates []matrix.Gate
	if head.table != nil {
		gates = head.table.Migrations(installedVersion, head.Version)
	}
	state, observations, stateErr := g.readState(ctx, table, csvs.own, subscription, gates)
	var toHead judgement
	if head.table != nil && installedVersion.LT(head.Version) {
		toHead = judge(table, head.table, state, observations, head.Release, subscription)
		marker.HeadIsSafe = toHead.answer == upgrade.Safe
	}
	kinds := upgrade.NewAssessor(table, nil).MarkerKinds(state, marker)
	// The override is for one upgrade, so the marker is back as soon as that has begun.
	if overridden && len(csvs.waiting) == 0 {
		kinds = nil
	}
	if err := g.writeMarker(ctx, csvs, table.Package, subscription, kinds); err != nil {
		return status, errors.Join(err, stateErr)
	}
	holds := func(kind string) bool { return slices.Contains(kinds, kind) }
	switch {
	case headErr != nil:
		status.unknown = headErr
	case slices.ContainsFunc(head.kinds, holds):
		status.held = g.describeHold(*state.Installed, head, toHead)
	}
	return status, stateErr
}

// describeMarker says what the marker must allow for, given the CSVs in the namespace.
func (csvs releases) describeMarker(pkg string, installedVersion version.Version) (upgrade.Marker, error) {
	marker := upgrade.Marker{Newest: installedVersion}
	for _, r := range csvs.all {
		if r.object.Metadata.Name == olmobject.MarkerName(pkg) {
			continue
		}
		kinds, err := r.kinds(pkg)
		if err != nil {
			return marker, err // OLM cannot resolve either, for as long as that CSV is there.
		}
		marker.Provided = append(marker.Provided, kinds...)
	}
	for _, r := range csvs.waiting {
		if v, err := version.Parse(string(r.Spec.Version)); err == nil && v.GT(marker.Newest) {
			marker.Newest = v
		}
	}
	return marker, nil
}

// writeMarker makes the marker provide the kinds, unless it does so already.
func (g *guard) writeMarker(
	ctx context.Context, csvs releases, pkg string, subscription kube.Object, kinds []string,
) error {
	wanted := newMarker(pkg, subscription, kinds)
	var current []string
	if i := slices.IndexFunc(
		csvs.all,
		func(r *release) bool { return r.object.Metadata.Name == wanted.Metadata.Name },
	); i >= 0 {
		var err error
		current, err = csvs.all[i].kinds(pkg)
		if err == nil && slices.Equal(current, kinds) && csvs.all[i].object.IsOwnedBy(subscription) {
			return nil
		}
	}
	ref := kube.Ref{Kind: installed.CSVKind, Namespace: g.Namespace, Name: wanted.Metadata.Name}
	if err := kube.Apply(ctx, g.cache.Client, ref, wanted); err != nil {
		err = fmt.Errorf("%w %s: %w", errMarkerNotWritten, ref.Name, err)
		if csvs.waitingProvides(pkg, current) {
			return fmt.Errorf("%w: %w", errMarkerConflicts, err)
		}
		return err
	}
	g.log.Info("wrote the marker", "name", ref.Name, "holds", upgrade.DescribeKinds(kinds))
	g.looksDue = []time.Time{time.Now(), time.Now().Add(secondLookDelay)}
	return nil
}

// waitingProvides reports whether a waiting release provides any of some kinds.
func (csvs releases) waitingProvides(pkg string, kinds []string) bool {
	return slices.ContainsFunc(csvs.waiting, func(r *release) bool {
		provided, err := r.kinds(pkg)
		return err != nil ||
			slices.ContainsFunc(provided, func(kind string) bool { return slices.Contains(kinds, kind) })
	})
}

// describeHold says which releases the marker holds, and why.
func (g *guard) describeHold(from graph.Release, head channelHead, toHead judgement) *condition {
	waiting := slices.DeleteFunc(slices.Clone(head.members), from.Version.GTE)
	subject := fmt.Sprintf("The upgrade from %s to %s", from, head.Version)
	if len(waiting) > 1 {
		subject = fmt.Sprintf("The upgrade from %s to any of %s", from, version.Describe(waiting, waiting))
	}
	if head.table == nil {
		return new(g.hold(subject, reasonCannotTell, head.tableErr.Error()+", so it cannot be checked"))
	}
	if len(waiting) > 1 && len(toHead.advice) > 0 {
		toHead.advice[len(toHead.advice)-1] += " (an earlier release may need less)"
	}
	return new(g.hold(subject, toHead.reason, toHead.text, toHead.advice...))
}
