package release

import (
	"errors"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/bundleedit"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// stamp writes the new version wherever the old one means the release itself, and returns the manifests
// that it may have edited. It edits known fields and does not search and replace, because the same number
// can mean something else: Sail 1.30.3 also offers Istio v1.30.3.
func (n *nextRelease) stamp(b bundleedit.Bundle) ([]*bundleedit.Manifest, error) {
	manifests, err := b.Manifests(bundleedit.KindCSV, "labels", "selector")
	if err != nil {
		return nil, err
	}
	csv, err := b.CSV(manifests)
	if err != nil {
		return nil, err
	}
	if n.sourceVersion, err = version.Parse(yamledit.Text(csv.Root, "spec", "version")); err != nil {
		return nil, diag.Unreadable(
			csv.At(csv.Root),
			"spec.version: "+err.Error(),
			"give the bundle a version, which is then replaced",
		)
	}
	if err := n.stampImages(csv); err != nil {
		return nil, err
	}
	n.stampDeployments(csv.Root)
	n.stampCSV(csv.Root)
	n.stampObjects(manifests, csv.Root)
	others, err := editHubFiles(b, n.stampAnnotations, n.stampReleaseConfig)
	return append(manifests, others...), err
}

const annotationPrefix = "operators.operatorframework.io.bundle."

const releaseConfigFile = "release-config.yaml"

// editHubFiles calls the given functions on metadata/annotations.yaml and release-config.yaml, if the
// bundle has them. The hubs read these files to decide on a bundle's channels and edges.
func editHubFiles(b bundleedit.Bundle, annotations, releaseConfig func(*yaml.Node)) ([]*bundleedit.Manifest, error) {
	edits := map[string]func(*yaml.Node){
		"metadata/annotations.yaml": annotations,
		releaseConfigFile:           releaseConfig,
	}
	var manifests []*bundleedit.Manifest
	for name, edit := range edits {
		if _, err := fs.Stat(b.FS, name); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		m, err := b.Open(name, "")
		if err != nil {
			return nil, err
		}
		if m != nil {
			edit(m.Root)
			manifests = append(manifests, m)
		}
	}
	return manifests, nil
}

// stampCSV sets the CSV's name, version and edges and, in a copy, its createdAt.
func (n *nextRelease) stampCSV(csv *yaml.Node) {
	name := yamledit.Get(csv, "metadata", "name")
	keepName := n.sourceHasNewVersion() && containsVersion(yamledit.Text(name), n.Version.String())
	if !keepName {
		yamledit.SetScalar(name, n.csvName(yamledit.Text(name)))
	}
	spec := yamledit.Get(csv, "spec")
	yamledit.SetText(spec, "version", n.Version.String())
	annotations := yamledit.Get(csv, "metadata", "annotations")
	n.stampEdges(spec, yamledit.Get(annotations, "olm.skipRange"))
	if n.From != "" {
		return
	}
	if version.IsPrerelease(n.sourceVersion) && !version.IsPrerelease(n.Version) {
		hint := "check the channels in its annotations, which the hubs read"
		if n.hasPublishedCatalog() { // updateHubFiles corrects the channels.
			hint = "check that its images and streams are fit for a release"
		}
		n.warn(diag.Position{File: n.dir}, "this is a copy of the prerelease "+n.sourceVersion.String(), hint)
	}
	yamledit.Delete(spec, "release") // It counts the rebuilds of the previous version.
	if !n.Created.IsZero() {
		yamledit.SetScalar(yamledit.Get(annotations, "createdAt"), n.Created.UTC().Format(time.RFC3339))
	}
}

// csvNamePattern captures what comes before the version in a CSV's name.
var csvNamePattern = regexp.MustCompile(`^(.+?[-.]v?)\d+\.\d+\.\d+`)

// csvName returns the name of the new CSV. Its prefix need not be the package's name, so it is taken
// from the previous release or, if there is none, from sourceName.
func (n *nextRelease) csvName(sourceName string) string {
	model := sourceName
	if n.previous != nil {
		model = n.previous.Name
	}
	prefix := n.project.Matrix.Package + ".v"
	if match := csvNamePattern.FindStringSubmatch(model); match != nil {
		prefix = match[1]
	}
	return prefix + strings.ToLower(strings.ReplaceAll(n.Version.String(), "+", "-"))
}

// upperBound captures the operator and the version of an upper bound in a skipRange.
var upperBound = regexp.MustCompile(`(<=?\s*v?)(\d[^\s|]*)`)

// sourceHasNewVersion reports whether the source bundle was built for the new version.
func (n *nextRelease) sourceHasNewVersion() bool {
	return n.sourceVersion.String() == n.Version.String()
}

// stampEdges updates the replaces and skips of parent, and the skipRange, which may be nil. Our catalogs
// do not use a bundle's own edges, but the hubs do.
func (n *nextRelease) stampEdges(parent, skipRange *yaml.Node) {
	keepReplaces := n.sourceHasNewVersion() && slices.ContainsFunc(n.project.Releases, func(r catalog.Release) bool {
		return r.Name == yamledit.Text(parent, "replaces") && r.Version.LT(n.Version)
	})
	if n.From == "" {
		yamledit.Delete(parent, "skips") // These applied only to the previous release.
	}
	if !keepReplaces && yamledit.Get(parent, "replaces") != nil {
		n.stampReplaces(parent)
	}
	if skipRange == nil {
		return
	}
	yamledit.SetScalar(skipRange, upperBound.ReplaceAllStringFunc(skipRange.Value, func(bound string) string {
		if match := upperBound.FindStringSubmatch(bound); match[2] == n.sourceVersion.String() {
			return match[1] + n.Version.String()
		}
		return bound
	}))
}

// stampReplaces makes parent replace the highest lower release. If the package is published, it skips the
// withdrawn ones instead, so that a hub neither routes subscribers through them nor leaves those on them stuck.
func (n *nextRelease) stampReplaces(parent *yaml.Node) {
	skips := slices.Clone(yamledit.Items(parent, "skips"))
	replaces, passesWithdrawn := "", false
	for _, r := range slices.Backward(n.project.Releases) {
		// A full release does not replace a prerelease, which would not be in its channel.
		if version.Compare(r.Version, n.Version) >= 0 ||
			version.IsPrerelease(r.Version) && !version.IsPrerelease(n.Version) {
			continue
		}
		if _, withdrawn := n.project.Matrix.Withdrawn(r.Version); !withdrawn || !n.hasPublishedCatalog() {
			replaces = r.Name
			break
		}
		passesWithdrawn = true
		if !slices.Contains(yamledit.Texts(parent, "skips"), r.Name) {
			skips = append(skips, yamledit.String(r.Name))
		}
	}
	yamledit.SetItems(parent, "skips", skips)
	if replaces != "" {
		yamledit.SetScalar(yamledit.Get(parent, "replaces"), replaces)
	} else if passesWithdrawn {
		yamledit.Delete(parent, "replaces")
	}
}

// stampDeployments updates the labels and environment variables that hold the version or the CSV's name.
// It must run before stampCSV changes that name.
func (n *nextRelease) stampDeployments(csv *yaml.Node) {
	oldName := yamledit.Text(csv, "metadata", "name")
	for _, deployment := range bundleedit.Deployments(csv) {
		n.stampLabels(yamledit.Get(deployment, "label"), nil)
		n.stampLabels(yamledit.Get(deployment, "spec", "template", "metadata", "labels"), selectedLabels(deployment))
	}
	for _, container := range bundleedit.Containers(csv) {
		for _, variable := range yamledit.Items(container.Node, "env") {
			name := strings.ToUpper(yamledit.Text(variable, "name"))
			value := yamledit.Get(variable, "value")
			if oldName != "" && yamledit.Text(value) == oldName {
				yamledit.SetScalar(value, n.csvName(oldName))
			} else if name == "VERSION" || containsAny(name, "OPERATOR", "RELEASE") {
				n.stampValue(value)
			}
		}
	}
}

// stampObjects updates the labels of the bundle's objects, and keeps each Service's selector matching
// the pods' labels.
func (n *nextRelease) stampObjects(manifests []*bundleedit.Manifest, csv *yaml.Node) {
	var fixed []string
	for _, deployment := range bundleedit.Deployments(csv) {
		fixed = append(fixed, selectedLabels(deployment)...)
	}
	for _, m := range manifests {
		n.stampLabels(yamledit.Get(m.Root, "metadata", "labels"), nil)
		if yamledit.Text(m.Root, "kind") == "Service" {
			n.stampLabels(yamledit.Get(m.Root, "spec", "selector"), fixed)
		}
	}
}

// selectedLabels returns the label keys in a Deployment's selector. Their values must not change: the
// selector is immutable, so OLM's upgrade would fail.
func selectedLabels(deployment *yaml.Node) []string {
	selector := yamledit.Get(deployment, "spec", "selector")
	keys := yamledit.Keys(yamledit.Get(selector, "matchLabels"))
	for _, expression := range yamledit.Items(selector, "matchExpressions") {
		keys = append(keys, yamledit.Text(expression, "key"))
	}
	return keys
}

// stampLabels updates the labels whose value is the version, except those whose key is in fixed.
func (n *nextRelease) stampLabels(labels *yaml.Node, fixed []string) {
	for _, key := range yamledit.Keys(labels) {
		if !slices.Contains(fixed, key) {
			n.stampValue(yamledit.Get(labels, key))
		}
	}
}

// stampValue updates a value that is exactly the old version, with or without a leading "v".
func (n *nextRelease) stampValue(value *yaml.Node) {
	prefix, found := strings.CutSuffix(yamledit.Text(value), tagOf(n.sourceVersion))
	if found && (prefix == "" || prefix == "v") {
		yamledit.SetScalar(value, prefix+tagOf(n.Version))
	}
}

// stampAnnotations updates the channels in metadata/annotations.yaml.
func (n *nextRelease) stampAnnotations(root *yaml.Node) {
	for _, key := range []string{"channels.v1", "channel.default.v1"} {
		n.stampChannels(yamledit.Get(root, "annotations", annotationPrefix+key))
	}
}

// stampChannels moves each channel in a comma-separated list, such as stable-1.30, to the new minor version.
func (n *nextRelease) stampChannels(list *yaml.Node) {
	if yamledit.Text(list) == "" {
		return
	}
	oldMinor, newMinor := version.MinorOf(n.sourceVersion).String(), version.MinorOf(n.Version).String()
	channels := strings.Split(yamledit.Text(list), ",")
	for i, channel := range channels {
		if !isAxisChannel(n.project.Matrix, strings.TrimSpace(channel), oldMinor) {
			channels[i], _ = replaceVersion(channel, oldMinor, newMinor)
		}
	}
	yamledit.SetScalar(list, strings.Join(channels, ","))
}

// isAxisChannel reports whether the number in a channel's name is a version of an axis, and not of the operator.
func isAxisChannel(m *matrix.Matrix, channel, number string) bool {
	for _, a := range m.AllAxes() {
		for _, rule := range m.Channels {
			name := strings.ReplaceAll(rule.Name, "{"+a.Name+"}", number)
			if name != rule.Name && name == channel {
				return true
			}
		}
	}
	return false
}

// stampReleaseConfig updates release-config.yaml, from which OpenShift's community catalog takes a
// bundle's channels and edges.
func (n *nextRelease) stampReleaseConfig(root *yaml.Node) {
	for _, template := range yamledit.Items(root, "catalog_templates") {
		n.stampEdges(template, yamledit.Get(template, "skipRange"))
		for _, channel := range yamledit.Items(template, "channels") {
			n.stampChannels(channel)
		}
	}
}
