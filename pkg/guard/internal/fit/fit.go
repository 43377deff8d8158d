// Code generated from the root module by go generate. DO NOT EDIT.

package fit

import "cmp"
import "context"
import "fmt"
import "github.com/olmcompat/olmcompat/pkg/guard/internal/axis"
import "github.com/olmcompat/olmcompat/pkg/guard/internal/kube"
import "github.com/olmcompat/olmcompat/pkg/guard/internal/matrix"
import "github.com/olmcompat/olmcompat/pkg/guard/internal/near"
import "github.com/olmcompat/olmcompat/pkg/guard/internal/profile"
import "github.com/olmcompat/olmcompat/pkg/guard/internal/streamname"
import "github.com/olmcompat/olmcompat/pkg/guard/internal/version"
import "maps"
import "slices"
import "strings"

func (j Judge) UpgradeAdvice(release version.Version) (ways []string) {
	for _, a := range j.Matrix.AllAxes() {
		if way := j.upgradeOf(release, a); way != "" {
			ways = append(ways, way)
		}
	}
	return ways
}

func (j Judge) PinAdvice(release version.Version) string {
	var users []string
	for _, pin := range j.pins(release) {
		if !j.pinWorks(release, pin) {
			users = append(users, j.users(release, pin))
		}
	}
	if len(users) == 0 {
		return ""
	}
	names := []string{matrix.DefaultStream}
	for _, stream := range j.Matrix.StreamsOf(release) {
		names = append(names, stream.Name)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !j.canPin(release, name) })
	advice := "set " + j.Matrix.Field() + " of " + strings.Join(users, ", ") + " to "

	both := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return j.Installed != nil && !j.canPin(*j.Installed, name) })
	switch {
	case len(both) > 0:
		return advice + oneOf(both)
	case len(names) > 0:
		return advice + oneOf(names) + fmt.Sprintf(", which %s cannot run, and upgrade right after", j.Installed)
	}
	return ""
}

func (j Judge) canPin(release version.Version, name string) bool {
	j = j.of(release)
	operands := j.operands()
	if !j.installs || len(operands) == 0 {
		return j.pinWorks(release, name)
	}

	var others weight
	if j.weighAll(&others, j.Bench.Judge(release), name, j.Running.replacing(j.operand.Name), ""); len(others.faults) > 0 {
		return false
	}
	stream, shipped := j.Matrix.StreamOf(release, name)
	return shipped && !isUnset(name) && slices.ContainsFunc(axis.Among(j.Matrix.Scale(j.operand).Lines, stream.Operand()), func(line axis.Version) bool {
		return j.isOneUpgrade(j.operand.Line(operands[0]), line)
	})
}

func (j Judge) operands() []axis.Version {
	versions := j.Running[j.operand.Name]
	for _, r := range j.Resources {
		if line, named := streamname.Line(j.operand, r.Version); named && j.installs && !slices.ContainsFunc(versions, func(v axis.Version) bool { return v.Within(line) }) {
			versions = append(slices.Clone(versions), line)
		}
	}
	return axis.Sorted(versions)
}

func oneOf(names []string) string {
	const named = 4
	if len(names) > named {
		return fmt.Sprintf("%s or %d more", strings.Join(names[:named], ", "), len(names)-named)
	}
	return strings.Join(names, " or ")
}

func (j Judge) upgradeOf(release version.Version, a axis.Axis) string {
	now := j.Running[a.Name]
	if len(now) == 0 || a == j.operand && j.installs || len(j.Faults(release)) == 0 {
		return ""
	}
	var lines []string
	works := j.Bench.Judge(release).Works("", a)
	own := a.Scale(works)
	for _, line := range j.Matrix.Scale(a).Lines {

		for _, v := range slices.Compact(append([]axis.Version{line}, axis.Among(own.Points(line), works)...)) {
			upgraded := j
			if upgraded.Running = j.Running.replacing(a.Name, v); v.Compare(now[len(now)-1]) >= 0 && len(upgraded.Faults(release)) == 0 {
				lines = append(lines, v.String())
				break
			}
		}
	}
	switch {
	case len(lines) == 0:
		return ""
	case profile.Of(a).Revisions:
		return "upgrade " + a.Title + " to " + oneOf(lines) + ", and remove older revisions"
	}
	return "upgrade " + a.Title + " to " + oneOf(lines)
}

const OLMGroup = "operators.coreos.com"

var (
	CSVKind          = kube.Kind{Group: OLMGroup, Name: "ClusterServiceVersion"}
	SubscriptionKind = kube.Kind{Group: OLMGroup, Name: "Subscription"}
)

