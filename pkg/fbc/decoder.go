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

// decoder reads one object from valid, compact JSON. It accepts what encoding/json
// would. Unlike that, it does not copy property values, which make up most of a
// catalog, and it reports every key that OLM would ignore.
//
// Because the JSON is valid, a value's first byte tells its type: 'n' is null, for example.
type decoder struct {
	*reader
	doc   document
	index yamljson.Index
	// line, pkg and channel locate the object or entry that is being read, for findings.
	line         int
	pkg, channel string
	// noDuplicateKeys is true if the conversion from YAML has shown that no key is repeated.
	noDuplicateKeys bool
	// failed is true if the object is unreadable, and must be left out of the catalog.
	failed bool
}

// note reports a finding at the line of a key or, if key is "", of the current object or entry.
func (d *decoder) note(severity diag.Severity, rule, key, message, hint string) {
	line := d.line
	if key != "" && d.counts[rule] <= maxFindings {
		line = d.doc.keyLine(key, d.line)
	}
	d.report(diag.Finding{
		Rule:     rule,
		Severity: severity,
		Message:  message,
		Hint:     hint,
		Position: d.at(line),
		Package:  d.pkg,
		Channel:  d.channel,
	})
}

// reject reports why the current object is unreadable.
func (d *decoder) reject(key, message, hint string) {
	d.failed = true
	d.note(diag.Error, diag.RuleUnreadable, key, message, hint)
}

// fields yields the known keys of an object, in their proper letter case, with their
// values. It reports the other keys. what names the object in messages.
func (d *decoder) fields(data []byte, what string, known ...string) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		if data[0] != '{' && data[0] != 'n' {
			message := fmt.Sprintf("%s must have keys and values, and this is %s", what, describeValue(data))
			d.reject("", message, "its keys are "+strings.Join(known, ", "))
		}
		for raw, value := range d.index.Fields(data) {
			i := slices.IndexFunc(known, func(key string) bool { return key == string(raw) })
			if i < 0 {
				i = d.reportUnknownKey(yamljson.Key(raw), what, known)
			}
			if i >= 0 && !yield(known[i], value) {
				return
			}
		}
	}
}

// reportUnknownKey reports a key that is not exactly one of the known keys. If only its
// letter case differs, opm still reads it, and the result is its index in known. Otherwise it is -1.
func (d *decoder) reportUnknownKey(key, what string, known []string) int {
	if i := slices.IndexFunc(known, func(k string) bool { return strings.EqualFold(k, key) }); i >= 0 {
		if key != known[i] {
			message := fmt.Sprintf("opm reads %q as %q, but tools that mind the case do not", key, known[i])
			d.note(diag.Warning, diag.RuleUnknownKey, key, message, "write "+known[i])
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

// text reads a string. It reads null as "".
func (d *decoder) text(key string, value []byte) string {
	switch value[0] {
	case '"':
		return yamljson.Text(value)
	case 'n': // null
	case '{', '[':
		d.reject(key, fmt.Sprintf("%s must be text, and this is %s", key, describeValue(value)), "")
	default:
		message := fmt.Sprintf("%s must be text, and opm reads this as %s", key, describeValue(value))
		d.reject(key, message, "put it in quotes")
	}
	return ""
}

// list reads each item of a list. It reads null as an empty list.
func list[T any](d *decoder, key string, data []byte, read func([]byte) T) []T {
	if data[0] != '[' && data[0] != 'n' {
		message := fmt.Sprintf("%s must be a list, and this is %s", key, describeValue(data))
		d.reject(key, message, `start each item with "- "`)
	}
	var items []T
	for item := range d.index.Items(data) {
		items = append(items, read(item))
	}
	return items
}

// entries is like list for an object's "entries" key, and also tracks the line of each item.
func entries[T any](d *decoder, data []byte, read func([]byte) T) []T {
	objectLine := d.line
	defer func() { d.line = objectLine }()
	lines := d.doc.itemLines("entries")
	return list(d, "entries", data, func(item []byte) T {
		if len(lines) > 0 {
			d.line, lines = lines[0], lines[1:]
		}
		return read(item)
	})
}

// describeValue names the type of a JSON value, for a message.
func describeValue(value []byte) string {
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

// requiredText reads a string that must not be null.
func (d *decoder) requiredText(key string, value []byte) string {
	if value[0] == 'n' {
		d.reject(key, key+" has no value", "give it one")
	}
	return d.text(key, value)
}
