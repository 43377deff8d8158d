package preflight

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// Unreadable returns a [diag.InputError] that names each file or object of a release that could not be read, or nil
// if there is none. The checks know nothing of those parts, so an install of the release, or an upgrade from or
// to it, is not safe just because they refuse nothing.
//
// A release whose manifests are simply not at hand is not unreadable; see [Checker.HasManifests].
func (c *Checker) Unreadable(entry *fbc.Bundle) error {
	var findings []diag.Finding
	add := func(part unreadPart, at diag.Position) {
		findings = append(findings, diag.Finding{
			Rule:     diag.RuleUnreadable,
			Severity: diag.Error,
			Message:  fmt.Sprintf("%s cannot be read in full: %s", entry.Name, part.reason),
			Position: at,
			Package:  entry.Package,
		})
	}
	unread := c.read(entry).unread
	for _, part := range unread {
		at := c.Position(entry, Refusal{at: part.at})
		at.Line = cmp.Or(part.line, at.Line)
		add(part, at)
	}
	if len(unread) == 0 {
		for _, part := range c.unreadInCatalog(entry) {
			add(part, entry.At)
		}
	}
	if findings == nil {
		return nil
	}
	return &diag.InputError{Findings: findings}
}

// unreadInCatalog returns what is damaged in a catalog's copy of a release. The checks read the bundle instead
// where there is one, but OLM is served the copy.
func (c *Checker) unreadInCatalog(entry *fbc.Bundle) []unreadPart {
	if source := c.bundles[entry.Name]; source == nil || source.At == entry.At {
		return nil
	}
	return c.copies.get(entry, func() []unreadPart {
		_, metadata, unread := decodeEntry(entry)
		return append(unread, c.cache.readCSVMetadata(entry, metadata).unread...)
	})
}

// HasManifests reports whether the checks have seen a release's manifests, in its bundle or in the catalog.
// Without them they see little more than install modes, API versions and images.
func (c *Checker) HasManifests(entry *fbc.Bundle) bool { return c.read(entry).hasManifests }

// unreadPart is a file, object or value of a bundle that could not be read.
type unreadPart struct {
	at location
	// line is zero unless the parser has named one.
	line   int
	reason string
}

func (f *bundleFacts) cannotRead(at location, format string, args ...any) {
	f.unread = append(f.unread, unreadPart{at: at, reason: fmt.Sprintf(format, args...)})
}

// cannotReadFile records a finding of [bundle.Read].
func (f *bundleFacts) cannotReadFile(name string, problem diag.Finding) {
	f.unread = append(f.unread, unreadPart{location{file: name}, problem.Line, problem.Message})
}

// noteDroppedFiles records the files of which all or part is missing from a bundle as it was read.
func (f *bundleFacts) noteDroppedFiles(b *bundle.Bundle) {
	for _, problem := range b.Problems {
		if problem.Rule != diag.RuleBundleFileDropped {
			continue
		}
		// The position starts with the bundle's label, and ends with a folder and a file of the bundle.
		parts := strings.Split(problem.File, "/")
		name := strings.Join(parts[max(0, len(parts)-2):], "/")
		isThisFile := func(m bundle.Manifest) bool { return m.Path == name }
		wasRead := isThisFile(b.Annotations) || slices.ContainsFunc(b.Manifests, isThisFile)
		if !wasRead || !hasOneDocument(b.Files, name) {
			f.cannotReadFile(name, problem)
		}
	}
}

func hasOneDocument(files fs.FS, name string) bool {
	text, err := fs.ReadFile(files, name)
	return err == nil && len(yamljson.Split(text, 2)) == 1
}
