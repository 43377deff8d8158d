package openshift

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/platform"
)

// fitTemplates edits the maintainers' templates so that each still renders to its
// catalogs. A catalog that parts ways with the others of its template moves to another.
func (w *writer) fitTemplates(ctx context.Context, after map[string]*fbc.Catalog, changed map[string]bool) error {
	s := w.settings
	names := slices.SortedFunc(maps.Keys(changed), platform.CompareNames)
	if len(s.mappings) == 0 {
		return w.fitUnmapped(ctx, after, names)
	}
	// Each catalog that needs a template, with the text to make that of.
	strays := map[string][]byte{}
	for _, name := range names {
		if !slices.Contains(s.catalogs(), name) {
			strays[name] = nil
		}
	}
	for _, m := range s.mappings {
		if err := w.fitMapping(ctx, m, after, changed, strays); err != nil {
			return err
		}
	}
	moved := map[*mapping][]string{}
	for _, name := range slices.Backward(slices.SortedFunc(maps.Keys(strays), platform.CompareNames)) {
		i := slices.IndexFunc(
			s.mappings,
			func(m *mapping) bool { return len(m.catalogs) > 0 && renders(ctx, m.text, after[name]) },
		)
		if i < 0 {
			text, err := fit(ctx, strays[name], "", after[name])
			if err != nil {
				return err
			}
			i, s.mappings = len(s.mappings), append(s.mappings, w.newMapping(name, text))
		}
		m := s.mappings[i]
		m.catalogs, moved[m] = slices.SortedFunc(
			slices.Values(append(m.catalogs, name)),
			platform.CompareNames,
		), slices.Insert(
			moved[m],
			0,
			name,
		)
	}
	for _, m := range s.mappings {
		if len(moved[m]) > 0 {
			w.warn(
				diag.RuleHubCheck,
				s.At(m.node),
				"ci.yaml is to map "+textutil.List(
					moved[m],
				)+" to "+m.template+", so that each template renders to its catalogs",
				"",
			)
		}
	}
	s.retire()
	return nil
}

func (w *writer) fitMapping(
	ctx context.Context,
	m *mapping,
	after map[string]*fbc.Catalog,
	changed map[string]bool,
	strays map[string][]byte,
) error {
	path, err := w.templatePath(m)
	if err != nil {
		return err
	}
	var saved []byte
	if w.exists(templatesFolder, m.template) {
		if saved, err = fileio.ReadFile(path, fileio.MaxManifestSize); err != nil {
			return err
		}
	}
	m.text = saved
	names := slices.SortedFunc(slices.Values(m.catalogs), platform.CompareNames)
	if !slices.ContainsFunc(names, func(name string) bool { return changed[name] }) {
		return nil
	}
	// The template follows the newest catalog that changes, of those that it makes today if there are any.
	faithful := slices.DeleteFunc(
		slices.Clone(names),
		func(name string) bool { return !renders(ctx, saved, w.before[name]) },
	)
	lead := ""
	for _, name := range names {
		if changed[name] && (len(faithful) == 0 || slices.Contains(faithful, name)) {
			lead = name
		}
	}
	if lead != "" && (saved != nil || m.kind == basicTemplate) {
		switch text, err := fit(ctx, saved, path, after[lead]); {
		case err != nil:
			return err
		case text == nil:
			w.warn(
				diag.RuleHubCheck,
				diag.Position{File: path},
				"opm works out a semver template's edges anew with each release, and would not make the matrix's catalog of this one",
				"a basic template takes its place, and only gains lines from here on; delete this one once that is merged",
			)
		case len(faithful) == 0 && saved != nil && !bytes.Equal(text, saved):
			w.warn(
				diag.RuleHubCheck,
				diag.Position{File: path},
				"the template does not render to the checkout's "+lead+", and is made to",
				"look through its diff",
			)
			fallthrough
		default:
			m.text = text
		}
	}
	var behind []string
	m.catalogs = slices.DeleteFunc(m.catalogs, func(name string) bool {
		switch {
		case renders(ctx, m.text, after[name]):
		case !changed[name] && !slices.Contains(faithful, name):
			behind = append(behind, name)
		default:
			if strays[name] = nil; m.kind == basicTemplate {
				strays[name] = saved
			}
			return true
		}
		return false
	})
	if len(behind) > 0 {
		w.warn(
			diag.RuleNotPublished,
			w.settings.At(m.node),
			fmt.Sprintf(
				"%s does not make what the checkout has for %s, which is left as it is until the hub renders that template",
				m.template,
				textutil.List(behind),
			),
			"to keep it so, take it out of this mapping",
		)
	}
	return nil
}

// fitUnmapped serves a package whose Makefile alone knows which template makes which catalog.
func (w *writer) fitUnmapped(ctx context.Context, after map[string]*fbc.Catalog, changed []string) error {
	folder := filepath.Join(w.folder, templatesFolder)
	entries, _ := os.ReadDir(folder) // there need be none
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		saved, _ := fileio.ReadFile(path, fileio.MaxManifestSize) // what cannot be read renders to nothing
		names := slices.Backward(changed)
		if own := platform.FromName(
			entry.Name()[:len(entry.Name())-len(filepath.Ext(entry.Name()))],
		); own.OpenShift.Major != 0 {
			names = slices.Backward(
				slices.DeleteFunc(
					slices.Clone(changed),
					func(name string) bool { return name != catalogName(own.OpenShift) },
				),
			)
		}
		for _, name := range names {
			if renders(ctx, saved, w.before[name]) {
				text, err := fit(ctx, saved, path, after[name])
				if err != nil {
					return err
				}
				w.unmapped = append(w.unmapped, &mapping{template: entry.Name(), text: text})
				break
			}
		}
	}
	if bare := slices.DeleteFunc(changed, func(name string) bool {
		return slices.ContainsFunc(w.unmapped, func(m *mapping) bool { return renders(ctx, m.text, after[name]) })
	}); len(bare) > 0 {
		w.warn(
			diag.RuleNotPublished,
			w.settings.At(nil),
			"no template here makes "+textutil.List(bare)+", so only the catalog changes",
			"name a template for it in fbc.catalog_mapping",
		)
	}
	return nil
}
