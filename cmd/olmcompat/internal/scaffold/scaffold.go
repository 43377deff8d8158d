// Package scaffold writes a project's first matrix from its bundles, its published catalog and the
// compatibility tables that it keeps by hand. It implements "olmcompat init".
//
// [New] reads those sources and returns the text of a matrix, with a note for everything that the matrix
// cannot express or that the user still has to decide. If a catalog is already published, the matrix adopts
// it, so that the existing channels and upgrade edges stay as they are. No file is ever overwritten.
package scaffold

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// Options says what to start from. Paths are relative to the working directory.
type Options struct {
	// Bundles are folders of bundles, single bundles or images.
	Bundles []string
	// Catalog is what is published: a catalog, a folder with one for each OpenShift version, or a
	// catalog template. If it is empty, a hub's folder among Bundles is used.
	Catalog string
	// Relink keeps only the members of the published channels, so that all upgrade edges are generated anew.
	Relink bool
	// Imports are files such as Kiali's support table, Sail's versions.yaml and Istio's end-of-life data.
	// Each is recognised by its content.
	Imports []string
	// Package is needed only if the sources hold several packages.
	Package string
	// Image is the pattern of bundle images. If it is empty, it is inferred from the published images.
	Image string
	// Operand is what the releases work with. Only its Name is required. The default is Istio.
	Operand axis.Axis
	// Field is the field of a custom resource that picks a stream. The default is spec.version.
	Field string
	// Places are where the bundles list the versions of an operand that they install, the newest bundles' first.
	// The default is to look for them.
	Places []matrix.Place
	// File is where the matrix will be. The default is compat/<package>.yaml.
	File string
	// Today is the day that end-of-life dates are compared with, and the matrix's asOf. The default is now.
	Today time.Time
}

// Matrix is a new matrix that is not yet on disk.
type Matrix struct {
	File string
	Text []byte
	// Notes say what could not be carried over, and what is left to decide.
	Notes []diag.Finding
	// Embeds is true if it has embed: true. That is left to a project that has published something.
	Embeds bool
}

// New makes a matrix from the sources. It writes nothing: call [Matrix.Write] for that.
func New(ctx context.Context, opts Options) (*Matrix, error) {
	if len(opts.Bundles) == 0 && opts.Catalog == "" {
		if exists(defaultBundles) {
			opts.Bundles = []string{defaultBundles}
		} else if len(opts.Imports) == 0 {
			return nil, errors.New("there is nothing to start from: " +
				"give bundles, a catalog or a file to import, or ask for the example")
		}
	}
	if name := cmp.Or(opts.Operand.Name, axis.Istio); name != axis.Istio && len(opts.Imports) > 0 {
		return nil, fmt.Errorf("the tables that can be imported are all about Istio, not %s", name)
	}
	today := textutil.DateOf(cmp.Or(opts.Today, time.Now()))
	imported, err := readImports(opts.Imports, today)
	if err != nil {
		return nil, err
	}
	if opts.Bundles, err = imported.takeTemplate(opts.Bundles); err != nil {
		return nil, err
	}
	h, err := readHistory(ctx, opts, imported.pkg)
	if err != nil {
		return nil, err
	}

	b := newBuilder(opts, h, imported)
	if opts.Field == "" && opts.Operand.Installs {
		b.guessField(h)
	}
	if err := b.addStreams(h, imported, opts.Places); err != nil {
		return nil, err
	}
	b.addImports(imported)
	b.embeds = !h.hasPublished()
	if h.adopted {
		b.adopt(h)
	} else {
		b.relink(h)
	}
	wantsOperandChannels := len(opts.Imports) > 0 && opts.Catalog == "" || b.readsOperand
	b.addOperandChannels(h, wantsOperandChannels)
	text, err := b.appendSources(b.render(), h.versions(), imported)
	if err != nil {
		return nil, err
	}

	m, err := matrix.Parse(text, b.file)
	if err != nil {
		return nil, fmt.Errorf("the sources do not make a valid matrix, so nothing is written:\n%w", err)
	}
	if h.adopted {
		if err := b.comparePublished(m, h); err != nil {
			return nil, err
		}
	} else {
		b.compareChannels(m, h)
	}
	b.warnOfAvoidedHeads(m, h.versions(), imported)
	text = append(text, imported.lifecycleYAML(m, today)...)
	return &Matrix{File: b.file, Text: text, Notes: b.notes, Embeds: b.embeds}, nil
}

// Write saves the matrix. It fails if the file exists.
func (m *Matrix) Write(ctx context.Context) error {
	var batch fileio.Batch
	batch.Create(m.File, m.Text)
	return batch.Commit(ctx)
}

// WriteProject copies an example project into dir, and returns the path of its matrix. If any of its
// files exists there, it fails and writes nothing.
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
