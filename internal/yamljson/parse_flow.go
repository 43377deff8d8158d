package yamljson

import "strings"

// flow reads a flow collection, which is one in brackets or braces, or a value inside one.
func (p *parser) flow() bool {
	switch p.text[p.pos] {
	case '[':
		return p.flowCollection(']', p.flow)
	case '{':
		return p.flowCollection('}', p.flowMember)
	case '"', '\'':
		return p.quoted()
	}
	plain, ok := p.flowPlain()
	return ok && p.writePlain(plain)
}

// flowCollection reads from an opening bracket up to closer, and calls element for each item or member.
func (p *parser) flowCollection(closer byte, element func() bool) bool {
	p.depth++
	if p.depth > maxDepth {
		return false
	}
	first := len(p.members)
	p.out = append(p.out, p.text[p.pos])
	p.pos++
	for count := 0; count <= maxValues && p.skipFlowSpace(); count++ {
		if p.text[p.pos] == closer {
			p.pos++
			p.depth--
			if closer == '}' {
				return p.closeMapping(first)
			}
			p.out = append(p.out, ']')
			return true
		}
		if count > 0 {
			p.out = append(p.out, ',')
		}
		if !element() || !p.skipFlowSpace() {
			return false
		}
		if p.text[p.pos] == ',' {
			p.pos++
		} else if p.text[p.pos] != closer {
			return false
		}
	}
	return false
}

func (p *parser) flowMember() bool {
	var key []byte
	var ok bool
	from, start := p.pos, len(p.out)
	if c := p.text[p.pos]; c == '"' || c == '\'' {
		key, p.pos, ok = p.quotedKey()
	} else if key, ok = p.flowPlain(); ok {
		key, ok = keyText(key)
	}
	if !ok || p.text[p.pos] != ':' || p.pos-from > maxKey {
		return false
	}
	p.pos++
	if !p.writeKey(key) || !p.skipFlowSpace() || !p.flow() {
		return false
	}
	p.members = append(p.members, member{key, start, len(p.out)})
	return true
}

// flowPlain reads an unquoted scalar, at most to the end of its line. The caller gives up unless a separator
// follows.
func (p *parser) flowPlain() ([]byte, bool) {
	if !p.atPlain() {
		return nil, false
	}
	start := p.pos
	for ; ; p.pos++ {
		c := p.text[p.pos]
		if strings.IndexByte(",[]{}?#\t\n", c) >= 0 || c == ':' && isSpaceOrNewline(p.text[p.pos+1]) {
			return trimSpaces(p.text[start:p.pos]), true
		}
	}
}

// skipFlowSpace skips spaces, comments and line breaks, and reports whether the collection continues.
func (p *parser) skipFlowSpace() bool {
	if !p.atLineEnd() {
		return true
	}
	return p.endLine() && p.indent >= 0 && (p.indent > p.parent || p.text[p.pos] == ']' || p.text[p.pos] == '}')
}
