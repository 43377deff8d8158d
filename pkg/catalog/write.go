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

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/internal/drift"
	"github.com/olmcompat/olmcompat/pkg/internal/input"
	"github.com/olmcompat/olmcompat/pkg/internal/output"
	"github.com/olmcompat/olmcompat/pkg/internal/rulename"
)

// Write puts the catalogs under dir: all of them, or on failure none. It
// returns warnings about other files there that opm would read too.
func Write(ctx context.Context, dir string, format fbc.Format, outputs []Output) ([]diag.Finding, error) {
	var batch output.Batch
	warnings, err := Stage(&batch, dir, format, outputs)
	if err != nil {
		return nil, err
	}
	return warnings, batch.Commit(ctx)
}

// Stage is [Write] for a caller in this module that has other files to change in the same batch.
func Stage(batch *output.Batch, dir string, format fbc.Format, outputs []Output) ([]diag.Finding, error) {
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
		return nil, &diag.Refusal{Findings: findings}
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
		stale = append(stale, slices.DeleteFunc(others, func(f diag.Finding) bool { return f.Severity != diag.Error })...)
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
	have, err := input.ReadFile(path, input.MaxCatalogSize)
	if err != nil {
		return "", err
	}
	var want bytes.Buffer
	if err := fbc.Write(&want, o.Catalog, format); err != nil {
		return "", err
	}
	// Git on Windows checks files out with CRLF, which opm reads alike.
	return drift.Unified(path, bytes.ReplaceAll(have, []byte("\r\n"), []byte("\n")), want.Bytes()), nil
}

// checkInputKept refuses to overwrite a source of bundles with less than it holds.
func (o Output) checkInputKept(path string) []diag.Finding {
	existing, err := os.Stat(path)
	if err != nil {
		return nil
	}
	for _, release := range o.lost {
		if source, err := os.Stat(release.rendered.At.File); err == nil && os.SameFile(source, existing) {
			return []diag.Finding{{
				Rule: rulename.OutputConflict, Severity: diag.Error, Position: release.rendered.At, Package: o.Package(),
				Message: fmt.Sprintf("this file is both a source of bundles and the output, and writing it would lose %s or its manifests", release.Name),
				Hint:    "copy it to a folder of its own and name that in bundles, or write elsewhere with -o",
			}}
		}
	}
	return nil
}
