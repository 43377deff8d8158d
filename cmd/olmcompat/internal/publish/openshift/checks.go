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
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/platform"
	"github.com/olmcompat/olmcompat/pkg/version"
)

const longestTag = 128

// checkBundle follows the hub's static checks. Each message ends in the name that the check has there.
func (w *writer) checkBundle(c hub.Candidate, csv *hub.CSV) []diag.Finding {
	findings := slices.Concat(checkRequiredFields(c, csv), w.checkName(c), w.checkVersions(c), checkFiles(c))
	if w.inFolders {
		findings = append(findings, checkKubernetes(c, csv)...)
	}
	if tag := c.Version.String(); strings.Contains(tag, "+") || len(tag) > longestTag {
		findings = append(findings, c.Finding(
			diag.Error,
			diag.RuleHubCheck,
			fmt.Sprintf(
				"the hub tags the bundle's image with its version, and a tag has no + and at most %d characters",
				longestTag,
			),
			"release it under a version without build metadata",
		))
	}
	if i := slices.IndexFunc(
		w.published,
		func(p hub.Published) bool { return p.Package == c.Package },
	); i < 0 &&
		len(w.published) > 0 {
		findings = append(findings, c.Finding(
			diag.Error,
			diag.RuleHubCheck,
			fmt.Sprintf(
				"%s holds package %s (check_operator_name)",
				w.folder,
				w.published[0].Package,
			),
			"give the package another name",
		))
	}
	for _, manifest := range c.Manifests {
		if manifest.Kind == "NetworkPolicy" && strings.Contains(string(manifest.JSON), `"networking.k8s.io/`) {
			findings = append(findings, c.Finding(
				diag.Error,
				diag.RuleHubCheck,
				manifest.Path+" is a NetworkPolicy (check_network_policy_presence)",
				"have the operator create it instead",
			))
		}
	}
	return findings
}

// checkFiles follows the hub's yamllint, and its loader, which takes one document from a file.
func checkFiles(c hub.Candidate) (findings []diag.Finding) {
	for _, name := range c.Files.Names() {
		if path.Ext(name) != ".yaml" && path.Ext(name) != ".yml" {
			continue
		}
		fail := func(line int, message, hint string) {
			f := c.Finding(diag.Error, diag.RuleHubCheck, message, hint)
			f.Position = diag.Position{
				File: filepath.Join(strings.TrimSuffix(c.At.File, filepath.FromSlash(c.CSVPath)), name),
				Line: line,
			}
			findings = append(findings, f)
		}
		if line := secondDocument(
			c.Files[name],
		); line > 0 &&
			(path.Dir(name) == "manifests" || name == publish.AnnotationsPath) {
			fail(line, "a second document starts in "+name+", and the hub reads only files of one", oneDocumentHint)
		}
		for _, p := range checkYAMLLint(c.Files[name]) {
			fail(
				p.Line,
				fmt.Sprintf("in %s, %s (yamllint's %s)", name, p.Message, p.Rule),
				"this is the first such line; run yamllint for the rest",
			)
		}
	}
	return findings
}

const oneDocumentHint = "remove the ---, and move whatever follows to a file of its own"

// secondDocument returns the line where one starts, even an empty one, or 0.
func secondDocument(text []byte) int {
	if !bytes.Contains(text, []byte("\n---")) {
		return 0
	}
	var first, second yaml.Node
	if decoder := yaml.NewDecoder(
		bytes.NewReader(text),
	); decoder.Decode(&first) != nil ||
		decoder.Decode(&second) != nil {
		return 0
	}
	return second.Line
}

func checkRequiredFields(c hub.Candidate, csv *hub.CSV) []diag.Finding {
	spec, length := csv.Spec, utf8.RuneCountInString
	hasIcon := len(spec.Icon) > 0
	for _, icon := range spec.Icon {
		data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(icon.Data), ""))
		hasIcon = hasIcon && err == nil && len(data) > 0
	}
	var findings []diag.Finding
	for _, field := range []struct {
		ok   bool
		need string
	}{
		{length(spec.DisplayName) >= 3, "spec.displayName, of 3 characters or more"},
		{length(spec.Description) >= 20, "spec.description, of 20 characters or more"},
		{length(spec.Provider.Name) >= 3, "spec.provider.name, of 3 characters or more"},
		{hasIcon, "spec.icon, in valid base64"},
		{len(spec.Maintainers) > 0, "spec.maintainers"},
		{len(spec.Links) > 0, "spec.links"},
	} {
		if !field.ok {
			findings = append(
				findings,
				c.Finding(diag.Error, diag.RuleHubCheck, "the CSV needs "+field.need+" (check_required_fields)", ""),
			)
		}
	}
	return findings
}

// checkName wants a package's first bundle named for it, and later ones named like the others.
func (w *writer) checkName(c hub.Candidate) []diag.Finding {
	prefixOf := func(name string) string {
		prefix, _, _ := strings.Cut(name, ".")
		return prefix
	}
	var others []string
	for _, name := range w.siblings() {
		if name != c.Name {
			others = append(others, prefixOf(name))
		}
	}
	slices.Sort(others)
	others = slices.Compact(others)
	severity, want := diag.Warning, c.Package
	switch {
	case len(others) == 0:
		severity = diag.Error
	case len(others) == 1 && others[0] != prefixOf(c.Name):
		severity, want = diag.Error, others[0]
	}
	if prefixOf(c.Name) == want {
		return nil
	}
	return []diag.Finding{
		c.Finding(
			severity,
			diag.RuleHubCheck,
			fmt.Sprintf(
				"the CSV's name starts with %s, not %s; the hub rejects that unless the bundles that it has merged are named so too (check_operator_name)",
				prefixOf(c.Name),
				want,
			),
			"name the CSV "+want+".v<version>",
		),
	}
}

// checkVersions compares what a bundle claims with where it goes, which the hub leaves to the catalogs.
func (w *writer) checkVersions(c hub.Candidate) []diag.Finding {
	annotation := c.Files.Annotations()[platform.VersionsAnnotation]
	claimed, err := platform.ParseVersionsAnnotation(annotation)
	if err != nil {
		return []diag.Finding{
			c.Finding(
				diag.Error,
				diag.RuleHubCheck,
				fmt.Sprintf("%s is %q", platform.VersionsAnnotation, annotation),
				"write v4.17, =v4.17 or v4.17-v4.20",
			),
		}
	}
	var outside []string
	for _, t := range w.project.Matrix.Targets {
		if minor, _ := minorOf(
			t.Name,
		); !t.Frozen && !claimed.Touches(minor) &&
			len(w.project.Matrix.ReleasesIn(t, []version.Version{c.Version})) > 0 {
			outside = append(outside, t.Name)
		}
	}
	if len(outside) == 0 {
		return nil
	}
	return []diag.Finding{
		c.Finding(
			diag.Warning,
			diag.RuleHubCheck,
			fmt.Sprintf(
				"%s is %q, but the bundle goes into %s as well",
				platform.VersionsAnnotation,
				annotation,
				strings.Join(outside, ", "),
			),
			"give the matrix targets, and limit their operator",
		),
	}
}
