package scaffold

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/version"
)

const (
	placeholderImage = "registry.example.com/{package}-bundle:v{version}"
)

// draft is the matrix being written. Each row is the text of a list item.
type draft struct {
	file, pkg, image string
	bundles          []string
	operand          axis.Axis
	field            string
	// guessesGrain is set if none was asked for.
	guessesGrain bool
	// support holds the rows about the operand, and platforms the others.
	support, platforms, streams []string
	installs, integer           bool
	suppliesDefault             bool
	kinds                       []string
	// follows is what the matrix follows, and images each component and its default image in turn.
	follows, images []string
	// proposedAvoid is what only a note asks for. It is written as a comment.
	proposedAvoid  version.Set
	eol            version.Set
	channels       []string
	defaultChannel string
	deprecated     string
	// published, targets and unlisted are for a package that is adopted.
	published    string
	targets      []string
	unlisted     []version.Version
	addsChannels bool
	notes        []diag.Finding
}

func newDraft(opts Options, h history, t tables) *draft {
	d := &draft{
		pkg:          h.pkg,
		notes:        slices.Clone(h.warnings),
		field:        cmp.Or(strings.TrimPrefix(opts.Field, "."), matrix.DefaultField),
		operand:      opts.Operand,
		guessesGrain: opts.Operand.By == "",
	}
	usual := axis.Builtin(cmp.Or(strings.ToLower(d.operand.Name), axis.Istio))
	d.operand.Name, d.operand.Title, d.operand.By, d.operand.Step = usual.Name, cmp.Or(
		d.operand.Title,
		usual.Title,
	), cmp.Or(
		d.operand.By,
		usual.By,
	), usual.Step
	d.file = cmp.Or(opts.File, filepath.Join(matrix.Folder, h.pkg+".yaml"))
	for _, ref := range h.refs {
		d.bundles = append(d.bundles, textutil.YAMLFlowScalar(d.relativeIfLocal(ref)))
	}
	if len(d.bundles) == 0 && !h.adopted && t.template == nil {
		d.bundles = []string{textutil.YAMLFlowScalar(d.relative(defaultBundles))}
		d.todo("no bundles were given", "point bundles at the package's bundles")
	}
	if d.image = cmp.Or(opts.Image, publishedImage(h)); d.image == "" {
		d.image = strings.ReplaceAll(placeholderImage, "{package}", h.pkg)
		d.todo("image is a placeholder", "set it to where the bundle images are pushed")
	}
	return d
}

// declares reports whether the matrix needs axes.
func (d *draft) declares() bool { return d.operand != axis.Builtin(axis.Istio) }

// unless gives text, or "" if it is the usual one.
func unless[T ~string](text, usual T) string {
	if text == usual {
		return ""
	}
	return textutil.YAMLFlowScalar(string(text))
}

func (d *draft) relativeIfLocal(ref string) string {
	path, _, _ := strings.Cut(ref, published.Placeholder)
	if _, err := os.Stat(cmp.Or(path, ".")); err != nil {
		return ref
	}
	return d.relative(ref)
}

// relative gives a path as the matrix needs it. ".." is resolved by name when
// the matrix is read, so links are not followed here either.
func (d *draft) relative(path string) string {
	from, fromErr := filepath.Abs(filepath.Dir(d.file))
	to, toErr := filepath.Abs(path)
	if fromErr == nil && toErr == nil {
		if relative, err := filepath.Rel(
			from,
			to,
		); err == nil &&
			(!filepath.IsAbs(path) || !strings.HasPrefix(relative, filepath.Join("..", ".."))) {
			path = relative
		}
	}
	return filepath.ToSlash(path)
}

// publishedImage infers the pattern from the newest published bundle.
func publishedImage(h history) string {
	for _, release := range slices.Backward(h.releases) {
		var image string
		if release.Pinned != "" {
			image = release.Image
		} else if i := slices.IndexFunc(cmp.Or(h.published, &fbc.Catalog{}).Bundles, func(b fbc.Bundle) bool { return b.Name == release.Name }); i >= 0 && h.adopted {
			image = h.published.Bundles[i].Image
		}
		if image, _, _ = strings.Cut(image, "@"); image == "" {
			continue
		}
		if stem, tagged := strings.CutSuffix(image, release.Version.String()); tagged {
			return stem + "{version}"
		}
		if colon := strings.LastIndex(image, ":"); colon > strings.LastIndex(image, "/") {
			image = image[:colon]
		}
		return image + ":v{version}"
	}
	return ""
}

