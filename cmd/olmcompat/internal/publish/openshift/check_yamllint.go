package openshift

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// lintProblem is the first place in a file that breaks one of yamllint's rules.
type lintProblem struct {
	Line          int
	Rule, Message string
}

// lintProblems holds at most one problem for each rule.
type lintProblems []lintProblem

func (p *lintProblems) add(line int, rule, message string) {
	if !slices.ContainsFunc(*p, func(other lintProblem) bool { return other.Rule == rule }) {
		*p = append(*p, lintProblem{line, rule, message})
	}
}

// checkYAMLLint returns what yamllint reports as errors under the hub's configuration.
// That is yamllint's default, except that lines may be long, and lists may be
// indented or not. The text must be UTF-8 with LF line ends.
func checkYAMLLint(text []byte) []lintProblem {
	var found lintProblems
	found.checkLines(string(text))
	file, err := yamledit.Parse(text, "")
	if err != nil {
		cause := diag.FindingsOf(err, "")[0]
		return append(found, lintProblem{max(cause.Line, 1), "syntax", cause.Message})
	}
	layout := file.Layout()
	found.checkSpaces(layout)
	found.checkIndentation(layout)
	found.checkKeys(file.Roots)
	return found
}

// checkLines applies the rules that need no parsing.
func (p *lintProblems) checkLines(text string) {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	if text != "" && !strings.HasSuffix(text, "\n") {
		p.add(len(lines), "new-line-at-end-of-file", "the last line has no line break")
	}
	emptyRun := 0
	for i, line := range lines {
		if strings.TrimRight(line, " \t") != line {
			p.add(i+1, "trailing-spaces", "the line ends in white space")
		}
		if line != "" {
			emptyRun = 0
			continue
		}
		emptyRun++
		atEnd := i == len(lines)-1
		atStart := emptyRun == i+1
		// A run of empty lines is reported at its last line.
		if len(lines) > 1 && (atEnd || lines[i+1] != "" && (emptyRun > 2 || atStart)) {
			p.add(i+1, "empty-lines", "there may be two empty lines in a row, and none at either end")
		}
	}
}

// spacingRules match lines of [yamledit.File.Layout], in which x and c stand for the characters of a value.
var spacingRules = []struct {
	rule, message string
	wrong         *regexp.Regexp
}{
	{"braces", "there is a space inside a brace", regexp.MustCompile(`\{ |\S +\}`)},
	{"brackets", "there is a space inside a bracket", regexp.MustCompile(`\[ |\S +\]`)},
	{"colons", "a colon takes no space before it and one after", regexp.MustCompile(`[xc] +:|:  `)},
	{"commas", "a comma takes no space before it and one after", regexp.MustCompile(`(^| ),|,(  |\S)`)},
	{"hyphens", "a hyphen takes one space after it", regexp.MustCompile(`(^| )-  `)},
}

func (p *lintProblems) checkSpaces(layout []string) {
	for i, line := range layout {
		// Most lines cannot match any rule, and this test is far quicker than the regular expressions.
		rest := strings.TrimLeft(line, " ")
		if !strings.ContainsAny(rest, "{}[],") && !strings.Contains(rest, "  ") && !strings.Contains(rest, " :") {
			continue
		}
		for _, s := range spacingRules {
			if s.wrong.MatchString(line) {
				p.add(i+1, s.rule, s.message)
			}
		}
	}
}

// checkIndentation checks that every level is indented by as much as the file's first one.
func (p *lintProblems) checkIndentation(layout []string) {
	state := indentation{parent: noColumn}
	for i, line := range layout {
		rest := strings.TrimLeft(line, " ")
		if rest == "" || line == "---" {
			continue
		}
		if continuesValue := line[0] == 'c'; !continuesValue {
			indent := len(line) - len(rest)
			if want := state.startLine(indent, rest); want != indent {
				message := fmt.Sprintf(
					"the line is indented by %d, and the rest of the file calls for %d",
					indent,
					want,
				)
				p.add(i+1, "indentation", message)
			}
		}
		state.endLine(line)
	}
}

const noColumn = -1

// indentation tracks how far the next line of a file should be indented.
type indentation struct {
	// step is the width of one level, or 0 until the file has shown it.
	step int
	// indent is that of the current line.
	indent int
	// parent is the column of a key, hyphen or bracket whose content starts on the next line, or noColumn.
	parent int
	// brackets holds the [ and { that are still open, the innermost last.
	brackets []openBracket
}

// openBracket is a flow collection. Its entries line up with the first, and a
// closing bracket that starts a line aligns with the line of the opening one.
type openBracket struct{ lineIndent, entryColumn int }

// startLine takes a line's indentation and the text after it, and returns the indentation that it should have.
func (s *indentation) startLine(indent int, rest string) int {
	s.indent = indent
	var bracket *openBracket
	if len(s.brackets) > 0 {
		bracket = &s.brackets[len(s.brackets)-1]
	}
	switch {
	case bracket != nil && strings.ContainsAny(rest[:1], "]}"):
		return bracket.lineIndent
	case s.parent != noColumn && (indent > s.parent || bracket != nil):
		if s.step == 0 {
			s.step = indent - s.parent
		}
		want := s.parent + s.step
		if bracket != nil && bracket.entryColumn == noColumn {
			bracket.entryColumn = want
		}
		return want
	case bracket != nil:
		return bracket.entryColumn
	}
	return indent
}

// anchorAtEnd matches an anchor or a tag at the end of a line.
var anchorAtEnd = regexp.MustCompile(` [&!]\S*$`)

// endLine records the brackets that a line opens and closes, and whether the next line is nested in it.
func (s *indentation) endLine(line string) {
	for column, r := range line {
		if r == '[' || r == '{' {
			firstEntry := len(line) - len(strings.TrimLeft(line[column+1:], " "))
			s.brackets = append(s.brackets, openBracket{lineIndent: s.indent, entryColumn: firstEntry})
		} else if (r == ']' || r == '}') && len(s.brackets) > 0 {
			s.brackets = s.brackets[:len(s.brackets)-1]
		}
	}
	if strings.ContainsAny(line, "&!") {
		line = anchorAtEnd.ReplaceAllString(line, "")
	}
	last := line[max(0, len(line)-1):]
	switch {
	case len(s.brackets) > 0 && (last == "[" || last == "{"):
		s.parent = s.indent
		s.brackets[len(s.brackets)-1].entryColumn = noColumn
	case last == ":":
		s.parent = len(line) - len(strings.TrimLeft(line, "- "))
	case last == "-":
		s.parent = len(line) - 1
	default:
		s.parent = noColumn
	}
}

// checkKeys looks for duplicate keys in the nodes and all below them.
func (p *lintProblems) checkKeys(nodes []*yaml.Node) {
	for _, node := range nodes {
		seen := map[string]bool{}
		for i, key := range yamledit.Keys(node) {
			if seen[key] && key != "<<" {
				p.add(node.Content[2*i].Line, "key-duplicates", "the key "+key+" is there twice")
			}
			seen[key] = true
		}
		p.checkKeys(node.Content)
	}
}
