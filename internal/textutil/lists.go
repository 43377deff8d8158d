package textutil

import (
	"fmt"
	"strings"
)

// longestList keeps a sentence readable. Whoever needs every item reads the JSON.
const longestList = 16

// List joins items as in "a, b and c". A very long list ends in "and 5 more".
func List(items []string) string {
	if len(items) > longestList {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:longestList-1], ", "), len(items)-longestList+1)
	}
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// Count gives "1 release" or "2 releases".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Plural returns one if n is 1, and otherwise several.
func Plural(n int, one, several string) string {
	if n == 1 {
		return one
	}
	return several
}

// Ranges lists some items of an ordered list, and joins neighbours into ranges: "1.22–1.24, 1.26".
func Ranges(some, all []string) string {
	chosen := make(map[string]bool, len(some))
	for _, name := range some {
		chosen[name] = true
	}
	var runs []string
	for i := 0; i < len(all); i++ {
		if !chosen[all[i]] {
			continue
		}
		run := all[i]
		for i+1 < len(all) && chosen[all[i+1]] {
			i++
		}
		if run != all[i] {
			run += "–" + all[i]
		}
		runs = append(runs, run)
	}
	return strings.Join(runs, ", ")
}

// WithArticle puts "a" or "an" before a name.
func WithArticle(name string) string {
	if strings.IndexAny(name, "AEIOaeio") == 0 {
		return "an " + name
	}
	return "a " + name
}
