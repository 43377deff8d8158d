package catalog

import (
	"slices"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/declared"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/streams"
)

// withoutUnreleased removes the unreleased bundle's folder, which may lie among those of the releases.
func withoutUnreleased(dirs []bundleDir, unreleasedDir string) []bundleDir {
	if unreleasedDir == "" {
		return dirs
	}
	return slices.DeleteFunc(dirs, func(dir bundleDir) bool { return fileio.IsInside(unreleasedDir, dir.Path) })
}

// addUnreleased adds the matrix's unreleased bundle to the releases, if the options ask for it.
func (p *Project) addUnreleased(opts LoadOptions) []diag.Finding {
	if !opts.Unreleased || p.Matrix.Unreleased.Ref == "" {
		return nil
	}
	release, findings, err := p.readUnreleased(opts)
	if err != nil {
		return diag.FindingsOf(err, p.Matrix.Unreleased.Ref)
	}
	findings = append(findings, p.addReleases(readResult{releases: []foundRelease{{Release: release}}})...)
	slices.SortFunc(p.Releases, compareReleases)
	return findings
}

// readUnreleased reads the unreleased bundle under a provisional version. If the matrix follows files or
// bundles, it also replaces p.Matrix by a copy that has this release's streams. The matrix's file is not
// changed.
func (p *Project) readUnreleased(opts LoadOptions) (Release, []diag.Finding, error) {
	built, err := LoadUnreleased(p.Matrix)
	if err != nil {
		return Release{}, nil, err
	}
	known := p.Versions()
	v := built.Version(p.Matrix, known)
	// The followed files are read first, since a template takes its images from them.
	listed, findings, err := streams.ListFromFiles(p.Matrix, v)
	if err != nil {
		return Release{}, nil, err
	}
	if err := built.Fill(listed.Apply(p.Matrix, known), TemplateValues{Release: v}); err != nil {
		return Release{}, nil, err
	}
	if err := built.setVersion(v); err != nil {
		return Release{}, nil, err
	}
	b, err := bundle.Read(built.Files, built.Dir, opts.bundleOptions())
	if err == nil && p.Matrix.Follow.Bundles {
		listed, err = streams.ListFromBuiltBundle(p.Matrix, b, streams.UsesEnums(p.Matrix, p.Bundles()))
	}
	p.Matrix = listed.Apply(p.Matrix, known)
	if err == nil {
		readings, problems := declared.ReadAmong(p.Matrix, []*bundle.Bundle{b}, p.Bundles(), p.Published)
		p.Matrix, findings = declared.Apply(p.Matrix, known, readings), append(findings, problems...)
	}
	return Release{Bundle: b, Dir: built.Dir, Unreleased: true}, findings, err
}
