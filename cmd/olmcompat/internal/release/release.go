// Package release adds an operator's next release to a project.
//
// In lock step with its operand, an operator releases often, and each release
// is the one before with a new version in a dozen places, a few lines in the
// matrix and a new catalog. [Prepare] works all of that out in memory, and
// [Plan.Apply] writes it together, so a failure leaves the project as it was.
// No earlier bundle is changed, nor what the matrix says of an earlier release.
package release

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/guard"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/streamsync"
	"github.com/olmcompat/olmcompat/internal/bundleedit"
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Options say how a release differs from the one before. Only Version is required.
type Options struct {
	Version version.Version
	// From is a built bundle to adopt, in place of a copy of the previous one.
	From string
	// Image is the operator's image. If empty, it is the previous one with the new version in its tag.
	Image string
	// Created is the CSV's createdAt. If zero, that is left as it is.
	Created time.Time
	// Date is the day of the release, which asOf moves on to, and Ends the last day of
	// its minor. Both go into lifecycle. If zero, the matrix's dates stay as they are.
	Date, Ends time.Time
	// Vars override the matrix's, where From is a template.
	Vars map[string]string

	// Add and Drop hold, by axis, the versions gained and lost. Where the operator
	// lists the operands that it installs, each one added becomes a stream.
	Add, Drop map[string][]string
	// AddIstio and DropIstio are short for Add["istio"] and Drop["istio"].
	AddIstio, DropIstio []string
	// Fork names a new stream that carries on the last full release's default.
	Fork string
	// Retire names the streams that are no longer installed.
	Retire []string
	// Default names the stream that becomes the default.
	Default string
}

// Plan is a release that is ready to be written.
type Plan struct {
	// Dir is the new bundle's folder.
	Dir string
	// Changes are to the bundle, the tables and the matrix.
	Changes []streamsync.Change
	// Project includes the release, and Outputs are its catalogs.
	Project *catalog.Project
	Outputs []catalog.Output
	// News says, a line at a time, what changes for users.
	News     []string
	Warnings []diag.Finding
}

// Prepare works out the next release of a project that [catalog.Load] read. It
// writes nothing. A [diag.RefusedError] means that the catalog would be unsafe.
func Prepare(p *catalog.Project, opts Options) (*Plan, error) {
	n, err := newNext(p, opts)
	if err != nil {
		return nil, err
	}
	files, err := n.makeBundle()
	if err != nil {
		return nil, err
	}
	b, err := n.read(files)
	if err != nil {
		return nil, err
	}
	if err := n.readOffer(b); err != nil {
		return nil, err
	}
	edited, matrixChange, err := n.editMatrix()
	if err != nil {
		return nil, err
	}
	for _, a := range edited.ConstrainedAxes() {
		if len(edited.Support) > 0 && edited.Supported(opts.Version, a).IsEmpty() {
			n.warn(
				edited.At("support"),
				fmt.Sprintf(
					"no support row holds release %s, so it enters no %s channel or target",
					opts.Version,
					a.Title,
				),
				"say what it works with by --add "+a.Name+"=VERSIONS",
			)
		}
	}
	after := *n.project
	after.Matrix = edited
	var update *streamsync.Update
	if n.isKept() || n.agrees(edited) {
		// What sync would put right in the bundle, the project's next build would undo.
		update, err = streamsync.SyncTables(&after, opts.Version)
		if err == nil {
			var guarded []streamsync.Change
			guarded, err = guard.ChangeBundle(bundleedit.Bundle{FS: files, Dir: n.dir}, edited, opts.Version)
			update.Changes = append(update.Changes, guarded...)
		}
	} else {
		update, err = streamsync.SyncFS(&after, opts.Version, files, n.dir)
	}
	if err != nil {
		return nil, err
	}
	changes, err := n.merge(files, update.Changes)
	if err != nil {
		return nil, err
	}
	if b, err = n.read(files); err != nil {
		return nil, err
	}
	at := slices.IndexFunc(
		after.Releases,
		func(r catalog.Release) bool { return version.Compare(r.Version, opts.Version) > 0 },
	)
	if at < 0 {
		at = len(after.Releases)
	}
	after.Releases = slices.Insert(
		slices.Clone(after.Releases),
		at,
		catalog.Release{Bundle: b, Dir: n.dir, Image: edited.BundleImage(b.Name, b.Version)},
	)
	plan := &Plan{Dir: n.dir, Project: &after, Changes: fileio.WithoutUnchanged(append(changes, matrixChange))}
	if plan.Outputs, err = after.Build(); err != nil {
		return nil, n.adviseOnGates(err)
	}
	if err := n.noteStale(files, edited); err != nil {
		return nil, err
	}
	if err := n.place(plan, files, b.Name); err != nil {
		return nil, err
	}
	n.noteDeadEnds(edited)
	n.noteRelinked(plan.Outputs)
	plan.News = n.news(plan)
	plan.Warnings = slices.Concat(n.warnings, graveOnes(update.Warnings), b.Problems)
	for _, o := range plan.Outputs {
		plan.Warnings = append(plan.Warnings, o.Warnings...)
	}
	return plan, nil
}

func graveOnes(findings []diag.Finding) []diag.Finding {
	return slices.DeleteFunc(findings, func(f diag.Finding) bool { return f.Severity == diag.Info })
}

// Apply writes the release, with its catalogs under dir: everything or, on
// failure, nothing. An empty format means that of the catalog which is there.
// It returns the warnings of [catalog.Write].
func (p *Plan) Apply(ctx context.Context, dir string, format fbc.Format) ([]diag.Finding, error) {
	var batch fileio.Batch
	fileio.Stage(&batch, p.Changes)
	warnings, err := catalog.Stage(&batch, dir, cmp.Or(format, p.FormatIn(dir)), p.Outputs)
	if err != nil {
		return nil, err
	}
	return warnings, batch.Commit(ctx)
}

// FormatIn returns the format of the package's catalog under dir, or YAML if there is none.
func (p *Plan) FormatIn(dir string) fbc.Format {
	for _, o := range p.Outputs {
		if _, err := os.Stat(o.Path(dir, fbc.JSON)); err == nil {
			return fbc.JSON
		}
	}
	return fbc.YAML
}
