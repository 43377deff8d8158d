package yamljson

import (
	"bytes"
	"slices"
	"sync"
)

// maxDepth is where the fast paths give up. It is below fileio.MaxDepth, so the fallback reports that limit.
const maxDepth = 100

// parser is the fast path from YAML to JSON. Its methods return false to leave the document to the library,
// which also explains any error.
//
// It does not handle anchors, tags, repeated keys, "?" keys, or tabs as separators. The text must end in a
// line break, so that no scan along a line can run past its end.
type parser struct {
	text []byte
	pos  int
	// indent is the indentation of the line at pos after a value has been read, or -1 at the end of the text.
	indent int
	// parent is the indentation of the block around the scalar or flow collection that is being read.
	parent int
	depth  int
	out    []byte
	// members is a stack that holds the members of every mapping that is being read.
	members []member
	scratch []byte

	// outliner, if set, says which blocks may be skipped, and outline records what was done with them.
	outliner *Outliner
	outline  Outline
	// path is a checksum of the keys that lead to the position, and inOutlinedKey is true if the outliner's
	// key is among them.
	path          uint64
	inOutlinedKey bool

	// listKey, if set, is a top-level key. The offsets of the items in its list are collected in itemStarts,
	// and inList is true while that list is being read.
	listKey    string
	inList     bool
	itemStarts []int
}

// member is where a key and its value lie in the output.
type member struct {
	key        []byte
	start, end int
}

// parsers is a pool, so that buffers are reused from one document to the next.
var parsers = sync.Pool{New: func() any { return new(parser) }}

// release resets the parser and returns it to the pool.
func (p *parser) release() {
	if cap(p.members) > 1<<12 {
		return // too slow to clear for every small document after it
	}
	clear(p.members[:cap(p.members)]) // their keys would keep the text alive
	*p = parser{out: p.out[:0], members: p.members[:0], scratch: p.scratch}
	parsers.Put(p)
}

// document reads the whole text, which must be one block mapping.
func (p *parser) document() bool {
	if !bytes.HasSuffix(p.text, []byte("\n")) {
		return false
	}
	if p.outliner == nil {
		p.out = slices.Grow(p.out, len(p.text))
	}
	if isMarker(p.text, "---") {
		p.pos = len("---")
		if !p.endLine() {
			return false
		}
	} else if !p.nextContent() {
		return false
	}
	if p.indent < 0 {
		return false
	}
	key, ok := p.key()
	return ok && p.mapping(p.indent, key) && p.indent < 0
}

// node reads any value that starts in the given column of a block indented by parent.
func (p *parser) node(parent, column int) bool {
	if p.atDash() {
		return p.sequence(column)
	}
	if key, ok := p.key(); ok {
		return p.mapping(column, key)
	}
	return p.inline(parent)
}

// inline reads a scalar or a flow collection.
func (p *parser) inline(parent int) bool {
	p.parent = parent
	switch p.text[p.pos] {
	case '|', '>':
		return p.blockScalar(parent)
	case '"', '\'':
		return p.quoted() && p.endLine()
	case '[', '{':
		return p.flow() && p.endLine()
	}
	return p.plain(parent)
}

// mapping reads a block mapping whose first key has been read.
func (p *parser) mapping(column int, key []byte) bool {
	p.depth++
	if p.depth > maxDepth {
		return false
	}
	first := len(p.members)
	p.out = append(p.out, '{')
	for {
		if len(p.members) > maxValues {
			return false
		}
		start := len(p.out)
		if p.depth == 1 && p.listKey != "" {
			p.inList = bytes.EqualFold(key, []byte(p.listKey))
			if p.inList {
				p.itemStarts = nil
			}
		}
		if !p.writeKey(key) || !p.memberValue(column, key) || p.indent > column {
			return false
		}
		p.members = append(p.members, member{key, start, len(p.out)})
		if p.indent < column {
			p.depth--
			return p.closeMapping(first)
		}
		var ok bool
		if key, ok = p.key(); !ok {
			return false
		}
		p.out = append(p.out, ',')
	}
}

func (p *parser) writeKey(key []byte) (ok bool) {
	p.out, ok = appendEscaped(append(p.out, '"'), key)
	p.out = append(p.out, '"', ':')
	return ok
}

// memberValue reads the value that follows a key in the given column.
func (p *parser) memberValue(column int, key []byte) (ok bool) {
	if !p.atLineEnd() {
		return p.inline(column)
	}
	if !p.endLine() {
		return false
	}
	outer := p.path
	if p.outliner != nil {
		p.enter(key)
	}
	switch {
	case p.indent > column && p.outliner != nil:
		ok = p.outlineBlock(column, key)
	case p.indent > column:
		ok = p.node(column, p.indent)
	case p.indent == column && p.atDash():
		ok = p.sequence(column)
	default:
		p.out, ok = append(p.out, "null"...), true
	}
	p.path = outer
	return ok
}

// closeMapping ends the mapping whose members start at index first, and sorts them in the output. It returns
// false if a key is repeated.
func (p *parser) closeMapping(first int) bool {
	members := p.members[first:]
	p.members = p.members[:first]
	if !keysAscending(members) {
		start := members[0].start
		slices.SortFunc(members, func(a, b member) int { return bytes.Compare(a.key, b.key) })
		if !keysAscending(members) {
			return false
		}
		p.scratch, p.out = append(p.scratch[:0], p.out[start:]...), p.out[:start]
		for _, m := range members {
			p.out = append(append(p.out, p.scratch[m.start-start:m.end-start]...), ',')
		}
		p.out = p.out[:len(p.out)-1]
	}
	p.out = append(p.out, '}')
	return true
}

func keysAscending(members []member) bool {
	for i := 1; i < len(members); i++ {
		if bytes.Compare(members[i-1].key, members[i].key) >= 0 {
			return false
		}
	}
	return true
}

// sequence reads a block sequence whose dashes are in the given column.
func (p *parser) sequence(column int) bool {
	p.depth++
	if p.depth > maxDepth {
		return false
	}
	for separator := byte('['); p.indent == column && p.atDash() || separator == '['; separator = ',' {
		p.out = append(p.out, separator)
		if !p.item(column) || p.indent > column {
			return false
		}
	}
	p.depth--
	p.out = append(p.out, ']')
	return true
}

func (p *parser) item(column int) bool {
	dash := p.pos
	if p.inList && p.depth == 2 {
		p.itemStarts = append(p.itemStarts, dash)
	}
	p.pos++
	if !p.atLineEnd() {
		return p.node(column, column+p.pos-dash)
	}
	// The library gives an item that starts below its dash the line of its content, so leave that case to it.
	if p.inList || !p.endLine() {
		return false
	}
	if p.indent > column {
		return p.node(column, p.indent)
	}
	p.out = append(p.out, "null"...)
	return true
}
