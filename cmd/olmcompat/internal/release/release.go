// Package release adds an operator's next release to a project. It implements "olmcompat release" and
// "olmcompat withdraw".
//
// Most releases are a copy of the previous bundle with a new version in a dozen places, a few new rows
// in the matrix and a regenerated catalog. [Prepare] works all of that out in memory, and [Plan.Apply]
// writes it in one batch, so a failure leaves the project as it was. Earlier bundles are never changed,
// and neither is what the matrix says about earlier releases.
package release

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/streamsync"
	"github.com/olmcompat/olmcompat/internal/bundleedit"
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Options says how a release differs from the previous one. Only Version is required.
type Options struct {
	Version version.Version
	// From is the folder of a built bundle to adopt. If it is empty, the previous bundle is copied.
	From string
	// Image is the operator's image. If it is empty, the previous image is used with the new version in its tag.
	Image string
	// Created is the CSV's createdAt. If it is zero, createdAt is left as it is.
	Created time.Time
	// Date is the day of the release, and Ends is the last day of support for its minor version. Both go
	// into the matrix's lifecycle, and asOf advances to Date. A zero value changes nothing.
	Date, Ends time.Time
	// Vars overrides the matrix's vars, if From is a template.
	Vars map[string]string

	// Add and Drop are the versions that the release starts and stops supporting, applied in order.
	// If the operator installs its operand, each operand version that is added becomes a stream.
	Add, Drop []AxisVersions
	// Fork names a new stream that goes on installing what the last full release installed by default.
	Fork string
	// Retire names the streams that are no longer installed.
	Retire []string
	// Default names the stream that becomes the default.
	Default string
	// Channel names a channel that must take the release. If the matrix has none of that name, it gains one for the
	// release's minor version, or for prereleases. With no other option, the release may exist already.
	Channel string
}

// AxisVersions is some versions of one axis of the matrix.
type AxisVersions struct {
	// Axis is the name of the axis.
	Axis string
	// Versions is a version set as it is written in a matrix, such as "1.30" or "1.28..1.30".
	Versions string
}

// Plan is a release or a withdrawal that is ready to be written.
type Plan struct {
	// Dir is the new bundle's folder.
	Dir string
	// Changes are the changes to the bundle, the tables and the matrix.
	Changes []fileio.FileChange
	// Project is the project with the release in it, and Outputs are its catalogs.
	Project *catalog.Project
	Outputs []catalog.Output
	// Summary says what changes for users, one sentence in each element.
	Summary  []string
	Warnings []diag.Finding
}

// Prepare works out the next release of a project that [catalog.Load] read. It
// writes nothing. A [diag.RefusedError] means that the catalog would be unsafe.
func Prepare(p *catalog.Project, opts Options) (*Plan, error) {
	existing := slices.IndexFunc(p.Releases, func(r catalog.Release) bool { return r.Version.EQ(opts.Version) })
	if existing >= 0 && opts.asksOnlyForChannel() {
		return prepareChannel(p, opts, p.Releases[existing])
	}
	n, err := newNextRelease(p, opts)
	if err != nil {
		return nil, err
	}
	files, err := n.makeBundle()
	if err != nil {
		return nil, err
	}
	b, err := n.parseBundle(files)
	if err != nil {
		return nil, err
	}
	n.bundle = b
	if err := n.readBundleStreams(b); err != nil {
		return nil, err
	}
	edited, matrixChange, err := n.editMatrix()
	if err != nil {
		return nil, err
	}
	n.warnOfMissingSupport(edited)

	after := *n.project
	after.Matrix = edited
	toSync, err := n.withGuardOfBackport(&after)
	if err != nil {
		return nil, err
	}
	update, err := n.syncStreams(toSync, files)
	if err != nil {
		return nil, err
	}
	changes, err := n.collectChanges(files, update.Changes)
	if err != nil {
		return nil, err
	}
	// The catalog must have the bundle as it is after the sync.
	if b, err = n.parseBundle(files); err != nil {
		return nil, err
	}
	if len(b.Defects) > 0 {
		return nil, &diag.RefusedError{Findings: b.Defects}
	}
	added := catalog.Release{Bundle: b, Dir: n.dir, Image: edited.BundleImage(b.Name, b.Version)}
	after.Releases = n.withRelease(added)

	plan := &Plan{Dir: n.dir, Project: &after, Changes: fileio.WithoutUnchanged(append(changes, matrixChange))}
	if err := n.buildCatalogs(plan); err != nil {
		return nil, err
	}
	if added, err = n.correctOwnSkipRange(plan, files, added); err != nil {
		return nil, err
	}
	if err := n.warnOfStaleValues(files, edited); err != nil {
		return nil, err
	}
	if err := n.updateHubFiles(plan, files, added); err != nil {
		return nil, err
	}
	n.warnOfDeadEnds(edited)
	if err := n.warnOfChangedEdges(plan); err != nil {
		return nil, err
	}
	if plan.Summary, err = n.summary(plan); err != nil {
		return nil, err
	}
	plan.Warnings = slices.Concat(n.warnings, withoutInfo(update.Warnings), b.Problems, warningsOf(plan.Outputs))
	return plan, nil
}