func (d *draft) todo(message, hint string) {
	d.notes = append(
		d.notes,
		diag.Finding{Severity: diag.Info, Message: message, Hint: hint, Position: diag.Position{File: d.file}},
	)
}

func notCarried(at diag.Position, message, hint string) diag.Finding {
	return diag.Finding{Rule: diag.RuleNotCarried, Severity: diag.Warning, Message: message, Hint: hint, Position: at}
}

// row makes a one-line mapping of keys and quoted values, less the empty values.
func row(keysAndValues ...string) string {
	var entries []string
	for pair := range slices.Chunk(keysAndValues, 2) {
		if pair[1] != "" && pair[1] != `""` {
			entries = append(entries, pair[0]+": "+pair[1])
		}
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

func (d *draft) selector() (lines []string) {
	if d.field != matrix.DefaultField {
		lines = append(lines, "field: "+textutil.YAMLFlowScalar(d.field))
	}
	if d.integer && len(d.streams) > 0 {
		lines = append(lines, "type: integer")
	}
	if d.installs && !d.declares() {
		lines = append(lines, "installsIstio: true")
	}
	if len(d.images) > 0 {
		lines = append(lines, "images: "+row(d.images...))
	}
	if d.suppliesDefault {
		lines = append(lines, "defaultFrom: selector")
	}
	if len(d.kinds) > 0 {
		lines = append(lines, "kinds:\n    - "+strings.Join(d.kinds, "\n    - "))
	}
	return lines
}

func (d *draft) text() []byte {
	var b strings.Builder
	list := func(heading, bullet string, rows []string) {
		if len(rows) > 0 {
			b.WriteString(heading + "\n" + bullet + strings.Join(rows, "\n"+bullet) + "\n")
		}
	}
	fmt.Fprintf(&b, "schema: %s\npackage: %s\n", matrix.Schema, textutil.YAMLFlowScalar(d.pkg))
	if bundles := strings.Join(d.bundles, ", "); bundles != "" {
		fmt.Fprintf(&b, textutil.Plural(len(d.bundles), "bundles: %s\n", "bundles: [%s]\n"), bundles)
	}
	fmt.Fprintf(&b, "image: %s\n", textutil.YAMLFlowScalar(d.image))
	if d.published != "" {
		fmt.Fprintf(
			&b,
			"# What is here stays as it is, and new releases are linked in the same way.\npublished: %s\n",
			d.published,
		)
	}
	if d.deprecated != "" {
		fmt.Fprintf(&b, "deprecated: %s\n", textutil.YAMLFlowScalar(d.deprecated))
	}
	if usual := axis.Builtin(d.operand.Name); d.declares() {
		list(
			"\naxes:",
			"  - ",
			[]string{row("name", textutil.YAMLFlowScalar(d.operand.Name), "title", unless(d.operand.Title, usual.Title),
				"by", unless(d.operand.By, usual.By), "installs", map[bool]string{true: "true"}[d.installs])},
		)
	}
	fmt.Fprintf(&b, "\n# What each release works with while %s is unset.\n", textutil.EscapeLine(d.field))
	if list("support:", "  - ", slices.Concat(d.support, d.platforms)); len(d.support)+len(d.platforms) == 0 {
		b.WriteString("# support:\n")
	}
	if len(d.support) == 0 {
		fmt.Fprintf(
			&b,
			"#   - {%s: %q, operator: \"1.0+\"}\n",
			textutil.EscapeLine(d.operand.Name),
			d.operand.ExampleLine(),
		)
	}
	list("\n# What "+textutil.EscapeLine(d.field)+" can be set to, and in which releases.\nstreams:", "  - ", d.streams)
	list("\nselector:", "  ", d.selector())
	if len(d.unlisted) > 0 {
		fmt.Fprintf(&b, "\navoid:\n  - {operator: %q, note: No published channel has it.}\n", version.Of(d.unlisted...))
	}
	if !d.proposedAvoid.IsEmpty() {
		fmt.Fprintf(
			&b,
			"\n# The imported notes advise against these releases. To withdraw them:\n# avoid:\n#   - {operator: %q}\n",
			d.proposedAvoid,
		)
	}
	if !d.eol.IsEmpty() {
		fmt.Fprintf(&b, "\n# %s %ss whose channels are deprecated.\neol: %q\n", d.operand.Title, d.operand.By, d.eol)
	}
	list("\nchannels:", "  - ", d.channels)
	fmt.Fprintf(&b, "defaultChannel: %s\n", textutil.YAMLFlowScalar(d.defaultChannel))
	list("\ntargets:", "  - ", d.targets)
	return []byte(b.String())
}
