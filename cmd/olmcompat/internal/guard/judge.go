package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/installed"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/olmobject"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/upgrade"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// readState reads from the cluster what a table and some gates ask about. What cannot be read is noted in the
// state. It is returned as an error too, so that the guard tries again even if no watched object changes.
func (g *guard) readState(
	ctx context.Context, m *matrix.Matrix, own *release, subscription kube.Object, gates []matrix.Gate,
) (upgrade.State, []installed.Observation, error) {
	running, _ := version.Parse(string(own.Spec.Version)) // Every caller has parsed the release.
	state := upgrade.State{Installed: &graph.Release{Name: g.CSV, Version: running}}
	var migrationsErr error
	state.Migrations, migrationsErr = installed.ReadMigrations(
		ctx, g.cache, own.TargetNamespaces(), installed.AnnotatedMigrations(subscription), gates)
	observations, resources, err := g.observe(ctx, m, own, subscription)
	if err != nil {
		state.Cluster.Unknowns = []string{err.Error()}
	}
	state.Resources = resources
	state.Running, state.Cluster.UnknownVersions = installed.RunningOf(observations)
	if unknowns := slices.Concat(state.Cluster.Unknowns, state.Cluster.UnknownVersions); len(unknowns) > 0 {
		err = errors.New(strings.Join(unknowns, "; "))
	}
	return state, observations, errors.Join(err, migrationsErr)
}

// observe returns the running versions and the operator's resources. On an error it also returns those read so far.
func (g *guard) observe(
	ctx context.Context, m *matrix.Matrix, own *release, subscription kube.Object,
) ([]installed.Observation, []upgrade.Resource, error) {
	detector := &installed.Detector{Store: g.cache}
	if err := detector.DeclareAnnotated(m, subscription); err != nil {
		return nil, nil, err
	}
	observations := detector.Detect(ctx, m)
	owned, described := own.Kinds(m.Field())
	kinds := installed.VersionedKinds(m, owned, described)
	resources, err := installed.ReadResources(ctx, g.cache, own.TargetNamespaces(), kinds, m.Field())
	if err == nil && len(resources) == 0 {
		// If the operator has no resources, a missing operand is no reason to hold: nothing can break.
		observations = slices.DeleteFunc(observations, func(o installed.Observation) bool { return o.Absent })
	}
	var offered []matrix.Stream
	if running, ownTable, err := own.parse(); err == nil { // Every caller has parsed the release.
		offered = ownTable.StreamsOf(running)
	}
	// The guard has no right to read CRDs.
	if installed.ReliesOnUnsetField(m, offered, resources) && !installed.HasField(m, streams.NoCRD, described) {
		observations = installed.WithoutField(m, resources, observations)
	}
	return observations, resources, err
}

// judgement is the assessment of an upgrade, in the words of a condition.
type judgement struct {
	answer       upgrade.Answer
	reason, text string
	// advice lists the ways to end a hold.
	advice []string
}

// judge assesses the upgrade to a release, by its table and that of the installed one.
func judge(
	ownTable, nextTable *matrix.Matrix, state upgrade.State, observations []installed.Observation,
	next graph.Release, subscription kube.Object,
) judgement {
	assessor := upgrade.NewAssessor(nextTable, nil).OnlyFor(version.Of(next.Version), ownTable)
	assessment := assessor.Assess(state, upgrade.Operator{To: next, Stage: upgrade.Applied})
	j := judgement{answer: assessment.Answer(), reason: reasonHeld, text: assessment.String()}
	switch {
	case j.answer == upgrade.Safe:
		j.reason = reasonPassed
		return j
	case assessment.Has(upgrade.CannotTell):
		j.reason, j.advice = reasonCannotTell, unknownVersionAdvice(observations)
		return j
	}
	advisor := assessor.Advise(state)
	j.advice = installed.UpgradeAdvice(advisor, nextTable, next.Version)
	if pin := advisor.Pin(next.Version); pin != "" {
		j.advice = append(j.advice, pin)
	}
	if unfinished := assessor.Unfinished(state, next.Version); len(unfinished) > 0 {
		object := olmobject.SubscriptionAt(subscription.Metadata.Namespace, cmp.Or(subscription.Metadata.Name, "NAME"))
		step := installed.MigrationAdvice(object, installed.AnnotatedMigrations(subscription), unfinished)
		j.advice = installed.AdviseAfterwards(j.advice, step)
	}
	if from := state.Installed.Version; !advisor.Works(from) {
		j.text += fmt.Sprintf("; %s does not support this cluster either, and only a later release may", from)
	}
	return j
}

// unknownVersionAdvice says what to do about each axis whose version could not be established.
func unknownVersionAdvice(observations []installed.Observation) []string {
	const format = "let %s be seen, or annotate the Subscription with %s=%s=VERSION"
	return installed.AdviseOnUnknown(observations, func(o installed.Observation) string {
		return fmt.Sprintf(format, o.Title, installed.WithAnnotation, o.Name)
	})
}
