package yamljson

import "bytes"

// nextContent moves from the start of a line past blank lines and comments, and sets p.indent. It returns
// false at a document marker.
func (p *parser) nextContent() bool {
	for p.pos < len(p.text) {
		start := p.pos
		p.pos = skipSpaces(p.text, start)
		switch p.text[p.pos] {
		case '\n':
			p.pos++
		case '#':
			if !p.comment() {
				return false
			}
		default:
			p.indent = p.pos - start
			return p.indent > 0 || !isMarker(p.text[start:], "---") && !isMarker(p.text[start:], "...")
		}
	}
	p.indent = -1
	return true
}

// comment moves past the rest of the line, which is empty or a comment. It returns false if the comment has a
// character that YAML forbids.
func (p *parser) comment() (ok bool) {
	if p.text[p.pos] == '\n' {
		p.pos++
		return true
	}
	end := p.lineEnd(p.pos)
	p.scratch, ok = appendEscaped(p.scratch[:0], p.text[p.pos:end])
	p.pos = end + 1
	return ok
}

func (p *parser) lineEnd(from int) int { return from + bytes.IndexByte(p.text[from:], '\n') }

// atLineEnd skips spaces, and reports whether at most a comment is left of the line.
func (p *parser) atLineEnd() bool {
	for p.text[p.pos] == ' ' {
		p.pos++
	}
	return p.text[p.pos] == '\n' || p.text[p.pos] == '#' && p.text[p.pos-1] == ' '
}

// endLine checks that nothing but a comment is left on the line, and moves to the next content.
func (p *parser) endLine() bool { return p.atLineEnd() && p.comment() && p.nextContent() }

func (p *parser) atDash() bool { return p.text[p.pos] == '-' && isSpaceOrNewline(p.text[p.pos+1]) }

func isSpaceOrNewline(c byte) bool { return c == ' ' || c == '\n' }
