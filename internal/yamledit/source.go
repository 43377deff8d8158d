package yamledit

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// source finds the byte offsets of nodes in the original text. The parser gives only
// the line and column where each begins. [File.Bytes] catches a wrong offset when it
// parses the result, so on unusual input these methods need only stay within the text.
type source struct {
	text   string
	isJSON bool
	// original holds a copy of each node as it was parsed.
	original map[*yaml.Node]yaml.Node
	// offsets holds the byte offset of each character, and lines holds the index
	// in offsets of each line's first character. They are built on first use.
	offsets, lines []int32
}

// isBlock reports whether a node is a mapping or list that is written without braces or brackets.
func isBlock(node *yaml.Node) bool { return node.Style&yaml.FlowStyle == 0 && len(node.Content) > 0 }

func isBlockScalar(node yaml.Node) bool { return node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

// slice returns the text between two offsets, which may be out of range.
func (s *source) slice(from, to int) string {
	to = min(to, len(s.text))
	return s.text[min(from, to):to]
}

// isOneOf reports whether the byte at offset is one of the characters.
func (s *source) isOneOf(offset int, characters string) bool {
	return offset < len(s.text) && strings.IndexByte(characters, s.text[offset]) >= 0
}

// start returns the offset where a node begins, including its anchor and tag.
func (s *source) start(node *yaml.Node) int {
	if s.lines == nil {
		s.buildIndex()
	}
	was := s.original[node]
	if was.Line > len(s.lines) {
		return len(s.text)
	}
	return int(s.offsets[min(int(s.lines[was.Line-1])+was.Column-1, len(s.offsets)-1)])
}

// jsonEscape matches an escaped backslash or, in its group, an escaped slash or surrogate pair.
// Those two are decoded before JSON reaches the YAML parser, which counts each as one column.
var jsonEscape = regexp.MustCompile(`^\\(?:\\|(/|u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}))`)

// buildIndex fills offsets and lines, counting lines and columns as the YAML parser does.
func (s *source) buildIndex() {
	s.offsets = make([]int32, 0, len(s.text)+1)
	s.lines = []int32{0}
	escapeEnd, oneColumn := 0, false
	for offset, r := range s.text {
		if offset < escapeEnd && oneColumn {
			continue
		}
		if s.isJSON && r == '\\' && offset >= escapeEnd {
			if match := jsonEscape.FindStringSubmatch(s.text[offset:]); match != nil {
				escapeEnd = offset + len(match[0])
				oneColumn = match[1] != ""
			}
		}
		s.offsets = append(s.offsets, int32(offset))
		if r == '\n' || r == '\u0085' || r == '\u2028' || r == '\u2029' {
			s.lines = append(s.lines, int32(len(s.offsets)))
		}
	}
	s.offsets = append(s.offsets, int32(len(s.text)))
}

// contentStart returns the offset where a node begins after its anchor and tag.
func (s *source) contentStart(node *yaml.Node) int {
	offset := s.start(node)
	was := s.original[node]
	if was.Kind == yaml.MappingNode && !s.isOneOf(offset, "{") && isBlock(&was) {
		return s.start(was.Content[0])
	}
	for s.isOneOf(offset, "&!") {
		for offset < len(s.text) && !s.isOneOf(offset, " \t\n,]}") {
			offset++
		}
		// An empty scalar without quotes has no text, so whatever follows belongs to the next node.
		hasNoText := was.Kind == yaml.ScalarNode && was.Value == "" && was.Style&^yaml.TaggedStyle == 0
		if !hasNoText {
			offset = s.skipBlanks(offset)
		}
	}
	return offset
}

// skipBlanks returns the first offset, from the given one on, that is not white space or in a comment.
func (s *source) skipBlanks(offset int) int {
	for s.isOneOf(offset, " \t\n#") {
		if s.text[offset] == '#' {
			offset = s.lineEnd(offset)
		} else {
			offset++
		}
	}
	return offset
}

func (s *source) lineStart(offset int) int {
	return strings.LastIndexByte(s.slice(0, offset), '\n') + 1
}

func (s *source) lineEnd(offset int) int {
	if i := strings.IndexByte(s.slice(offset, len(s.text)), '\n'); i >= 0 {
		return offset + i
	}
	return len(s.text)
}

// indent returns one space for each character before offset in its line.
func (s *source) indent(offset int) string {
	return strings.Repeat(" ", utf8.RuneCountInString(s.slice(s.lineStart(offset), offset)))
}

// end returns the offset just after a node. A block mapping or list includes the rest of its last line.
func (s *source) end(node *yaml.Node) int {
	was := s.original[node]
	switch {
	case was.Kind == yaml.AliasNode:
		return s.start(node) + len("*") + len(was.Value)
	case was.Kind == yaml.ScalarNode:
		return s.scalarEnd(was, s.contentStart(node))
	case isBlock(&was):
		return s.lineEnd(s.end(was.Content[len(was.Content)-1]))
	}
	offset := s.contentStart(node) + 1
	if len(was.Content) > 0 {
		last := s.end(was.Content[len(was.Content)-1])
		if !s.isOneOf(offset-1, "[{") { // a lone pair in a list: [a: b]
			return last
		}
		offset = last
	}
	for offset = s.skipBlanks(offset); s.isOneOf(offset, ",:"); {
		offset = s.skipBlanks(offset + 1)
	}
	return offset + 1
}

// scalarEnd returns the offset just after a scalar whose content starts at offset.
func (s *source) scalarEnd(was yaml.Node, offset int) int {
	switch {
	case isBlockScalar(was):
		return s.lineEnd(s.endOfWords(was.Value, s.lineEnd(offset)))
	case was.Style&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle) == 0:
		return s.endOfWords(was.Value, offset)
	}
	quote := s.slice(offset, offset+1)
	for offset++; offset < len(s.text); offset++ {
		switch {
		case quote == `"` && s.isOneOf(offset, `\`), quote == "'" && s.slice(offset, offset+2) == "''":
			offset++
		case s.isOneOf(offset, quote):
			return offset + 1
		}
	}
	return len(s.text)
}

// endOfWords returns the offset just after a scalar that has no quotes. Its text
// differs from its value only in white space, so the words can be matched one by one.
func (s *source) endOfWords(value string, offset int) int {
	for _, word := range strings.Fields(value) {
		rest := strings.TrimLeftFunc(s.slice(offset, len(s.text)), unicode.IsSpace)
		offset = len(s.text) - len(rest) + len(word)
	}
	return offset
}
