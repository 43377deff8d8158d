package openshift

import (
	"bytes"
	"errors"
	"maps"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/hub"
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/version"
)

const placementsKey = "catalog_templates"

// savedReleaseConfig is a [releaseConfigFile] that has been read.
type savedReleaseConfig struct {
	releaseConfig
	path string
	data []byte
}

// readReleaseConfig returns nil if there is no such file. Of the key merge it keeps only false.
func readReleaseConfig(path string) (*savedReleaseConfig, error) {
	data, err := hub.ReadIfPresent(path, fileio.MaxMatrixSize)
	if err != nil || data == nil {
		return nil, err
	}
	file, err := yamledit.Parse(data, path)
	if err != nil {
		return nil, err
	}
	saved := &savedReleaseConfig{path: path, data: data}
	for _, root := range file.Roots[:min(1, len(file.Roots))] {
		if isFalse(yamledit.Get(root, "merge")) {
			saved.Merge = new(false)
		}
		for _, item := range yamledit.Items(root, placementsKey) {
			saved.Templates = append(saved.Templates, placement{
				Template:  yamledit.Text(item, "template_name"),
				Channels:  yamledit.Texts(item, "channels"),
				Replaces:  yamledit.Text(item, "replaces"),
				Skips:     append([]string(nil), yamledit.Texts(item, "skips")...),
				SkipRange: yamledit.Text(item, "skipRange"),
			})
		}
	}
	return saved, nil
}

func (c releaseConfig) encode() ([]byte, error) {
	text := bytes.NewBufferString("---\n")
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(c), encoder.Close())
	return text.Bytes(), err
}

// patch returns the file with the placements of another, and with its own comments and other keys.
func (saved *savedReleaseConfig) patch(wanted []byte) ([]byte, error) {
	file, err := yamledit.Parse(saved.data, saved.path)
	if err != nil || len(file.Roots) == 0 {
		return slices.Concat(saved.data, wanted), err
	}
	root, err := fileio.ParseYAMLDocument(wanted, saved.path)
	if err != nil {
		return nil, err
	}
	unpaired, items := slices.Clone(yamledit.Items(file.Roots[0], placementsKey)), yamledit.Items(root, placementsKey)
	for i, item := range items {
		k := slices.IndexFunc(unpaired, func(old *yaml.Node) bool {
			return yamledit.Text(old, "template_name") == yamledit.Text(item, "template_name")
		})
		if k < 0 {
			continue
		}
		// The key that we never write is left out of the comparison, so that it stays.
		before := yamledit.Clone(unpaired[k])
		yamledit.Delete(before, "defaultChannel")
		items[i] = patchNode(unpaired[k], before, item)
		unpaired = slices.Delete(unpaired, k, k+1)
	}
	yamledit.SetItems(file.Roots[0], placementsKey, items)
	return file.Bytes()
}

// updateReleaseConfig handles a bundle that the user made in the checkout. It writes
// the file only for the first pull request, because at any other time the bundle may be merged already.
func (w *packageWriter) updateReleaseConfig(c hub.Candidate, config releaseConfig, after catalogsByName) error {
	path, text := filepath.Join(c.Dir, releaseConfigFile), c.Files[releaseConfigFile]
	saved, err := readReleaseConfig(path)
	switch {
	case err != nil || saved == nil && w.Only != BundleStep:
		return err
	case saved == nil:
		return w.checkout.Write(path, text)
	case reflect.DeepEqual(saved.edges(), config.edges()):
		return nil
	case w.Only != BundleStep:
		w.warn(diag.RuleHubCheck, diag.Position{File: path},
			"from this file, the hub's automation would make channels or edges that differ from the matrix's",
			"if the bundle is not merged yet, --only bundle rewrites the file")
		return nil
	}
	if text, err = saved.patch(text); err != nil {
		return err
	}
	return errors.Join(w.checkReleaseConfigEdits(c, saved, text, after), w.checkout.Write(path, text))
}

