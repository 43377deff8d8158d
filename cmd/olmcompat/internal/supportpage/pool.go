package supportpage

import (
	"bytes"
	"encoding/json"
	"strconv"
)

// pool keeps the page small by storing each distinct value once. A value is a text or a list of numbers, most of which
// are the indexes of other values. The methods that add a value return its index.
type pool struct {
	items        [][]byte
	texts, lists map[string]int
	scratch      []byte
}

func newPool() *pool { return &pool{texts: map[string]int{}, lists: map[string]int{}} }

// MarshalJSON writes the values as an array.
func (p *pool) MarshalJSON() ([]byte, error) {
	return append(append([]byte("["), bytes.Join(p.items, []byte(","))...), ']'), nil
}

// flag is a boolean as a number of a list.
func flag(set bool) int {
	if set {
		return 1
	}
	return 0
}

func (p *pool) textList(texts []string) int { return listOf(p, texts, p.text) }

// listOf adds each item with add, and then the list of them.
func listOf[T any](p *pool, items []T, add func(T) int) int {
	indexes := make([]int, len(items))
	for i, item := range items {
		indexes[i] = add(item)
	}
	return p.list(indexes...)
}

func (p *pool) text(text string) int {
	index, known := p.texts[text]
	if !known {
		encoded, _ := json.Marshal(text) // A string always encodes.
		index = len(p.items)
		p.items = append(p.items, encoded)
		p.texts[text] = index
	}
	return index
}

func (p *pool) list(numbers ...int) int {
	p.scratch = append(p.scratch[:0], '[')
	for i, n := range numbers {
		if i > 0 {
			p.scratch = append(p.scratch, ',')
		}
		p.scratch = strconv.AppendInt(p.scratch, int64(n), 10)
	}
	p.scratch = append(p.scratch, ']')
	index, known := p.lists[string(p.scratch)]
	if !known {
		index = len(p.items)
		p.items = append(p.items, bytes.Clone(p.scratch))
		p.lists[string(p.scratch)] = index
	}
	return index
}
