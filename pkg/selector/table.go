package selector

import (
	"encoding/json"
	"fmt"
	"strings"
)

// The format versions of a [Table].
const (
	// Schema is the format of a table whose operand is Istio.
	Schema = "olmcompat/streams/v1"
	// SchemaV2 is the format of a table for any other operand, which [Table.Operand] describes.
	SchemaV2 = "olmcompat/streams/v2"
)

// Default is the value of spec.version that always means the release's default stream.
const Default = "default"

// DefaultVariables is the [Table.Variables] of a table that gives none.
const DefaultVariables = "RELATED_IMAGE_{component}_{stream}"

// Policy says what an unset spec.version means once something is running.
type Policy string

const (
	// Follow moves to the default stream of each new operator release.
	Follow Policy = "follow"
	// Keep stays on the running stream until the user sets spec.version.
	Keep Policy = "keep"
)

// Table is what one operator release can install. Its methods change nothing,
// so it is safe for concurrent use.
type Table struct {
	Schema string `json:"schema"`
	// Operator is the release that the table belongs to.
	Operator string `json:"operator"`
	// Default names the stream that "default" means.
	Default string `json:"default"`
	// Unset is [Follow] if empty.
	Unset Policy `json:"unset,omitempty"`
	// NewestIstio is the newest minor version of Istio that the table knows. A later version
	// is untested if a stream's range holds it. If it is empty, every version is untested.
	NewestIstio string `json:"newestIstio,omitempty"`
	// Operand is set in a table of [SchemaV2], and only there.
	Operand *Operand `json:"operand,omitempty"`
	// Variables is the pattern of the variables that override images; see [Table.Variable].
	Variables string `json:"variables,omitempty"`
	// Streams are listed newest first.
	Streams []Stream `json:"streams"`
}

// Operand describes the software that a table's streams work with, if that is not Istio.
type Operand struct {
	Name string `json:"name"`
	// Title is its name for people.
	Title string `json:"title"`
	// By is "minor" or "major": how exact a version of it must be.
	By string `json:"by"`
	// Installs says that each stream installs the version that it works with.
	Installs bool `json:"installs,omitempty"`
	// Newest is the newest minor or major version that the table knows. A later version
	// is untested if a stream's range holds it. If it is empty, every version is untested.
	Newest string `json:"newest,omitempty"`
}

// operand returns the table's operand, which is Istio in a table of the first format.
func (t *Table) operand() Operand {
	if t.Operand != nil {
		return *t.Operand
	}
	return Operand{Name: istio.Name, Title: istio.Title, Newest: t.NewestIstio}
}

var istio = Operand{Name: "istio", Title: "Istio"}

// Stream is one value of spec.version.
type Stream struct {
	Name string `json:"name"`
	// Ref makes it an alias of the stream with that name.
	Ref string `json:"ref,omitempty"`
	// Retired marks a value that is valid input but that this release cannot install.
	Retired bool `json:"retired,omitempty"`
	// Istio is what it works with, such as "1.22..1.24, 1.26.1, 1.28+".
	Istio string `json:"istio,omitempty"`
	// Works takes the place of Istio in a table of [SchemaV2].
	Works string `json:"works,omitempty"`
	// Images maps each component to its image.
	Images map[string]string `json:"images,omitempty"`
	// NotFor lists the kinds that do not accept it.
	NotFor []string `json:"notFor,omitempty"`
	// Maturity is a mark such as "alpha".
	Maturity string `json:"maturity,omitempty"`
	Note     string `json:"note,omitempty"`
}

// works returns the operand's versions that the stream works with. Only one of the two fields is set.
func (s Stream) works() string { return s.Istio + s.Works }

// Parse reads and validates a table that is stored as JSON.
func Parse(data []byte) (*Table, error) {
	var t Table
	if err := json.Unmarshal(data, &t); err != nil {
		return nil, fmt.Errorf("cannot read the stream table: %w", err)
	}
	if err := t.Validate(); err != nil {
		return nil, err
	}
	return &t, nil
}

// Validate reports the first thing that is wrong with the table.
func (t *Table) Validate() error {
	if t.Schema != Schema && t.Schema != SchemaV2 {
		return fmt.Errorf("the stream table has schema %q, and this selector reads %q and %q",
			t.Schema, Schema, SchemaV2)
	}
	if (t.Operand != nil) != (t.Schema == SchemaV2) {
		return fmt.Errorf("a stream table has an operand if, and only if, its schema is %q", SchemaV2)
	}
	if t.Unset != "" && t.Unset != Follow && t.Unset != Keep {
		return fmt.Errorf("the stream table's unset is %q, not %q or %q", t.Unset, Follow, Keep)
	}
	if _, err := parseRanges(t.operand().Newest); err != nil {
		return fmt.Errorf("the stream table's newest version: %w", err)
	}
	byName := make(map[string]Stream, len(t.Streams))
	for _, s := range t.Streams {
		if _, repeated := byName[s.Name]; repeated || s.Name == "" {
			return fmt.Errorf("the stream table has an empty or repeated name, %q", s.Name)
		}
		if _, err := parseRanges(s.works()); err != nil {
			return fmt.Errorf("stream %s: %w", s.Name, err)
		}
		byName[s.Name] = s
	}
	for _, s := range t.Streams {
		if target, found := byName[s.Ref]; s.Ref != "" && (!found || target.Ref != "" || target.Retired) {
			return fmt.Errorf("alias %s refers to %q, which is not a stream that can be installed", s.Name, s.Ref)
		}
	}
	if s, found := byName[t.Default]; !found || s.Retired {
		return fmt.Errorf("the default, %q, is not a stream that can be installed", t.Default)
	}
	return nil
}

// Variable names the environment variable that overrides a component's image
// in a stream. It fills in {component} and {stream}, or {COMPONENT} and
// {STREAM} in capitals, with "_" for all but letters and digits.
func (t *Table) Variable(component, stream string) string {
	pattern := t.Variables
	if pattern == "" {
		pattern = DefaultVariables
	}
	component, stream = variablePart(component), variablePart(stream)
	return strings.NewReplacer(
		"{component}", component, "{COMPONENT}", strings.ToUpper(component),
		"{stream}", stream, "{STREAM}", strings.ToUpper(stream),
	).Replace(pattern)
}

// variablePart replaces everything but letters and digits with "_".
func variablePart(name string) string {
	return strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' {
			return r
		}
		return '_'
	}, name)
}

func (t *Table) stream(name string) (Stream, bool) {
	for _, s := range t.Streams {
		if s.Name == name {
			return s, true
		}
	}
	return Stream{}, false
}

// target returns the stream that an alias refers to, or s itself if it is not an alias.
func (t *Table) target(s Stream) Stream {
	if s.Ref != "" {
		s, _ = t.stream(s.Ref)
	}
	return s
}

// Accepts reports whether a kind of custom resource may name the stream.
func (s Stream) Accepts(kind string) bool {
	for _, excluded := range s.NotFor {
		if excluded == kind {
			return false
		}
	}
	return true
}