type CSV struct {
	Metadata struct{ Annotations map[string]kube.Scalar }
	Spec     struct {
		Version                   kube.Scalar
		Replaces                  string
		CustomResourceDefinitions struct{ Owned, Required []CRD }
	}
	Status struct{ Phase, Reason, Message string }
}

type CRD struct {
	Name, Kind      string
	SpecDescriptors []struct{ Path string }
}

func (c CRD) API() (k kube.Kind, plural string) {
	plural, group, _ := strings.Cut(c.Name, ".")
	return kube.Kind{Group: group, Name: c.Kind}, plural
}

func (c *CSV) Kinds(field string) (owned, described []kube.Kind) {
	for _, crd := range c.Spec.CustomResourceDefinitions.Owned {
		k, _ := crd.API()
		owned = append(owned, k)
		if slices.Contains(crd.SpecDescriptors, struct{ Path string }{strings.TrimPrefix(field, "spec.")}) {
			described = append(described, k)
		}
	}
	return owned, described
}

func (c *CSV) watches(namespace string) bool {
	if c == nil || namespace == "" {
		return true
	}
	targets := string(c.Metadata.Annotations["olm.targetNamespaces"])
	return targets == "" || slices.Contains(strings.Split(targets, ","), namespace)
}

func (j Judge) follows(release version.Version) bool {
	return j.installs && j.Matrix.Selector.SuppliesDefault && j.Installed != nil && !j.Installed.EQ(release) &&
		len(j.Resources) > 0 && slices.ContainsFunc(j.pins(release), isUnset)
}

func (j Judge) defaultLine(release version.Version) (line axis.Version) {
	stream, _ := j.of(release).Matrix.StreamOf(release, "")
	if lines := j.operand.Ends(stream.Operand()); len(lines) == 1 {
		return lines[0]
	}
	return line
}

func (j Judge) runningUnder(release version.Version) Running {
	if !j.follows(release) {
		return j.Running
	}
	old := j.defaultLine(*j.Installed)
	return j.Running.replacing(j.operand.Name, slices.DeleteFunc(slices.Clone(j.Running[j.operand.Name]), func(v axis.Version) bool {
		return j.operand.Line(v) == old
	})...)
}

func (j Judge) defaultMove(release version.Version) (move string, allowed bool) {
	if !j.follows(release) {
		return "", true
	}
	before := *j.Installed
	if i := slices.IndexFunc(j.Route, release.EQ); i > 0 {
		before = j.Route[i-1]
	}
	from, to := j.defaultLine(before), j.defaultLine(release)
	if from.IsZero() || to.IsZero() || from == to {
		return "", true
	}
	return fmt.Sprintf("takes %s from %s to %s where %s is unset", j.operand.Title, from, to, j.Matrix.Field()), j.isOneUpgrade(from, to)
}

func (j Judge) isOneUpgrade(from, to axis.Version) bool {
	scale := j.Matrix.Scale(j.operand)
	for steps := 0; steps < j.operand.Step && from.Compare(to) < 0; steps++ {
		from = scale.Following(from, to)
	}
	return from == to
}

type Case struct {
	Matrix *matrix.Matrix
	Bench  *matrix.Bench

	Releases version.Set

	Before *matrix.Matrix

	Installed *version.Version

	Route     []version.Version
	Sightings []Sighting
	Resources []Resource

	Doubts []string
}

type Judge struct {
	Case
	Running  Running
	operand  axis.Axis
	installs bool
}

func (c Case) Judge() Judge {
	j := Judge{c, RunningOf(c.Sightings), c.Matrix.Operand(), c.Matrix.Installs()}
	j.Doubts = slices.Concat(c.Doubts, j.keptDoubts())
	for _, seen := range c.Sightings {
		if len(seen.Doubts) > 0 {
			j.Doubts = append(j.Doubts, fmt.Sprintf("cannot tell which %s runs: %s", seen.Title, strings.Join(seen.Doubts, "; ")))
		}
	}
	unset := slices.ContainsFunc(c.Resources, func(r Resource) bool { return isUnset(r.Version) && !j.isKept(r) })
	if j.installs && unset && c.Installed != nil && len(j.Running[j.operand.Name]) == 0 {

		if line := j.defaultLine(*c.Installed); !line.IsZero() {
			j.Running[j.operand.Name] = []axis.Version{line}
		}
	}
	return j
}

