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

var variable = regexp.MustCompile(`\$\{([A-Za-z_]\w*)\}`)

// HasVariable reports whether text is for a build to fill in.
func HasVariable(text string) bool { return variable.MatchString(text) }

// IsTemplate reports whether a folder holds a bundle whose version is a variable.
func IsTemplate(dir string) bool {
	csv, err := bundleedit.Bundle{FS: os.DirFS(dir), Dir: dir}.OpenCSV()
	return err == nil && HasVariable(yamledit.Text(csv.Root, "spec", "version"))
}

// NeedsValues tells a template from a bundle that only has ${...} in a script or a description.
func (b *UnreleasedBundle) NeedsValues() bool {
	return HasVariable(b.statedVersion()) ||
		slices.ContainsFunc(
			bundleedit.Containers(b.csv.Root),
			func(c bundleedit.Container) bool { return HasVariable(yamledit.Text(c.Node, "image")) },
		)
}

// TemplateValues is what a release gives a template, beside the matrix.
type TemplateValues struct {
	Release version.Version
	// Image is the operator's, and may be empty.
	Image   string
	Created time.Time
	// Vars override the matrix's.
	Vars map[string]string
}

// Fill replaces a template's variables. Each one in the CSV must have a value;
// other files, which may hold scripts, keep those that have none.
func (b *UnreleasedBundle) Fill(m *matrix.Matrix, given TemplateValues) error {
	if !b.NeedsValues() {
		return nil
	}
	values := b.values(m, given)
	if missing := b.missing(values); len(missing) > 0 {
		return &diag.InputError{Findings: missing}
	}
	for _, file := range b.Files {
		if text, saved := fileio.Decode(file.Data); variable.Match(text) {
			file.Data = saved.Encode([]byte(substitute(string(text), values)))
		}
	}
	return b.parse()
}

// Missing returns what [UnreleasedBundle.Fill] would lack.
func (b *UnreleasedBundle) Missing(m *matrix.Matrix, given TemplateValues) []diag.Finding {
	return b.missing(b.values(m, given))
}

func (b *UnreleasedBundle) missing(values map[string]string) (findings []diag.Finding) {
	text, _ := fileio.Decode(b.Files[b.csv.Name].Data)
	said := map[string]bool{}
	for i, line := range strings.Split(string(text), "\n") {
		for _, match := range variable.FindAllStringSubmatch(line, -1) {
			if _, known := values[match[1]]; !known && !said[match[1]] {
				said[match[1]] = true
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

// values starts from what a variable's place says: the version, the date, the operator's image or a stream's.
func (b *UnreleasedBundle) values(m *matrix.Matrix, given TemplateValues) map[string]string {
	values := map[string]string{}
	infer := func(text, value string) {
		if match := variable.FindStringSubmatch(text); match != nil && match[0] == text && value != "" {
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
	infer(b.statedVersion(), given.Release.String())
	return values
}

// MergeVars returns the variables of both, with the second's value where they differ.
func MergeVars(vars, with map[string]string) map[string]string {
	both := map[string]string{}
	maps.Copy(both, vars)
	maps.Copy(both, with)
	return both
}

func substitute(text string, values map[string]string) string {
	return variable.ReplaceAllStringFunc(text, func(match string) string {
		if value, known := values[match[len("${"):len(match)-len("}")]]; known {
			return value
		}
		return match
	})
}
