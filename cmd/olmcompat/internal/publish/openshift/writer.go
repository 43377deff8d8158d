package openshift

import (
	"context"
	"os"
	"path/filepath"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/hub"
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// catalogsByName maps the name of one of the hub's catalogs, such as v4.20, to the package's part of it.
type catalogsByName = map[string]*fbc.Catalog

// packageWriter adds the changes for one package to a checkout.
type packageWriter struct {
	Options
	checkout *hub.Checkout
	project  *catalog.Project
	// pkg is the package's folder and bundles, as the checkout has them.
	pkg      hub.Package
	settings *settings
	// added holds the new bundles.
	added []hub.Candidate
	// before holds the catalogs as the checkout has them.
	before catalogsByName
	// wanted holds the versions that belong in some catalog.
	wanted map[string]bool
	// unmapped holds the edited templates of a package whose ci.yaml maps none.
	unmapped []*catalogMapping
	// hubCatalogs holds the names of the checkout's catalogs, oldest first.
	hubCatalogs []string
	// robotParts is what the hub's automation has added to generated templates.
	robotParts parts
	// reportedParts holds the parts that a finding has named already.
	reportedParts parts
	// withoutCatalogs reports that the package has no catalogs, and gets none.
	withoutCatalogs bool
}

func newPackageWriter(checkout *hub.Checkout, project *catalog.Project, opts Options) (*packageWriter, error) {
	pkg, err := checkout.ReadPackage(project.Matrix.Package)
	if err != nil {
		return nil, err
	}
	settings, err := parseSettings(pkg.Settings)
	if err != nil {
		return nil, err
	}
	w := &packageWriter{Options: opts, checkout: checkout, project: project, pkg: pkg, settings: settings}
	w.reportedParts = parts{}
	w.hubCatalogs, err = listCatalogs(opts.Dir)
	return w, err
}

func (w *packageWriter) write(ctx context.Context) error {
	if w.isAdopted() {
		return w.extendPublished(ctx)
	}
	return w.generate(ctx)
}

// isAdopted reports whether the matrix continues catalogs that are already published.
func (w *packageWriter) isAdopted() bool { return len(w.project.Published) > 0 }

// addBundles checks the new bundles and adds them to the checkout. after holds the catalogs as they are to become.
func (w *packageWriter) addBundles(ctx context.Context, after catalogsByName) error {
	checks := hub.Checks{
		Kubernetes: kubernetesFor,
		Static:     w.checkBundle,
		WarnOnly:   w.IgnoreChecks,
		Progress:   w.Progress,
	}
	if err := w.checkout.CheckBundles(ctx, w.added, checks); err != nil {
		return err
	}
	if err := w.checkout.CheckImages(w.project, w.added); err != nil {
		return err
	}
	if err := w.addReleaseConfigs(after); err != nil {
		return err
	}
	for _, candidate := range w.added {
		if err := w.checkout.AddBundle(w.pkg.Folder, candidate); err != nil {
			return err
		}
	}
	return nil
}

// folderName returns the name of the package's folders and images, which may differ from the package's own.
func (w *packageWriter) folderName() string { return filepath.Base(w.pkg.Folder) }

// exists reports whether a path in the package's folder exists. One that cannot
// be looked at counts too, so that it is not taken for free, and reading it says what is wrong.
func (w *packageWriter) exists(elem ...string) bool {
	_, err := os.Lstat(filepath.Join(w.pkg.Folder, filepath.Join(elem...)))
	return !fileio.IsAbsent(err)
}

func (w *packageWriter) report(severity diag.Severity, rule string, at diag.Position, message, hint string) {
	f := diag.Finding{Rule: rule, Severity: severity, Position: at, Message: message, Hint: hint}
	w.checkout.Report(w.project, f)
}

func (w *packageWriter) warn(rule string, at diag.Position, message, hint string) {
	w.report(diag.Warning, rule, at, message, hint)
}

// reject reports something that would fail the hub's pipeline.
func (w *packageWriter) reject(at diag.Position, message, hint string) {
	severity := diag.Error
	if w.IgnoreChecks {
		severity = diag.Warning
	}
	w.report(severity, diag.RuleHubCheck, at, message, hint)
}