// buildCatalogs sets the plan's outputs from its project.
func (n *nextRelease) buildCatalogs(plan *Plan) (err error) {
	if plan.Outputs, err = plan.Project.Build(); err != nil {
		return n.addBackportHint(err)
	}
	return n.checkChannelTakesIt(plan)
}

func warningsOf(outputs []catalog.Output) (warnings []diag.Finding) {
	for _, o := range outputs {
		warnings = append(warnings, o.Warnings...)
	}
	return warnings
}

// warnOfMissingSupport warns of each axis of which the release supports no version.
func (n *nextRelease) warnOfMissingSupport(m *matrix.Matrix) {
	for _, a := range m.ConstrainedAxes() {
		if len(m.Support) > 0 && m.Supported(n.Version, a).IsEmpty() {
			n.warn(m.PositionOf("support"),
				fmt.Sprintf("no support row holds release %s, so it enters no %s channel or target",
					n.Version, a.Title),
				"say what it works with by --add "+a.Name+"=VERSIONS")
		}
	}
}

// syncStreams returns the changes that write the release's streams and guard into its bundle and the tables.
func (n *nextRelease) syncStreams(p *catalog.Project, files bundleFiles) (*streamsync.Update, error) {
	if !n.keepsBuiltBundle() && !n.bundleMatchesMatrix(p.Matrix) {
		return n.syncBundle(p, files)
	}
	// The project's own build writes the streams into this bundle, so it gets only the guard and the matrix.
	update, err := streamsync.SyncTables(p, n.Version)
	if err != nil {
		return nil, err
	}
	guardChanges, err := streamsync.AddGuardAndMatrix(bundleedit.Bundle{FS: files, Dir: n.dir}, p, n.Version)
	if err != nil {
		return nil, err
	}
	update.Changes = append(update.Changes, guardChanges...)
	return update, nil
}

// withRelease returns a copy of the project's releases with the new one inserted in version order.
func (n *nextRelease) withRelease(added catalog.Release) []catalog.Release {
	releases := slices.Clone(n.project.Releases)
	at := slices.IndexFunc(releases, func(r catalog.Release) bool { return version.Compare(r.Version, n.Version) > 0 })
	if at < 0 {
		return append(releases, added)
	}
	return slices.Insert(releases, at, added)
}

func withoutInfo(findings []diag.Finding) []diag.Finding {
	return slices.DeleteFunc(findings, func(f diag.Finding) bool { return f.Severity == diag.Info })
}

// Apply writes the release, with its catalogs under dir. If it fails, nothing is written. An empty
// format means the format of the existing catalog. It returns the warnings of [catalog.Write].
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
