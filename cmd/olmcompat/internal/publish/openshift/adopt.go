package openshift

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// extendPublished writes an adopted package. It continues from what the checkout
// has, and keeps the package in the form that it has there.
func (w *packageWriter) extendPublished(ctx context.Context) (err error) {
	if w.before, err = w.readCatalogs(w.hubCatalogs); err != nil {
		return err
	}
	wantsCatalogs := len(w.project.Matrix.Targets) > 0 || !w.OpenShift.IsEmpty()
	hasTemplate := func(m *catalogMapping) bool { return w.exists(templatesFolder, m.template) }
	switch {
	case len(w.before) > 0:
		return w.extendCatalogs(ctx)
	case !wantsCatalogs && len(w.pkg.Bundles) > 0 && !w.settings.fbcEnabled():
		return w.extendWithoutCatalogs(ctx)
	case slices.ContainsFunc(w.settings.mappings, hasTemplate):
		return w.reportMissingCatalogs()
	}
	return w.generate(ctx)
}

// reportMissingCatalogs handles a checkout that has the package's templates but not
// its catalogs. That is an error if there is a release to add or withdraw, and otherwise a warning.
func (w *packageWriter) reportMissingCatalogs() error {
	const hint = "check out catalogs/ too, or render it with make catalogs"
	message := "ci.yaml maps templates to catalogs, but the checkout has no catalogs/*/" + w.folderName()
	recorded := channelMembers(w.project.Published)
	for _, release := range w.project.Releases {
		_, withdrawn := w.project.Matrix.Withdrawn(release.Version)
		toAdd := !withdrawn && !recorded[release.Name]
		toWithdraw := withdrawn && recorded[release.Name]
		if toAdd || toWithdraw {
			return diag.Unreadable(w.settings.At(nil), message, hint)
		}
	}
	w.warn(diag.RuleNotPublished, w.settings.At(nil), message, hint)
	return nil
}

// extendCatalogs edits the checkout's catalogs and templates in place.
func (w *packageWriter) extendCatalogs(ctx context.Context) error {
	if err := w.useCheckoutCatalogs(); err != nil {
		return err
	}
	if err := w.chooseReleases(); err != nil {
		return err
	}
	if w.Only == BundleStep && len(w.added) == 0 {
		return nil
	}
	outputs, err := w.project.Build()
	if err != nil {
		return err
	}
	after := maps.Clone(w.before)
	var changed []string
	for _, output := range outputs {
		w.checkout.Findings = append(w.checkout.Findings, output.Warnings...)
		if !output.Unchanged {
			after[output.Target] = output.Catalog
			changed = append(changed, output.Target)
		}
	}
	if len(changed) == 0 && len(w.added) == 0 {
		return nil
	}
	slices.SortFunc(changed, platform.CompareNames)
	if err := w.updateTemplates(ctx, after, changed); err != nil {
		return err
	}
	if err := w.addBundles(ctx, after); err != nil {
		return err
	}
	if w.Only == BundleStep {
		// A changed mapping belongs in the same pull request as its template.
		return w.saveSettings()
	}
	if err := w.writeTemplates(slices.Concat(w.settings.mappings, w.unmapped)); err != nil {
		return err
	}
	if len(w.settings.mappings) > 0 {
		if err := w.updateMakefile(false); err != nil {
			return err
		}
	}
	for _, name := range changed {
		if err := w.editCatalog(name, after[name], catalogText(after[name])); err != nil {
			return err
		}
	}
	w.settings.storeMappings()
	return w.saveSettings()
}

// useCheckoutCatalogs replaces the project's published catalogs with
// the checkout's, and sets the matrix's targets to say which of them may change.
func (w *packageWriter) useCheckoutCatalogs() (err error) {
	m := w.project.Matrix
	recorded := channelMembers(w.project.Published)
	w.project.Published = w.before
	names := published.Catalogs(w.before).Targets()
	if err := w.addReleasesFromCatalogs(names); err != nil {
		return err
	}
	if len(m.Targets) == 0 {
		newer := w.keepUnseenReleases(recorded)
		isNewer := func(member string) bool { return newer[member] }
		for _, name := range names {
			minor, _ := minorOf(name)
			target := defaultTarget(minor, m.PositionOf("published"))
			// A matrix that was made from an older catalog is no guide to one that has newer releases.
			isAhead := slices.ContainsFunc(published.Members(w.before[name]), isNewer)
			target.Frozen = isAhead || w.project.IsBehind(name)
			m.Targets = append(m.Targets, target)
		}
	}
	if m.Targets, err = w.targets(); err != nil {
		return err
	}
	w.reportTargets(names)
	m.Targets = slices.DeleteFunc(m.Targets, func(t matrix.Target) bool { return t.Frozen && w.before[t.Name] == nil })
	return nil
}

