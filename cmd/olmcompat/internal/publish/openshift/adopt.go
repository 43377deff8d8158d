package openshift

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/hub"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// extend serves a matrix with a record. It goes on from what the checkout has, in the form that that has.
func (w *writer) extend(ctx context.Context) (err error) {
	if w.before, err = w.readCatalogs(w.hubCatalogs(), true); err != nil {
		return err
	}
	switch asked := len(w.project.Matrix.Targets) > 0 || !w.OpenShift.IsEmpty(); {
	case len(w.before) > 0:
		return w.extendCatalogs(ctx)
	case !asked && len(w.published) > 0 && !w.settings.enabled():
		return w.extendFolders(ctx)
	case slices.ContainsFunc(w.settings.mappings, func(m *mapping) bool { return w.exists(templatesFolder, m.template) }):
		return w.lackCatalogs()
	}
	return w.generate(ctx)
}

// lackCatalogs is for a checkout of operators/ alone, whose templates would be all that is known of the catalogs.
func (w *writer) lackCatalogs() error {
	const hint = "check out catalogs/ too, or render it with make catalogs"
	message := fmt.Sprintf("ci.yaml maps templates to catalogs, but the checkout has no catalogs/*/%s", w.name())
	recorded := recordedIn(w.project.Published)
	if slices.ContainsFunc(w.project.Releases, func(r catalog.Release) bool {
		_, withdrawn := w.project.Matrix.Withdrawn(r.Version)
		return withdrawn == recorded[r.Name]
	}) {
		return diag.Unreadable(w.settings.At(nil), message, hint)
	}
	w.warn(diag.RuleNotPublished, w.settings.At(nil), message, hint)
	return nil
}

func (w *writer) extendCatalogs(ctx context.Context) error {
	if err := w.startFromCheckout(); err != nil {
		return err
	}
	if err := w.chooseReleases(); err != nil || w.Only == Bundle && len(w.added) == 0 {
		return err
	}
	outputs, err := w.project.Build()
	if err != nil {
		return err
	}
	after, changed := maps.Clone(w.before), map[string]bool{}
	for _, output := range outputs {
		w.checkout.Findings = append(w.checkout.Findings, output.Warnings...)
		if !output.Unchanged {
			after[output.Target], changed[output.Target] = output.Catalog, true
		}
	}
	if len(changed)+len(w.added) == 0 {
		return nil
	}
	if err := w.fitTemplates(ctx, after, changed); err != nil {
		return err
	}
	if err := w.addBundles(ctx, after); err != nil {
		return err
	}
	if w.Only == Bundle {
		return w.saveSettings(false) // a mapping goes with its template
	}
	if err := w.writeTemplates(slices.Concat(w.settings.mappings, w.unmapped), false); err != nil {
		return err
	}
	for _, name := range slices.SortedFunc(maps.Keys(changed), platform.CompareNames) {
		if err := w.editCatalog(name, after[name]); err != nil {
			return err
		}
	}
	return w.saveSettings(true)
}

// startFromCheckout makes the checkout's catalogs the record, and settles which of them may change.
func (w *writer) startFromCheckout() (err error) {
	p, m := w.project, w.project.Matrix
	known, recorded := map[string]bool{}, recordedIn(p.Published)
	for _, release := range p.Releases {
		known[release.Name] = true
	}
	p.Published = w.before
	names := published.Catalogs(w.before).Targets()
	for _, name := range slices.Backward(names) {
		for _, rendered := range w.before[name].Bundles {
			if known[rendered.Name] {
				continue
			}
			b, err := bundle.FromRendered(rendered)
			if err != nil {
				return err
			}
			p.Releases, known[b.Name] = append(
				p.Releases,
				catalog.Release{Bundle: b, Image: rendered.Image, Pinned: rendered.Image},
			), true
		}
	}
	slices.SortStableFunc(p.Releases, func(a, b catalog.Release) int { return version.Compare(a.Version, b.Version) })
	if len(m.Targets) == 0 {
		unseen := w.spareOthers(recorded)
		for _, name := range names {
			minor, _ := minorOf(name)
			// Rules that were made for an older catalog are no guide to one that has moved on.
			ahead := slices.ContainsFunc(
				published.Members(w.before[name]),
				func(member string) bool { return unseen[member] },
			)
			m.Targets = append(
				m.Targets,
				matrix.Target{
					Name:     name,
					Platform: platform.OpenShift(minor),
					Operator: version.All(),
					Metadata: fbc.MetadataFor(platform.OpenShift(minor)),
					Frozen:   ahead || p.Lags(name),
					At:       m.At("published"),
				},
			)
		}
	}
	if m.Targets, err = w.targets(); err != nil {
		return err
	}
	w.explainTargets(names)
	m.Targets = slices.DeleteFunc(m.Targets, func(t matrix.Target) bool { return t.Frozen && w.before[t.Name] == nil })
	return nil
}

