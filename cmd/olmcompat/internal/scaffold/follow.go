package scaffold

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/matrixedit"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// takeTemplate moves a bundle template out of the sources of releases.
func (t *tables) takeTemplate(opts *Options) (err error) {
	var releases []string
	for _, ref := range opts.Bundles {
		switch {
		case !catalog.IsTemplate(ref):
			releases = append(releases, ref)
		case t.template != nil:
			return errors.New(
				t.template.Dir + " and " + ref + " are both templates, and a matrix has one unreleased bundle",
			)
		default:
			if t.template, err = catalog.OpenUnreleased(ref); err != nil {
				return err
			}
			if t.pkg, err = t.template.Package(); err != nil {
				return err
			}
		}
	}
	opts.Bundles = releases
	return nil
}

// follow has the matrix follow what its streams were taken from, where the project builds from that.
func (d *draft) follow(offers []streams.Listing, t tables) {
	switch {
	case len(t.imageFiles) > 0:
		for _, file := range t.imageFiles {
			d.follows = append(d.follows, d.relative(file))
		}
		defaults := t.images.Images[matrix.DefaultStream]
		for _, component := range slices.Sorted(maps.Keys(defaults)) {
			d.images = append(
				d.images,
				textutil.YAMLFlowScalar(component),
				textutil.YAMLFlowScalar(defaults[component]),
			)
		}
	case d.installs && slices.ContainsFunc(offers, func(o streams.Listing) bool { return !o.Enum && len(o.Values()) > 0 }):
		d.follows = []string{"bundles"}
	case t.sail != nil:
		d.follows = []string{d.relative(t.sail.At.File)}
	}
}

// withSources ends a matrix with what it follows and its template, and gives it the streams of the tables of images.
func (d *draft) withSources(text []byte, known []version.Version, t tables) ([]byte, error) {
	if len(d.follows) > 0 {
		refs := make([]string, len(d.follows))
		for i, ref := range d.follows {
			refs[i] = textutil.YAMLFlowScalar(ref)
		}
		text = fmt.Appendf(
			text,
			"\n# 'olmcompat sync' reads the streams from here. Without this, it writes them into the bundle.\nfollow: "+
				textutil.Plural(len(refs), "%s\n", "[%s]\n"),
			strings.Join(refs, ", "),
		)
	}
	if t.template != nil {
		text = fmt.Appendf(text, "\nunreleased: %s\n", textutil.YAMLFlowScalar(d.relative(t.template.Dir)))
	}
	m, err := matrix.Parse(text, d.file)
	if err != nil {
		return text, nil //nolint:nilerr // New reports an unsound matrix
	}
	var release version.Version
	if full := withoutPrereleases(known); t.template != nil {
		release = t.template.Version(m, known)
	} else if len(full) > 0 {
		release = full[len(full)-1]
	}
	if len(t.imageFiles) > 0 {
		t.images.Release = release
		if text, m, err = matrixedit.Edit(text, d.file, known, t.images); err != nil {
			return nil, err
		}
		d.todo(
			fmt.Sprintf(
				"%s names no operator release, and is taken to describe those from %s on",
				t.imageFiles[0],
				release,
			),
			"correct each stream's operator if earlier releases had it, and check its "+d.operand.Name,
		)
	}
	if t.template != nil {
		for _, f := range t.template.Missing(m, catalog.TemplateValues{Release: release}) {
			f.Rule, f.Severity = "", diag.Info
			d.notes = append(d.notes, f)
		}
	}
	return text, nil
}
