// Package yamllint finds what the program of that name calls an error under the OpenShift hub's
// settings: its defaults, but for long lines and with lists indented or not. The program needs Python.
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

// Problem is the first place in a file that breaks a rule.
type Problem struct {
	Line          int
	Rule, Message string
}

type problems []Problem

func (p *problems) add(line int, rule, message string) {
	if !slices.ContainsFunc(*p, func(other Problem) bool { return other.Rule == rule }) {
		*p = append(*p, Problem{line, rule, message})
	}
}

// checkYAMLLint takes UTF-8 with LF line ends.
func checkYAMLLint(text []byte) []Problem {
	var found problems
	found.checkLines(string(text))
	file, err := yamledit.Parse(text, "")
	if err != nil {
		cause := diag.FindingsOf(err, "")[0]
		return append(found, Problem{max(cause.Line, 1), "syntax", cause.Message})
	}
	layout := file.Layout()
	found.checkSpaces(layout)
	found.checkIndentation(layout)
	found.checkKeys(file.Roots)
	return found
}

func (p *problems) checkLines(text string) {
	lines, blank := strings.Split(strings.TrimSuffix(text, "\n"), "\n"), 0
	if text != "" && !strings.HasSuffix(text, "\n") {
		p.add(len(lines), "new-line-at-end-of-file", "the last line has no line break")
	}
	for i, line := range lines {
		if strings.TrimRight(line, " \t") != line {
			p.add(i+1, "trailing-spaces", "the line ends in white space")
		}
		if blank++; line != "" {
			blank = 0
		} else if last := i == len(lines)-1; len(lines) > 1 && (last || lines[i+1] != "" && (blank > 2 || blank == i+1)) {
			p.add(i+1, "empty-lines", "there may be two empty lines in a row, and none at either end")
		}
	}
}

var spacing = []struct {
	rule, message string
	wrong         *regexp.Regexp
}{
	{"braces", "there is a space inside a brace", regexp.MustCompile(`\{ |\S +\}`)},
	{"brackets", "there is a space inside a bracket", regexp.MustCompile(`\[ |\S +\]`)},
	{"colons", "a colon takes no space before it and one after", regexp.MustCompile(`[xc] +:|:  `)},
	{"commas", "a comma takes no space before it and one after", regexp.MustCompile(`(^| ),|,(  |\S)`)},
	{"hyphens", "a hyphen takes one space after it", regexp.MustCompile(`(^| )-  `)},
}

func (p *problems) checkSpaces(layout []string) {
	for i, line := range layout {
		// Most lines have nothing to look at, and this is far quicker to tell.
		if rest := strings.TrimLeft(
			line,
			" ",
		); !strings.ContainsAny(rest, "{}[],") && !strings.Contains(rest, "  ") &&
			!strings.Contains(rest, " :") {
			continue
		}
		for _, s := range spacing {
			if s.wrong.MatchString(line) {
				p.add(i+1, s.rule, s.message)
			}
		}
	}
}

var anchorAtEnd = regexp.MustCompile(` [&!]\S*$`)

// checkIndentation holds each level to the step that the file first takes.
func (p *problems) checkIndentation(layout []string) {
	// A bracket's entries line up with the first, or start one step in from its line.
	type bracket struct{ line, entries int }
	var open []bracket
	step, parent, indent := 0, -1, 0
	for i, line := range layout {
		rest := strings.TrimLeft(line, " ")
		if rest == "" || line == "---" {
			continue
		}
		if line[0] != 'c' {
			indent = len(line) - len(rest)
			want, last := indent, len(open)-1
			switch {
			case last >= 0 && strings.ContainsAny(rest[:1], "]}"):
				want = open[last].line
			case parent >= 0 && (indent > parent || last >= 0):
				if step == 0 {
					step = indent - parent
				}
				if want = parent + step; last >= 0 && open[last].entries < 0 {
					open[last].entries = want
				}
			case last >= 0:
				want = open[last].entries
			}
			if want != indent {
				p.add(
					i+1,
					"indentation",
					fmt.Sprintf("the line is indented by %d, and the rest of the file calls for %d", indent, want),
				)
			}
		}
		for column, r := range line {
			if r == '[' || r == '{' {
				open = append(open, bracket{indent, len(line) - len(strings.TrimLeft(line[column+1:], " "))})
			} else if (r == ']' || r == '}') && len(open) > 0 {
				open = open[:len(open)-1]
			}
		}
		if strings.ContainsAny(line, "&!") {
			line = anchorAtEnd.ReplaceAllString(line, "")
		}
		switch end := line[max(0, len(line)-1):]; {
		case len(open) > 0 && (end == "[" || end == "{"):
			parent, open[len(open)-1].entries = indent, -1
		case end == ":":
			parent = len(line) - len(strings.TrimLeft(line, "- "))
		case end == "-":
			parent = len(line) - 1
		default:
			parent = -1
		}
	}
}

func (p *problems) checkKeys(nodes []*yaml.Node) {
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
