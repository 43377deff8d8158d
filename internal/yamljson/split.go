package yamljson

import "bytes"

// Document is one document of a YAML stream.
type Document struct {
	Text []byte
	// Line is the line of the stream on which Text starts.
	Line int
}

// Split cuts text from [fileio.Decode] at its "---" lines, and returns at most limit documents. It leaves out
// those that hold only comments.
func Split(text []byte, limit int) []Document {
	var documents []Document
	for line := 1; len(text) > 0 && len(documents) < limit; {
		end := nextMarker(text)
		if HasContent(text[:end]) {
			documents = append(documents, Document{Text: text[:end], Line: line})
		}
		if end < len(text) {
			line += bytes.Count(text[:end], []byte("\n"))
		}
		text = text[end:]
	}
	return documents
}

// nextMarker returns where the first "---" line after the start of text begins.
func nextMarker(text []byte) int {
	for at := 1; at < len(text); at += len("---") {
		// Dashes are rarer than line breaks, so this is the faster thing to look for.
		found := bytes.Index(text[at:], []byte("---"))
		if found < 0 {
			break
		}
		at += found
		if text[at-1] == '\n' && isMarker(text[at:], "---") {
			return at
		}
	}
	return len(text)
}

func isMarker(text []byte, marker string) bool {
	rest, found := bytes.CutPrefix(text, []byte(marker))
	return found && (len(rest) == 0 || rest[0] == ' ' || rest[0] == '\n' || rest[0] == '\t')
}

// HasContent reports whether YAML has anything but directives, markers and comments.
func HasContent(text []byte) bool {
	for line := range bytes.Lines(text) {
		if line[0] == '%' {
			continue
		}
		if isMarker(line, "---") || isMarker(line, "...") {
			line = line[len("---"):]
		}
		if line = bytes.TrimLeft(line, " \t\n"); len(line) > 0 && line[0] != '#' {
			return true
		}
	}
	return false
}