func (j Judge) of(release version.Version) Judge {
	if j.Before != nil && !j.Releases.Contains(release) {
		j.Matrix, j.Bench, j.Releases = j.Before, j.Before.Bench(), version.All()
	}
	return j
}

func (j Judge) Conclude(release version.Version, faults []string) (fine bool, reason string) {
	if against := slices.Concat(faults, j.Doubts); len(against) > 0 {
		return false, strings.Join(against, "; ")
	}
	if untested := j.weigh(release).untested; len(untested) > 0 {
		return true, strings.Join(untested, "; ") + ", but an open range allows it"
	}
	var names, clauses []string
	for _, a := range j.Matrix.AllAxes() {
		judged := slices.Contains(j.Matrix.Judged(), a) || a.Name == profile.OpenShift && j.Matrix.JudgesPlatform()
		if versions := j.runningUnder(release)[a.Name]; len(versions) > 0 && judged {
			names = append(names, a.Title+" "+strings.Join(version.Strings(versions), " and "))
		}
	}
	if len(names) > 0 {
		clauses = append(clauses, "works with "+strings.Join(names, ", "))
	}
	if pins := slices.DeleteFunc(j.pins(release), isUnset); len(pins) > 0 {
		clauses = append(clauses, "ships "+strings.Join(pins, ", "))
	}
	if move, _ := j.defaultMove(release); move != "" {
		clauses = append(clauses, move)
	}
	return true, release.String() + " " + cmp.Or(strings.Join(clauses, " and "), "is not limited by anything that runs here")
}

func (j Judge) HopFaults(from, to version.Version) (faults []string) {
	if to.LT(from) {
		faults = append(faults, fmt.Sprintf("%s is a downgrade from %s", to, from))
	}
	for _, gate := range j.Matrix.Gates {
		if gate.Bars(from, to) {
			faults = append(faults, WithNote(fmt.Sprintf("%s accepts upgrades only from %s", to, gate.From), gate.Note))
		}
	}
	return faults
}

func (j Judge) Faults(release version.Version) (faults []string) {
	j = j.of(release)
	if row, withdrawn := j.Matrix.Withdrawn(release); withdrawn {
		faults = append(faults, WithNote(release.String()+" is withdrawn", row.Note))
	} else if !j.Releases.Contains(release) {
		return []string{"the matrix does not know release " + release.String()}
	}
	return append(faults, j.weigh(release).faults...)
}

func WithNote(text, note string) string {
	if note == "" {
		return text
	}
	return text + " (" + strings.TrimSuffix(strings.Join(strings.Fields(note), " "), ".") + ")"
}

func (j Judge) pins(release version.Version) []string {
	if len(j.Resources) == 0 {
		return []string{""}
	}
	var pins []string
	for _, resource := range j.Resources {
		pins = append(pins, j.pinOf(resource, release))
	}
	slices.Sort(pins)
	return slices.Compact(pins)
}

func isUnset(pin string) bool { return pin == "" || pin == matrix.DefaultStream }

func (j Judge) pinOf(r Resource, release version.Version) string {
	switch {
	case j.installs && len(j.Matrix.Choices()) == 0:
		return ""
	case j.isKept(r):
		return j.keptStream(r, release)
	}
	return r.Version
}

func (j Judge) isKept(r Resource) bool {
	return r.Version == "" && j.Matrix.Selector.KeepRunning && j.Installed != nil && len(j.Matrix.Streams) > 0
}

func (j Judge) keptStream(r Resource, release version.Version) string {
	if !isUnset(r.status.stream) {
		return r.status.stream
	}
	by, err := version.Parse(r.status.installedBy)
	if err != nil {
		return matrix.DefaultStream
	}
	stops := append([]version.Version{*j.Installed}, j.Route...)
	for _, stop := range append(slices.DeleteFunc(stops, release.LTE), release) {
		if fork := j.of(stop).fork(version.MinorOf(by), stop); fork != "" {
			return fork
		}
		by = stop
	}
	return matrix.DefaultStream
}

func (j Judge) fork(from version.Minor, release version.Version) string {
	for _, stream := range j.Matrix.Streams {
		notYet := !stream.Operator.IsEmpty() && !stream.Operator.Contains(release) && stream.Operator.Intersect(version.Below(release)).IsEmpty()
		if strings.TrimPrefix(stream.Name, "v") == from.String() && from != version.MinorOf(release) && !notYet {
			return stream.Name
		}
	}
	return ""
}

