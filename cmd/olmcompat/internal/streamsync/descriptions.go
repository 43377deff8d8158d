package streamsync

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// oneOfPattern captures the comma-separated list after "one of: ".
var oneOfPattern = regexp.MustCompile(`(?i)one of: ((?:[-\w.+]+, )*[-\w.+]*\w)`)

// updateOneOfSentence updates "Must be one of: a, b." in a field's description, if that lists streams.
func updateOneOfSentence(description *yaml.Node, values fieldValues) {
	text := yamledit.Text(description)
	match := oneOfPattern.FindStringSubmatchIndex(text)
	if match == nil || values.keepsList {
		return
	}
	before, list, after := text[:match[2]], text[match[2]:match[3]], text[match[3]:]
	listed := strings.Split(list, ", ")
	listsStreams := slices.ContainsFunc(listed, func(name string) bool {
		return slices.Contains(values.installable, name) || slices.Contains(values.retired, name)
	})
	// In "a, b or c" the list goes on past the match, so it is left alone.
	matchedWholeList := after == "" || after[0] == '.' || after[0] == '\n'
	if matchedWholeList && listsStreams && !sameNames(listed, values.installable) {
		yamledit.SetScalar(description, before+strings.Join(values.installable, ", ")+after)
	}
}

// updateBulletList updates a Markdown list in the CSV's description that repeats the dropdown's old values.
func updateBulletList(description *yaml.Node, oldValues, newValues []string) {
	if len(oldValues) < 2 || sameNames(oldValues, newValues) {
		return
	}
	bullets := func(names []string) string { return "\n\n- " + strings.Join(names, "\n- ") + "\n\n" }
	text := yamledit.Text(description)
	body := strings.TrimRight(text, "\n")
	const padding = "\n\n" // With this, a list at the very end of the text is found too.
	if before, after, found := strings.Cut(body+padding, bullets(oldValues)); found {
		yamledit.SetScalar(description, strings.TrimSuffix(before+bullets(newValues)+after, padding)+text[len(body):])
	}
}

func sameNames(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

// syncExamples updates the sample resources in the CSV's alm-examples. One that uses a retired stream or
// the previous default gets the new default.
func (s *syncer) syncExamples(k resourceKind, values fieldValues) error {
	csv := s.bundle.csv
	annotation := yamledit.Get(csv.Root, "metadata", "annotations", "alm-examples")
	text := yamledit.Text(annotation)
	outdated := values.retired
	if !values.keepsDefault {
		outdated = slices.Concat(outdated, s.previousDefaults(k))
	}
	outdated = without(outdated, []string{values.defaultValue})
	if !slices.ContainsFunc(outdated, func(name string) bool { return strings.Contains(text, name) }) {
		return nil
	}
	var examples *yamledit.File
	err := json.Unmarshal([]byte(text), new(json.RawMessage))
	if err == nil {
		examples, err = yamledit.Parse([]byte(text), "alm-examples")
	}
	if err != nil {
		// OLM does not read the examples, so the release can go ahead.
		s.report(diag.Warning, csv.At(annotation),
			fmt.Sprintf("alm-examples cannot be read, so its %s may still ask for an old stream: %v", k.name, err),
			"correct the JSON, and set "+s.m.Field()+" to "+values.defaultValue)
		return nil
	}
	for _, example := range yamledit.Items(examples.Roots[0]) {
		value := yamledit.Get(yamledit.Get(example, "spec"), k.path...)
		if yamledit.Text(example, "kind") == k.name && slices.Contains(outdated, yamledit.Text(value)) {
			yamledit.SetScalar(value, values.defaultValue)
			s.retagAsIntegers(value)
		}
	}
	edited, err := examples.Bytes()
	if err != nil {
		return fmt.Errorf("%s: %w", csv.At(annotation), err)
	}
	yamledit.SetScalar(annotation, string(edited))
	return nil
}
