package yamljson

import (
	"bytes"
	"encoding/json"
	"strconv"
	"unicode/utf8"
)

// quoted reads a scalar in single or double quotes.
func (p *parser) quoted() bool {
	quote, ok := p.text[p.pos], true
	p.pos++
	p.out = append(p.out, '"')
	for ok {
		start, end := p.pos, p.pos
		for c := p.text[end]; c != quote && c != '\n' && (c != '\\' || quote != '"'); c = p.text[end] {
			end++
		}
		run := p.text[start:end]
		if p.text[end] == '\n' {
			run = bytes.TrimRight(run, " \t")
		}
		if p.out, ok = appendEscaped(p.out, run); !ok {
			break
		}
		p.pos = end + 1
		switch {
		case p.text[end] == '\n':
			var breaks int
			breaks, ok = p.nextQuotedLine()
			p.fold(breaks)
		case p.text[end] == '\\':
			ok = p.escape()
		case quote == '\'' && p.text[p.pos] == '\'':
			p.out = append(p.out, '\'')
			p.pos++
		default:
			p.out = append(p.out, '"')
			return true
		}
	}
	return false
}

// nextQuotedLine moves from the start of a line to the next text, and counts
// the line breaks before it, the one just passed included.
func (p *parser) nextQuotedLine() (breaks int, ok bool) {
	for breaks = 1; p.pos < len(p.text); breaks++ {
		start := p.pos
		if p.pos = skipSpaces(p.text, start); p.text[p.pos] != '\n' {
			return breaks, p.pos-start > p.parent && p.text[p.pos] != '\t'
		}
		p.pos++
	}
	return breaks, false
}

// escape reads what follows a backslash.
func (p *parser) escape() bool {
	c := p.text[p.pos]
	p.pos++
	switch c {
	case '\n':
		breaks, ok := p.nextQuotedLine()
		p.writeBreaks(breaks - 1)
		return ok
	case '"', '\\', 'n', 't', 'r':
		p.out = append(p.out, '\\', c)
	case ' ':
		p.out = append(p.out, ' ')
	case '_':
		p.out = append(p.out, "\u00a0"...)
	case 'x':
		return p.codePoint(2)
	case 'u':
		return p.codePoint(4)
	case 'U':
		return p.codePoint(8)
	default:
		return false
	}
	return true
}

// codePoint reads the hexadecimal digits of a \x, \u or \U escape.
func (p *parser) codePoint(digits int) bool {
	if p.pos+digits > len(p.text) {
		return false
	}
	code, err := strconv.ParseUint(string(p.text[p.pos:p.pos+digits]), 16, 31)
	if err != nil || !utf8.ValidRune(rune(code)) {
		return false
	}
	p.pos += digits
	quoted, err := json.Marshal(string(rune(code)))
	p.out = append(p.out, quoted[1:len(quoted)-1]...)
	return err == nil
}

// blockHeader is the "|" or ">" line of a block scalar.
type blockHeader struct {
	folded bool
	chomp  byte // '-', '+' or 0
	indent int  // of the content
}

// blockHeader reads a block scalar's header. Unless that gives the indentation, the first line with text
// decides it.
func (p *parser) blockHeader(parent int) (h blockHeader, ok bool) {
	h.folded = p.text[p.pos] == '>'
	for p.pos++; ; p.pos++ {
		if c := p.text[p.pos]; (c == '-' || c == '+') && h.chomp == 0 {
			h.chomp = c
		} else if c >= '1' && c <= '9' && h.indent == 0 {
			h.indent = parent + int(c-'0')
		} else {
			break
		}
	}
	if !p.atLineEnd() || !p.comment() {
		return h, false
	}
	if h.indent > 0 {
		return h, true
	}
	h.indent = parent + 1
	for start := p.pos; start < len(p.text); {
		end := skipSpaces(p.text, start)
		h.indent = max(h.indent, end-start)
		if p.text[end] != '\n' {
			return h, p.text[end] != '\t'
		}
		start = end + 1
	}
	return h, true
}

// blockScalar reads a literal ("|") or folded (">") scalar.
func (p *parser) blockScalar(parent int) bool {
	header, ok := p.blockHeader(parent)
	p.out = append(p.out, '"')
	// breaks counts the line breaks since the last text, which are not yet written.
	breaks := 0
	var started, foldable bool
	for ok && p.pos < len(p.text) {
		start := min(skipSpaces(p.text, p.pos), p.pos+header.indent)
		if p.text[start] == '\n' {
			breaks++
			p.pos = start + 1
			continue
		}
		if start-p.pos < header.indent {
			break
		}
		// Line breaks are folded only between two lines that have no extra indentation.
		unindented := p.text[start] != ' ' && p.text[start] != '\t'
		if header.folded && foldable && unindented {
			p.fold(breaks)
		} else {
			p.writeBreaks(breaks)
		}
		end := p.lineEnd(start)
		p.out, ok = appendEscaped(p.out, p.text[start:end])
		p.pos = end + 1
		breaks = 1
		started = true
		foldable = unindented
	}
	if header.chomp == '+' {
		p.writeBreaks(breaks)
	} else if header.chomp == 0 && started {
		p.writeBreaks(1)
	}
	p.out = append(p.out, '"')
	return ok && p.nextContent()
}
