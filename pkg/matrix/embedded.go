package matrix

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/version"
)

const (
	// EmbeddedAnnotation is the CSV annotation in which a release carries the matrix; see [Embed].
	EmbeddedAnnotation = "olmcompat.matrix"
	embeddedSchema     = "olmcompat/embedded/v1"
	// maxEmbeddedSize is half of what the API server allows for all the annotations of an object.
	maxEmbeddedSize = 128 << 10
)

// envelope is the JSON format of an embedded matrix.
type envelope struct {
	Schema string `json:"schema"`
	// Release is the one that it was written for, and Releases are all that existed then.
	Release  string   `json:"release"`
	Releases []string `json:"releases"`
	// Adopted stands for the key published, whose path is left out. Some defaults and rules depend on it.
	Adopted bool `json:"adopted,omitempty"`
	// Matrix has the keys of a matrix file, less those in localKeys.
	Matrix json.RawMessage `json:"matrix"`
}

// localKeys holds the keys that say where the maintainer's files and images are, or how to build from them. No verdict
// depends on them. They are neither written to an embedded matrix nor read from one.
var localKeys = strings.Fields(`bundles published backports unreleased vars follow image description icon embed
	guard.image selector.tables streams.images`)

// Embedded is a matrix that came with a release. It names no bundles, so no catalog can be built from it.
type Embedded struct {
	*Matrix
	// Release is the release that it was written for.
	Release version.Version
	// Releases holds the releases that existed then. The matrix says nothing about any other.
	Releases version.Set
	// Bundle is the name of the bundle that carries it.
	Bundle string
	// Later holds the catalogs' releases that came out after it, lowest first. Only [FromCatalogs] sets it.
	Later []version.Version
}

// Embeds reports whether new releases carry the matrix. A guard implies it, unless the matrix says otherwise.
func (m *Matrix) Embeds() bool {
	if m.Embed != nil {
		return *m.Embed
	}
	return m.Guard.Runs != ""
}

// Embed returns the value of [EmbeddedAnnotation] for a release, as one line of JSON. others holds the package's other
// releases. It writes the matrix as it was read from its file, without comments and without what is about the
// maintainer's files.
func Embed(m *Matrix, release version.Version, others []version.Version) (string, error) {
	if m.root == nil {
		return "", errors.New("only a matrix that was read from a file can be embedded")
	}
	releases := append(slices.Clone(others), release)
	slices.SortStableFunc(releases, version.Compare)
	text := jsonText(envelope{
		Schema:   embeddedSchema,
		Release:  release.String(),
		Releases: slices.Compact(version.Strings(releases)),
		Adopted:  m.Published.Ref != "",
		Matrix:   json.RawMessage(portableJSON(m.root, "")),
	})
	// In a bundle template, a note that has ${NAME} would be taken for a variable.
	text = strings.ReplaceAll(text, "$", `\u0024`)
	if len(text) > maxEmbeddedSize {
		return "", diag.Unreadable(m.PositionOf("embed"),
			fmt.Sprintf("the matrix takes %d KiB as an annotation, more than the limit of %d KiB",
				len(text)>>10, maxEmbeddedSize>>10),
			"shorten its notes, remove the rows of releases that nobody runs, or write embed: false")
	}
	return text, nil
}

// jsonText encodes a value of a type that cannot fail to encode.
func jsonText[T any](value T) string {
	data, _ := yamljson.CompactJSON(value)
	return string(data)
}

// portableJSON writes the value under a dotted path of keys, with its aliases expanded. Numbers become text, so that
// 1.30 stays as it is.
func portableJSON(node *yaml.Node, path string) string {
	var parts []string
	switch node = resolveAlias(node); {
	case node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			parts = append(parts, portableJSON(item, path))
		}
		return "[" + strings.Join(parts, ",") + "]"
	case node.Kind == yaml.MappingNode:
		for _, p := range new(decoder).pairs(node) {
			inner := strings.TrimPrefix(path+"."+p.key.Value, ".")
			if !slices.Contains(localKeys, inner) && (!isIgnoredKey(p.key.Value) || path == "selector.images") {
				parts = append(parts, jsonText(p.key.Value)+":"+portableJSON(p.value, inner))
			}
		}
		return "{" + strings.Join(parts, ",") + "}"
	case isNull(node):
		return "null"
	case node.Tag == "!!bool" && (strings.EqualFold(node.Value, "true") || strings.EqualFold(node.Value, "false")):
		return strings.ToLower(node.Value)
	}
	return jsonText(node.Value)
}

// ParseEmbedded reads the value of [EmbeddedAnnotation] in the named bundle. Anybody may have written it, so it is
// held to a size, and to all the limits of a matrix file.
func ParseEmbedded(text, bundle string) (*Embedded, error) {
	if len(text) > maxEmbeddedSize {
		return nil, fmt.Errorf("it is larger than the limit of %d KiB", maxEmbeddedSize>>10)
	}
	var header struct{ Schema string }
	if json.Unmarshal([]byte(text), &header) == nil && header.Schema != embeddedSchema {
		return nil, fmt.Errorf("it has the unknown format %.80q", header.Schema)
	}
	var stored envelope
	if err := json.Unmarshal([]byte(text), &stored); err != nil {
		return nil, err
	}
	var releases []version.Version
	for _, name := range append(stored.Releases, stored.Release) {
		release, err := version.Parse(name)
		if err != nil {
			return nil, fmt.Errorf("one of its releases: %w", err)
		}
		releases = append(releases, release)
	}
	d := decoder{file: "the matrix in " + bundle, isEmbedded: true}
	if stored.Adopted {
		d.record = Source{Ref: "the published catalog"}
	}
	root, err := fileio.ParseYAMLDocument(stored.Matrix, d.file)
	if err == nil {
		root, err = fileio.ParseYAMLDocument([]byte(portableJSON(root, "")), d.file)
	}
	if err != nil {
		return nil, errors.New(diag.FindingsOf(err, d.file)[0].Message)
	}
	m := d.matrix(root)
	if len(d.problems) > 0 {
		return nil, errors.New(d.problems[0].Message)
	}
	return &Embedded{
		Matrix:   m,
		Release:  releases[len(releases)-1],
		Releases: version.Of(releases...),
		Bundle:   bundle,
	}, nil
}

// IsFor reports whether the matrix was written for a release, and did not only come along when its bundle was copied.
// As with a guard table, a release candidate or a rebuild may be made from the bundle of its release.
func (e *Embedded) IsFor(release version.Version) bool {
	return version.Core(e.Release).EQ(version.Core(release))
}

// AgreesWith reports whether another matrix says the same about the given releases. Rows for other releases, and
// what serves only to build catalogs, make no difference.
func (e *Embedded) AgreesWith(m *Matrix, releases []version.Version) bool {
	differs := func(release version.Version) bool {
		_, wasWithdrawn := e.Withdrawn(release)
		_, isWithdrawn := m.Withdrawn(release)
		return wasWithdrawn != isWithdrawn || GuardTable(e.Matrix, release) != GuardTable(m, release)
	}
	return e.EOL.Equal(m.EOL) && e.Deprecated == m.Deprecated && e.OLM == m.OLM &&
		!slices.ContainsFunc(releases, differs)
}
