package catalog

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// checkOverwrite refuses to replace a file that holds anything but an earlier catalog of this package,
// or from which something that was added by hand would be lost.
func (o Output) checkOverwrite(path string, format fbc.Format) []diag.Finding {
	info, err := os.Stat(path)
	if fileio.IsAbsent(err) || err == nil && (!info.Mode().IsRegular() || info.Size() == 0) {
		return nil // there is no content to lose, and a batch refuses to replace what is not a file
	}
	existing, err := fbc.Load(path, path)
	if err != nil {
		cause := diag.FindingsOf(err, path)[0]
		return o.refuseToLose(cause.Position, "what cannot be read as a catalog: "+cause.Message,
			"move the file away, or remove it if it is a damaged catalog")
	}
	owners := objectOwners(existing)
	if len(owners)+len(existing.Deprecations)+len(existing.Others) == 0 {
		if data, err := fileio.ReadFile(path, fileio.MaxCatalogSize); err == nil && len(bytes.TrimSpace(data)) == 0 {
			return nil
		}
		return o.refuseToLose(diag.Position{File: path}, "a file that is not a catalog", "move the file away")
	}
	for _, d := range existing.Deprecations {
		owners = append(owners, objectOwner{d.Package, d.At})
	}
	if i := slices.IndexFunc(owners, func(owner objectOwner) bool { return owner.pkg != o.Package() }); i >= 0 {
		return o.refuseToLose(owners[i].at, fmt.Sprintf("package %q", owners[i].pkg),
			"move that package to a folder of its own, or write elsewhere with -o")
	}
	// A matrix can stop making a lifecycle object or a deprecation. Only in a file that is laid out exactly as
	// we write it are those taken for ours.
	isGenerated := sync.OnceValue(func() bool {
		difference, err := Output{Catalog: existing}.diffFile(path, format)
		return err == nil && difference == ""
	})
	for _, other := range existing.Others {
		isKept := slices.ContainsFunc(o.Catalog.Others, func(kept fbc.Other) bool {
			return kept.Schema == other.Schema && kept.Package == other.Package && kept.Name == other.Name
		})
		if !isKept && (!other.IsLifecycleOf(o.Package()) || !isGenerated()) {
			return o.refuseToLose(other.At, "this object of schema "+other.Schema,
				"move it to a file of its own in the same folder, or remove it")
		}
	}
	for _, d := range existing.Deprecations {
		for _, entry := range d.Entries {
			if o.dropsDeprecation(entry.Reference) && (entry.Reference.Schema == fbc.SchemaBundle || !isGenerated()) {
				return o.refuseToLose(d.At, "a deprecation that the matrix does not have",
					"state it with deprecated in the matrix, move it to a file of its own, or remove it")
			}
		}
	}
	if findings := o.checkInputKept(info); len(findings) > 0 || isGenerated() {
		return findings
	}
	return o.checkHandEdits(path, format, existing)
}

func (o Output) refuseToLose(at diag.Position, what, hint string) []diag.Finding {
	return []diag.Finding{o.conflict(at, "writing the catalog of "+o.Package()+" here would lose "+what, hint)}
}

// dropsDeprecation reports whether the catalog has the package, channel or bundle, and does not deprecate it.
func (o Output) dropsDeprecation(of fbc.Reference) bool {
	for _, d := range o.Catalog.Deprecations {
		if slices.ContainsFunc(d.Entries, func(entry fbc.Deprecation) bool { return entry.Reference == of }) {
			return false
		}
	}
	return of.Schema == fbc.SchemaPackage ||
		slices.ContainsFunc(o.Catalog.Channels, func(c fbc.Channel) bool { return c.Name == of.Name }) ||
		slices.ContainsFunc(o.Catalog.Bundles, func(b fbc.Bundle) bool { return b.Name == of.Name })
}

// checkInputKept refuses to overwrite a catalog that is also a source of bundles if that would lose any.
func (o Output) checkInputKept(existing os.FileInfo) []diag.Finding {
	for _, release := range o.lostReleases {
		source, err := os.Stat(release.rendered.At.File)
		if err != nil || !os.SameFile(source, existing) {
			continue
		}
		const format = "this file is both a source of bundles and the output, " +
			"and writing it would lose %s or its manifests"
		return []diag.Finding{o.conflict(release.rendered.At, fmt.Sprintf(format, release.Name),
			"copy it to a folder of its own and name that in bundles, or write elsewhere with -o")}
	}
	return nil
}

// isWrittenAt reports whether a file already holds this catalog, byte for byte. It stops at the first
// difference, and so costs little if there is one.
func (o Output) isWrittenAt(path string, format fbc.Format) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	rest := comparer{bufio.NewReaderSize(file, 64<<10)}
	if fbc.Write(rest, o.Catalog, format) != nil {
		return false
	}
	_, err = rest.ReadByte()
	return errors.Is(err, io.EOF)
}

// comparer is a writer that fails unless it is given what its reader has next.
type comparer struct{ *bufio.Reader }

func (c comparer) Write(data []byte) (int, error) {
	for want := range slices.Chunk(data, c.Size()) {
		if have, _ := c.Peek(len(want)); !bytes.Equal(have, want) {
			return 0, errors.New("the file differs")
		}
		_, _ = c.Discard(len(want)) // these bytes are in the buffer
	}
	return len(data), nil
}
