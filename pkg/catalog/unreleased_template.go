package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/olmcompat/olmcompat/internal/bundleedit"
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/selector"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

var variablePattern = regexp.MustCompile(`\$\{([A-Za-z_]\w*)\}`)

// HasVariable reports whether text contains a ${VARIABLE}.
func HasVariable(text string) bool { return variablePattern.MatchString(text) }

// IsTemplate reports whether a folder holds a bundle whose version is a variable.
func IsTemplate(dir string) bool {
	csv, err := bundleedit.Bundle{FS: os.DirFS(dir), Dir: dir}.OpenCSV()
	return err == nil && HasVariable(yamledit.Text(csv.Root, "spec", "version"))
}

// IsTemplate reports whether the bundle is a template, which has a variable in its version or in a
// container's image. A ${...} in a script or a description does not make it one.
func (b *UnreleasedBundle) IsTemplate() bool {
	hasVariableImage := func(c bundleedit.Container) bool { return HasVariable(yamledit.Text(c.Node, "image")) }
	return HasVariable(b.csvVersion()) || slices.ContainsFunc(bundleedit.Containers(b.csv.Root), hasVariableImage)
}

// TemplateValues holds the values for a template that do not come from the matrix.
type TemplateValues struct {
	Release version.Version
	// Image is the operator's own image. It may be empty.
	Image   string
	Created time.Time
	// Vars overrides the matrix's vars.
	Vars map[string]string
}

// Fill replaces a template's variables. Every variable in the CSV must have a value. In other files, which
// may hold scripts, a variable without a value is left as it is.
func (b *UnreleasedBundle) Fill(m *matrix.Matrix, given TemplateValues) error {
	if !b.IsTemplate() {
		return nil
	}
	values := b.variableValues(m, given)
	if missing := b.findMissing(values); len(missing) > 0 {
		return &diag.InputError{Findings: missing}
	}
	for _, file := range b.Files {
		if text, saved := fileio.Decode(file.Data); variablePattern.Match(text) {
			file.Data = saved.Encode([]byte(substitute(string(text), values)))
		}
	}
	return b.parseCSV()
}

// MissingValues returns a finding for each variable that [UnreleasedBundle.Fill] would have no value for.
func (b *UnreleasedBundle) MissingValues(m *matrix.Matrix, given TemplateValues) []diag.Finding {
	return b.findMissing(b.variableValues(m, given))
}

func (b *UnreleasedBundle) findMissing(values map[string]string) (findings []diag.Finding) {
	text, _ := fileio.Decode(b.Files[b.csv.Name].Data)
	reported := map[string]bool{}
	for i, line := range strings.Split(string(text), "\n") {
		for _, match := range variablePattern.FindAllStringSubmatch(line, -1) {
			if _, known := values[match[1]]; !known && !reported[match[1]] {
				reported[match[1]] = true
				findings = append(findings, diag.Finding{
					Rule:     diag.RuleUnreadable,
					Severity: diag.Error,
					Position: diag.Position{File: b.csv.Path, Line: i + 1},
					Message:  match[0] + " has no value",
					Hint:     fmt.Sprintf("give it one under vars in the matrix, or with --var %s=VALUE", match[1]),
				})
			}
		}
	}
	return findings
}

// variableValues returns the value of each variable. Besides those that are given, it infers the value of a
// variable that is the whole of the version, the creation date, the operator's image or a stream's image.
func (b *UnreleasedBundle) variableValues(m *matrix.Matrix, given TemplateValues) map[string]string {
	values := map[string]string{}
	infer := func(text, value string) {
		if match := variablePattern.FindStringSubmatch(text); match != nil && match[0] == text && value != "" {
			values[match[1]] = value
		}
	}
	if operator, found := bundleedit.OperatorContainer(b.csv.Root, m.Selector.Container); found {
		unset, _ := m.StreamOf(given.Release, "")
		unset.Name = matrix.DefaultStream
		table := selector.Table{Variables: m.Selector.Variables.Pattern}
		// The default comes first, since it may share its variable with a stream.
		for _, s := range append([]matrix.Stream{unset}, m.StreamsOf(given.Release)...) {
			for _, component := range slices.Sorted(maps.Keys(s.Images)) {
				for _, entry := range yamledit.Items(operator.Node, "env") {
					if yamledit.Text(entry, "name") == table.Variable(component, s.Name) {
						infer(yamledit.Text(entry, "value"), s.Images[component])
					}
				}
			}
		}
		infer(yamledit.Text(operator.Node, "image"), given.Image)
	}
	infer(
		yamledit.Text(b.csv.Root, "metadata", "annotations", "createdAt"),
		cmp.Or(given.Created, time.Unix(0, 0)).UTC().Format(time.RFC3339),
	)
	for name, value := range MergeVars(m.Vars, given.Vars) {
		// A tag cannot hold "+".
		values[name] = strings.ReplaceAll(value, "{version}", strings.ReplaceAll(given.Release.String(), "+", "_"))
	}
	infer(b.csvVersion(), given.Release.String())
	return values
}

// MergeVars returns the variables of both maps. Where both have one, the second map's value is used.
func MergeVars(vars, with map[string]string) map[string]string {
	both := map[string]string{}
	maps.Copy(both, vars)
	maps.Copy(both, with)
	return both
}

// substitute replaces each variable in text that has a value.
func substitute(text string, values map[string]string) string {
	return variablePattern.ReplaceAllStringFunc(text, func(match string) string {
		if value, known := values[match[len("${"):len(match)-len("}")]]; known {
			return value
		}
		return match
	})
}
