package release

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/bundleedit"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// stamp writes the new version where the old one meant the release itself. It
// goes by place, not by search: Sail 1.30.3 also offers an Istio v1.30.3.
func (n *next) stamp(b bundleedit.Bundle) ([]*bundleedit.Manifest, error) {
	manifests, err := b.Manifests(bundleedit.KindCSV, "labels", "selector")
	if err != nil {
		return nil, err
	}
	csv, err := b.CSV(manifests)
	if err != nil {
		return nil, err
	}
	if n.was, err = version.Parse(yamledit.Text(csv.Root, "spec", "version")); err != nil {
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

// editHubFiles edits the files by which the hubs place a bundle, if it has them.
func editHubFiles(
	b bundleedit.Bundle,
	annotations, releaseConfig func(*yaml.Node),
) (manifests []*bundleedit.Manifest, err error) {
	for name, edit := range map[string]func(*yaml.Node){"metadata/annotations.yaml": annotations, "release-config.yaml": releaseConfig} {
		if _, err := fs.Stat(b.FS, name); err != nil {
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

func (n *next) stampCSV(csv *yaml.Node) {
	name, spec := yamledit.Get(csv, "metadata", "name"), yamledit.Get(csv, "spec")
	if _, named := replaceVersion(yamledit.Text(name), n.Version.String(), ""); !named || !n.builtForIt() {
		yamledit.Change(name, n.csvName(yamledit.Text(name)))
	}
	yamledit.SetText(spec, "version", n.Version.String())
	annotations := yamledit.Get(csv, "metadata", "annotations")
	n.stampEdges(spec, yamledit.Get(annotations, "olm.skipRange"))
	if n.From != "" {
		return
	}
	if version.IsPrerelease(n.was) && !version.IsPrerelease(n.Version) {
		hint := "check the channels in its annotations, which the hubs read"
		if n.hasRecord() { // those are set from the catalog
			hint = "check that its images and streams are fit for a release"
		}
		n.warn(diag.Position{File: n.dir}, "this is a copy of the prerelease "+n.was.String(), hint)
	}
	yamledit.Delete(spec, "release") // it counted rebuilds of the previous version
	if !n.Created.IsZero() {
		yamledit.Change(yamledit.Get(annotations, "createdAt"), n.Created.UTC().Format(time.RFC3339))
	}
}

var upperBound = regexp.MustCompile(`(<=?\s*v?)(\d[^\s|]*)`)

// builtForIt reports whether the source has the release's version already.
func (n *next) builtForIt() bool { return n.was.String() == n.Version.String() }

// stampEdges keeps up a bundle's own edges, for the hubs that read them.
func (n *next) stampEdges(holder, skipRange *yaml.Node) {
	chosen := n.builtForIt() && slices.ContainsFunc(n.project.Releases, func(r catalog.Release) bool {
		return r.Name == yamledit.Text(holder, "replaces") && r.Version.LT(n.Version)
	})
	for _, r := range n.project.Releases {
		// A full release's channel has no candidates.
		if !chosen && version.Compare(r.Version, n.Version) < 0 &&
			(!version.IsPrerelease(r.Version) || version.IsPrerelease(n.Version)) {
			yamledit.Change(yamledit.Get(holder, "replaces"), r.Name)
		}
	}
	if n.From == "" {
		yamledit.Delete(holder, "skips") // those were the previous release's to skip
	}
	if skipRange == nil {
		return
	}
	yamledit.Change(skipRange, upperBound.ReplaceAllStringFunc(skipRange.Value, func(bound string) string {
		if match := upperBound.FindStringSubmatch(bound); match[2] == n.was.String() {
			return match[1] + n.Version.String()
		}
		return bound
	}))
}

func (n *next) stampDeployments(csv *yaml.Node) {
	oldName := yamledit.Text(csv, "metadata", "name")
	for _, deployment := range bundleedit.Deployments(csv) {
		n.stampLabels(yamledit.Get(deployment, "label"), nil)
		n.stampLabels(yamledit.Get(deployment, "spec", "template", "metadata", "labels"), selectedLabels(deployment))
	}
	for _, container := range bundleedit.Containers(csv) {
		for _, variable := range yamledit.Items(container.Node, "env") {
			name, value := strings.ToUpper(yamledit.Text(variable, "name")), yamledit.Get(variable, "value")
			if oldName != "" && yamledit.Text(value) == oldName {
				yamledit.Change(value, n.csvName(oldName))
			} else if name == "VERSION" || strings.Contains(name, "OPERATOR") || strings.Contains(name, "RELEASE") {
				n.stampValue(value)
			}
		}
	}
}

// stampObjects also keeps each Service's selector in step with the pods' labels.
func (n *next) stampObjects(manifests []*bundleedit.Manifest, csv *yaml.Node) {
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

// selectedLabels must stay: a Deployment's selector cannot change, so OLM's upgrade would fail.
func selectedLabels(deployment *yaml.Node) []string {
	selector := yamledit.Get(deployment, "spec", "selector")
	keys := yamledit.Keys(yamledit.Get(selector, "matchLabels"))
	for _, expression := range yamledit.Items(selector, "matchExpressions") {
		keys = append(keys, yamledit.Text(expression, "key"))
	}
	return keys
}

func (n *next) stampLabels(labels *yaml.Node, fixed []string) {
	for _, key := range yamledit.Keys(labels) {
		if !slices.Contains(fixed, key) {
			n.stampValue(yamledit.Get(labels, key))
		}
	}
}

// stampValue changes a value that is just the version.
func (n *next) stampValue(value *yaml.Node) {
	if prefix, found := strings.CutSuffix(
		yamledit.Text(value),
		tagOf(n.was),
	); found &&
		(prefix == "" || prefix == "v") {
		yamledit.Change(value, prefix+tagOf(n.Version))
	}
}

func (n *next) stampAnnotations(root *yaml.Node) {
	for _, key := range []string{"channels.v1", "channel.default.v1"} {
		n.stampChannels(yamledit.Get(root, "annotations", annotationPrefix+key))
	}
}

// stampChannels moves a channel such as stable-1.30 to the new minor, unless it is named for an axis.
func (n *next) stampChannels(list *yaml.Node) {
	old := version.MinorOf(n.was).String()
	channels := strings.Split(yamledit.Text(list), ",")
	for i, channel := range channels {
		forAxis := slices.ContainsFunc(n.project.Matrix.AllAxes(), func(a axis.Axis) bool {
			return slices.ContainsFunc(n.project.Matrix.Channels, func(rule matrix.ChannelRule) bool {
				named := strings.ReplaceAll(rule.Name, "{"+a.Name+"}", old)
				return named != rule.Name && named == strings.TrimSpace(channel)
			})
		})
		if !forAxis {
			channels[i], _ = replaceVersion(channel, old, version.MinorOf(n.Version).String())
		}
	}
	if yamledit.Text(list) != "" {
		yamledit.Change(list, strings.Join(channels, ","))
	}
}

// stampReleaseConfig serves the file by which OpenShift's community catalog places a bundle.
func (n *next) stampReleaseConfig(root *yaml.Node) {
	for _, template := range yamledit.Items(root, "catalog_templates") {
		n.stampEdges(template, yamledit.Get(template, "skipRange"))
		for _, channel := range yamledit.Items(template, "channels") {
			n.stampChannels(channel)
		}
	}
}

// tagOf is a version as an image tag or a label can hold it.
func tagOf(v version.Version) string { return strings.ReplaceAll(v.String(), "+", "_") }