func (j Judge) keptDoubts() []string {
	silent := slices.DeleteFunc(slices.Clone(j.Resources), func(r Resource) bool { return !j.isKept(r) || r.status.stream != "" })
	if len(silent) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("cannot tell which stream %s keeps, with neither %s nor status.stream", nameResources(silent), j.Matrix.Field())}
}

func (j Judge) users(release version.Version, pin string) string {
	users := slices.DeleteFunc(slices.Clone(j.Resources), func(r Resource) bool { return j.pinOf(r, release) != pin })
	return cmp.Or(nameResources(users), "each resource")
}

func nameResources(resources []Resource) string {
	const named = 3
	var names []string
	for _, resource := range resources {
		names = append(names, resource.String())
	}
	if len(names) > named {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:named], ", "), len(names)-named)
	}
	return strings.Join(names, ", ")
}

type Resource struct {
	Kind, Namespace, Name string

	Version string

	status operandStatus
}

func (r Resource) String() string { return kube.Describe(r.Kind, r.Namespace, r.Name) }

func ReadResources(ctx context.Context, store kube.Store, csv *CSV, kinds []kube.Kind, field string) (resources []Resource, err error) {
	for _, k := range kinds {
		objects, err := store.List(ctx, k, kube.Filter{})
		if err != nil {
			return resources, fmt.Errorf("cannot list the %s resources: %w", k.Name, err)
		}
		for _, o := range objects {
			if !csv.watches(o.Metadata.Namespace) {
				continue
			}
			pin, err := o.Field(field)
			if err != nil {
				return resources, err
			}
			resources = append(resources, Resource{k.Name, o.Metadata.Namespace, o.Metadata.Name, pin, statusOf(o)})
		}
	}
	slices.SortFunc(resources, func(a, b Resource) int { return cmp.Compare(a.String(), b.String()) })
	return resources, nil
}

type operandStatus struct{ stream, installedBy string }

func statusOf(o kube.Object) operandStatus {
	fields, err := kube.Decode[struct {
		Status struct{ Stream, InstalledBy kube.Scalar }
	}](o)
	if err != nil {
		return operandStatus{}
	}
	return operandStatus{string(fields.Status.Stream), string(fields.Status.InstalledBy)}
}

func Kinds(m *matrix.Matrix, owned, described []kube.Kind) []kube.Kind {
	named := slices.DeleteFunc(slices.Clone(owned), func(k kube.Kind) bool { return !slices.Contains(m.Selector.KindNames(), k.Name) })
	kinds := slices.Concat(named, described)
	if len(kinds) == 0 {
		kinds = slices.Clone(owned)
	}
	slices.SortFunc(kinds, func(a, b kube.Kind) int {
		return cmp.Or(strings.Compare(a.Group, b.Group), strings.Compare(a.Name, b.Name))
	})
	return slices.Compact(kinds)
}

type Survey struct {
	Store     kube.Store
	Sightings []Sighting
}

type Sighting struct {
	profile.Profile
	profile.Sighting

	Given bool
}

func (s *Survey) Give(a axis.Axis, texts []string) error {
	if s.index(a) >= 0 {
		return nil
	}
	given := Sighting{Profile: profile.Of(a), Given: true}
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

const WithAnnotation = "olmcompat.guard.with"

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
	return slices.IndexFunc(s.Sightings, func(seen Sighting) bool { return seen.Axis == a })
}

func (s *Survey) Of(ctx context.Context, m *matrix.Matrix) []Sighting {
	var found []Sighting
	judged := m.Judged()
	for k, a := range slices.Backward(m.AllAxes()) {
		known := profile.Of(a)
		switch wanted := slices.Contains(judged, a) || k == 0 && m.NeedsOperand(); {
		case s.index(a) >= 0 && (wanted || profile.IsPlatform(a.Name)):
		case !wanted:
			continue
		case k == 0 && m.Installs() && (!known.Findable() || m.Selector.SuppliesDefault && a.Find.Field == m.Field()):
			continue
		case a.Name == profile.Kubernetes && len(found) > 0 && len(found[0].Found) > 0 && found[0].Name == profile.OpenShift:
			continue
		default:
			s.Sightings = append(s.Sightings, Sighting{Profile: known, Sighting: known.Look(ctx, s.Store)})
		}
		found = append(found, s.Sightings[s.index(a)])
	}
	slices.Reverse(found)
	return found
}

type Running map[string][]axis.Version

func RunningOf(sightings []Sighting) Running {
	r := Running{}
	for _, seen := range sightings {
		if versions := seen.Versions(); len(versions) > 0 {
			r[seen.Name] = versions
		}
	}
	return r
}

