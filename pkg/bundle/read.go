package bundle

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"sync"

	"github.com/olmcompat/olmcompat/pkg/diag"
)

// Read reads the bundle directory fsys, which messages call label. An error is
// a [diag.InputError]. It is safe to read many bundles at once.
func Read(fsys fs.FS, label string, opts Options) (*Bundle, error) {
	r := &reader{fsys: fsys, label: label, opts: opts, buffer: buffers.Get().(*[]byte)}
	defer buffers.Put(r.buffer)
	b, err := r.read()
	if err != nil {
		// A file that was left out is often why something is missing.
		return nil, &diag.InputError{Findings: slices.Concat(r.unread, diag.FindingsOf(err, label))}
	}
	for _, finding := range r.unread {
		rule := RuleDropped
		if finding.Message == emptyFile {
			rule = RuleStray // nothing is lost
		}
		r.warn(rule, finding.Position, "this file is left out, as opm leaves it out: "+finding.Message, finding.Hint)
	}
	for i := range r.problems {
		r.problems[i].Package, r.problems[i].Versions = b.Package, []string{b.Version.String()}
	}
	diag.Sort(r.problems)
	b.Problems = r.problems
	if opts.Thorough && opts.Inspect != nil {
		opts.Inspect(b)
	}
	for i, manifest := range b.Manifests {
		if b.abridged = opts.Abridge != nil; b.abridged {
			manifest.JSON = opts.Abridge(manifest)
		}
		b.Manifests[i].JSON = b.shared.bytes(manifest.JSON)
	}
	return b, nil
}

// buffers spares the collector: a package's CRDs can add up to hundreds of megabytes.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

// reader is the state of one call of [Read].
type reader struct {
	fsys     fs.FS
	label    string
	opts     Options
	buffer   *[]byte
	expanded int // bytes that aliases have added
	problems []diag.Finding
	// unread says why each file that could not be parsed was left out.
	unread []diag.Finding
}

func (r *reader) read() (*Bundle, error) {
	manifests, manifestsErr := r.readManifests()
	metadata, metadataErr := r.readMetadata()
	if manifestsErr != nil || metadataErr != nil {
		return nil, &diag.InputError{
			Findings: slices.Concat(diag.FindingsOf(manifestsErr, r.label), diag.FindingsOf(metadataErr, r.label)),
		}
	}
	b := &Bundle{
		Package:        metadata.annotations.Package,
		Channels:       metadata.annotations.channels(),
		DefaultChannel: metadata.annotations.DefaultChannel,
		At:             manifests.csvFile.start(),
		Manifests:      manifests.all,
		Files:          r.fsys,
		label:          r.label,
		shared:         manifests.shared,
		hasObjects:     manifests.objects != nil,
		objects:        sortProperties(manifests.objects),
	}
	if err := b.describe(manifests.csv); err != nil {
		return nil, err
	}
	b.Name = manifests.csv.Metadata.Name
	b.Annotations = Manifest{Path: metadata.annotationsFile.name, JSON: b.shared.bytes(metadata.annotationsFile.json)}
	b.relatedImages, b.operatorImages = manifests.csv.Spec.RelatedImages, manifests.csv.operatorImages()
	return b, r.deriveProperties(b, manifests, metadata)
}

// list returns the entries of one of the bundle's two folders.
func (r *reader) list(dir, holds string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(r.fsys, dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, diag.Unreadable(
			diag.Position{File: r.label},
			"this bundle has no "+dir+" folder",
			"add "+dir+"/ with "+holds,
		)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return nil, diag.Unreadable(r.position(dir), "cannot read this folder: "+err.Error(), "")
	}
	return entries, nil
}

func (r *reader) position(name string) diag.Position {
	if r.label == "" || r.label == "." {
		return diag.Position{File: name}
	}
	// Cleaning the path would damage a label that is a URL.
	if dir, last := path.Split(r.label); last == "" {
		return diag.Position{File: dir + name}
	}
	return diag.Position{File: r.label + "/" + name}
}

func (r *reader) warn(rule string, at diag.Position, message, hint string) {
	r.problems = append(
		r.problems,
		diag.Finding{Rule: rule, Severity: diag.Warning, Message: message, Hint: hint, Position: at},
	)
}
