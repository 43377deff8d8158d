package openshift

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/hub"
	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// maxTagLength is the length limit of an image tag.
const maxTagLength = 128

// checkBundle runs the hub's static checks. Where the hub has a name for a check, the message ends in it.
func (w *packageWriter) checkBundle(c hub.Candidate, csv *hub.CSV) []diag.Finding {
	findings := slices.Concat(checkRequiredFields(c, csv), w.checkName(c), w.checkVersions(c), checkFiles(c))
	if w.withoutCatalogs {
		findings = append(findings, checkMinKubeVersion(c)...)
	}
	if tag := c.Version.String(); strings.Contains(tag, "+") || len(tag) > maxTagLength {
		const format = "the hub tags the bundle's image with its version, and a tag has no + and at most %d characters"
		message := fmt.Sprintf(format, maxTagLength)
		findings = append(findings, c.Failure(message, "release it under a version without build metadata"))
	}
	isSamePackage := func(b hub.PublishedBundle) bool { return b.Package == c.Package }
	if len(w.pkg.Bundles) > 0 && !slices.ContainsFunc(w.pkg.Bundles, isSamePackage) {
		message := fmt.Sprintf("%s holds package %s (check_operator_name)", w.pkg.Folder, w.pkg.Bundles[0].Package)
		findings = append(findings, c.Failure(message, "give the package another name"))
	}
	for _, manifest := range c.Manifests {
		if manifest.Kind == "NetworkPolicy" && strings.Contains(string(manifest.JSON), `"networking.k8s.io/`) {
			message := manifest.Path + " is a NetworkPolicy (check_network_policy_presence)"
			findings = append(findings, c.Failure(message, "have the operator create it instead"))
		}
	}
	return findings
}

// checkFiles runs yamllint's rules on each YAML file. It also checks that
// the files which the hub loads have one document, as it can read no more.
func checkFiles(c hub.Candidate) []diag.Finding {
	bundleDir := strings.TrimSuffix(c.At.File, filepath.FromSlash(c.CSVPath))
	var findings []diag.Finding
	for _, name := range c.Files.Names() {
		if path.Ext(name) != ".yaml" && path.Ext(name) != ".yml" {
			continue
		}
		fail := func(line int, message, hint string) {
			f := c.Failure(message, hint)
			f.Position = diag.Position{File: filepath.Join(bundleDir, name), Line: line}
			findings = append(findings, f)
		}
		loadedByHub := path.Dir(name) == "manifests" || name == publish.AnnotationsPath
		if line := secondDocumentLine(c.Files[name]); line > 0 && loadedByHub {
			fail(line, "a second document starts in "+name+", and the hub reads only files of one", oneDocumentHint)
		}
		for _, p := range checkYAMLLint(c.Files[name]) {
			message := fmt.Sprintf("in %s, %s (yamllint's %s)", name, p.Message, p.Rule)
			fail(p.Line, message, "this is the first such line; run yamllint for the rest")
		}
	}
	return findings
}

const oneDocumentHint = "remove the ---, and move whatever follows to a file of its own"

// secondDocumentLine returns the line where a second YAML document starts, even an empty one, or 0.
func secondDocumentLine(text []byte) int {
	if !bytes.Contains(text, []byte("\n---")) {
		return 0
	}
	var first, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	if decoder.Decode(&first) != nil || decoder.Decode(&second) != nil {
		return 0
	}
	return second.Line
}

func checkRequiredFields(c hub.Candidate, csv *hub.CSV) []diag.Finding {
	spec := csv.Spec
	hasIcon := len(spec.Icon) > 0
	for _, icon := range spec.Icon {
		data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(icon.Data), ""))
		hasIcon = hasIcon && err == nil && len(data) > 0
	}
	var findings []diag.Finding
	require := func(ok bool, what string) {
		if !ok {
			findings = append(findings, c.Failure("the CSV needs "+what+" (check_required_fields)", ""))
		}
	}
	require(utf8.RuneCountInString(spec.DisplayName) >= 3, "spec.displayName, of 3 characters or more")
	require(utf8.RuneCountInString(spec.Description) >= 20, "spec.description, of 20 characters or more")
	require(utf8.RuneCountInString(spec.Provider.Name) >= 3, "spec.provider.name, of 3 characters or more")
	require(hasIcon, "spec.icon, in valid base64")
	require(len(spec.Maintainers) > 0, "spec.maintainers")
	require(len(spec.Links) > 0, "spec.links")
	return findings
}

