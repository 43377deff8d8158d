package scaffold

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// render returns the text of the matrix, without the parts that [builder.appendSources] and
// [imports.lifecycleYAML] add.
func (b *builder) render() []byte {
	var out bytes.Buffer
	writeList := func(heading, bullet string, rows []string) {
		if len(rows) > 0 {
			out.WriteString(heading + "\n" + bullet + strings.Join(rows, "\n"+bullet) + "\n")
		}
	}
	fmt.Fprintf(&out, "schema: %s\npackage: %s\n", matrix.Schema, scalar(b.pkg))
	if len(b.bundles) > 0 {
		fmt.Fprintf(&out, "bundles: %s\n", scalarOrList(b.bundles))
	}
	fmt.Fprintf(&out, "image: %s\n", scalar(b.image))
	if b.published != "" {
		out.WriteString("# What is here stays as it is, and new releases are linked in the same way.\n")
		fmt.Fprintf(&out, "published: %s\n", b.published)
	}
	out.WriteString("# Each new release carries this matrix in its CSV, so that administrators get its verdicts.\n")
	if !b.embeds {
		out.WriteString("# ")
	}
	out.WriteString("embed: true\n")
	if b.deprecated != "" {
		fmt.Fprintf(&out, "deprecated: %s\n", scalar(b.deprecated))
	}
	if b.declaresOperand() {
		writeList("\naxes:", "  - ", []string{b.operandRow()})
	}

	field := textutil.EscapeLine(b.field)
	writeList("\n# Where each bundle lists its versions. 'olmcompat release' and 'sync' write support from there.\n"+
		"supportFrom:", "  - ", b.supportFrom)
	if b.readsOperand {
		out.WriteString("\n# What each release can install, and where it runs.\n")
	} else {
		fmt.Fprintf(&out, "\n# What each release works with while %s is unset.\n", field)
	}
	support := slices.Concat(b.support, b.platformSupport)
	writeList("support:", "  - ", support)
	if len(support) == 0 {
		out.WriteString("# support:\n")
	}
	if len(b.support) == 0 {
		fmt.Fprintf(&out, "#   - {%s: %q, operator: \"1.0+\"}\n",
			textutil.EscapeLine(b.operand.Name), b.operand.ExampleLine())
	}
	writeList("\n# What "+field+" can be set to, and in which releases.\nstreams:", "  - ", b.streams)
	writeList("\nselector:", "  ", b.selectorLines())

	if b.unlisted != "" {
		fmt.Fprintf(&out, "\navoid:\n  - {operator: %q, note: No published channel has it.}\n", b.unlisted)
	}
	if !b.proposedAvoid.IsEmpty() {
		out.WriteString("\n# The imported notes advise against these releases. To withdraw them:\n")
		fmt.Fprintf(&out, "# avoid:\n#   - {operator: %q}\n", b.proposedAvoid)
	}
	if !b.eol.IsEmpty() {
		fmt.Fprintf(&out, "\n# %s %ss whose channels are deprecated.\neol: %q\n", b.operand.Title, b.operand.By, b.eol)
	}
	writeList("\nchannels:", "  - ", b.channels)
	fmt.Fprintf(&out, "defaultChannel: %s\n", scalar(b.defaultChannel))
	writeList("\ntargets:", "  - ", b.targets)
	return out.Bytes()
}

// operandRow returns the operand's row in axes, with only what differs from the built-in axis.
func (b *builder) operandRow() string {
	builtin := axis.Builtin(b.operand.Name)
	return flowMapping(
		"name", scalar(b.operand.Name),
		"title", scalarUnlessDefault(b.operand.Title, builtin.Title),
		"by", scalarUnlessDefault(b.operand.By, builtin.By),
		"installs", boolUnlessDefault(b.installs, false),
	)
}

// selectorLines returns the keys of the matrix's selector that differ from their defaults.
func (b *builder) selectorLines() (lines []string) {
	if b.field != matrix.DefaultField {
		lines = append(lines, "field: "+scalar(b.field))
	}
	if b.integer && len(b.streams) > 0 {
		lines = append(lines, "type: integer")
	}
	if b.installs && !b.declaresOperand() {
		lines = append(lines, "installsIstio: true")
	}
	if len(b.defaultImages) > 0 {
		lines = append(lines, "images: "+flowMapping(b.defaultImages...))
	}
	if b.suppliesDefault {
		lines = append(lines, "defaultFrom: selector")
	}
	if len(b.kinds) > 0 {
		lines = append(lines, "kinds:\n    - "+strings.Join(b.kinds, "\n    - "))
	}
	return lines
}
