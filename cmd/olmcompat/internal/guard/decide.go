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
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// maxMessage keeps a condition within the API server's limit, whatever a table or the cluster says.
const maxMessage = 4096

type decision struct {
	condition
	// about is the CSV that an Event belongs to, or nil if there is no news in the decision.
	about *kube.Object
	// unsure is why the same cluster may get another answer, with nothing to watch for.
	unsure error
	// underWay says that OLM has gone past the condition. To close it now could only strand the upgrade.
	underWay bool
}

// release is a CSV of the guarded operator.
type release struct {
	installed.CSV
	object kube.Object
}

func (r *release) table() string { return string(r.Metadata.Annotations[matrix.GuardTableAnnotation]) }

func (r *release) read() (version.Version, *matrix.Matrix, error) {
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

func (g *guard) releases(ctx context.Context) (own *release, waiting []*release, err error) {
	objects, err := g.cluster.List(
		ctx,
		installed.CSVKind,
		kube.Filter{Namespace: g.Namespace, Keep: func(o kube.Object) bool {
			replaces, _ := o.Field("spec.replaces") // the API server has checked that it is text
			return o.Metadata.Name == g.CSV || replaces == g.CSV
		}},
	)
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

// decide holds the upgrade unless every release that waits is known to suit the cluster.
func (g *guard) decide(ctx context.Context) decision {
	own, waiting, err := g.releases(ctx)
	if err != nil {
		return g.hold("Any upgrade", reasonUnsure, err.Error(), nil, err)
	}
	d := decision{condition: atRest}
	for _, next := range waiting {
		if phase := next.Status.Phase; phase != "" && phase != "Pending" && phase != "Failed" {
			return decision{underWay: true}
		}
		var unready error
		if matrix.GuardTableHolds(next.table()) {
			unready = g.handOver(ctx, next.object.Metadata.Name)
		}
		if d = g.judge(ctx, own, next); d.Status == isTrue && unready != nil {
			// OLM takes a moment over the new release's condition and rights, which is not worth an Event.
			return g.hold(
				fmt.Sprintf("The upgrade to %s", next.Spec.Version),
				reasonUnsure,
				"its own guard cannot be set up yet: "+unready.Error(),
				nil,
				unready,
			)
		}
		if d.about, d.unsure = &next.object, errors.Join(d.unsure, unready); d.Status != isTrue {
			break
		}
	}
	return d
}

func (g *guard) hold(what, reason, cause string, ways []string, unsure error) decision {
	message := fmt.Sprintf("%s waits: %s.", what, cause)
	if len(ways) > 0 {
		message += " It goes on by itself if you " + strings.Join(ways, "; or ") + "."
	}
	if len(message) > maxMessage {
		message = strings.ToValidUTF8(message[:maxMessage], "") + "..."
	}
	return decision{
		condition: condition{
			Status:  isFalse,
			Reason:  reason,
			Message: message + " To upgrade anyway: " + olmobject.Override(g.Namespace, g.CSV),
		},
		unsure: unsure,
	}
}

func (g *guard) judge(ctx context.Context, own, next *release) decision {
	upgrade := fmt.Sprintf("The upgrade from %s to %s", own.Spec.Version, next.Spec.Version)
	from, before, ownErr := own.read()
	to, m, err := next.read()
	if err != nil || ownErr != nil {
		return g.hold(upgrade, reasonUnsure, cmp.Or(err, ownErr).Error()+", so it cannot be judged", nil, nil)
	}
	c := installed.Installation{
		Matrix:    m,
		Bench:     m.NewEvaluator(),
		Releases:  version.Of(to),
		Installed: &from,
		Before:    before,
		Route:     []version.Version{to},
	}
	if err := g.observe(ctx, &c, own); err != nil {
		c.Doubts = []string{err.Error()}
	}
	j := c.Judge()
	faults := slices.Concat(j.HopFaults(from, to), j.Faults(to))
	fine, why := j.Conclude(to, faults)
	switch {
	case fine:
		return decision{
			condition: condition{
				Status:  isTrue,
				Reason:  reasonPassed,
				Message: fmt.Sprintf("%s may go ahead: %s.", upgrade, why),
			},
		}
	case len(j.Doubts) > 0:
		var ways []string
		for _, seen := range j.Sightings {
			if len(seen.Unknowns) > 0 {
				ways = append(
					ways,
					fmt.Sprintf(
						"let %s be seen, or annotate the Subscription with %s=%s=VERSION",
						seen.Title,
						installed.WithAnnotation,
						seen.Name,
					),
				)
			}
		}
		return g.hold(upgrade, reasonUnsure, why, ways, errors.New(strings.Join(j.Doubts, "; ")))
	}
	ways := j.UpgradeAdvice(to)
	if pin := j.PinAdvice(to); pin != "" {
		ways = append(ways, pin)
	}
	if len(j.Faults(from)) > 0 {
		why += fmt.Sprintf("; %s does not support this cluster either, and only a later release may", from)
	}
	return g.hold(upgrade, reasonHeld, why, ways, nil)
}

// observe adds the operator's resources and the versions that run.
func (g *guard) observe(ctx context.Context, c *installed.Installation, own *release) (err error) {
	survey := &installed.Survey{Store: g.cluster}
	if err := g.readStated(ctx, c.Matrix, survey); err != nil {
		return err
	}
	c.Sightings = survey.Of(ctx, c.Matrix)
	owned, described := own.Kinds(c.Matrix.Field())
	c.Resources, err = installed.ReadResources(
		ctx,
		g.cluster,
		&own.CSV,
		installed.Kinds(c.Matrix, owned, described),
		c.Matrix.Field(),
	)
	if err == nil && len(c.Resources) == 0 {
		// With no operand and nothing asked of the operator, there is nothing to break.
		c.Sightings = slices.DeleteFunc(c.Sightings, func(seen installed.Observation) bool { return seen.Absent })
	}
	return err
}

func (g *guard) readStated(ctx context.Context, m *matrix.Matrix, survey *installed.Survey) error {
	subscriptions, err := g.cluster.List(
		ctx,
		installed.SubscriptionKind,
		kube.Filter{Namespace: g.Namespace, Keep: func(o kube.Object) bool {
			return o.Metadata.Annotations[installed.WithAnnotation] != ""
		}},
	)
	if err != nil {
		return fmt.Errorf("cannot list the Subscriptions: %w", err)
	}
	for _, o := range subscriptions {
		if name, _ := o.Field("spec.name"); name == m.Package {
			return survey.GiveStated(m, o)
		}
	}
	return nil
}