// checkName checks the part of the CSV's name before the first dot. The hub requires the package's
// name there for a package's first bundle, and for later ones whatever the other bundles have.
func (w *packageWriter) checkName(c hub.Candidate) []diag.Finding {
	prefixOf := func(name string) string {
		prefix, _, _ := strings.Cut(name, ".")
		return prefix
	}
	var others []string
	for _, name := range w.bundleNames() {
		if name != c.Name {
			others = append(others, prefixOf(name))
		}
	}
	slices.Sort(others)
	others = slices.Compact(others)
	severity := diag.Warning
	want := c.Package
	switch {
	case len(others) == 0:
		severity = diag.Error
	case len(others) == 1 && others[0] != prefixOf(c.Name):
		severity = diag.Error
		want = others[0]
	}
	if prefixOf(c.Name) == want {
		return nil
	}
	const format = "the CSV's name starts with %s, not %s; " +
		"the hub rejects that unless the bundles that it has merged are named so too (check_operator_name)"
	message := fmt.Sprintf(format, prefixOf(c.Name), want)
	return []diag.Finding{c.Finding(severity, diag.RuleHubCheck, message, "name the CSV "+want+".v<version>")}
}

// bundleNames returns the CSV names of the package's published and new bundles.
func (w *packageWriter) bundleNames() []string {
	var names []string
	for _, p := range w.pkg.Bundles {
		names = append(names, p.Name)
	}
	for _, c := range w.added {
		names = append(names, c.Name)
	}
	return names
}

// checkVersions warns if a bundle goes into the catalog of an OpenShift version
// that its own annotation excludes. The hub does not check that.
func (w *packageWriter) checkVersions(c hub.Candidate) []diag.Finding {
	annotation := versionsAnnotation(c.Files)
	described := fmt.Sprintf("%s is %q", platform.VersionsAnnotation, annotation)
	claimed, err := platform.ParseVersionsAnnotation(annotation)
	if err != nil {
		return []diag.Finding{c.Failure(described, "write v4.17, =v4.17 or v4.17-v4.20")}
	}
	m := w.project.Matrix
	var outside []string
	for _, t := range m.Targets {
		minor, _ := minorOf(t.Name)
		if !t.Frozen && !claimed.Touches(minor) && len(m.ReleasesIn(t, []version.Version{c.Version})) > 0 {
			outside = append(outside, t.Name)
		}
	}
	if len(outside) == 0 {
		return nil
	}
	const hint = "give the matrix targets, and limit their operator"
	message := fmt.Sprintf("%s, but the bundle goes into %s as well", described, strings.Join(outside, ", "))
	return []diag.Finding{c.Finding(diag.Warning, diag.RuleHubCheck, message, hint)}
}

// checkMinKubeVersion checks that every OpenShift version which the bundle claims, and which the
// hub's table has, satisfies the CSV's minKubeVersion. With no annotation, any minKubeVersion fails.
func checkMinKubeVersion(c hub.Candidate) []diag.Finding {
	annotation := versionsAnnotation(c.Files)
	claimed, err := platform.ParseVersionsAnnotation(annotation)
	if err != nil {
		return nil // checkVersions reports it
	}
	// The parsed CSV takes the key in any case. The hub does not, and so accepts Strimzi's MinKubeVersion.
	i := slices.IndexFunc(c.Manifests, func(m bundle.Manifest) bool { return m.Path == c.CSVPath })
	minKubeVersion := yamljson.Text(yamljson.Get(c.Manifests[i].JSON, "spec", "minKubeVersion"))
	if minKubeVersion == "" {
		return nil
	}
	needed, err := version.Parse(minKubeVersion)
	if err != nil {
		message := fmt.Sprintf(
			"minKubeVersion %q is no version (check_api_version_constraints)",
			minKubeVersion,
		)
		return []diag.Finding{c.Failure(message, "write it as 1.30.0")}
	}
	for minor := uint64(1); minor <= lastMinorInHubTable; minor++ {
		kubernetes := platform.OpenShift(openshift4(minor)).Kubernetes.Minor()
		tooOld := needed.GT(version.Version{Major: kubernetes.Major, Minor: kubernetes.Minor})
		if annotation == "" || claimed.Touches(openshift4(minor)) && tooOld {
			const format = "minKubeVersion is %s, but the bundle claims OpenShift 4.%d (check_api_version_constraints)"
			message := fmt.Sprintf(format, minKubeVersion, minor)
			return []diag.Finding{c.Failure(message, "limit "+platform.VersionsAnnotation+" to versions that have it")}
		}
	}
	return nil
}

// kubernetesFor returns the Kubernetes version against which the hub checks a bundle's APIs:
// that of the newest OpenShift which the bundle claims and the hub's table has.
func kubernetesFor(c hub.Candidate) string {
	minor := uint64(lastMinorInHubTable)
	claimed, err := platform.ParseVersionsAnnotation(versionsAnnotation(c.Files))
	if ends := claimed.BoundaryMinors(); err == nil && !claimed.IsOpen() && len(ends) > 0 &&
		ends[len(ends)-1].Major == 4 {
		minor = min(minor, ends[len(ends)-1].Minor)
	}
	kubernetes := platform.OpenShift(openshift4(minor)).Kubernetes.Minor()
	return kubernetes.String()
}

// versionsAnnotation returns the annotation in which a bundle claims OpenShift versions, or "".
func versionsAnnotation(files publish.BundleFiles) string {
	return files.Annotations()[platform.VersionsAnnotation]
}
