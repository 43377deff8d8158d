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
	"github.com/olmcompat/olmcompat/pkg/upgrade"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// maxMessageBytes keeps a condition within the API server's limit, whatever a table or the cluster says.
const maxMessageBytes = 4096

// decision is what the Upgradeable condition should say.
type decision struct {
	condition
	// eventTarget is the CSV on which to record an Event, or nil if the decision does not merit one.
	eventTarget *kube.Object
	// retryCause, if set, is why the decision must be made again even if no watched object changes.
	retryCause error
	// underWay is true once OLM has started the upgrade. The condition is then left as it is, because
	// setting it to false could only leave the upgrade half done.
	underWay bool
}

// release is a CSV of the guarded operator.
type release struct {
	installed.CSV
	object kube.Object
}

func (r *release) table() string { return string(r.Metadata.Annotations[matrix.GuardTableAnnotation]) }

// parse returns the release's version, and its guard table as a matrix.
func (r *release) parse() (version.Version, *matrix.Matrix, error) {
	v, err := version.Parse(string(r.Spec.Version))
	if err != nil {
		return v, nil, fmt.Errorf("%s: %w", r.object, err)
	}
	m, err := matrix.ParseGuardTable(r.table(), v)
	if err != nil {
		return v, nil, fmt.Errorf("release %s %w", v, err)
	}
	return v, m, nil
}

// isInstalling reports whether OLM has taken the CSV past the point where it reads the Upgradeable condition.
func (r *release) isInstalling() bool {
	phase := r.Status.Phase
	return phase != "" && phase != "Pending" && phase != "Failed"
}

// listReleases returns the CSV that runs, and those that are waiting to replace it.
func (g *guard) listReleases(ctx context.Context) (own *release, waiting []*release, err error) {
	isOwnOrSuccessor := func(o kube.Object) bool {
		replaces, _ := o.Field("spec.replaces") // the API server has checked that it is a string
		return o.Metadata.Name == g.CSV || replaces == g.CSV
	}
	objects, err := g.cache.List(ctx, installed.CSVKind, kube.Filter{Namespace: g.Namespace, Keep: isOwnOrSuccessor})
	if err != nil {
		return nil, nil, fmt.Errorf("cannot list the CSVs: %w", err)
	}
	for _, o := range objects {
		csv, err := kube.Decode[installed.CSV](o)
		switch {
		case err != nil:
			return nil, nil, err
		case o.Metadata.Name == g.CSV:
			own = &release{csv, o}
		case o.Metadata.DeletionTimestamp == "":
			waiting = append(waiting, &release{csv, o})
		}
	}
	if own == nil {
		return nil, nil, fmt.Errorf("there is no CSV %s", g.CSV)
	}
	return own, waiting, nil
}

// decide holds the upgrade unless every waiting release is known to support the cluster.
func (g *guard) decide(ctx context.Context) decision {
	own, waiting, err := g.listReleases(ctx)
	if err != nil {
		return decision{condition: g.hold("Any upgrade", reasonCannotTell, err.Error()), retryCause: err}
	}
	d := decision{condition: idleCondition}
	for _, next := range waiting {
		if next.isInstalling() {
			return decision{underWay: true}
		}
		var blockErr error
		if matrix.GuardEnabledIn(next.table()) {
			blockErr = g.blockSuccessor(ctx, next.object.Metadata.Name)
		}
		d = g.evaluate(ctx, own, next)
		if d.Status == statusTrue && blockErr != nil {
			// OLM takes a moment to create the new release's condition and RBAC, so this merits no Event.
			subject := fmt.Sprintf("The upgrade to %s", next.Spec.Version)
			cause := "its own guard cannot be set up yet: " + blockErr.Error()
			return decision{condition: g.hold(subject, reasonCannotTell, cause), retryCause: blockErr}
		}
		d.eventTarget = &next.object
		d.retryCause = errors.Join(d.retryCause, blockErr)
		if d.Status != statusTrue {
			break
		}
	}
	return d
}

// hold returns a condition that blocks an upgrade, and says why and how to go on.
func (g *guard) hold(subject, reason, cause string, advice ...string) condition {
	message := fmt.Sprintf("%s waits: %s.", subject, cause)
	if len(advice) > 0 {
		message += " It goes on by itself if you " + strings.Join(advice, "; or ") + "."
	}
	if len(message) > maxMessageBytes {
		message = strings.ToValidUTF8(message[:maxMessageBytes], "") + "..."
	}
	message += " To upgrade anyway: " + olmobject.OverrideCommand(g.Namespace, g.CSV)
	return condition{Status: statusFalse, Reason: reason, Message: message}
}

