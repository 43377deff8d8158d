package catalog

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// Write puts the catalogs under dir: all of them, or on failure none. It
// returns warnings about other files there that opm would read too.
func Write(ctx context.Context, dir string, format fbc.Format, outputs []Output) ([]diag.Finding, error) {
	var batch fileio.Batch
	warnings, err := Stage(&batch, dir, format, outputs)
	if err != nil {
		return nil, err
	}
	return warnings, batch.Commit(ctx)
}

// Batch collects changes to files, to be made together later.
type Batch interface {
	// Stream adds a file whose bytes the function will write.
	Stream(path string, content func(io.Writer) error)
	// Remove adds the removal of a file.
	Remove(path string)
}

// Stage is like [Write], but adds the changes to the caller's batch, so that
// the catalogs and other files change together or not at all.
func Stage(batch Batch, dir string, format fbc.Format, outputs []Output) ([]diag.Finding, error) {
	findings := formerTargets(dir, outputs)
	for _, o := range outputs {
		path := o.Path(dir, format)
		twin, others := o.neighbours(dir, format)
		findings = slices.Concat(findings, others, o.checkInputKept(path))
		batch.Stream(path, func(w io.Writer) error { return fbc.Write(w, o.Catalog, format) })
		if twin != "" {
			batch.Remove(twin)
		}
	}
	if diag.HasErrors(findings) {
		return nil, &diag.RefusedError{Findings: findings}
	}
	return findings, nil
}

// Drift returns how the files under dir differ from what [Write] would leave
// there, for people to read, or "" if they do not.
func Drift(dir string, format fbc.Format, outputs []Output) (string, error) {
	var report bytes.Buffer
	stale := formerTargets(dir, outputs)
	for _, o := range outputs {
		difference, err := o.drift(o.Path(dir, format), format)
		if err != nil {
			return "", err
		}
		report.WriteString(difference)
		twin, others := o.neighbours(dir, format)
		if twin != "" {
			fmt.Fprintf(&report, "%s is in another format\n", twin)
		}
		stale = append(
			stale,
			slices.DeleteFunc(others, func(f diag.Finding) bool { return f.Severity != diag.Error })...)
	}
	for _, f := range stale {
		fmt.Fprintln(&report, f)
	}
	return report.String(), nil
}

func (o Output) drift(path string, format fbc.Format) (string, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return path + " is missing\n", nil
	}
	have, err := fileio.ReadFile(path, fileio.MaxCatalogSize)
	if err != nil {
		return "", err
	}
	var want bytes.Buffer
	if err := fbc.Write(&want, o.Catalog, format); err != nil {
		return "", err
	}
	// Git on Windows checks files out with CRLF, which opm reads alike.
	return textutil.UnifiedDiff(path, bytes.ReplaceAll(have, []byte("\r\n"), []byte("\n")), want.Bytes()), nil
}

// checkInputKept refuses to overwrite a source of bundles with less than it holds.
func (o Output) checkInputKept(path string) []diag.Finding {
	existing, err := os.Stat(path)
	if err != nil {
		return nil
	}
	for _, release := range o.lost {
		if source, err := os.Stat(release.rendered.At.File); err == nil && os.SameFile(source, existing) {
			return []diag.Finding{
				{
					Rule:     diag.RuleOutputConflict,
					Severity: diag.Error,
					Position: release.rendered.At,
					Package:  o.Package(),
					Message: fmt.Sprintf(
						"this file is both a source of bundles and the output, and writing it would lose %s or its manifests",
						release.Name,
					),
					Hint: "copy it to a folder of its own and name that in bundles, or write elsewhere with -o",
				},
			}
		}
	}
	return nil
}
