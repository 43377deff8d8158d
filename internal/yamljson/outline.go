package yamljson

import (
	"bytes"
	"hash/maphash"
	"slices"
	"sync"
)

// Outliner converts documents for a caller that has to check the values of one key, but needs nothing from
// them. Within those values it remembers, by checksum, the large blocks that have passed the check. Where the
// same text stands at the same path again, it writes null and moves on. It is safe for concurrent use.
type Outliner struct {
	key  string
	seed maphash.Seed

	mutex sync.RWMutex
	// passed holds the blocks that have passed, newest first, by the checksum of their path and first bytes.
	passed map[uint64][]block
}

const (
	// minBlock is the length of the shortest block that is worth remembering.
	minBlock = 512
	// maxVariants and maxPlaces limit the memory of an [Outliner].
	maxVariants, maxPlaces = 8, 1 << 16
)

// block identifies the lines of a value that starts below its key.
type block struct {
	place, checksum uint64
	length          int
}

// NewOutliner returns an Outliner for the values of a key, at any depth.
func NewOutliner(key string) *Outliner {
	return &Outliner{key: key, seed: maphash.MakeSeed(), passed: map[uint64][]block{}}
}

// Outline is a document's JSON, perhaps with null in place of blocks that have passed before.
type Outline struct {
	JSON []byte
	// Abridged is true if there is such a null.
	Abridged bool

	// fresh holds the blocks that were parsed.
	fresh []block
}

// Outline is like [Document.JSON]. Every byte that it leaves out has been parsed before, at the same path.
func (o *Outliner) Outline(d Document, label string) (Outline, error) {
	if err := d.CheckSize(label); err != nil {
		return Outline{}, err
	}
	p := parsers.Get().(*parser)
	defer p.release()
	p.text = d.Text
	p.outliner = o
	if p.document() {
		p.outline.JSON = bytes.Clone(p.out)
		return p.outline, nil
	}
	data, err := d.parseWithLibrary(label)
	return Outline{JSON: data}, err
}

// Pass records that an outline has passed the caller's check. That check must depend only on a value and its
// path, and must accept null.
func (o *Outliner) Pass(outline Outline) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if len(o.passed) > maxPlaces {
		clear(o.passed)
	}
	for _, b := range outline.fresh {
		if variants := o.passed[b.place]; !slices.Contains(variants, b) {
			o.passed[b.place] = append([]block{b}, variants[:min(len(variants), maxVariants-1)]...)
		}
	}
}

// variantsAt returns a list that is never changed afterwards.
func (o *Outliner) variantsAt(place uint64) []block {
	o.mutex.RLock()
	defer o.mutex.RUnlock()
	return o.passed[place]
}

// outlineBlock reads the value that starts below a key in the given column, or skips it if it has passed before.
func (p *parser) outlineBlock(column int, key []byte) bool {
	o, start := p.outliner, p.pos
	if !p.inOutlinedKey && string(key) != o.key || len(p.text)-start < minBlock {
		return p.node(column, p.indent)
	}
	// The indentation decides how the text is parsed, so it is part of the place.
	place := maphash.Comparable(o.seed, [...]uint64{
		p.path, uint64(column), uint64(p.indent), maphash.Bytes(o.seed, p.text[start:start+minBlock]),
	})
	for _, b := range o.variantsAt(place) {
		end := start + b.length
		if p.blockEndsAt(end, column) && maphash.Bytes(o.seed, p.text[start:end]) == b.checksum {
			p.out = append(p.out, "null"...)
			p.outline.Abridged = true
			p.pos = end
			return p.nextContent()
		}
	}
	wasInside := p.inOutlinedKey
	p.inOutlinedKey = true
	ok := p.node(column, p.indent)
	p.inOutlinedKey = wasInside
	if end := p.pos - max(p.indent, 0); ok && end-start >= minBlock {
		p.outline.fresh = append(p.outline.fresh, block{place, maphash.Bytes(o.seed, p.text[start:end]), end - start})
	}
	return ok
}

// blockEndsAt reports whether the text ends at an offset, or has a line there that cannot belong to the value
// of a key in the given column.
func (p *parser) blockEndsAt(end, column int) bool {
	if end >= len(p.text) {
		return end == len(p.text)
	}
	if p.text[end-1] != '\n' {
		return false
	}
	content := skipSpaces(p.text, end)
	return content-end <= column && p.text[content] != '\n' && p.text[content] != '#' && p.text[content] != '\t'
}

// enter extends the checksum of the path by a key. The depth tells a key in a list's item from one in a mapping.
func (p *parser) enter(key []byte) {
	seed := p.outliner.seed
	p.path = maphash.Comparable(seed, [...]uint64{p.path, uint64(p.depth), maphash.Bytes(seed, key)})
}