// evaluate decides on the upgrade from one release to another, by their guard tables.
func (g *guard) evaluate(ctx context.Context, own, next *release) decision {
	subject := fmt.Sprintf("The upgrade from %s to %s", own.Spec.Version, next.Spec.Version)
	from, ownTable, ownErr := own.parse()
	to, nextTable, nextErr := next.parse()
	if err := cmp.Or(nextErr, ownErr); err != nil {
		return decision{condition: g.hold(subject, reasonCannotTell, err.Error()+", so it cannot be judged")}
	}
	state := upgrade.State{Installed: &graph.Release{Name: g.CSV, Version: from}}
	subscription, err := g.subscriptionOf(ctx, nextTable.Package)
	if err != nil {
		return decision{condition: g.hold(subject, reasonCannotTell, err.Error()), retryCause: err}
	}
	annotated := installed.AnnotatedMigrations(subscription)
	migrations := nextTable.Migrations(from, to)
	var migrationsErr error
	state.Migrations, migrationsErr = installed.ReadMigrations(
		ctx,
		g.cache,
		own.TargetNamespaces(),
		annotated,
		migrations,
	)
	observations, resources, err := g.observe(ctx, nextTable, own, subscription)
	if err != nil {
		state.Cluster.Unknowns = []string{err.Error()}
	}
	state.Resources = resources
	state.Running, state.Cluster.UnknownVersions = installed.RunningOf(observations)

	assessor := upgrade.NewAssessor(nextTable, nil).OnlyFor(version.Of(to), ownTable)
	waiting := graph.Release{Name: next.object.Metadata.Name, Version: to}
	assessment := assessor.Assess(state, upgrade.Operator{To: waiting, Stage: upgrade.Applied})
	reason := assessment.String()
	if assessment.Answer() == upgrade.Safe {
		message := fmt.Sprintf("%s may go ahead: %s.", subject, reason)
		return decision{condition: condition{Status: statusTrue, Reason: reasonPassed, Message: message}}
	}
	if unknowns := assessment.Reasons(upgrade.CannotTell); len(unknowns) > 0 {
		return decision{
			condition:  g.hold(subject, reasonCannotTell, reason, unknownVersionAdvice(observations)...),
			retryCause: errors.New(strings.Join(version.Strings(unknowns), "; ")),
		}
	}
	advisor := assessor.Advise(state)
	advice := installed.UpgradeAdvice(advisor, nextTable, to)
	if pin := advisor.Pin(to); pin != "" {
		advice = append(advice, pin)
	}
	if unfinished := assessor.Unfinished(state, to); len(unfinished) > 0 {
		object := olmobject.SubscriptionAt(g.Namespace, cmp.Or(subscription.Metadata.Name, nextTable.Package))
		advice = installed.AdviseAfterwards(advice, installed.MigrationAdvice(object, annotated, unfinished))
	}
	if !advisor.Works(from) {
		reason += fmt.Sprintf("; %s does not support this cluster either, and only a later release may", from)
	}
	return decision{condition: g.hold(subject, reasonHeld, reason, advice...), retryCause: migrationsErr}
}

// unknownVersionAdvice says what to do about each axis whose version could not be established.
func unknownVersionAdvice(observations []installed.Observation) []string {
	const format = "let %s be seen, or annotate the Subscription with %s=%s=VERSION"
	var advice []string
	for _, o := range observations {
		if len(o.Unknowns) > 0 {
			advice = append(advice, fmt.Sprintf(format, o.Title, installed.WithAnnotation, o.Name))
		}
	}
	return advice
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
	return observations, resources, err
}

// subscriptionOf returns the Subscription of a package, or the zero value if there is none.
func (g *guard) subscriptionOf(ctx context.Context, pkg string) (kube.Object, error) {
	subscriptions, err := g.cache.List(ctx, installed.SubscriptionKind, kube.Filter{Namespace: g.Namespace})
	if err != nil {
		return kube.Object{}, fmt.Errorf("cannot list the Subscriptions: %w", err)
	}
	for _, o := range subscriptions {
		if name, _ := o.Field("spec.name"); name == pkg { // The API server has checked that it is a string.
			return o, nil
		}
	}
	return kube.Object{}, nil
}