// dropReleaseConfig handles a bundle that the hub's automation cannot place. If it was
// made in the checkout, it may have a copy of the previous bundle's file, which the robot must not see.
func (w *packageWriter) dropReleaseConfig(c hub.Candidate, obstacle string, after catalogsByName) error {
	outcome := " gets no "
	if c.InPlace {
		saved, err := readReleaseConfig(filepath.Join(c.Dir, releaseConfigFile))
		switch {
		case err != nil:
			return err
		case saved != nil && w.Only != BundleStep:
			outcome = " should not be sent with its "
		case saved != nil:
			if err := w.checkReleaseConfigEdits(c, saved, nil, after); err != nil {
				return err
			}
			w.checkout.Remove(saved.path)
		}
	}
	w.warn(diag.RuleNotPublished, c.At,
		c.Version.String()+outcome+releaseConfigFile+", since the hub's automation "+obstacle,
		"once the bundle is merged, write the second pull request with --only catalogs")
	return nil
}

// checkReleaseConfigEdits reports the channels, edges and comments that a bundle's file would lose by becoming
// text, except those that came with it when it was copied from an earlier bundle.
func (w *packageWriter) checkReleaseConfigEdits(
	c hub.Candidate, saved *savedReleaseConfig, text []byte, after catalogsByName,
) error {
	explained := &savedReleaseConfig{data: text}
	earlier, err := w.catalogsBeforeWithdrawals()
	if err != nil {
		return err
	}
	for _, built := range slices.AppendSeq(earlier, maps.Values(after)) {
		for _, kind := range []string{basicTemplate, semverTemplate} {
			explained.Templates = append(
				explained.Templates,
				placementsIn(built, &catalogMapping{kind: kind}, c.Name)...)
		}
	}
	// An edge by name is not lost if a range gives the same upgrade, as it does from a withdrawn release.
	for _, p := range slices.Clone(explained.Templates) {
		for _, from := range w.project.Releases {
			if (published.HubEntry{SkipRange: p.SkipRange}).Accepts(published.HubEntryOf(from.Bundle)) {
				explained.Templates = append(explained.Templates, placement{Skips: []string{from.Name}})
			}
		}
	}
	lost := saved.statements().without(explained.statements())
	inCatalogs := channelMembers(w.before)
	for _, b := range slices.Backward(w.pkg.Bundles) {
		if !inCatalogs[b.Name] || version.Compare(b.Version, c.Version) > 0 {
			continue
		}
		source, err := readReleaseConfig(filepath.Join(b.Dir, releaseConfigFile))
		if err != nil {
			return err
		}
		if source != nil {
			lost = lost.without(source.statements())
		}
		if !version.IsPrerelease(b.Version) {
			break
		}
	}
	w.reportLostEdits(lost, "say it in the matrix, from which this file is written")
	return nil
}

// catalogsBeforeWithdrawals returns the catalogs as they were before the withdrawals that the hub does not have yet.
// A file that we wrote then has their edges. There are none if the project could not be built without the withdrawals.
func (w *packageWriter) catalogsBeforeWithdrawals() (catalogs []*fbc.Catalog, err error) {
	project, inCatalogs := publish.CopyProject(w.project), channelMembers(w.before)
	project.Matrix.Avoid = slices.DeleteFunc(slices.Clone(project.Matrix.Avoid), func(row matrix.Withdrawal) bool {
		return slices.ContainsFunc(project.Releases, func(r catalog.Release) bool {
			return inCatalogs[r.Name] && row.Operator.Contains(r.Version)
		})
	})
	if len(project.Matrix.Avoid) == len(w.project.Matrix.Avoid) {
		return nil, nil
	}
	outputs, err := project.Build()
	if _, refused := errors.AsType[*diag.RefusedError](err); refused {
		return nil, nil
	}
	for _, o := range outputs {
		catalogs = append(catalogs, o.Catalog)
	}
	return catalogs, err
}

var comment = regexp.MustCompile(`(?m)(?:^|\s)(#.*\S)`)

// statements returns the channels, edges and comments of the file, each under its own text.
func (saved *savedReleaseConfig) statements() parts {
	all := parts{}
	add := func(key string, values ...string) {
		for _, value := range values {
			if value != "" {
				all[key+value] = part{name: key + value, at: diag.Position{File: saved.path}}
			}
		}
	}
	for _, p := range saved.Templates {
		add("channel ", p.Channels...)
		add("replaces ", p.Replaces)
		add("skips ", p.Skips...)
		add("skipRange ", p.SkipRange)
	}
	for _, match := range comment.FindAllSubmatch(saved.data, -1) {
		add("the comment ", string(match[1]))
	}
	return all
}
