package fbc

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// decoder reads one object from valid, compact JSON. It accepts what
// encoding/json would, but copies no property, and names each key that is ignored.
type decoder struct {
	*reader
	doc          document
	index        yamljson.Index
	line         int // of the object or entry being read
	pkg, channel string
	keysDiffer   bool
	failed       bool
}

func (d *decoder) note(severity diag.Severity, rule, key, message, hint string) {
	line := d.line
	if key != "" && d.counts[rule] <= maxFindings {
		line = d.doc.keyLine(key, d.line)
	}
	d.report(
		diag.Finding{
			Rule:     rule,
			Severity: severity,
			Message:  message,
			Hint:     hint,
			Position: d.at(line),
			Package:  d.pkg,
			Channel:  d.channel,
		},
	)
}

func (d *decoder) reject(key, message, hint string) {
	d.failed = true
	d.note(diag.Error, diag.RuleUnreadable, key, message, hint)
}

// fields yields the known keys of an object, spelt as they should be.
func (d *decoder) fields(data []byte, what string, known ...string) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		if data[0] != '{' && data[0] != 'n' {
			d.reject(
				"",
				fmt.Sprintf("%s must have keys and values, and this is %s", what, kindOf(data)),
				"its keys are "+strings.Join(known, ", "),
			)
		}
		for raw, value := range d.index.Fields(data) {
			i := slices.IndexFunc(known, func(key string) bool { return key == string(raw) })
			if i < 0 {
				i = d.misspelt(yamljson.Key(raw), what, known)
			}
			if i >= 0 && !yield(known[i], value) {
				return
			}
		}
	}
}

// misspelt reports a key, and returns its place in known if opm reads it all the same.
func (d *decoder) misspelt(key, what string, known []string) int {
	if i := slices.IndexFunc(known, func(k string) bool { return strings.EqualFold(k, key) }); i >= 0 {
		if key != known[i] {
			d.note(
				diag.Warning,
				diag.RuleUnknownKey,
				key,
				fmt.Sprintf(
					"opm reads %q as %q, but tools that mind the case do not",
					key,
					known[i],
				),
				"write "+known[i],
			)
		}
		return i
	}
	severity, hint := diag.Warning, "remove it; the keys are "+strings.Join(known, ", ")
	if meant := textutil.Closest(strings.TrimPrefix(key, "olm."), known); meant != "" {
		severity, hint = diag.Error, fmt.Sprintf("did you mean %q?", meant)
	}
	d.note(severity, diag.RuleUnknownKey, key, fmt.Sprintf("%s has no key %q, so OLM ignores it", what, key), hint)
	return -1
}

func (d *decoder) text(key string, value []byte) string {
	switch value[0] {
	case '"':
		return yamljson.Text(value)
	case 'n':
	case '{', '[':
		d.reject(key, fmt.Sprintf("%s must be text, and this is %s", key, kindOf(value)), "")
	default:
		d.reject(key, fmt.Sprintf("%s must be text, and opm reads this as %s", key, kindOf(value)), "put it in quotes")
	}
	return ""
}

func list[T any](d *decoder, key string, data []byte, read func([]byte) T) []T {
	if data[0] != '[' && data[0] != 'n' {
		d.reject(key, fmt.Sprintf("%s must be a list, and this is %s", key, kindOf(data)), `start each item with "- "`)
	}
	var items []T
	for item := range d.index.Items(data) {
		items = append(items, read(item))
	}
	return items
}

// entries is list for the top-level key whose items have places of their own.
func entries[T any](d *decoder, data []byte, read func([]byte) T) []T {
	start, lines := d.line, d.doc.itemLines("entries")
	defer func() { d.line = start }()
	return list(d, "entries", data, func(item []byte) T {
		if len(lines) > 0 {
			d.line, lines = lines[0], lines[1:]
		}
		return read(item)
	})
}

func kindOf(value []byte) string {
	switch value[0] {
	case '{':
		return "a mapping"
	case '[':
		return "a list"
	case '"':
		return "text"
	case 't', 'f':
		return "the truth value " + string(value)
	}
	return "the number " + string(value)
}