func (r Running) Questions() []axis.With {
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

func (r Running) replacing(name string, versions ...axis.Version) Running {
	changed := maps.Clone(r)
	if changed[name] = versions; len(versions) == 0 {
		delete(changed, name)
	}
	return changed
}

type weight struct {
	verdict axis.Verdict

	faults, untested []string
}

func (w *weight) add(verdict axis.Verdict) { w.verdict = axis.Worst(w.verdict, verdict) }

func (j Judge) weigh(release version.Version) weight {
	var w weight
	for _, pin := range j.pins(release) {
		j.weighPin(&w, release, pin)
	}

	if slices.ContainsFunc(j.Sightings, func(seen Sighting) bool { return len(seen.Doubts) > 0 }) {
		w.add(axis.Partial)
	}
	if _, withdrawn := j.Matrix.Withdrawn(release); !withdrawn && !j.Releases.Contains(release) {
		w.add(axis.Untested)
	}
	return w
}

func (j Judge) pinWorks(release version.Version, pin string) bool {
	var w weight
	j.weighPin(&w, release, pin)
	return len(w.faults) == 0
}

func (j Judge) weighPin(w *weight, release version.Version, pin string) {
	ruler, who := j.Bench.Judge(release), release.String()
	switch {
	case !ruler.Rule(pin, nil).Shipped:
		w.add(axis.Unsupported)
		w.faults = appendNew(w.faults, j.unshipped(release, pin))
	case j.installs:

		if left := j.runningUnder(release); len(left[j.operand.Name]) > 0 {
			j.weighAll(w, ruler, "", left, who)
		}
		if move, allowed := j.defaultMove(release); isUnset(pin) && !allowed {
			w.faults = appendNew(w.faults, fmt.Sprintf("%s %s, which one upgrade cannot do", who, move))
		}
		j.weighAll(w, ruler, pin, j.Running.replacing(j.operand.Name), who)
	case isUnset(pin):
		j.weighAll(w, ruler, pin, j.Running, who)
	default:
		j.weighAll(w, ruler, pin, j.Running, fmt.Sprintf("%s with %s %s", release, j.Matrix.Field(), pin))
	}
}

func (j Judge) weighAll(w *weight, ruler matrix.Judge, stream string, versions Running, who string) {
	type complaint struct {
		matrix.Objection
		claimed  bool
		versions []axis.Version
	}
	var complaints []complaint
	for _, with := range versions.Questions() {
		ruling := ruler.Rule(stream, with)
		switch judged := ruling.Claimed || len(ruling.Against) > 0; {
		case judged:
			w.add(ruling.Verdict)
		case len(j.Matrix.Judged()) == 0 && len(with) > 0:
			w.add(ruling.Verdict)
			w.faults = appendNew(w.faults, fmt.Sprintf("the matrix does not say which %s works with %s", j.operand.Title, who))
		default:
			w.add(axis.Supported)
		}
		for _, o := range ruling.Against {
			claimed := o.Verdict == axis.Untested && (ruling.Claimed || ruling.Verdict != axis.Untested)
			i := slices.IndexFunc(complaints, func(c complaint) bool { return c.Axis == o.Axis && c.Verdict == o.Verdict && c.claimed == claimed })
			if i < 0 {
				i, complaints = len(complaints), append(complaints, complaint{Objection: o, claimed: claimed})
			}
			if c := &complaints[i]; o.Version != c.Version && !slices.Contains(c.versions, o.Version) {
				c.versions = append(c.versions, o.Version)
			}
		}
	}
	for _, c := range complaints {
		if text := c.Explain(who, c.versions...); c.claimed {
			w.untested = appendNew(w.untested, text)
		} else {
			w.faults = appendNew(w.faults, text)
		}
	}
}

func appendNew(texts []string, text string) []string {
	if slices.Contains(texts, text) {
		return texts
	}
	return append(texts, text)
}

func (j Judge) unshipped(release version.Version, pin string) string {
	var names []string
	for _, stream := range j.Matrix.Choices() {
		names = append(names, stream.Name)
	}
	users := j.users(release, pin)
	if slices.Contains(names, j.Matrix.StreamNamed(pin)) {
		return fmt.Sprintf("%s does not ship %s, the %s of %s", release, pin, j.Matrix.Field(), users)
	}
	fault := fmt.Sprintf("the matrix does not know %q, the %s of %s", pin, j.Matrix.Field(), users)
	if meant := near.Match(pin, names); meant != "" {
		fault += fmt.Sprintf(" (did you mean %s?)", meant)
	}
	return fault
}
