package supportpage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// Format is a format in which the support matrix can be written.
type Format string

// The formats.
const (
	Markdown Format = "markdown"
	HTML     Format = "html"
	JSON     Format = "json"
	YAML     Format = "yaml"
	// Kiali is YAML in the shape of that project's own table.
	Kiali Format = "kiali"
)

// Generated Markdown is kept between two lines that hold these.
const (
	BeginMarker = "<!-- olmcompat:begin -->"
	EndMarker   = "<!-- olmcompat:end -->"
)

// Change is a file as it is and as it should be.
type Change struct{ file fileio.FileChange }

// Update works out what the file at path should hold, and writes nothing. Markdown goes between the
// markers of an existing page, which keeps everything else, including its encoding. The other formats
// replace the whole file, but only if it is blank or was generated.
func Update(path string, format Format, content []byte) (Change, error) {
	change := fileio.FileChange{Path: path}
	var existing []byte
	var encoding fileio.Encoding
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		if change.Before, err = fileio.ReadFile(path, fileio.MaxManifestSize); err != nil {
			return Change{}, err
		}
		existing, encoding = fileio.Decode(change.Before)
	}
	blank := len(bytes.TrimSpace(existing)) == 0
	if format == Markdown {
		if blank {
			existing = []byte(BeginMarker + "\n" + EndMarker + "\n")
		}
		spliced, err := splice(string(existing), string(content), path)
		if err != nil {
			return Change{}, err
		}
		content = []byte(spliced)
	} else if !blank && !isGenerated(existing) {
		return Change{}, diag.Unreadable(
			diag.Position{File: path},
			"this file was not written by 'olmcompat docs', so it is left as it is",
			"name another file, or remove this one",
		)
	}
	change.After = change.Before
	if !bytes.Equal(existing, content) {
		change.After = encoding.Encode(content)
	}
	return Change{change}, nil
}

// isGenerated reports whether a file names the schema near its start, as every format but Markdown does.
func isGenerated(content []byte) bool {
	const headerSize = 512
	return bytes.Contains(content[:min(len(content), headerSize)], []byte(Schema))
}

// Drift returns a diff from the file to what it should hold, or "" if it is up to date.
func (c Change) Drift() string { return c.file.Diff() }

// Write brings the file up to date, whole or not at all.
func (c Change) Write(ctx context.Context) error {
	var batch fileio.Batch
	fileio.Stage(&batch, fileio.WithoutUnchanged([]fileio.FileChange{c.file}))
	return batch.Commit(ctx)
}

var (
	markerLine = regexp.MustCompile(`^ {0,3}<!--\s*olmcompat:(begin|end)\s*-->\s*$`)
	fenceLine  = regexp.MustCompile("^ {0,3}(?:(`{3,})[^`]*|(~{3,}).*\n?)$")
)

// splice puts content between the page's markers. It ignores markers in a code block, which are examples.
func splice(page, content, file string) (string, error) {
	const hint = "put the lines " + BeginMarker + " and " + EndMarker + ", once each, where the tables belong"
	begin, end := -1, -1 // The offsets of the text between the markers.
	var offset, number int
	var fence string
	for line := range strings.Lines(page) {
		number++
		marker := markerLine.FindStringSubmatch(line)
		switch {
		case marker == nil || fence != "":
			fence = fenceAfter(fence, line)
		case marker[1] == "begin" && begin < 0:
			begin = offset + len(line)
		case marker[1] == "end" && begin >= 0 && end < 0:
			end = offset
		default:
			return "", diag.Unreadable(
				diag.Position{File: file, Line: number},
				fmt.Sprintf("this %s marker is repeated or out of order", marker[1]),
				hint,
			)
		}
		offset += len(line)
	}
	switch {
	case begin < 0:
		return "", diag.Unreadable(diag.Position{File: file}, "the page has no markers, so it is left as it is", hint)
	case end < 0:
		return "", diag.Unreadable(
			diag.Position{File: file, Line: strings.Count(page[:begin-1], "\n") + 1},
			"this begin marker has no end marker",
			hint,
		)
	}
	const warning = "<!-- Written by 'olmcompat docs'. Edit the matrix instead. -->\n\n"
	return page[:begin] + warning + content + "\n" + page[end:], nil
}

// fenceAfter returns the code fence that is open after a line, or "".
func fenceAfter(open, line string) string {
	match := fenceLine.FindStringSubmatch(line)
	if match == nil {
		return open
	}
	switch fence := match[1] + match[2]; {
	case open == "":
		return fence
	case strings.TrimSpace(line) == fence && strings.HasPrefix(fence, open):
		return ""
	}
	return open
}
