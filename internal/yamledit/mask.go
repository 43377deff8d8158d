package yamledit

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// Layout returns the lines of the text as it was parsed, with only punctuation and spaces left as they are.
// Each character of a value is an x, or a c after the value's first line. Comments are gone.
func (f *File) Layout() []string {
	var masked strings.Builder
	done := 0
	var mask func(nodes []*yaml.Node)
	mask = func(nodes []*yaml.Node) {
		for _, node := range nodes {
			if was := f.was[node]; was.Kind != yaml.ScalarNode && was.Kind != yaml.AliasNode {
				mask(was.Content)
				continue
			}
			start, letter := max(done, f.body(node)), 'x'
			masked.WriteString(f.cut(done, start))
			done = max(start, f.end(node))
			for _, r := range f.cut(start, done) {
				if r == '\n' {
					letter = 'c'
				} else {
					r = letter
				}
				masked.WriteRune(r)
			}
		}
	}
	mask(f.Roots)
	lines := strings.Split(masked.String()+f.cut(done, len(f.text)), "\n")
	for i, line := range lines {
		line, _, _ = strings.Cut(line, "#")
		lines[i] = strings.TrimRight(line, " \t")
	}
	return lines
}
