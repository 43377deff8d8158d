package supportpage

import (
	"encoding/json"
	"slices"
	"strconv"
)

// pool keeps the page small by storing each distinct value once. A value is a text, or a list of the
// indexes of other values. The methods that add a value return its index.
type pool struct {
	items        []json.RawMessage
	texts, lists map[string]int
	scratch      []byte
}

func newPool() *pool { return &pool{texts: map[string]int{}, lists: map[string]int{}} }

// MarshalJSON writes the values as an array.
func (p *pool) MarshalJSON() ([]byte, error) { return json.Marshal(p.items) }

// flag adds a boolean, as a text that the script takes for true or false.
func (p *pool) flag(set bool) int {
	if set {
		return p.text("yes")
	}
	return p.text("")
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

func (p *pool) list(indexes ...int) int {
	p.scratch = append(p.scratch[:0], '[')
	for i, index := range indexes {
		if i > 0 {
			p.scratch = append(p.scratch, ',')
		}
		p.scratch = strconv.AppendInt(p.scratch, int64(index), 10)
	}
	p.scratch = append(p.scratch, ']')
	index, known := p.lists[string(p.scratch)]
	if !known {
		index = len(p.items)
		p.items = append(p.items, slices.Clone(p.scratch))
		p.lists[string(p.scratch)] = index
	}
	return index
}
