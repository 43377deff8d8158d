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

// ListFromFiles reads the files that a matrix follows, and returns their streams as the listing of a release,
// with any warnings. Each file is a list of versions or a table of images.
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
		if len(parsed.Roots) > 1 && len(parsed.Roots[1].Content) > 0 {
			return l, nil, diag.Unreadable(diag.Position{File: file, Line: parsed.Roots[1].Line},
				"the matrix follows this file, which has a second YAML document", "put the streams into one")
		}
		root := &yaml.Node{Line: 1}
		if len(parsed.Roots) > 0 {
			root = parsed.Roots[0]
		}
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

// IsOfLaterRelease reports whether a listing from files describes a later release than its own, which is then
// a backport. Files name no release, and a project keeps them for its newest. A later prerelease may be made on
// another branch, so it counts only if the files have a line of streams that only it has brought.
func (l Listing) IsOfLaterRelease(m *matrix.Matrix, known []version.Version) bool {
	operand, names := m.Operand(), l.Names()
	var earlier, later []string
	for _, v := range known {
		if v.GT(l.Release) && !version.IsPrerelease(v) {
			return true
		}
		for _, s := range m.StreamsOf(v) {
			if version.Core(v).LTE(version.Core(l.Release)) {
				earlier = append(earlier, s.Name)
			} else if slices.Contains(names, s.Name) {
				later = append(later, s.Name)
			}
		}
	}
	had := Lines(operand, earlier)
	return slices.ContainsFunc(
		Lines(operand, later),
		func(line axis.Version) bool { return !slices.Contains(had, line) },
	)
}

// initMaps prepares the listing for its first file, which is at the given position.
func (l *Listing) initMaps(at diag.Position) {
	if l.ByKind != nil {
		return
	}
	l.ByKind = map[string][]string{}
	l.Refs = map[string]string{}
	l.Images = map[string]map[string]string{}
	l.At = at
}

func unreadableFinding(at diag.Position, message, hint string) diag.Finding {
	return diag.Finding{Rule: diag.RuleUnreadable, Severity: diag.Error, Message: message, Hint: hint, Position: at}
}

// AddVersions adds the rows of a list of versions, like the Sail operator's versions.yaml. There must be at
// least one. Each has a name, and may have a ref, which makes it an alias, or "eol: true". The findings may
// include errors.
func (l *Listing) AddVersions(operand axis.Axis, file string, rows []*yaml.Node) (findings []diag.Finding) {
	l.initMaps(diag.Position{File: file, Line: rows[0].Line})
	isListed := func(name string) bool {
		return slices.ContainsFunc(rows, func(row *yaml.Node) bool { return yamledit.Text(row, "name") == name })
	}
	for _, row := range rows {
		at := diag.Position{File: file, Line: row.Line}
		name := strings.TrimSpace(yamledit.Text(row, "name"))
		ref := yamledit.Text(row, "ref")
		_, numbered := matrix.StreamRank(operand, name)
		hasEnded, eolErr := endOfLife(row)
		switch {
		case name == "":
			findings = append(findings, unreadableFinding(at, "this version has no name", "give it one"))
		case !numbered && AliasRange(operand, name) == "":
			const format = "%s is neither %s version nor an alias such as v1.24-latest, so it is left out"
			findings = append(findings, diag.Finding{
				Rule:     diag.RuleNotCarried,
				Severity: diag.Warning,
				Position: at,
				Message:  fmt.Sprintf(format, name, textutil.WithArticle(operand.Title)),
				Hint:     "name it for the version that it installs",
			})
		case eolErr != nil:
			findings = append(findings, unreadableFinding(at, name+": "+eolErr.Error(), "write true or false"))
		case hasEnded:
			l.Retired = append(l.Retired, name)
		case ref != "" && !isListed(ref):
			message := fmt.Sprintf("%s stands for %s, which is not in the list", name, ref)
			findings = append(findings, unreadableFinding(at, message, "correct its ref"))
		default:
			l.ByKind[""] = append(l.ByKind[""], name)
			l.Refs[name] = ref
			// The first row is the default. If it is an alias, the CRD's default is the stream that it stands for.
			l.Default = cmp.Or(l.Default, ref, name)
		}
	}
	return findings
}

// endOfLife reads a row's eol. Builds read such files as YAML 1.1, in which yes and on are true too.
func endOfLife(row *yaml.Node) (bool, error) {
	switch text := yamledit.Text(row, "eol"); strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "y", "on":
		return true, nil
	case "", "false", "no", "n", "off":
		return false, nil
	default:
		return false, fmt.Errorf("eol is %q, which is neither true nor false", text)
	}
}

// ImageKeys returns the keys under which a row of a table of images has its repository and its tag. They are
// in snake case, as in Kiali's table, unless the row uses camel case.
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

// AddImages adds a table that gives one component's image for each stream, like the Kiali operator's table
// of supported images. The findings are errors.
func (l *Listing) AddImages(m *matrix.Matrix, file string, root *yaml.Node) (findings []diag.Finding) {
	l.initMaps(diag.Position{File: file, Line: root.Line})
	var component string
	for _, stream := range yamledit.Keys(root) {
		row := yamledit.Get(root, stream)
		at := diag.Position{File: file, Line: row.Line}
		nameKey, tagKey := ImageKeys(row)
		repository, tag := yamledit.Text(row, nameKey), yamledit.Text(row, tagKey)
		if component == "" {
			component = componentOf(m, repository)
		}
		if tag == "operator_version" && stream == matrix.DefaultStream {
			tag = "v{version}"
		}
		switch {
		case repository == "" || tag == "":
			message := fmt.Sprintf("%s lacks %s or %s", stream, nameKey, tagKey)
			findings = append(findings, unreadableFinding(at, message, "give it both"))
		case l.Images[stream][component] != "":
			message := fmt.Sprintf("%s already has an image of %s", stream, component)
			const hint = "list each stream once, and follow one table for each component"
			findings = append(findings, unreadableFinding(at, message, hint))
		default:
			if l.Images[stream] == nil {
				l.ByKind[""] = append(l.ByKind[""], stream)
				l.Images[stream] = map[string]string{}
			}
			l.Images[stream][component] = repository + ":" + tag
		}
	}
	return findings
}

// componentOf returns the name that the matrix uses for the component in a repository. If the matrix has no
// image from there, it is the last element of the repository's name.
func componentOf(m *matrix.Matrix, repository string) string {
	repository = registry.Split(repository).Repository
	var names []string
	for _, s := range append(slices.Clone(m.Streams), matrix.Stream{Images: m.Selector.Images}) {
		for component, image := range s.Images {
			if registry.Split(image).Repository == repository {
				names = append(names, component)
			}
		}
	}
	if len(names) == 0 {
		return path.Base(repository)
	}
	return slices.Min(names)
}
