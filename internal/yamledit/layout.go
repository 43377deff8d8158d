package yamledit

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// Layout returns the lines of the original text with values masked and comments removed,
// so that a linter can check punctuation and spacing without parsing. Each character
// of a value becomes an x, or a c on the lines after the value's first.
func (f *File) Layout() []string {
	var masked strings.Builder
	done := 0
	var mask func(nodes []*yaml.Node)
	mask = func(nodes []*yaml.Node) {
		for _, node := range nodes {
			if was := f.original[node]; was.Kind != yaml.ScalarNode && was.Kind != yaml.AliasNode {
				mask(was.Content)
				continue
			}
			start := max(done, f.contentStart(node))
			letter := 'x'
			masked.WriteString(f.slice(done, start))
			done = max(start, f.end(node))
			for _, r := range f.slice(start, done) {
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
	lines := strings.Split(masked.String()+f.slice(done, len(f.text)), "\n")
	for i, line := range lines {
		line, _, _ = strings.Cut(line, "#")
		lines[i] = strings.TrimRight(line, " \t")
	}
	return lines
}
