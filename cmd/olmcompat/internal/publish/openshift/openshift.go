// Package openshift writes packages into a checkout of OpenShift's community
// catalog, redhat-openshift-ecosystem/community-operators-prod.
//
// That repository takes file-based catalogs, so every channel, edge and
// deprecation of the matrix is published as generated:
//
//	operators/<package>/<version>/          each bundle, from which the hub builds an image
//	operators/<package>/ci.yaml             which template makes which catalog
//	operators/<package>/catalog-templates/  basic templates
//	catalogs/v4.NN/<package>/catalog.yaml   the rendered catalogs
//
// It takes a release in two pull requests, since a catalog may only name an
// image that exists: first one bundle, and once that is merged, the catalogs.
//
// For a matrix with the key published, the checkout's catalogs are the record.
// They and their templates are then edited in place, and only where the matrix adds to them.
package openshift

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/hub"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Step is one of the two pull requests.
type Step string

// The steps. The zero value is both at once.
const (
	// Bundle writes one new bundle, its release-config.yaml if the package uses them, and ci.yaml.
	Bundle Step = "bundle"
	// Catalogs writes the templates and catalogs of the bundles that the checkout has, and ci.yaml.
	Catalogs Step = "catalogs"
)

// Options says what is written where.
type Options struct {
	// Dir is the root of the checkout.
	Dir  string
	Only Step
	// Operator, if not empty, limits the releases that are added.
	Operator version.Set
	// OpenShift, if not empty, limits a matrix's targets, or stands in for them.
	// Without either, the catalogs are those in ci.yaml, or else those in the checkout.
	OpenShift version.Set
	// IgnoreChecks writes a bundle even though the hub is expected to reject it.
	IgnoreChecks bool
	// DryRun writes nothing.
	DryRun bool
	// Progress, if set, is called from several goroutines while bundles are checked.
	Progress func(done, total int)
}

// Report says what was written.
type Report struct {
	// Changed has the folder of each new bundle, and each other file that was written or removed.
	Changed  []string
	Warnings []diag.Finding
}

// Write brings the checkout up to date. The projects must have been loaded
// with [catalog.LoadOptions.Thorough]. If the hub would reject the result, it
// returns a [diag.RefusedError] and writes nothing.
func Write(ctx context.Context, projects []*catalog.Project, opts Options) (*Report, error) {
	checkout := &hub.Checkout{Dir: opts.Dir}
	added, catalogs := 0, false
	for _, project := range projects {
		w, err := newWriter(checkout, publish.CopyProject(project), opts)
		if err != nil {
			return nil, err
		}
		write := w.generate
		if len(project.Published) > 0 {
			write = w.extend
		}
		if err := write(ctx); err != nil {
			return nil, err
		}
		added, catalogs = added+len(w.added), catalogs || len(w.added) > 0 && !w.inFolders
	}
	switch {
	case opts.Only == Bundle && added > 1:
		return nil, fmt.Errorf(
			"%d packages have a new bundle, and a pull request may add one; name a single matrix",
			added,
		)
	case opts.Only == "" && (catalogs || added > 1):
		checkout.Findings = append(checkout.Findings, diag.Finding{
			Severity: diag.Info, Rule: diag.RuleHubCheck,
			Message: "the hub takes each new bundle in a pull request of its own, and the catalogs in a later one",
			Hint:    "write them one at a time with --only bundle, and then --only catalogs",
		})
	}
	if err := checkout.Commit(ctx, opts.DryRun); err != nil {
		return nil, err
	}
	return &Report{Changed: checkout.Changed, Warnings: checkout.Findings}, nil
}

// writer handles one package.
type writer struct {
	Options
	checkout  *hub.Checkout
	project   *catalog.Project
	folder    string
	settings  *settings
	published []hub.Published
	added     []hub.Candidate
	// before holds the checkout's catalogs by name, and wanted the versions that belong in one.
	before map[string]*fbc.Catalog
	wanted map[string]bool
	// unmapped are the edited templates of a package whose ci.yaml maps none.
	unmapped []*mapping
	// inFolders says that the package has, and gets, no catalogs.
	inFolders bool
}

func newWriter(checkout *hub.Checkout, project *catalog.Project, opts Options) (w *writer, err error) {
	w = &writer{Options: opts, checkout: checkout, project: project}
	if w.folder, err = checkout.Folder(project.Matrix.Package); err != nil {
		return nil, err
	}
	if w.settings, err = readSettings(w.folder); err != nil {
		return nil, err
	}
	w.published, err = hub.ReadPublished(w.folder)
	return w, err
}

// generate writes templates and catalogs whole, whatever the checkout has.
func (w *writer) generate(ctx context.Context) (err error) {
	if w.project.Matrix.Targets, err = w.targets(); err != nil {
		return err
	}
	var names []string
	for _, t := range w.project.Matrix.Targets {
		names = append(names, t.Name)
	}
	if w.before, err = w.readCatalogs(names, false); err != nil {
		return err
	}
	if err := w.chooseReleases(); err != nil || w.Only == Bundle && len(w.added) == 0 {
		return err
	}
	w.moveRecord()
	outputs, err := w.project.Build()
	if err != nil {
		return err
	}
	templates, err := w.assign(outputs)
	if err != nil {
		return err
	}
	after := map[string]*fbc.Catalog{}
	for _, output := range outputs {
		after[output.Target] = output.Catalog
	}
	if err := w.addBundles(ctx, after); err != nil {
		return err
	}
	if w.Only != Bundle {
		if err := w.writeCatalogs(outputs, templates); err != nil {
			return err
		}
	}
	return w.saveSettings(true)
}

// addBundles checks the new bundles and writes them, for the catalogs to be as given.
func (w *writer) addBundles(ctx context.Context, after map[string]*fbc.Catalog) error {
	checks := hub.Checks{Kubernetes: kubernetesFor, Static: w.checkBundle, Ignore: w.IgnoreChecks, Progress: w.Progress}
	if err := w.checkout.Check(ctx, w.added, checks); err != nil {
		return err
	}
	if err := w.configureReleases(after); err != nil {
		return err
	}
	for _, candidate := range w.added {
		if err := w.checkout.Add(w.folder, candidate); err != nil {
			return err
		}
	}
	return nil
}

// reject reports what would fail the hub's pipeline.
func (w *writer) reject(at diag.Position, message, hint string) {
	f := diag.Finding{Rule: diag.RuleHubCheck, Severity: diag.Error, Position: at, Message: message, Hint: hint}
	if w.IgnoreChecks {
		f.Severity = diag.Warning
	}
	w.checkout.Say(w.project, f)
}

// name is that of the package's folders and images, which need not be the package's.
func (w *writer) name() string { return filepath.Base(w.folder) }

func (w *writer) warn(rule string, at diag.Position, message, hint string) {
	w.checkout.Say(
		w.project,
		diag.Finding{Rule: rule, Severity: diag.Warning, Position: at, Message: message, Hint: hint},
	)
}
