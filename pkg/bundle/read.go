package bundle

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"sync"

	"github.com/olmcompat/olmcompat/pkg/diag"
)

// Read reads the bundle folder fsys. Messages refer to the folder as label. An error is a [diag.InputError].
// It is safe to read many bundles at once.
func Read(fsys fs.FS, label string, opts Options) (*Bundle, error) {
	r := &reader{fsys: fsys, label: label, opts: opts, buffer: buffers.Get().(*[]byte)}
	defer buffers.Put(r.buffer)
	b, err := r.read()
	if err != nil {
		// A file that was left out is often why something is missing.
		var findings []diag.Finding
		for _, reason := range r.skipped {
			findings = append(findings, reason.Finding)
		}
		return nil, &diag.InputError{Findings: append(findings, diag.FindingsOf(err, label)...)}
	}
	for _, reason := range r.skipped {
		message := "this file is left out, as opm leaves it out: " + reason.Message
		r.warn(reason.warningRule, reason.Position, message, reason.Hint)
	}
	for _, p := range r.problems {
		p.Package = b.Package
		p.Versions = []string{b.Version.String()}
		b.Problems = append(b.Problems, p.Finding)
		if p.isDefect {
			p.Severity = diag.Error
			b.Defects = append(b.Defects, p.Finding)
		}
	}
	diag.Sort(b.Problems)
	diag.Sort(b.Defects)
	if opts.Thorough && opts.Inspect != nil {
		opts.Inspect(b)
	}
	b.abridged = opts.Abridge != nil
	for i, manifest := range b.Manifests {
		if b.abridged {
			manifest.JSON = opts.Abridge(manifest)
		}
		b.Manifests[i].JSON = b.interned.bytes(manifest.JSON)
	}
	return b, nil
}

// buffers is a pool of read buffers. A package's CRDs can add up to hundreds of megabytes, which would
// otherwise all be garbage to collect.
var buffers = sync.Pool{New: func() any { return new(make([]byte, 0, firstBufferSize)) }}

// firstBufferSize holds most manifests, so that a buffer is seldom replaced by a slightly larger one.
const firstBufferSize = 256 << 10

// reader is the state of one call of [Read].
type reader struct {
	fsys   fs.FS
	label  string
	opts   Options
	buffer *[]byte
	// aliasBytes estimates how much YAML aliases have expanded to, in all files so far.
	aliasBytes int
	problems   []problem
	skipped    []skipReason
}

// problem is one of [Bundle.Problems].
type problem struct {
	diag.Finding
	// isDefect is true if it is also one of [Bundle.Defects].
	isDefect bool
}

// skipReason says why a file was left out. It is reported as an error if the bundle cannot be read without
// the file, and otherwise as a warning under warningRule.
type skipReason struct {
	diag.Finding
	warningRule string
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
		interned:       manifests.interned,
		hasObjects:     manifests.objects != nil,
		objects:        sortProperties(manifests.objects),
	}
	if err := b.setCSVFields(manifests.csv); err != nil {
		return nil, err
	}
	b.Name = manifests.csv.Metadata.Name
	annotations := metadata.annotationsFile
	b.Annotations = Manifest{Path: annotations.name, JSON: b.interned.bytes(annotations.json)}
	b.relatedImages = manifests.csv.Spec.RelatedImages
	b.operatorImages = manifests.csv.operatorImages()
	return b, r.deriveProperties(b, manifests, metadata)
}

// readDir returns the entries of manifests/ or metadata/. holds says what belongs there, for the hint if the
// folder is missing.
func (r *reader) readDir(dir, holds string) ([]fs.DirEntry, error) {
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

// position returns the position of one of the bundle's files, without a line.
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
	r.report(problem{Finding: warning(rule, at, message, hint), isDefect: rule == diag.RuleBundleFileDropped})
}

func (r *reader) report(p problem) { r.problems = append(r.problems, p) }

func warning(rule string, at diag.Position, message, hint string) diag.Finding {
	return diag.Finding{Rule: rule, Severity: diag.Warning, Message: message, Hint: hint, Position: at}
}
