package supportpage

import (
	"encoding/json"
	"slices"
	"strconv"
)

// pool holds texts, and lists of places in it, each once.
type pool struct {
	items        []json.RawMessage
	texts, lists map[string]int
	scratch      []byte
}

func newPool() *pool { return &pool{texts: map[string]int{}, lists: map[string]int{}} }

// MarshalJSON gives the items.
func (p *pool) MarshalJSON() ([]byte, error) { return json.Marshal(p.items) }

func (p *pool) flag(set bool) int {
	if set {
		return p.text("yes")
	}
	return p.text("")
}

func (p *pool) lines(texts []string) int { return listOf(p, texts, p.text) }

// listOf returns the place of the list of each item's place.
func listOf[T any](p *pool, items []T, place func(T) int) int {
	places := make([]int, len(items))
	for i, item := range items {
		places[i] = place(item)
	}
	return p.list(places...)
}

func (p *pool) text(text string) int {
	place, known := p.texts[text]
	if !known {
		encoded, _ := json.Marshal(text) // a string always encodes
		place, p.items = len(p.items), append(p.items, encoded)
		p.texts[text] = place
	}
	return place
}

func (p *pool) list(places ...int) int {
	p.scratch = append(p.scratch[:0], '[')
	for i, place := range places {
		if i > 0 {
			p.scratch = append(p.scratch, ',')
		}
		p.scratch = strconv.AppendInt(p.scratch, int64(place), 10)
	}
	p.scratch = append(p.scratch, ']')
	place, known := p.lists[string(p.scratch)]
	if !known {
		place, p.items = len(p.items), append(p.items, slices.Clone(p.scratch))
		p.lists[string(p.scratch)] = place
	}
	return place
}
