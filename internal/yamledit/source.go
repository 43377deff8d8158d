package yamledit

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// source finds where nodes lie in the original text. The parser gives only
// where each begins. A wrong answer is caught when the result is parsed, so
// the methods need only stay within the text.
type source struct {
	text   string
	isJSON bool
	// was holds each parsed node as it was parsed.
	was map[*yaml.Node]yaml.Node
	// offsets holds the offset of each character, and lines the first character of each line.
	offsets, lines []int32
}

func isBlock(node *yaml.Node) bool { return node.Style&yaml.FlowStyle == 0 && len(node.Content) > 0 }

func isBlockScalar(node yaml.Node) bool { return node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

func (s *source) cut(from, to int) string {
	to = min(to, len(s.text))
	return s.text[min(from, to):to]
}

func (s *source) at(offset int, characters string) bool {
	return offset < len(s.text) && strings.IndexByte(characters, s.text[offset]) >= 0
}

// start is where a node begins, its anchor and tag included.
func (s *source) start(node *yaml.Node) int {
	if s.lines == nil {
		s.index()
	}
	was := s.was[node]
	if was.Line > len(s.lines) {
		return len(s.text)
	}
	return int(s.offsets[min(int(s.lines[was.Line-1])+was.Column-1, len(s.offsets)-1)])
}

// jsonEscape matches an escaped backslash, or in its group an escape that
// reaches the YAML parser spelt out, and so takes one column.
var jsonEscape = regexp.MustCompile(`^\\(?:\\|(/|u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}))`)

func (s *source) index() {
	s.offsets, s.lines = make([]int32, 0, len(s.text)+1), []int32{0}
	escapeEnd, oneColumn := 0, false
	for offset, r := range s.text {
		if offset < escapeEnd && oneColumn {
			continue
		}
		if s.isJSON && r == '\\' && offset >= escapeEnd {
			if match := jsonEscape.FindStringSubmatch(s.text[offset:]); match != nil {
				escapeEnd, oneColumn = offset+len(match[0]), match[1] != ""
			}
		}
		s.offsets = append(s.offsets, int32(offset))
		if r == '\n' || r == '\u0085' || r == '\u2028' || r == '\u2029' {
			s.lines = append(s.lines, int32(len(s.offsets)))
		}
	}
	s.offsets = append(s.offsets, int32(len(s.text)))
}

// body is where a node begins after its anchor and tag.
func (s *source) body(node *yaml.Node) int {
	offset, was := s.start(node), s.was[node]
	if was.Kind == yaml.MappingNode && !s.at(offset, "{") && isBlock(&was) {
		return s.start(was.Content[0])
	}
	for s.at(offset, "&!") {
		for offset < len(s.text) && !s.at(offset, " \t\n,]}") {
			offset++
		}
		if next := s.skip(offset); was.Kind != yaml.ScalarNode || was.Value != "" || was.Style&^yaml.TaggedStyle != 0 {
			offset = next
		}
	}
	return offset
}

// skip passes white space and comments.
func (s *source) skip(offset int) int {
	for s.at(offset, " \t\n#") {
		if s.text[offset] == '#' {
			offset = s.lineEnd(offset)
		} else {
			offset++
		}
	}
	return offset
}

func (s *source) lineStart(offset int) int { return strings.LastIndexByte(s.cut(0, offset), '\n') + 1 }

func (s *source) lineEnd(offset int) int {
	if i := strings.IndexByte(s.cut(offset, len(s.text)), '\n'); i >= 0 {
		return offset + i
	}
	return len(s.text)
}

// indent is the spaces that reach as far as offset does in its line.
func (s *source) indent(offset int) string {
	return strings.Repeat(" ", utf8.RuneCountInString(s.cut(s.lineStart(offset), offset)))
}

// end is where a node ends. A block takes the rest of its last line.
func (s *source) end(node *yaml.Node) int {
	was := s.was[node]
	switch {
	case was.Kind == yaml.AliasNode:
		return s.start(node) + len("*") + len(was.Value)
	case was.Kind == yaml.ScalarNode:
		return s.scalarEnd(was, s.body(node))
	case isBlock(&was):
		return s.lineEnd(s.end(was.Content[len(was.Content)-1]))
	}
	offset := s.body(node) + 1
	if len(was.Content) > 0 {
		last := s.end(was.Content[len(was.Content)-1])
		if !s.at(offset-1, "[{") { // a lone pair in a list: [a: b]
			return last
		}
		offset = last
	}
	for offset = s.skip(offset); s.at(offset, ",:"); {
		offset = s.skip(offset + 1)
	}
	return offset + 1
}

func (s *source) scalarEnd(was yaml.Node, offset int) int {
	switch {
	case isBlockScalar(was):
		return s.lineEnd(s.past(was.Value, s.lineEnd(offset)))
	case was.Style&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle) == 0:
		return s.past(was.Value, offset)
	}
	quote := s.cut(offset, offset+1)
	for offset++; offset < len(s.text); offset++ {
		switch {
		case quote == `"` && s.at(offset, `\`), quote == "'" && s.cut(offset, offset+2) == "''":
			offset++
		case s.at(offset, quote):
			return offset + 1
		}
	}
	return len(s.text)
}

// past finds the end of unescaped text, in which only white space can differ from value.
func (s *source) past(value string, offset int) int {
	for _, word := range strings.Fields(value) {
		rest := strings.TrimLeftFunc(s.cut(offset, len(s.text)), unicode.IsSpace)
		offset = len(s.text) - len(rest) + len(word)
	}
	return offset
}
