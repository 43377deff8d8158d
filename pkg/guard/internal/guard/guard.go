// Code generated from the root module by go generate. DO NOT EDIT.

package guard

import "cmp"
import "context"
import "errors"
import "fmt"
import "github.com/olmcompat/olmcompat/pkg/guard/internal/fit"
import "github.com/olmcompat/olmcompat/pkg/guard/internal/guardtable"
import "github.com/olmcompat/olmcompat/pkg/guard/internal/kube"
import "github.com/olmcompat/olmcompat/pkg/guard/internal/matrix"
import "github.com/olmcompat/olmcompat/pkg/guard/internal/olmobject"
import "github.com/olmcompat/olmcompat/pkg/guard/internal/version"
import "log/slog"
import "os"
import "slices"
import "strings"
import "time"

var conditionKind = kube.Kind{Group: fit.OLMGroup, Name: "OperatorCondition"}

const (
	upgradeable     = "Upgradeable"
	isTrue, isFalse = "True", "False"

	reasonPrefix = "Guard"
	reasonRest   = reasonPrefix + "Watching"
	reasonHeld   = reasonPrefix + "Held"
	reasonUnsure = reasonPrefix + "CannotTell"
	reasonPassed = reasonPrefix + "Passed"
)

type condition struct {
	Type               string `json:"type"`
	Status             string `json:"status"`
	Reason             string `json:"reason"`
	Message            string `json:"message"`
	LastTransitionTime string `json:"lastTransitionTime,omitempty"`
	ObservedGeneration int64  `json:"observedGeneration,omitempty"`
}

var atRest = condition{Status: isFalse, Reason: reasonRest, Message: "olmcompat's guard lets an upgrade through once it has checked the new release against this cluster."}

func (c *condition) says(other condition) bool {
	return c.Status == other.Status && c.Reason == other.Reason && c.Message == other.Message
}

func (c *condition) isOperatorsHold() bool {
	return c.Status == isFalse && !strings.HasPrefix(c.Reason, reasonPrefix)
}

func find(conditions []condition) *condition {
	if i := slices.IndexFunc(conditions, func(c condition) bool { return c.Type == upgradeable }); i >= 0 {
		return &conditions[i]
	}
	return nil
}

type operatorCondition struct {
	kube.Object `json:"-"`
	Spec        struct {
		ServiceAccounts []string
		Conditions      []condition
	}
	Status struct{ Conditions []condition }
}

func readCondition(ctx context.Context, live *kube.Live, namespace, name string) (*operatorCondition, error) {
	o, err := live.Get(ctx, conditionKind, namespace, name)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", kube.Describe(conditionKind.Name, namespace, name), err)
	}
	c, err := kube.Decode[operatorCondition](o)
	c.Object = o
	return &c, err
}

func (c *operatorCondition) upgradeable() *condition { return find(c.Spec.Conditions) }

func (c *operatorCondition) set(ctx context.Context, live *kube.Live, wanted condition) error {
	wanted.Type, wanted.LastTransitionTime = upgradeable, time.Now().UTC().Format(time.RFC3339)
	if old := c.upgradeable(); old != nil && old.Status == wanted.Status {
		wanted.LastTransitionTime = old.LastTransitionTime
	}
	others := slices.DeleteFunc(slices.Clone(c.Spec.Conditions), func(c condition) bool { return c.Type == upgradeable })
	if err := kube.Patch(ctx, live, conditionKind, c.AsRead(), map[string][]condition{"conditions": append(others, wanted)}); err != nil {
		return fmt.Errorf("writing %s: %w", c.Object, err)
	}
	return nil
}

func (g *guard) handOver(ctx context.Context, csv string) error {

	all, err := g.cluster.List(ctx, conditionKind, kube.Filter{Namespace: g.Namespace})
	if err != nil {
		return err
	}
	byName := map[string]*operatorCondition{}
	for _, o := range all {
		c, err := kube.Decode[operatorCondition](o)
		if c.Object = o; err == nil {
			byName[o.Metadata.Name] = &c
		}
	}
	own, next := byName[g.CSV], byName[csv]
	switch {
	case own == nil || next == nil:
		return fmt.Errorf("OLM has made no OperatorCondition for %s yet", csv)
	case next.upgradeable() != nil:
		return nil
	}
	err = next.set(ctx, g.cluster.Live, atRest)

	if kube.IsForbidden(err) && slices.ContainsFunc(own.Spec.ServiceAccounts, func(name string) bool { return !slices.Contains(next.Spec.ServiceAccounts, name) }) {
		return nil
	}
	return err
}

