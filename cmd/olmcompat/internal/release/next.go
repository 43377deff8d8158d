package release

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// next is a release in the making.
type next struct {
	Options
	// project is without the release.
	project *catalog.Project
	// previous is nil if no release is lower.
	previous *catalog.Release
	// former is the release that users come from: previous, unless that is a
	// prerelease and there is a full release before it.
	former *catalog.Release
	// source is the bundle that is copied, and dir where the copy goes.
	source, dir string
	// was is the version that the source bundle has.
	was version.Version
	// offered is what the source bundle says of its streams.
	offered streams.Listing
	// listed is what the files that the matrix follows say.
	listed   streams.Listing
	warnings []diag.Finding
}

func newNext(p *catalog.Project, opts Options) (*next, error) {
	without := *p
	n := &next{Options: opts, project: &without, source: opts.From}
	// A bundle may have been built where it is to stay.
	without.Releases = slices.DeleteFunc(slices.Clone(p.Releases), func(r catalog.Release) bool {
		inPlace := version.Compare(r.Version, opts.Version) == 0 && sameFolder(r.Dir, opts.From)
		if inPlace {
			n.source, n.dir = r.Dir, r.Dir
		}
		return inPlace
	})
	for i, r := range without.Releases {
		switch order := version.Compare(r.Version, opts.Version); {
		case order == 0:
			return nil, diag.Unreadable(
				r.At,
				fmt.Sprintf("release %s exists already", opts.Version),
				"choose a new version; to adopt a bundle that was built in this place, name its folder with --from",
			)
		case order < 0 && (leadsTo(r.Version, opts.Version) || n.previous == nil || !leadsTo(n.previous.Version, opts.Version)):
			n.previous = &without.Releases[i]
		}
		if version.Compare(r.Version, opts.Version) < 0 && !version.IsPrerelease(r.Version) {
			n.former = &without.Releases[i]
		}
	}
	n.former = cmp.Or(n.former, n.previous)
	var err error
	if n.listed, n.warnings, err = streams.ListFromFiles(p.Matrix, opts.Version); err != nil {
		return nil, err
	}
	if err := n.chooseSource(); err != nil {
		return nil, err
	}
	if n.dir != "" {
		return n, nil
	}
	n.dir = n.chooseDir()
	if entries, err := os.ReadDir(n.dir); len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, diag.Unreadable(
			diag.Position{File: n.dir},
			"the new bundle would go here, but something is in the way",
			"move it",
		)
	}
	return n, nil
}

// leadsTo is false for candidates and nightlies of other versions, which are copied only for want of better.
func leadsTo(earlier, release version.Version) bool {
	return !version.IsPrerelease(earlier) || version.IsPrerelease(release) || version.Of(release).Contains(earlier)
}

func sameFolder(a, b string) bool {
	return a != "" && b != "" && fileio.IsInside(a, b) && fileio.IsInside(b, a)
}

func (n *next) chooseSource() error {
	const hint = "name a bundle folder with --from"
	switch {
	case n.source != "":
	case n.previous == nil:
		return diag.Unreadable(
			n.project.Matrix.At("bundles"),
			fmt.Sprintf("no release is lower than %s, so there is no bundle to copy", n.Version),
			hint,
		)
	case n.previous.Dir == "":
		return diag.Unreadable(
			n.previous.At,
			fmt.Sprintf(
				"the previous release, %s, comes from a catalog, so there is no bundle to copy",
				n.previous.Version,
			),
			hint+", or add "+cmp.Or(n.previous.Image, "its image")+" to the matrix's bundles",
		)
	default:
		n.source = n.previous.Dir
		if row, withdrawn := n.project.Matrix.Withdrawn(n.previous.Version); withdrawn {
			n.warn(
				row.At,
				fmt.Sprintf("%s is a copy of %s, which is withdrawn", n.Version, n.previous.Version),
				"if the fault is in the bundle, correct the copy, or "+hint,
			)
		}
	}
	return nil
}

// chooseDir puts the bundle beside the nearest one, and names it alike.
func (n *next) chooseDir() string {
	m := n.project.Matrix
	nearest := slices.Clone(n.project.Releases)
	if n.previous != nil {
		nearest = append(nearest, *n.previous)
	}
	for _, r := range slices.Backward(nearest) {
		if !m.IsLocalBundle(r.Dir) {
			continue
		}
		// The version may be in any part of the path, as in 1.2.0/bundle.
		for dir, rest := r.Dir, ""; m.IsLocalBundle(dir); dir, rest = filepath.Dir(dir), filepath.Join(filepath.Base(dir), rest) {
			if name, found := replaceVersion(filepath.Base(dir), r.Version.String(), n.Version.String()); found {
				return filepath.Join(filepath.Dir(dir), name, rest)
			}
			if dir == filepath.Dir(dir) || filepath.Base(dir) == ".." {
				break
			}
		}
		return filepath.Join(r.Dir, "..", n.Version.String())
	}
	root := filepath.Dir(m.File)
	if filepath.Base(root) == matrix.Folder {
		root = filepath.Dir(root)
	}
	return filepath.Join(root, "bundles", m.Package, n.Version.String())
}

// replaceVersion replaces old where it stands whole: 1.2.0 is not in 11.2.0 or 1.2.0.1.
func replaceVersion(text, old, with string) (replaced string, found bool) {
	isDigit := func(i int) bool { return i >= 0 && i < len(text) && text[i] >= '0' && text[i] <= '9' }
	goesOn := func(i, step int) bool { return isDigit(i) || isDigit(i+step) && text[i] == '.' }
	var result strings.Builder
	for i := 0; i < len(text); i++ {
		if old != "" && strings.HasPrefix(text[i:], old) && !goesOn(i-1, -1) && !goesOn(i+len(old), 1) {
			result.WriteString(with)
			i, found = i+len(old)-1, true
		} else {
			result.WriteByte(text[i])
		}
	}
	return result.String(), found
}

var csvNamePattern = regexp.MustCompile(`^(.+?[-.]v?)\d+\.\d+\.\d+`)

// csvName follows the previous release's, whose prefix need not be the package.
func (n *next) csvName(own string) string {
	if n.previous != nil {
		own = n.previous.Name
	}
	prefix := n.project.Matrix.Package + ".v"
	if match := csvNamePattern.FindStringSubmatch(own); match != nil {
		prefix = match[1]
	}
	return prefix + strings.ToLower(strings.ReplaceAll(n.Version.String(), "+", "-"))
}

func (n *next) warn(at diag.Position, message, hint string) {
	n.warnings = append(
		n.warnings,
		diag.Finding{
			Severity: diag.Warning,
			Message:  message,
			Hint:     hint,
			Position: at,
			Package:  n.project.Matrix.Package,
		},
	)
}
