package streamsync

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/yamledit"
)

var oneOfPattern = regexp.MustCompile(`(?i)one of: ((?:[-\w.+]+, )*[-\w.+]*\w)`)

// restate corrects "Must be one of: a, b." in a field's description, if that lists streams.
func restate(description *yaml.Node, c choices) {
	text := yamledit.Text(description)
	match := oneOfPattern.FindStringSubmatchIndex(text)
	if match == nil {
		return
	}
	listed := strings.Split(text[match[2]:match[3]], ", ")
	isStream := func(name string) bool {
		return slices.Contains(c.installable, name) || slices.Contains(c.retired, name)
	}
	// In "a, b or c" the list goes on past the match.
	whole := match[3] == len(text) || strings.ContainsAny(text[match[3]:match[3]+1], ".\n")
	if whole && slices.ContainsFunc(listed, isStream) && !sameNames(listed, c.installable) {
		yamledit.Change(description, text[:match[2]]+strings.Join(c.installable, ", ")+text[match[3]:])
	}
}

// relist corrects a bulleted copy of a dropdown in the CSV's description.
func relist(description *yaml.Node, was, now []string) {
	if len(was) < 2 || sameNames(was, now) {
		return
	}
	bullets := func(names []string) string { return "\n\n- " + strings.Join(names, "\n- ") + "\n\n" }
	const padding = "\n\n" // lets the list end the text
	text := yamledit.Text(description)
	body := strings.TrimRight(text, "\n")
	if before, after, found := strings.Cut(body+padding, bullets(was)); found {
		yamledit.Change(description, strings.TrimSuffix(before+bullets(now)+after, padding)+text[len(body):])
	}
}

func sameNames(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

// syncExamples moves the console's sample resources off a retired value, and along with the default.
func (s *syncer) syncExamples(k kind, c choices) {
	annotation := yamledit.Get(s.bundle.csv.Root, "metadata", "annotations", "alm-examples")
	text := []byte(yamledit.Text(annotation))
	if !json.Valid(text) {
		return
	}
	examples, err := yamledit.Parse(text, s.bundle.csv.Path)
	if err != nil || len(examples.Roots) == 0 {
		return
	}
	outdated := slices.Concat(c.retired, s.formerDefaults(k))
	for _, example := range yamledit.Items(examples.Roots[0]) {
		if value := yamledit.Get(
			yamledit.Get(example, "spec"),
			k.path...); yamledit.Text(example, "kind") == k.name &&
			slices.Contains(outdated, yamledit.Text(value)) {
			yamledit.Change(value, c.preferred)
			s.retype(value)
		}
	}
	if text, err = examples.Bytes(); err == nil {
		yamledit.Change(annotation, string(text))
	}
}
