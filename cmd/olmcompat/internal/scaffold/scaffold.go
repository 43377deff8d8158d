// Package scaffold starts a matrix from a project's
// bundles, its published catalog, and the tables that it keeps by hand.
//
// What cannot be said in a matrix, or only by guessing, is reported and never
// guessed. No existing file is overwritten.
package scaffold

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/olmcompat/olmcompat"
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// Options says what to start from. Paths start from the current folder.
type Options struct {
	// Bundles are folders of bundles, single bundles or images.
	Bundles []string
	// Catalog is what is published: a catalog, a folder with one for each OpenShift
	// version, or a template. Without it, a hub's folder among Bundles tells.
	Catalog string
	// Relink keeps only the channels' members of what is published, and makes all edges anew.
	Relink bool
	// Imports are files such as Kiali's support table, Sail's versions.yaml
	// and Istio's end-of-life data. Each is known by its content.
	Imports []string
	// Package is needed only if the sources hold several.
	Package string
	// Image is the pattern of bundle images, if it cannot be told from Catalog.
	Image string
	// Operand is what the releases work with. Only its Name is required; with none, it is Istio.
	Operand axis.Axis
	// Field picks a stream, if spec.version does not.
	Field string
	// File is where the matrix will be. The default is compat/<package>.yaml.
	File string
	// Today is the day on which end-of-life dates are judged, and the matrix's asOf. The default is now.
	Today time.Time
}

// Matrix is a new matrix that is not yet on disk.
type Matrix struct {
	File string
	Text []byte
	// Notes say what could not be carried over, and what is left to decide.
	Notes []diag.Finding
}

// New makes a matrix from the sources.
func New(ctx context.Context, opts Options) (*Matrix, error) {
	if len(opts.Bundles) == 0 && opts.Catalog == "" {
		if _, err := os.Stat(defaultBundles); err == nil {
			opts.Bundles = []string{defaultBundles}
		} else if len(opts.Imports) == 0 {
			return nil, errors.New(
				"there is nothing to start from: give bundles, a catalog or a file to import, or ask for the example",
			)
		}
	}
	if name := cmp.Or(opts.Operand.Name, axis.Istio); name != axis.Istio && len(opts.Imports) > 0 {
		return nil, fmt.Errorf("the tables that can be imported are all about Istio, not %s", name)
	}
	opts.Today = textutil.DateOf(cmp.Or(opts.Today, time.Now()))
	tables, err := readImports(opts.Imports, opts.Today)
	if err != nil {
		return nil, err
	}
	if err := tables.takeTemplate(&opts); err != nil {
		return nil, err
	}
	history, err := readHistory(ctx, opts, tables.pkg)
	if err != nil {
		return nil, err
	}
	d := newDraft(opts, history, tables)
	d.addStreams(history, tables)
	d.addTables(tables)
	if history.adopted {
		d.adopt(history)
	} else {
		d.relink(history)
	}
	d.addOperandChannels(history, len(opts.Imports) > 0 && opts.Catalog == "")

	made := &Matrix{File: d.file}
	if made.Text, err = d.withSources(d.text(), history.versions(), tables); err != nil {
		return nil, err
	}
	m, err := matrix.Parse(made.Text, made.File)
	if err != nil {
		return nil, fmt.Errorf("the sources do not make a sound matrix, so nothing is written:\n%w", err)
	}
	if history.adopted {
		d.verify(m, history)
	} else {
		d.compareChannels(m, history)
	}
	d.noteAvoidedHeads(m, history.versions(), tables)
	made.Text, made.Notes = append(made.Text, tables.dates(m, opts.Today)...), d.notes
	return made, nil
}

// Write saves the matrix, unless its file exists.
func (m *Matrix) Write(ctx context.Context) error {
	var batch fileio.Batch
	batch.Create(m.File, m.Text)
	return batch.Commit(ctx)
}

// WriteExample is [WriteProject] for the example about Istio.
func WriteExample(ctx context.Context, dir string) (string, error) {
	return WriteProject(ctx, dir, olmcompat.Example())
}

// WriteProject puts an example project in dir, unless one of its files
// exists there. It returns the path of the matrix.
func WriteProject(ctx context.Context, dir string, example fs.FS) (string, error) {
	var batch fileio.Batch
	var matrixFile string
	err := fs.WalkDir(example, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(example, name)
		path := filepath.Join(dir, filepath.FromSlash(name))
		if filepath.Dir(name) == matrix.Folder {
			matrixFile = path
		}
		batch.Create(path, data)
		return err
	})
	if err != nil {
		return "", err
	}
	return matrixFile, batch.Commit(ctx)
}
