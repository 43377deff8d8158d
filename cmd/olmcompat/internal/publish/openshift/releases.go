package openshift

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/hub"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// The hub's catalogs may name images in these two places. Its pipeline pushes to the first.
const (
	pipelineRegistry = "quay.io/community-operator-pipeline-prod/"
	earlierRegistry  = "quay.io/openshift-community-operators/"
)

func isHubImage(image string) bool {
	return strings.HasPrefix(image, pipelineRegistry) || strings.HasPrefix(image, earlierRegistry)
}

// chooseReleases leaves in the project what the hub has or is given now, under the hub's image names.
func (w *writer) chooseReleases() (err error) {
	if w.wanted, err = w.inSomeCatalog(); err != nil {
		return err
	}
	images, listed := imagesIn(w.before), map[string]bool{}
	if len(w.project.Published) > 0 {
		listed = recordedIn(w.before)
	}
	var kept []catalog.Release
	var waiting, unavailable []version.Version
	for _, release := range w.project.Releases {
		published, isPublished := hub.Find(w.published, release)
		passed := w.Only == Catalogs || !w.Operator.IsEmpty() && !w.Operator.Contains(release.Version)
		switch {
		case !w.wanted[release.Version.String()], listed[release.Name] && (release.Dir == "" || !isPublished):
		case isPublished && published.IsSourceOf(release):
			if len(listed) > 0 && !listed[release.Name] && !passed {
				err = w.add(release, true)
			}
		case isPublished:
			release, err = w.asPublished(release, published)
		case release.Dir == "" && isHubImage(release.Image):
		case release.Dir == "":
			unavailable = append(unavailable, release.Version)
			continue
		case passed:
			waiting = append(waiting, release.Version)
			continue
		default:
			err = w.add(release, false)
		}
		if err != nil {
			return err
		}
		tag := strings.ReplaceAll(release.Version.String(), "+", "_")
		release.Image = cmp.Or(images[release.Name], pipelineRegistry+w.name()+":"+tag)
		kept = append(kept, release)
	}
	all := w.project.Versions()
	w.project.Releases = kept
	return w.explainChoice(all, waiting, unavailable)
}

func (w *writer) explainChoice(all, waiting, unavailable []version.Version) error {
	m := w.project.Matrix
	if len(unavailable) > 0 {
		w.warn(
			diag.RuleNotPublished,
			m.At("bundles"),
			version.Describe(
				unavailable,
				all,
			)+" came rendered, with no files to give the hub, so the catalogs go without",
			"list the bundles' folders or images under bundles",
		)
	}
	if len(waiting) > 0 && w.Only != Bundle {
		w.warn(
			diag.RuleNotPublished,
			diag.Position{File: w.folder},
			"the checkout lacks "+version.Describe(waiting, all)+", so the catalogs go without",
			"add each with --only bundle, and update the checkout once that is merged",
		)
	}
	switch {
	case !w.Operator.IsEmpty() && !slices.ContainsFunc(w.project.Versions(), func(v version.Version) bool { return w.Operator.Contains(v) && w.wanted[v.String()] }):
		return fmt.Errorf("no release of %s in %s belongs in the hub's catalogs", m.Package, w.Operator)
	case w.Only == Bundle && len(w.added) > 1:
		return w.tooMany(all)
	case w.Only == Catalogs && len(w.published) == 0 && len(waiting) > 0:
		return fmt.Errorf("%s holds no bundle to make catalogs of; start with --only bundle", w.folder)
	}
	return nil
}

func (w *writer) tooMany(all []version.Version) error {
	var added []version.Version
	for _, c := range w.added {
		added = append(added, c.Version)
	}
	return fmt.Errorf(
		"a pull request may add one bundle, and the checkout lacks %s %s; choose one with --operator",
		w.project.Matrix.Package,
		version.Describe(added, all),
	)
}

func (w *writer) inSomeCatalog() (map[string]bool, error) {
	m, wanted := w.project.Matrix, map[string]bool{}
	note := func(channels []matrix.Channel) {
		for _, channel := range channels {
			for _, member := range channel.Members {
				wanted[member.String()] = true
			}
		}
	}
	if len(w.project.Published) > 0 { // what a published channel takes depends on what it has
		outputs, err := w.project.Build()
		for _, output := range outputs {
			note(output.Channels)
		}
		return wanted, err
	}
	for _, t := range m.Targets {
		note(m.RestrictTo(t.Platform.Versions()).ChannelsOf(m.ReleasesIn(t, w.project.Versions())))
	}
	return wanted, nil
}

// imagesIn keeps a bundle's image as it is published, be it by tag or by digest.
func imagesIn(catalogs map[string]*fbc.Catalog) map[string]string {
	images := map[string]string{}
	for _, c := range catalogs {
		for _, b := range c.Bundles {
			if isHubImage(b.Image) {
				images[b.Name] = max(images[b.Name], b.Image)
			}
		}
	}
	return images
}

func (w *writer) add(release catalog.Release, inPlace bool) error {
	candidate, err := hub.NewCandidate(release)
	candidate.InPlace = inPlace
	w.added = append(w.added, candidate)
	return err
}

// dropReplaces allows for the copies that earlier releases of olmcompat made.
func dropReplaces(csv *yaml.Node) { yamledit.Delete(yamledit.Get(csv, "spec"), "replaces") }

// siblings returns the CSV names of the bundles in the package's folder, as far as they are known.
func (w *writer) siblings() []string {
	var names []string
	for _, p := range w.published {
		names = append(names, p.Name)
	}
	for _, c := range w.added {
		names = append(names, c.Name)
	}
	return names
}

// asPublished prefers the hub's copy of a release, since that is what its image holds.
func (w *writer) asPublished(release catalog.Release, published hub.Published) (catalog.Release, error) {
	if release.Dir != "" {
		ours, err := hub.NewCandidate(release)
		if err != nil {
			return release, err
		}
		theirs, err := publish.ReadBundleFiles(published.Dir)
		if err != nil || ours.Files.Difference(theirs) == "" {
			return release, err
		}
		if published.Replaces == "" {
			if err := ours.EditCSV(dropReplaces); err != nil {
				return release, err
			}
		}
		if name := ours.Files.Difference(theirs); name != "" {
			w.warn(
				diag.RuleBundleChanged,
				release.At,
				fmt.Sprintf(
					"%s differs in %s, which stays as it is and is what the catalogs describe",
					name,
					published.Dir,
				),
				hub.ChangedHint,
			)
		}
	}
	b, err := bundle.Read(os.DirFS(published.Dir), published.Dir, bundle.Options{Thorough: true})
	return catalog.Release{Bundle: b, Dir: published.Dir}, err
}