const maxMessage = 4096

type decision struct {
	condition

	about *kube.Object

	unsure error

	underWay bool
}

type release struct {
	fit.CSV
	object kube.Object
}

func (r *release) table() string { return string(r.Metadata.Annotations[guardtable.Annotation]) }

func (r *release) read() (version.Version, *matrix.Matrix, error) {
	v, err := version.Parse(string(r.Spec.Version))
	if err != nil {
		return v, nil, fmt.Errorf("%s: %w", r.object, err)
	}
	m, err := guardtable.Read(r.table(), v)
	if err != nil {
		return v, nil, fmt.Errorf("release %s %w", v, err)
	}
	return v, m, nil
}

func (g *guard) releases(ctx context.Context) (own *release, waiting []*release, err error) {
	objects, err := g.cluster.List(ctx, fit.CSVKind, kube.Filter{Namespace: g.Namespace, Keep: func(o kube.Object) bool {
		replaces, _ := o.Field("spec.replaces")
		return o.Metadata.Name == g.CSV || replaces == g.CSV
	}})
	if err != nil {
		return nil, nil, fmt.Errorf("cannot list the CSVs: %w", err)
	}
	for _, o := range objects {
		csv, err := kube.Decode[fit.CSV](o)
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
		if guardtable.Guards(next.table()) {
			unready = g.handOver(ctx, next.object.Metadata.Name)
		}
		if d = g.judge(ctx, own, next); d.Status == isTrue && unready != nil {

			return g.hold(fmt.Sprintf("The upgrade to %s", next.Spec.Version), reasonUnsure, "its own guard cannot be set up yet: "+unready.Error(), nil, unready)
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
	return decision{condition: condition{Status: isFalse, Reason: reason, Message: message + " To upgrade anyway: " + olmobject.Override(g.Namespace, g.CSV)}, unsure: unsure}
}

func (g *guard) judge(ctx context.Context, own, next *release) decision {
	upgrade := fmt.Sprintf("The upgrade from %s to %s", own.Spec.Version, next.Spec.Version)
	from, before, ownErr := own.read()
	to, m, err := next.read()
	if err != nil || ownErr != nil {
		return g.hold(upgrade, reasonUnsure, cmp.Or(err, ownErr).Error()+", so it cannot be judged", nil, nil)
	}
	c := fit.Case{Matrix: m, Bench: m.Bench(), Releases: version.Of(to), Installed: &from, Before: before, Route: []version.Version{to}}
	if err := g.observe(ctx, &c, own); err != nil {
		c.Doubts = []string{err.Error()}
	}
	j := c.Judge()
	faults := slices.Concat(j.HopFaults(from, to), j.Faults(to))
	fine, why := j.Conclude(to, faults)
	switch {
	case fine:
		return decision{condition: condition{Status: isTrue, Reason: reasonPassed, Message: fmt.Sprintf("%s may go ahead: %s.", upgrade, why)}}
	case len(j.Doubts) > 0:
		var ways []string
		for _, seen := range j.Sightings {
			if len(seen.Doubts) > 0 {
				ways = append(ways, fmt.Sprintf("let %s be seen, or annotate the Subscription with %s=%s=VERSION", seen.Title, fit.WithAnnotation, seen.Name))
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

func (g *guard) observe(ctx context.Context, c *fit.Case, own *release) (err error) {
	survey := &fit.Survey{Store: g.cluster}
	if err := g.readStated(ctx, c.Matrix, survey); err != nil {
		return err
	}
	c.Sightings = survey.Of(ctx, c.Matrix)
	owned, described := own.Kinds(c.Matrix.Field())
	c.Resources, err = fit.ReadResources(ctx, g.cluster, &own.CSV, fit.Kinds(c.Matrix, owned, described), c.Matrix.Field())
	if err == nil && len(c.Resources) == 0 {

		c.Sightings = slices.DeleteFunc(c.Sightings, func(seen fit.Sighting) bool { return seen.Absent })
	}
	return err
}

func (g *guard) readStated(ctx context.Context, m *matrix.Matrix, survey *fit.Survey) error {
	subscriptions, err := g.cluster.List(ctx, fit.SubscriptionKind, kube.Filter{Namespace: g.Namespace, Keep: func(o kube.Object) bool {
		return o.Metadata.Annotations[fit.WithAnnotation] != ""
	}})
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

const (
	settle = 100 * time.Millisecond

	firstRetry, lastRetry = 250 * time.Millisecond, 30 * time.Second
	roundTimeout          = 5 * time.Minute
)

type Operator struct {
	Namespace string

	CSV string
}

func (o Operator) Complete() Operator {
	if o.CSV == "" {
		o.CSV = os.Getenv("OPERATOR_CONDITION_NAME")
	}
	if o.Namespace == "" {
		o.Namespace = os.Getenv(NamespaceVariable)
	}
	if o.Namespace == "" {
		name, _ := os.ReadFile("/var/run/secrets/kubernetes.io/serviceaccount/namespace")
		o.Namespace = string(name)
	}
	return o
}

const NamespaceVariable = "POD_NAMESPACE"

type Connect func() (*kube.Live, error)

type guard struct {
	Operator
	connect Connect
	cluster *kube.Mirror
	log     *slog.Logger
}

func Run(ctx context.Context, connect Connect, o Operator, log *slog.Logger) {
	g := &guard{Operator: o.Complete(), connect: connect, log: log}
	if g.CSV == "" {
		log.Info("there is nothing to guard: OPERATOR_CONDITION_NAME is unset, so OLM v0 did not install this operator")
		<-ctx.Done()
		return
	}
	log.Info("guarding", "namespace", g.Namespace, "csv", g.CSV)
	for pause, said := firstRetry, ""; ; time.Sleep(settle) {
		var retry <-chan time.Time
		var changed <-chan struct{}
		if err := g.round(ctx); err == nil {
			pause, said = firstRetry, ""
		} else if retry, pause = time.After(pause), min(2*pause, lastRetry); err.Error() != said && ctx.Err() == nil {
			said = err.Error()
			log.Warn("trying again", "cause", said)
		}
		if g.cluster != nil {
			changed = g.cluster.Changed
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
		case <-retry:
		}
	}
}

func (g *guard) round(lifetime context.Context) (err error) {
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("the guard failed: %v", failure)
		}
	}()
	if g.Namespace == "" {
		return errors.New("cannot tell the operator's namespace; set " + NamespaceVariable)
	}
	if g.cluster == nil {
		live, err := g.connect()
		if err != nil {
			return err
		}
		g.cluster = kube.NewMirror(lifetime, live)
	}
	defer g.cluster.Sweep()
	ctx, cancel := context.WithTimeout(lifetime, roundTimeout)
	defer cancel()

	_, unwatched := g.cluster.List(ctx, conditionKind, kube.Filter{Namespace: g.Namespace})
	own, err := readCondition(ctx, g.cluster.Live, g.Namespace, g.CSV)
	if err != nil {
		return err
	}
	if own.upgradeable() == nil {

		if err := own.set(ctx, g.cluster.Live, atRest); err != nil {
			return err
		}
	}
	return errors.Join(unwatched, g.react(ctx))
}

func (g *guard) react(ctx context.Context) error {
	d := g.decide(ctx)
	if d.underWay {
		return nil
	}
	own, err := readCondition(ctx, g.cluster.Live, g.Namespace, g.CSV)
	if err != nil {
		return err
	}
	if now := own.upgradeable(); now != nil && (now.says(d.condition) || now.isOperatorsHold()) {
		return d.unsure
	}
	if err := own.set(ctx, g.cluster.Live, d.condition); err != nil {
		return err
	}
	g.log.Info(d.Message, "upgradeable", d.Status, "reason", d.Reason)
	if d.about == nil {
		return d.unsure
	}
	event := kube.Event{Type: "Warning", Reason: d.Reason, Action: "Upgrade", Note: d.Message, Controller: "olmcompat-guard", Instance: g.CSV}
	if d.Status == isTrue {
		event.Type = "Normal"
	}
	return errors.Join(d.unsure, g.cluster.Record(ctx, *d.about, event))
}

func Probe(ctx context.Context, connect Connect, o Operator) error {
	if o = o.Complete(); o.CSV == "" {
		return nil
	}
	live, err := connect()
	if err != nil {
		return err
	}
	own, err := readCondition(ctx, live, o.Namespace, o.CSV)
	if err == nil && find(own.Status.Conditions) == nil {
		err = fmt.Errorf("%s has no Upgradeable condition yet", own.Object)
	}
	return err
}
