package supportpage

import (
	"maps"
	"slices"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// platformChoice is an entry in the page's list of platforms.
type platformChoice struct {
	// Key names the choice in the page's address, as in "openshift-4.20".
	Key string
	// Kind is the name of the platform's axis, or "" if there are no Versions. A plan stays within one kind.
	Kind string
	// Versions holds the version of OpenShift or of Kubernetes. It is empty if the choice names neither.
	Versions axis.Versions
	// Target names the catalog that such a cluster uses.
	Target string
	// Label is what the list shows. It is "" if there is nothing to choose.
	Label string
	// OrNewer is true if the choice also stands for later versions, which the matrix allows but does not name.
	OrNewer bool
}

// platforms returns what a reader can choose from: OpenShift and then Kubernetes, each oldest first, and then
// the choices that name no version. There is always at least one.
func (t *Table) platforms() []platformChoice {
	plain := platformChoice{Target: t.Target}
	if axis.IsPlatform(t.Operand.Name) || !t.matrix.ConstrainsPlatform() && t.catalogsAreAlike() {
		return []platformChoice{plain}
	}
	choices := slices.Concat(t.openShiftChoices(), t.kubernetesChoices())
	hasKubernetes := slices.ContainsFunc(choices, func(c platformChoice) bool { return c.Kind == axis.Kubernetes })
	for _, c := range t.catalogs {
		switch {
		case c.Target == "" && !hasKubernetes && len(choices) > 0:
			plain.Label = "Not OpenShift"
			choices = append(choices, plain)
		case c.Target != "" && len(t.catalogs) > 1 && len(c.platform.Versions()) == 0:
			choices = append(choices, platformChoice{Key: c.Target, Target: c.Target, Label: "Catalog " + c.Target})
		}
	}
	if len(choices) == 0 {
		return []platformChoice{plain}
	}
	return choices
}

// usualPlatform returns the choice that the page starts with. It is the one that the plan command assumes.
func (t *Table) usualPlatform() platformChoice {
	choices := t.platforms()
	usual := choices[len(choices)-1]
	for _, c := range choices {
		if c.Kind == axis.OpenShift && c.Target != "" {
			usual = c
		}
	}
	return usual
}

// catalogsAreAlike reports whether every target has the same channels, with the same releases.
func (t *Table) catalogsAreAlike() bool {
	first := t.catalogs[0]
	return !slices.ContainsFunc(t.catalogs, func(c *builtCatalog) bool {
		return c.defaultChannel() != first.defaultChannel() ||
			!maps.EqualFunc(c.channelsOf, first.channelsOf, slices.Equal)
	})
}

func (t *Table) openShiftChoices() (choices []platformChoice) {
	openshift := axis.Builtin(axis.OpenShift)
	for _, c := range t.catalogs {
		if c.platform.IsOpenShift() {
			choices = append(choices, newChoice(openshift, axis.OfMinor(c.platform.OpenShift), c.Target))
		}
	}
	if slices.ContainsFunc(t.matrix.Targets, func(t matrix.Target) bool { return t.Platform.IsOpenShift() }) {
		return choices
	}
	return t.choicesFromRows(openshift, nil)
}

func (t *Table) kubernetesChoices() []platformChoice {
	kubernetes := axis.Builtin(axis.Kubernetes)
	var ofTargets []version.Set
	for _, c := range t.catalogs {
		if !c.platform.IsOpenShift() && !c.platform.Kubernetes.IsZero() {
			ofTargets = append(ofTargets, c.platform.Kubernetes.Set())
		}
	}
	if t.oneTarget && t.catalogs[0].platform.IsOpenShift() {
		return nil
	}
	return t.choicesFromRows(kubernetes, ofTargets)
}

// choicesFromRows returns a choice for each minor version of a platform from the oldest that the rows or the
// other sets name to the newest. Where the rows have no lower or no upper end, the first or last says so.
func (t *Table) choicesFromRows(a axis.Axis, others []version.Set) (choices []platformChoice) {
	sets := slices.Clone(others)
	for _, row := range t.matrix.Support {
		sets = append(sets, t.matrix.RowVersions(row, a))
	}
	allowed := version.Set{}.Union(sets...)
	if allowed.IsEmpty() {
		return nil
	}
	minors := a.Span(append(sets, t.matrix.NewestLine(a).Set())...)
	if len(minors) == 0 {
		return nil
	}
	oldest := minors[0].Minor()
	hasNoLowerEnd := allowed.Contains(version.Version{}) && oldest.Minor > 0
	if hasNoLowerEnd {
		minors = slices.Insert(minors, 0, axis.OfMinor(version.Minor{Major: oldest.Major, Minor: oldest.Minor - 1}))
	}
	// The last choice stands for later versions too, so it must not be one that lacks OLM v1.
	for a.Name == axis.OpenShift && platform.OpenShift(minors[len(minors)-1].Minor()).Lacks(platform.OLMV1) &&
		minors[len(minors)-1].Next().In(allowed) {
		minors = append(minors, minors[len(minors)-1].Next())
	}
	for i, minor := range minors {
		choice := newChoice(a, minor, t.catalogFor(axis.Versions{a.Name: minor}).Target)
		switch {
		case i == 0 && hasNoLowerEnd:
			choice.Label += " or older"
		case i == len(minors)-1 && minor.Next().In(allowed):
			choice.Label += " or newer"
			choice.OrNewer = true
		}
		choices = append(choices, choice)
	}
	return choices
}

func newChoice(a axis.Axis, v axis.Version, target string) platformChoice {
	return platformChoice{
		Key:      a.Name + "-" + v.String(),
		Kind:     a.Name,
		Versions: axis.Versions{a.Name: v},
		Target:   target,
		Label:    a.Title + " " + v.String(),
	}
}

// viewKey identifies a result of [Table.on].
type viewKey struct {
	platform string
	catalog  *builtCatalog
}

// on returns the table as it is on one platform. It has the same releases and versions of the operand, but only
// what works there, and the channels of that platform's catalog. The version of the operand matters only if the
// operand is itself the platform.
func (t *Table) on(choice platformChoice, operand string) *Table {
	c := t.catalogNamed(choice.Target)
	if axis.IsPlatform(t.Operand.Name) {
		c = t.catalogFor(axis.Versions{t.Operand.Name: t.operandVersion(operand)})
	}
	return t.view(choice, c)
}

// view is like [Table.on] for a given catalog. If that is nil, nothing can be installed.
func (t *Table) view(choice platformChoice, c *builtCatalog) *Table {
	key := viewKey{choice.Key, c}
	if known := t.views[key]; known != nil {
		return known
	}
	view := *t
	view.platform, view.catalogs = choice.Versions, nil
	if c != nil {
		view.catalogs = []*builtCatalog{c}
		view.Target, view.DefaultChannel = c.Target, c.defaultChannel()
	}
	view.Channels = channelsIn(view.catalogs)
	view.setSupportAndOffers()
	t.views[key] = &view
	return &view
}

// setSupportAndOffers gives a copy of a table rows of its own, and works out what depends on its platform.
func (t *Table) setSupportAndOffers() {
	t.Releases = slices.Clone(t.Releases)
	for i := range t.Releases {
		t.setSupport(&t.Releases[i])
	}
	t.OperandVersions = slices.Clone(t.OperandVersions)
	for i := range t.OperandVersions {
		t.setOffer(&t.OperandVersions[i])
	}
}

// offers reports whether some release in a platform's catalog supports a version of the operand there, on some stream.
func (t *Table) offers(choice platformChoice, operand string) bool {
	return t.on(choice, operand).operandRow(operand).isOffered()
}

func (row OperandVersion) isOffered() bool { return len(row.Operators) > 0 || len(row.Streams) > 0 }

// hasOLMV1 reports whether a view's platform can have OLM v1. The operand matters only if it is the platform.
func (t *Table) hasOLMV1(operand string) bool {
	return !platform.Platform{}.With(t.withOperand(t.operandVersion(operand))).Lacks(platform.OLMV1)
}
