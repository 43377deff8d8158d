package lint

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/version"
)

const waiversSchema = "olmcompat/waivers/v1"

// readOptional reads the named file, which must exist. If none is named it reads the usual
// one, and returns nil if that does not exist.
func readOptional(named, usual string, limit int64) ([]byte, error) {
	if _, err := os.Lstat(usual); named == "" && os.IsNotExist(err) {
		return nil, nil
	}
	return fileio.ReadFile(cmp.Or(named, usual), limit)
}

func loadWaivers(file string) (waivers, error) {
	data, err := readOptional(file, WaiversFile, fileio.MaxMatrixSize)
	if data == nil {
		return waivers{file: fmt.Sprintf("%s (schema: %s)", WaiversFile, waiversSchema)}, err
	}
	return parseWaivers(data, cmp.Or(file, WaiversFile))
}

// waiverParser collects all the problems of a file of waivers, each with its line.
type waiverParser struct {
	file     string
	problems []diag.Finding
}

func parseWaivers(data []byte, file string) (waivers, error) {
	root, err := fileio.ParseYAMLDocument(data, file)
	if err != nil {
		return waivers{}, err
	}
	p := waiverParser{file: file}
	ws := waivers{file: file}
	fields := p.fields(root, "schema", "waivers")
	if p.text(fields["schema"]) != waiversSchema {
		message := "this version of olmcompat reads only waivers of schema " + waiversSchema
		p.fail(cmp.Or(fields["schema"], root), message, "start the file with schema: "+waiversSchema)
	}
	switch list := fields["waivers"]; {
	case list == nil || list.Tag == "!!null":
	case list.Kind != yaml.SequenceNode:
		p.fail(list, "waivers must be a list", `start each waiver with "- "`)
	default:
		for _, node := range list.Content {
			ws.list = append(ws.list, p.waiver(node))
		}
	}
	if len(p.problems) > 0 {
		diag.Sort(p.problems)
		return waivers{}, &diag.InputError{Findings: p.problems}
	}
	return ws, nil
}

func (p *waiverParser) waiver(node *yaml.Node) waiver {
	fields := p.fields(node, "rule", "package", "channel", "versions", "message", "reason")
	w := waiver{
		rule:     p.text(fields["rule"]),
		pkg:      p.pattern(fields["package"]),
		channel:  p.pattern(fields["channel"]),
		versions: p.versionSet(fields["versions"]),
		message:  p.text(fields["message"]),
		reason:   p.text(fields["reason"]),
		at:       diag.Position{File: p.file, Line: node.Line},
	}
	if strings.TrimSpace(w.reason) == "" {
		p.fail(node, "this waiver has no reason", "add reason, saying why the fault is acceptable")
	}
	var names []string
	for _, r := range Rules() {
		names = append(names, r.Name)
	}
	switch {
	case !slices.Contains(names, w.rule):
		hint := didYouMean(w.rule, names, "set rule to the name in brackets after the finding")
		p.fail(node, fmt.Sprintf("there is no rule %q", w.rule), hint)
	case !canSuppress(w.rule):
		p.fail(node, w.rule+" cannot be waived", "correct the file that it is about")
	}
	return w
}

func didYouMean(typed string, known []string, otherwise string) string {
	if meant := textutil.Closest(typed, known); meant != "" {
		return fmt.Sprintf("did you mean %q?", meant)
	}
	return otherwise
}

// fields returns a mapping's values by key, and reports the keys that are unknown or repeated.
func (p *waiverParser) fields(node *yaml.Node, known ...string) map[string]*yaml.Node {
	fields := map[string]*yaml.Node{}
	keys := "the keys are " + strings.Join(known, ", ")
	node = cmp.Or(node.Alias, node)
	if node.Kind != yaml.MappingNode {
		p.fail(node, "expected keys and values here", keys)
		return fields
	}
	for i := 0; i < len(node.Content); i += 2 {
		switch key, value := node.Content[i], node.Content[i+1]; {
		case !slices.Contains(known, key.Value):
			p.fail(key, fmt.Sprintf("unknown key %q", key.Value), didYouMean(key.Value, known, keys))
		case fields[key.Value] != nil:
			p.fail(key, key.Value+" is set twice", "keep one")
		default:
			fields[key.Value] = cmp.Or(value.Alias, value)
		}
	}
	return fields
}

func (p *waiverParser) text(node *yaml.Node) string {
	if node == nil || node.Tag == "!!null" {
		return ""
	}
	if node.Kind != yaml.ScalarNode {
		p.fail(node, "expected text here", "write one waiver for each value")
	}
	return node.Value
}

func (p *waiverParser) pattern(node *yaml.Node) string {
	text := p.text(node)
	if _, err := path.Match(text, ""); err != nil {
		p.fail(node, fmt.Sprintf("%q is not a name or a pattern", text), "use * for any text")
	}
	return text
}

// versionSet parses a version set, or a list of them. It returns nil if the key is absent.
func (p *waiverParser) versionSet(node *yaml.Node) *version.Set {
	if node == nil {
		return nil
	}
	items := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		items = node.Content
	}
	var parts []string
	for _, item := range items {
		parts = append(parts, p.text(cmp.Or(item.Alias, item)))
	}
	set, err := version.ParseSet(strings.Join(parts, ","))
	if err != nil {
		p.fail(node, err.Error(), `write versions as in a matrix, such as "1.0..1.4, 2.0.1"`)
	}
	return &set
}

func (p *waiverParser) fail(node *yaml.Node, message, hint string) {
	err := diag.Unreadable(diag.Position{File: p.file, Line: node.Line}, message, hint)
	p.problems = append(p.problems, diag.FindingsOf(err, p.file)...)
}