// addReleasesFromCatalogs gives the project each release that only the checkout's
// catalogs have, as the newest of the named catalogs describes it.
func (w *packageWriter) addReleasesFromCatalogs(names []string) error {
	p := w.project
	known := map[string]bool{}
	for _, release := range p.Releases {
		known[release.Name] = true
	}
	for _, name := range slices.Backward(names) {
		for _, rendered := range w.before[name].Bundles {
			if known[rendered.Name] {
				continue
			}
			b, err := bundle.FromRendered(rendered)
			if err != nil {
				return err
			}
			known[b.Name] = true
			p.Releases = append(p.Releases, catalog.Release{Bundle: b, Image: rendered.Image, Pinned: rendered.Image})
		}
	}
	slices.SortStableFunc(p.Releases, func(a, b catalog.Release) int { return version.Compare(a.Version, b.Version) })
	return nil
}

// keepUnseenReleases stops a matrix that was made from one catalog from withdrawing the
// releases that only other catalogs have. init lists those under avoid, because it
// finds them in no channel. The result holds those that are newer than every recorded release.
func (w *packageWriter) keepUnseenReleases(recorded map[string]bool) map[string]bool {
	m := w.project.Matrix
	inCheckout := channelMembers(w.before)
	var kept []version.Version
	newer := map[string]bool{}
	for _, release := range w.project.Releases {
		_, withdrawn := m.Withdrawn(release.Version)
		if recorded[release.Name] {
			clear(newer)
		} else if withdrawn && inCheckout[release.Name] {
			kept = append(kept, release.Version)
			newer[release.Name] = true
		}
	}
	m.Avoid = slices.Clone(m.Avoid)
	for i, row := range m.Avoid {
		m.Avoid[i].Operator = row.Operator.Without(version.Of(kept...))
	}
	if len(kept) > 0 {
		releases := version.Describe(kept, w.project.Versions())
		w.warn(diag.RuleNotPublished, m.PositionOf("avoid"),
			"avoid names "+releases+", which stays in the catalogs that published does not name",
			"to withdraw it there, give the matrix targets, or point published at a catalog that has it")
	}
	return newer
}

// reportTargets names each catalog that is left as it is, and each that gets the package
// for the first time or catches up. present lists the catalogs that have the package.
func (w *packageWriter) reportTargets(present []string) {
	var frozen, catchingUp, started, notTargeted, absent []string
	targets := map[string]matrix.Target{}
	for _, t := range w.project.Matrix.Targets {
		targets[t.Name] = t
	}
	known := slices.Concat(w.hubCatalogs, w.settings.catalogs(), slices.Collect(maps.Keys(targets)))
	for _, minor := range minorsOf(known) {
		if !w.isSelected(minor) {
			continue
		}
		name := catalogName(minor)
		t, isTarget := targets[name]
		hasPackage := slices.Contains(present, name)
		switch {
		case !hasPackage && (!isTarget || t.Frozen):
			absent = append(absent, name)
		case !hasPackage:
			started = append(started, name)
		case !isTarget:
			notTargeted = append(notTargeted, name)
		case t.Frozen:
			frozen = append(frozen, name)
		case w.project.IsBehind(name):
			catchingUp = append(catchingUp, name)
		}
	}
	report := func(severity diag.Severity, names []string, singular, plural, hint string) {
		if len(names) > 0 {
			at := cmp.Or(targets[names[0]].At, w.project.Matrix.PositionOf("published"))
			message := textutil.List(names) + textutil.Plural(len(names), singular, plural)
			w.report(severity, diag.RuleNotPublished, at, message, hint)
		}
	}
	const hint = "to change that, list it in the matrix's targets, without frozen"
	report(diag.Info, frozen,
		" is frozen or lacks the newest release, and stays as it is",
		" are frozen or lack the newest release, and stay as they are", hint)
	report(diag.Warning, notTargeted,
		" has the package but is not a target, and stays as it is",
		" have the package but are not targets, and stay as they are", hint)
	report(diag.Info, absent,
		" lacks the package, and will not get it",
		" lack the package, and will not get it", hint)
	report(diag.Warning, started,
		" lacks the package, and gets it because it is a target",
		" lack the package, and get it because they are targets", "")
	report(diag.Warning, catchingUp,
		" lacks the newest release, and gets the releases that suit it because it is a target",
		" lack the newest release, and get the releases that suit them because they are targets",
		"to leave one behind, give it frozen: true")
}
