package openshift

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/hub"
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/platform"
)

// updateTemplates edits the maintainers' templates so that each still renders to its catalogs.
// A catalog that no longer matches the others of its template is mapped to another template.
// changed names the catalogs that differ from the checkout's, oldest first.
func (w *packageWriter) updateTemplates(ctx context.Context, after catalogsByName, changed []string) error {
	s := w.settings
	if len(s.mappings) == 0 {
		return w.updateUnmapped(ctx, after, changed)
	}
	// unassigned maps each catalog that needs a template to the text, if any, to start that template from.
	unassigned := map[string][]byte{}
	for _, name := range changed {
		if !slices.Contains(s.catalogs(), name) {
			unassigned[name] = nil
		}
	}
	for _, m := range s.mappings {
		if err := w.updateMapping(ctx, m, after, changed, unassigned); err != nil {
			return err
		}
	}
	gained := map[*catalogMapping][]string{}
	for _, name := range slices.Backward(slices.SortedFunc(maps.Keys(unassigned), platform.CompareNames)) {
		m := s.findMapping(func(m *catalogMapping) bool {
			return len(m.catalogs) > 0 && rendersTo(ctx, m.text, after[name])
		})
		if m == nil {
			text, err := updateTemplate(ctx, unassigned[name], "", after[name])
			if err != nil {
				return err
			}
			m = w.addMapping(name, text)
		}
		m.catalogs = append(m.catalogs, name)
		slices.SortFunc(m.catalogs, platform.CompareNames)
		gained[m] = slices.Insert(gained[m], 0, name)
	}
	for _, m := range s.mappings {
		if len(gained[m]) > 0 {
			const format = "ci.yaml will map %s to %s, so that each template renders to its catalogs"
			w.warn(diag.RuleHubCheck, s.At(m.node), fmt.Sprintf(format, textutil.List(gained[m]), m.template), "")
		}
	}
	s.dropEmptyMappings()
	return nil
}

// updateMapping updates one mapping's template. The catalogs that
// it no longer renders to are moved from the mapping to unassigned.
func (w *packageWriter) updateMapping(
	ctx context.Context, m *catalogMapping, after catalogsByName, changed []string, unassigned map[string][]byte,
) error {
	path, err := w.templatePath(m)
	if err != nil {
		return err
	}
	saved, err := hub.ReadIfPresent(path, fileio.MaxManifestSize)
	if err != nil {
		return err
	}
	m.text = saved
	if !slices.ContainsFunc(m.catalogs, func(name string) bool { return slices.Contains(changed, name) }) {
		return nil
	}
	inSync := slices.DeleteFunc(slices.Clone(m.catalogs), func(name string) bool {
		return !rendersTo(ctx, saved, w.before[name])
	})
	// The template follows the newest catalog that changes. If it renders to any catalogs today, only those count.
	followed := ""
	for _, name := range changed {
		if slices.Contains(inSync, name) || len(inSync) == 0 && slices.Contains(m.catalogs, name) {
			followed = name
		}
	}
	if followed != "" && (saved != nil || m.kind == basicTemplate) {
		if len(inSync) == 0 && w.Only != BundleStep {
			if err := w.checkUnrenderedEdits(m, path, after[followed]); err != nil {
				return err
			}
		}
		text, err := updateTemplate(ctx, saved, path, after[followed])
		if err != nil {
			return err
		}
		if text == nil {
			const message = "opm recomputes a semver template's edges with each release, " +
				"and would not render this one to the matrix's catalog"
			const hint = "a basic template takes its place, and only gains lines from here on; " +
				"delete this one once that is merged"
			w.warn(diag.RuleHubCheck, diag.Position{File: path}, message, hint)
		} else {
			if len(inSync) == 0 && saved != nil && !bytes.Equal(text, saved) {
				w.warn(diag.RuleHubCheck, diag.Position{File: path},
					"the template does not render to the checkout's "+followed+", and is edited so that it does",
					"look through its diff")
			}
			m.text = text
		}
	}
	var kept, outOfSync []string
	for _, name := range m.catalogs {
		switch {
		case rendersTo(ctx, m.text, after[name]):
			kept = append(kept, name)
		case !slices.Contains(changed, name) && !slices.Contains(inSync, name):
			// It did not match the template before either, and is not ours to change.
			kept = append(kept, name)
			outOfSync = append(outOfSync, name)
		case m.kind == basicTemplate:
			unassigned[name] = saved
		default:
			unassigned[name] = nil
		}
	}
	m.catalogs = kept
	if len(outOfSync) > 0 {
		const format = "%s does not make what the checkout has for %s, " +
			"which is left as it is until the hub renders that template"
		message := fmt.Sprintf(format, m.template, textutil.List(outOfSync))
		w.warn(diag.RuleNotPublished, w.settings.At(m.node), message, "to keep it so, take it out of this mapping")
	}
	return nil
}

// updateUnmapped handles a package whose ci.yaml has no mappings, so that only its Makefile knows
// which template makes which catalog. Each template follows the newest changed catalog that it renders to today.
func (w *packageWriter) updateUnmapped(ctx context.Context, after catalogsByName, changed []string) error {
	folder := filepath.Join(w.pkg.Folder, templatesFolder)
	entries, err := hub.ReadDirIfPresent(folder)
	if err != nil {
		return err
	}
	for _, entry := range slices.DeleteFunc(entries, os.DirEntry.IsDir) {
		path := filepath.Join(folder, entry.Name())
		saved, err := fileio.ReadFile(path, fileio.MaxManifestSize)
		if err != nil {
			return err
		}
		// A template with a name such as v4.16.yaml is for that catalog alone.
		namedFor := platform.FromName(strings.TrimSuffix(entry.Name(), filepath.Ext(entry.Name())))
		for _, name := range slices.Backward(changed) {
			isForAnother := namedFor.OpenShift.Major != 0 && name != catalogName(namedFor.OpenShift)
			if isForAnother || !rendersTo(ctx, saved, w.before[name]) {
				continue
			}
			text, err := updateTemplate(ctx, saved, path, after[name])
			if err != nil {
				return err
			}
			w.unmapped = append(w.unmapped, &catalogMapping{template: entry.Name(), text: text})
			break
		}
	}
	withoutTemplate := slices.DeleteFunc(slices.Clone(changed), func(name string) bool {
		return slices.ContainsFunc(w.unmapped, func(m *catalogMapping) bool {
			return rendersTo(ctx, m.text, after[name])
		})
	})
	if len(withoutTemplate) > 0 {
		w.warn(diag.RuleNotPublished, w.settings.At(nil),
			"no template here makes "+textutil.List(withoutTemplate)+", so only the catalog changes",
			"name a template for it in fbc.catalog_mapping")
	}
	return nil
}
