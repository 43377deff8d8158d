package catalog

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// Write writes the catalogs under dir: either all of them or, on failure, none. It refuses to overwrite
// anything but the package's earlier catalog, or to define a package twice. It returns warnings about other
// files there that opm would also read.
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
	findings := checkStaleTargets(dir, outputs)
	written := 0
	for _, o := range outputs {
		path := o.Path(dir, format)
		duplicate, others := o.checkOtherFiles(dir, format)
		findings = append(findings, others...)
		// Removals go first, so that the package is at no moment defined twice.
		if duplicate != "" {
			batch.Remove(duplicate)
		}
		if o.isWrittenAt(path, format) {
			written++
		} else {
			findings = append(findings, o.checkOverwrite(path, format)...)
		}
	}
	if diag.HasErrors(findings) {
		return nil, &diag.RefusedError{Findings: findings}
	}
	// The batch gets all the catalogs or none, so that it notices if a link makes two of them one file.
	if written < len(outputs) {
		for _, o := range outputs {
			batch.Stream(o.Path(dir, format), func(w io.Writer) error { return fbc.Write(w, o.Catalog, format) })
		}
	}
	return findings, nil
}

// Drift describes, for people to read, how the files under dir differ from what [Write] would leave there. It
// returns "" if they are up to date.
func Drift(dir string, format fbc.Format, outputs []Output) (string, error) {
	var report bytes.Buffer
	stale := checkStaleTargets(dir, outputs)
	for _, o := range outputs {
		difference, err := o.diffFile(o.Path(dir, format), format)
		if err != nil {
			return "", err
		}
		report.WriteString(difference)
		duplicate, others := o.checkOtherFiles(dir, format)
		if duplicate != "" {
			fmt.Fprintf(&report, "%s is in another format\n", duplicate)
		}
		for _, f := range others {
			if f.Severity == diag.Error {
				stale = append(stale, f)
			}
		}
	}
	for _, f := range stale {
		fmt.Fprintln(&report, f)
	}
	return report.String(), nil
}

// diffFile returns a diff from the file at path to this catalog, or "" if they are the same.
func (o Output) diffFile(path string, format fbc.Format) (string, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return path + " is missing\n", nil
	}
	have, err := fileio.ReadFS(os.DirFS(filepath.Dir(path)), filepath.Base(path), path, fileio.MaxCatalogSize)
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
