package yamljson

import (
	"bytes"
	"slices"
	"sync"
)

// maxDepth is below the limit of package input, which the full route reports.
const maxDepth = 100

// parser is the fast route from YAML to JSON. Its methods report false to
// decline the document, and say nothing of why: the full route does that.
//
// It declines anchors, tags, repeated keys, "?" keys and tabs as separators.
// The text ends in a line break, so no scan along a line can run off its end.
type parser struct {
	text []byte
	pos  int
	// indent is that of the line that pos starts, once a value has been read, or -1 at the end.
	indent  int
	parent  int // the indentation of the block around the scalar or brackets being read
	depth   int
	out     []byte
	members []member // of every mapping that is open
	scratch []byte

	omit       string // the key whose block values become null
	watch      string // the top-level key whose items' offsets go to itemStarts
	watching   bool
	itemStarts []int
}

// member is where a key and its value lie in the output.
type member struct {
	key        []byte
	start, end int
}

// parsers keeps their buffers from one document to the next.
var parsers = sync.Pool{New: func() any { return new(parser) }}

func (p *parser) release() {
	if cap(p.members) > 1<<12 {
		return // too slow to clear for every small document after it
	}
	clear(p.members[:cap(p.members)]) // their keys would keep the text alive
	*p = parser{out: p.out[:0], members: p.members[:0], scratch: p.scratch}
	parsers.Put(p)
}

func (p *parser) document() bool {
	if !bytes.HasSuffix(p.text, []byte("\n")) {
		return false
	}
	if p.omit == "" {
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

// inline reads a value that is no block mapping or sequence.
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
	if p.depth++; p.depth > maxDepth {
		return false
	}
	first := len(p.members)
	p.out = append(p.out, '{')
	for {
		if len(p.members) > maxValues {
			return false
		}
		start := len(p.out)
		if p.depth == 1 && p.watch != "" {
			if p.watching = bytes.EqualFold(key, []byte(p.watch)); p.watching {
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

func (p *parser) memberValue(column int, key []byte) bool {
	if !p.atLineEnd() {
		return p.inline(column)
	}
	switch {
	case !p.endLine():
		return false
	case p.indent > column && p.omit != "" && string(key) == p.omit:
		p.out = append(p.out, "null"...)
		return p.passOver(column)
	case p.indent > column:
		return p.node(column, p.indent)
	case p.indent == column && p.atDash():
		return p.sequence(column)
	}
	p.out = append(p.out, "null"...)
	return true
}

// passOver moves to the next line that is indented no further than column.
func (p *parser) passOver(column int) bool {
	for p.indent > column {
		p.pos = p.lineEnd(p.pos) + 1
		for p.pos < len(p.text) && skipSpaces(p.text, p.pos)-p.pos > column {
			p.pos = p.lineEnd(p.pos) + 1
		}
		if !p.nextContent() {
			return false
		}
	}
	return true
}

// closeMapping ends the mapping whose members start at first, and sorts them.
func (p *parser) closeMapping(first int) bool {
	members := p.members[first:]
	p.members = p.members[:first]
	if !ascending(members) {
		start := members[0].start
		slices.SortFunc(members, func(a, b member) int { return bytes.Compare(a.key, b.key) })
		if !ascending(members) {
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

func ascending(members []member) bool {
	for i := 1; i < len(members); i++ {
		if bytes.Compare(members[i-1].key, members[i].key) >= 0 {
			return false
		}
	}
	return true
}

func (p *parser) sequence(column int) bool {
	if p.depth++; p.depth > maxDepth {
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
	if p.watching && p.depth == 2 {
		p.itemStarts = append(p.itemStarts, dash)
	}
	if p.pos++; !p.atLineEnd() {
		return p.node(column, column+p.pos-dash)
	}
	// The full route places such an item on the line of its content.
	if p.watching || !p.endLine() {
		return false
	}
	if p.indent > column {
		return p.node(column, p.indent)
	}
	p.out = append(p.out, "null"...)
	return true
}
