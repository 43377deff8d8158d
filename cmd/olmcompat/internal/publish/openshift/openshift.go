package openshift

import (
	"context"
	"fmt"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/hub"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Step is one of the two pull requests.
type Step string

// The steps. The zero value is both at once.
const (
	// BundleStep writes one new bundle, its release-config.yaml if the package uses them, and ci.yaml.
	BundleStep Step = "bundle"
	// CatalogsStep writes the templates and catalogs of the bundles that the checkout has, and ci.yaml.
	CatalogsStep Step = "catalogs"
)

// Options says what is written where.
type Options struct {
	// Dir is the root of the checkout.
	Dir string
	// Only, if set, limits the changes to those of one pull request.
	Only Step
	// Operator, if not empty, limits the releases that are added.
	Operator version.Set
	// OpenShift, if not empty, limits a matrix's targets, or chooses the catalogs for a matrix that has none.
	// Without either, the catalogs are those in ci.yaml, or else those in the checkout.
	OpenShift version.Set
	// IgnoreChecks writes a bundle even though the hub is expected to reject it.
	IgnoreChecks bool
	// DiscardEdits replaces what people wrote into templates and catalogs and the matrix does not say.
	DiscardEdits bool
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
	added := 0
	needsCatalogsStep := false
	for _, project := range projects {
		w, err := newPackageWriter(checkout, publish.CopyProject(project), opts)
		if err != nil {
			return nil, err
		}
		if err := w.write(ctx); err != nil {
			return nil, err
		}
		added += len(w.added)
		if len(w.added) > 0 && !w.withoutCatalogs {
			needsCatalogsStep = true
		}
	}
	switch {
	case opts.Only == BundleStep && added > 1:
		return nil, fmt.Errorf(
			"%d packages have a new bundle, and a pull request may add one; name a single matrix",
			added,
		)
	case opts.Only == "" && (needsCatalogsStep || added > 1):
		checkout.Findings = append(checkout.Findings, diag.Finding{
			Severity: diag.Info,
			Rule:     diag.RuleHubCheck,
			Message:  "the hub takes each new bundle in a pull request of its own, and the catalogs in a later one",
			Hint:     "write them one at a time with --only bundle, and then --only catalogs",
		})
	}
	if err := checkout.Commit(ctx, opts.DryRun); err != nil {
		return nil, err
	}
	return &Report{Changed: checkout.Changed, Warnings: checkout.Findings}, nil
}
