package streams

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// ListFromFiles reads the files that a matrix follows, as the list of one release.
func ListFromFiles(m *matrix.Matrix, release version.Version) (Listing, []diag.Finding, error) {
	l := Listing{Release: release}
	var findings []diag.Finding
	for _, from := range m.Follow.Files {
		file := m.Path(from.Ref)
		data, err := fileio.ReadFile(file, fileio.MaxMatrixSize)
		if err != nil {
			return l, nil, diag.Unreadable(
				from.At,
				"follow: "+err.Error(),
				"write bundles, or a path that starts from the matrix's folder",
			)
		}
		parsed, err := yamledit.Parse(data, file)
		if err != nil {
			return l, nil, err
		}
		root := append(parsed.Roots, &yaml.Node{Line: 1})[0]
		switch rows := yamledit.Get(root, "versions"); {
		case rows != nil && len(rows.Content) > 0:
			findings = append(findings, l.AddVersions(m.Operand(), file, yamledit.Items(rows))...)
		case IsImageTable(root):
			findings = append(findings, l.AddImages(m, file, root)...)
		default:
			return l, nil, diag.Unreadable(
				diag.Position{File: file, Line: root.Line},
				"the matrix follows this file, but it lists no streams",
				"it needs a list under versions, each with a name; or for each stream, image_name and image_version",
			)
		}
	}
	if diag.HasErrors(findings) {
		return l, nil, &diag.InputError{Findings: findings}
	}
	return l, findings, nil
}

func (l *Listing) begin(at diag.Position) {
	if l.ByKind == nil {
		l.ByKind, l.Refs, l.Images, l.At = map[string][]string{}, map[string]string{}, map[string]map[string]string{}, at
	}
}

func problem(at diag.Position, message, hint string) diag.Finding {
	return diag.Finding{Rule: diag.RuleUnreadable, Severity: diag.Error, Message: message, Hint: hint, Position: at}
}

// AddVersions reads the rows of a versions.yaml, in Sail's form. Its findings may be errors.
func (l *Listing) AddVersions(operand axis.Axis, file string, rows []*yaml.Node) (findings []diag.Finding) {
	l.begin(diag.Position{File: file, Line: rows[0].Line})
	lists := func(name string) bool {
		return slices.ContainsFunc(rows, func(row *yaml.Node) bool { return yamledit.Text(row, "name") == name })
	}
	for _, row := range rows {
		at, name, ref := diag.Position{
			File: file,
			Line: row.Line,
		}, strings.TrimSpace(
			yamledit.Text(row, "name"),
		), yamledit.Text(
			row,
			"ref",
		)
		switch _, numbered := matrix.StreamRank(operand, name); {
		case name == "":
			findings = append(findings, problem(at, "this version has no name", "give it one"))
		case !numbered && AliasRange(operand, name) == "":
			findings = append(findings, diag.Finding{
				Rule:     diag.RuleNotCarried,
				Severity: diag.Warning,
				Position: at,
				Hint:     "name it for the version that it installs",
				Message: fmt.Sprintf(
					"%s is neither %s version nor an alias such as v1.24-latest, so it is left out",
					name,
					textutil.WithArticle(operand.Title),
				),
			})
		case strings.EqualFold(yamledit.Text(row, "eol"), "true"):
			l.Retired = append(l.Retired, name)
		case ref != "" && !lists(ref):
			findings = append(
				findings,
				problem(at, fmt.Sprintf("%s stands for %s, which is not in the list", name, ref), "correct its ref"),
			)
		default:
			l.ByKind[""], l.Refs[name] = append(l.ByKind[""], name), ref
			// The first item is the default, and the CRD holds what an alias stands for.
			l.Unset = cmp.Or(l.Unset, ref, name)
		}
	}
	return findings
}

// ImageKeys returns the keys that a row of a table of images has: Kiali's, unless it has OSSMConsole's.
func ImageKeys(row *yaml.Node) (name, tag string) {
	if yamledit.Get(row, "imageName") != nil {
		return "imageName", "imageVersion"
	}
	return "image_name", "image_version"
}

// IsImageTable reports whether a document is meant as a table of images.
func IsImageTable(root *yaml.Node) bool {
	return slices.ContainsFunc(yamledit.Keys(root), func(stream string) bool {
		name, _ := ImageKeys(yamledit.Get(root, stream))
		return yamledit.Get(root, stream, name) != nil
	})
}

// AddImages reads a table of one component's images, in Kiali's form. Its findings are errors.
func (l *Listing) AddImages(m *matrix.Matrix, file string, root *yaml.Node) (findings []diag.Finding) {
	l.begin(diag.Position{File: file, Line: root.Line})
	var component string
	for _, stream := range yamledit.Keys(root) {
		row := yamledit.Get(root, stream)
		nameKey, tagKey := ImageKeys(row)
		at, repository, tag := diag.Position{
			File: file,
			Line: row.Line,
		}, yamledit.Text(
			row,
			nameKey,
		), yamledit.Text(
			row,
			tagKey,
		)
		if component == "" {
			component = componentOf(m, repository)
		}
		if tag == "operator_version" && stream == matrix.DefaultStream {
			tag = "v{version}"
		}
		switch {
		case repository == "" || tag == "":
			findings = append(
				findings,
				problem(at, fmt.Sprintf("%s lacks %s or %s", stream, nameKey, tagKey), "give it both"),
			)
		case l.Images[stream][component] != "":
			findings = append(
				findings,
				problem(
					at,
					fmt.Sprintf("%s already has an image of %s", stream, component),
					"list each stream once, and follow one table for each component",
				),
			)
		case l.Images[stream] == nil:
			l.ByKind[""], l.Images[stream] = append(l.ByKind[""], stream), map[string]string{}
			fallthrough
		default:
			l.Images[stream][component] = repository + ":" + tag
		}
	}
	return findings
}

// componentOf is what the matrix calls a repository's images, or else the end of its name.
func componentOf(m *matrix.Matrix, repository string) string {
	repository, _, _ = registry.SplitImage(repository)
	var names []string
	for _, s := range append(slices.Clone(m.Streams), matrix.Stream{Images: m.Selector.Images}) {
		for component, image := range s.Images {
			if known, _, _ := registry.SplitImage(image); known == repository {
				names = append(names, component)
			}
		}
	}
	if len(names) == 0 {
		return path.Base(repository)
	}
	return slices.Min(names)
}