// spareOthers keeps a matrix that has seen one catalog from withdrawing the releases that only others have: init puts those in avoid.
// It returns those of them that are above all that the matrix has seen.
func (w *writer) spareOthers(recorded map[string]bool) map[string]bool {
	m, listed := w.project.Matrix, recordedIn(w.before)
	var spared []version.Version
	above := map[string]bool{}
	for _, release := range w.project.Releases {
		if _, withdrawn := m.Withdrawn(release.Version); withdrawn && listed[release.Name] && !recorded[release.Name] {
			spared, above[release.Name] = append(spared, release.Version), true
		} else if recorded[release.Name] {
			clear(above)
		}
	}
	m.Avoid = slices.Clone(m.Avoid)
	for i, row := range m.Avoid {
		m.Avoid[i].Operator = row.Operator.Without(version.Of(spared...))
	}
	if len(spared) > 0 {
		w.warn(
			diag.RuleNotPublished,
			m.At("avoid"),
			"avoid names "+version.Describe(
				spared,
				w.project.Versions(),
			)+", which stays in the catalogs that published does not name",
			"to withdraw it there, give the matrix targets, or point published at a catalog that has it",
		)
	}
	return above
}

// explainTargets names each catalog that stays behind, and each that the matrix starts or revives.
func (w *writer) explainTargets(present []string) {
	var frozen, revived, started, foreign, absent []string
	targets := map[string]matrix.Target{}
	for _, t := range w.project.Matrix.Targets {
		targets[t.Name] = t
	}
	for _, minor := range minorsOf(slices.Concat(w.hubCatalogs(), w.settings.catalogs(), slices.Collect(maps.Keys(targets)))) {
		name := catalogName(minor)
		t, named := targets[name]
		switch here := slices.Contains(present, name); {
		case !w.OpenShift.IsEmpty() && !w.OpenShift.Touches(minor):
		case !here && (!named || t.Frozen):
			absent = append(absent, name)
		case !here:
			started = append(started, name)
		case !named:
			foreign = append(foreign, name)
		case t.Frozen:
			frozen = append(frozen, name)
		case w.project.Lags(name):
			revived = append(revived, name)
		}
	}
	say := func(severity diag.Severity, names []string, one, several, hint string) {
		if len(names) > 0 {
			at := cmp.Or(targets[names[0]].At, w.project.Matrix.At("published"))
			w.checkout.Say(
				w.project,
				diag.Finding{
					Rule:     diag.RuleNotPublished,
					Severity: severity,
					Position: at,
					Message:  textutil.List(names) + textutil.Plural(len(names), one, several),
					Hint:     hint,
				},
			)
		}
	}
	const how = "to change that, list it in the matrix's targets, without frozen"
	say(
		diag.Info,
		frozen,
		" is frozen or lacks the newest release, and stays as it is",
		" are frozen or lack the newest release, and stay as they are",
		how,
	)
	say(
		diag.Warning,
		foreign,
		" has the package but is no target, and stays as it is",
		" have the package but are no targets, and stay as they are",
		how,
	)
	say(diag.Info, absent, " lacks the package, and stays without", " lack the package, and stay without", how)
	say(
		diag.Warning,
		started,
		" lacks the package, and gets it as a target",
		" lack the package, and get it as targets",
		"",
	)
	say(
		diag.Warning,
		revived,
		" lacks the newest release, and gets what it may as a target",
		" lack the newest release, and get what they may as targets",
		"to leave one behind, give it frozen: true",
	)
}

func recordedIn(catalogs map[string]*fbc.Catalog) map[string]bool {
	names := map[string]bool{}
	for _, c := range catalogs {
		for _, name := range published.Members(c) {
			names[name] = true
		}
	}
	return names
}

// moveRecord makes one from elsewhere the hub's: it keeps the chosen releases, under the hub's image names.
func (w *writer) moveRecord() {
	moved, chosen := map[string]*fbc.Catalog{}, map[string]catalog.Release{}
	for _, release := range w.project.Releases {
		if _, published := hub.Find(w.published, release); published || w.wanted[release.Version.String()] {
			chosen[release.Name] = release
		}
	}
	gone := func(name string) bool { return chosen[name].Bundle == nil }
	rank := func(name string) int {
		return slices.IndexFunc(w.project.Releases, func(r catalog.Release) bool { return r.Name == name })
	}
	for name, theirs := range w.project.Published {
		c := &fbc.Catalog{
			Packages:     slices.Clone(theirs.Packages),
			Deprecations: theirs.Deprecations,
			Others:       theirs.Others,
		}
		for _, channel := range theirs.Channels {
			if channel = published.Without(channel, gone, rank); len(channel.Entries) > 0 {
				c.Channels = append(c.Channels, channel)
			}
		}
		if !slices.ContainsFunc(
			c.Channels,
			func(channel fbc.Channel) bool { return channel.Name == c.Packages[0].DefaultChannel },
		) {
			c.Packages[0].DefaultChannel = ""
		}
		for _, b := range theirs.Bundles {
			if chosen[b.Name].Dir != "" {
				b = fbc.Bundle{Name: b.Name, Package: b.Package}
			}
			if !gone(b.Name) {
				c.Bundles = append(c.Bundles, b)
			}
		}
		moved[name] = c
	}
	w.project.Published = moved
}

func (w *writer) exists(elem ...string) bool {
	_, err := os.Lstat(filepath.Join(w.folder, filepath.Join(elem...)))
	return err == nil
}
