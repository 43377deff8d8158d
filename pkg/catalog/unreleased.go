package catalog

import (
	"slices"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/streams"
)

// RuleDrift is that of the warning that a matrix lags behind the bundles that it follows.
const RuleDrift = diag.RuleStreamsDrift

// withoutUnreleased leaves out that folder where a source of bundles holds it.
func withoutUnreleased(dirs []bundleDir, folder string) []bundleDir {
	return slices.DeleteFunc(
		dirs,
		func(dir bundleDir) bool { return folder != "" && fileio.IsInside(folder, dir.Path) },
	)
}

// addUnreleased puts that bundle among the releases. Its version is provisional,
// so what it makes a following matrix say is kept only in the project's copy.
func (p *Project) addUnreleased(opts LoadOptions) []diag.Finding {
	if !opts.Unreleased || p.Matrix.Unreleased.Ref == "" {
		return nil
	}
	release, findings, err := p.readUnreleased(opts)
	if err != nil {
		return diag.FindingsOf(err, p.Matrix.Unreleased.Ref)
	}
	findings = append(findings, p.adopt(reading{releases: []foundRelease{{Release: release}}})...)
	slices.SortFunc(p.Releases, compareReleases)
	return findings
}

func (p *Project) readUnreleased(opts LoadOptions) (Release, []diag.Finding, error) {
	built, err := UnreleasedOf(p.Matrix)
	if err != nil {
		return Release{}, nil, err
	}
	known := p.Versions()
	v := built.Version(p.Matrix, known)
	// The files come first, since a template takes its images from them.
	listed, findings, err := streams.ListFromFiles(p.Matrix, v)
	if err != nil {
		return Release{}, nil, err
	}
	if err := built.Fill(listed.Apply(p.Matrix, known), TemplateValues{Release: v}); err != nil {
		return Release{}, nil, err
	}
	if err := built.Rename(v); err != nil {
		return Release{}, nil, err
	}
	b, err := bundle.Read(built.Files, built.Dir, opts.ofBundle())
	if err == nil && p.Matrix.Follow.Bundles {
		listed, err = streams.ListFromBuiltBundle(p.Matrix, b, streams.UsesEnums(p.Matrix, p.Bundles()))
	}
	p.Matrix = listed.Apply(p.Matrix, known)
	return Release{Bundle: b, Dir: built.Dir, Unreleased: true}, findings, err
}
