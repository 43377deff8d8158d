package yamljson

import (
	"bytes"
	"strings"
)

// maxKey is below the 1,024 characters that YAML allows a key without "?".
const maxKey = 1000

// key reads a key and its colon. If there is none, it leaves the position unchanged.
func (p *parser) key() (key []byte, ok bool) {
	colon := p.pos
	if c := p.text[p.pos]; c == '"' || c == '\'' {
		key, colon, ok = p.quotedKey()
	} else if p.atPlain() {
		if colon = p.plainEnd(p.pos); p.text[colon] == ':' {
			key, ok = keyText(trimSpaces(p.text[p.pos:colon]))
		}
	}
	if !ok || p.text[colon] != ':' || !isSpaceOrNewline(p.text[colon+1]) || colon-p.pos > maxKey {
		return nil, false
	}
	p.pos = colon + 1
	return key, true
}

// quotedKey returns the quoted key at the current position, and the position after it. It does not handle
// escapes.
func (p *parser) quotedKey() (key []byte, after int, ok bool) {
	rest := p.text[p.pos+1 : min(len(p.text), p.pos+maxKey)]
	length := bytes.IndexByte(rest, p.text[p.pos])
	if length < 0 || bytes.ContainsAny(rest[:length], "\\\n") {
		return nil, 0, false
	}
	return rest[:length], skipSpaces(p.text, p.pos+length+2), true
}

// keyText returns the JSON key for an unquoted YAML key. For example, y is a boolean and becomes "true".
func keyText(plain []byte) ([]byte, bool) {
	switch classifyScalar(plain) {
	case kindText, kindInteger:
		return plain, true
	case kindTrue:
		return []byte("true"), true
	case kindFalse:
		return []byte("false"), true
	}
	return nil, false
}

// atPlain reports whether an unquoted scalar can start here.
func (p *parser) atPlain() bool {
	switch c := p.text[p.pos]; {
	case c >= 'a' && c <= 'z':
		return true
	case c == '-':
		return !isSpaceOrNewline(p.text[p.pos+1])
	default:
		return strings.IndexByte(indicators+"?:\n", c) < 0
	}
}

// indicators are the characters that can never start an unquoted scalar.
const indicators = ",[]{}#&*!|>'\"%@`"

// plainEnd returns where an unquoted scalar stops on this line: at ": ", " #", a tab or the end.
func (p *parser) plainEnd(i int) int {
	text := p.text
	for ; ; i++ {
		i = skipPlainWords(text, i)
		for !stopsPlain[text[i]] {
			i++
		}
		if c := text[i]; c == '\n' || c == '\t' || c == ':' && isSpaceOrNewline(text[i+1]) ||
			c == '#' && text[i-1] == ' ' {
			return i
		}
	}
}

var stopsPlain = [256]bool{'\n': true, '\t': true, ':': true, '#': true}

// plain reads an unquoted scalar, folding the lines that are indented past parent.
func (p *parser) plain(parent int) bool {
	if !p.atPlain() {
		return false
	}
	start := len(p.out)
	first := p.plainLine()
	breaks := p.continuation(parent)
	if breaks == 0 {
		return p.writePlain(first) && p.endLine()
	}
	var ok bool
	p.out, ok = appendEscaped(append(p.out[:start], '"'), first)
	for ; ok && breaks > 0; breaks = p.continuation(parent) {
		p.fold(breaks)
		p.out, ok = appendEscaped(p.out, p.plainLine())
	}
	p.out = append(p.out, '"')
	return ok && p.endLine()
}

func (p *parser) plainLine() []byte {
	start := p.pos
	p.pos = p.plainEnd(start)
	return trimSpaces(p.text[start:p.pos])
}

// continuation moves to the next line of an unquoted scalar, if there is one,
// and returns how many line breaks it passed.
func (p *parser) continuation(parent int) int {
	for breaks, i := 1, p.pos; p.text[i] == '\n' && i+1 < len(p.text); breaks++ {
		start := i + 1
		if i = skipSpaces(p.text, start); p.text[i] == '\n' {
			continue
		}
		if i-start > parent && p.text[i] != '#' {
			p.pos = i
			return breaks
		}
	}
	return 0
}

// fold writes the line breaks in a folded scalar. A single one becomes a space, and of several the first is
// dropped.
func (p *parser) fold(breaks int) {
	if breaks == 1 {
		p.out = append(p.out, ' ')
	}
	p.writeBreaks(breaks - 1)
}

func (p *parser) writeBreaks(count int) {
	for range count {
		p.out = append(p.out, '\\', 'n')
	}
}

// writePlain writes an unquoted scalar as the JSON value that it stands for.
func (p *parser) writePlain(plain []byte) (ok bool) {
	switch classifyScalar(plain) {
	case kindText:
		p.out, ok = appendEscaped(append(p.out, '"'), plain)
		p.out = append(p.out, '"')
		return ok
	case kindNull:
		p.out = append(p.out, "null"...)
	case kindTrue:
		p.out = append(p.out, "true"...)
	case kindFalse:
		p.out = append(p.out, "false"...)
	case kindInteger:
		p.out = append(p.out, plain...)
	case kindNumber:
		p.out, ok = appendNumber(p.out, plain)
		return ok
	default:
		return false
	}
	return true
}
