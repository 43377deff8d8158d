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

// hubImage returns the image that the hub's pipeline builds of a release.
func (w *packageWriter) hubImage(release version.Version) string {
	return pipelineRegistry + w.folderName() + ":" + strings.ReplaceAll(release.String(), "+", "_")
}

// chooseReleases decides which releases are added to the checkout. It leaves in the
// project only those that the catalogs can name, and gives them the hub's image names.
func (w *packageWriter) chooseReleases() (err error) {
	if w.wanted, err = w.versionsInCatalogs(); err != nil {
		return err
	}
	images := hubImagesIn(w.before)
	var inCatalogs map[string]bool
	if w.isAdopted() {
		inCatalogs = channelMembers(w.before)
	}
	var kept []catalog.Release
	var postponed, withoutFiles []version.Version
	for _, release := range w.project.Releases {
		hubCopy, isPublished := hub.FindPublished(w.pkg.Bundles, release)
		mayAdd := w.Only != CatalogsStep && (w.Operator.IsEmpty() || w.Operator.Contains(release.Version))
		switch {
		case !w.wanted[release.Version.String()]:
			// No catalog gets it, so the hub needs no bundle.
		case inCatalogs[release.Name] && (release.Dir == "" || !isPublished):
			// The catalogs have it already, and there are not two folders to compare.
		case isPublished && hubCopy.IsSourceOf(release):
			// The user made it in the checkout. It counts as new until a catalog has it.
			if len(inCatalogs) > 0 && !inCatalogs[release.Name] && mayAdd {
				err = w.addCandidate(release, true)
			}
		case isPublished:
			release, err = w.asPublished(release, hubCopy)
		case release.Dir == "" && isHubImage(release.Image):
			// The hub has built its image already.
		case release.Dir == "":
			withoutFiles = append(withoutFiles, release.Version)
			continue
		case !mayAdd:
			postponed = append(postponed, release.Version)
			continue
		default:
			err = w.addCandidate(release, false)
		}
		if err != nil {
			return err
		}
		release.Image = cmp.Or(images[release.Name], w.hubImage(release.Version))
		kept = append(kept, release)
	}
	all := w.project.Versions()
	w.project.Releases = kept
	return w.reportChoice(all, postponed, withoutFiles)
}

// reportChoice warns of the releases that were left out, and returns an error if the options cannot be met.
func (w *packageWriter) reportChoice(all, postponed, withoutFiles []version.Version) error {
	m := w.project.Matrix
	if len(withoutFiles) > 0 {
		const reason = " is left out: a rendered catalog has no bundle files to copy to the hub"
		w.warn(diag.RuleNotPublished, m.PositionOf("bundles"), version.Describe(withoutFiles, all)+reason,
			"list the bundles' folders or images under bundles")
	}
	if len(postponed) > 0 && w.Only != BundleStep {
		w.warn(diag.RuleNotPublished, diag.Position{File: w.pkg.Folder},
			"the checkout lacks "+version.Describe(postponed, all)+", so the catalogs will lack that too",
			"add each with --only bundle, and update the checkout once that is merged")
	}
	isChosen := func(v version.Version) bool { return w.Operator.Contains(v) && w.wanted[v.String()] }
	switch {
	case !w.Operator.IsEmpty() && !slices.ContainsFunc(w.project.Versions(), isChosen):
		return fmt.Errorf("no release of %s in %s belongs in the hub's catalogs", m.Package, w.Operator)
	case w.Only == BundleStep && len(w.added) > 1:
		return w.tooManyBundlesError(all)
	case w.Only == CatalogsStep && len(w.pkg.Bundles) == 0 && len(postponed) > 0:
		return fmt.Errorf("%s holds no bundle to make catalogs of; start with --only bundle", w.pkg.Folder)
	}
	return nil
}

func (w *packageWriter) tooManyBundlesError(all []version.Version) error {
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

// versionsInCatalogs returns the versions that the matrix puts in a channel of any target.
func (w *packageWriter) versionsInCatalogs() (map[string]bool, error) {
	versions := map[string]bool{}
	addMembers := func(channels []matrix.Channel) {
		for _, channel := range channels {
			for _, member := range channel.Members {
				versions[member.String()] = true
			}
		}
	}
	if w.isAdopted() {
		// What a published channel accepts depends on what it already has, so the catalogs must be built.
		outputs, err := w.project.Build()
		for _, output := range outputs {
			addMembers(output.Channels)
		}
		return versions, err
	}
	m := w.project.Matrix
	for _, t := range m.Targets {
		releases := m.ReleasesIn(t, w.project.Versions())
		addMembers(m.RestrictTo(t.Platform.Versions()).ChannelsOf(releases))
	}
	return versions, nil
}

// hubImagesIn maps each bundle to the image that the hub has published it as, whether by tag or by digest.
func hubImagesIn(catalogs catalogsByName) map[string]string {
	images := map[string]string{}
	for _, c := range catalogs {
		for _, b := range c.Bundles {
			if isHubImage(b.Image) {
				// Catalogs may disagree. Taking the greatest makes the choice independent of map order.
				images[b.Name] = max(images[b.Name], b.Image)
			}
		}
	}
	return images
}

func (w *packageWriter) addCandidate(release catalog.Release, inPlace bool) error {
	candidate, err := hub.NewCandidate(release)
	candidate.InPlace = inPlace
	w.added = append(w.added, candidate)
	return err
}

// asPublished returns the hub's copy of a release if it differs from ours, since that is what the hub's image holds.
func (w *packageWriter) asPublished(release catalog.Release, hubCopy hub.PublishedBundle) (catalog.Release, error) {
	if release.Dir != "" {
		ours, err := hub.NewCandidate(release)
		if err != nil {
			return release, err
		}
		theirs, err := publish.ReadBundleFiles(hubCopy.Dir)
		if err != nil || ours.Files.FirstDifference(theirs) == "" {
			return release, err
		}
		if hubCopy.Replaces == "" {
			// Earlier versions of olmcompat removed spec.replaces from the hub's copy, which is not worth a warning.
			err := ours.EditCSV(func(csv *yaml.Node) { yamledit.Delete(yamledit.Get(csv, "spec"), "replaces") })
			if err != nil {
				return release, err
			}
		}
		if name := ours.Files.FirstDifference(theirs); name != "" {
			const format = "%s differs in %s, which stays as it is and is what the catalogs describe"
			w.warn(diag.RuleBundleChanged, release.At, fmt.Sprintf(format, name, hubCopy.Dir), hub.ChangedHint)
		}
	}
	b, err := bundle.Read(os.DirFS(hubCopy.Dir), hubCopy.Dir, bundle.Options{Thorough: true})
	return catalog.Release{Bundle: b, Dir: hubCopy.Dir}, err
}
