package streamsync

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

const (
	selectDescriptor = "urn:alm:descriptor:com.tectonic.ui:select:"
	textDescriptor   = "urn:alm:descriptor:com.tectonic.ui:text"
)

// syncFields writes each kind's enum, default and dropdown.
func (s *syncer) syncFields() error {
	if len(s.m.Streams) == 0 {
		s.note(diag.Info, s.m.At("streams"), "the matrix lists no streams, so "+s.m.Field()+" is left as it is", "")
		return nil
	}
	s.noteMissingKinds()
	earlier, err := s.earlierEnums()
	if err != nil {
		return err
	}
	for i, c := range s.allChoices() {
		k := s.bundle.kinds[i]
		if len(c.installable) == 0 {
			s.note(
				diag.Warning,
				k.crd.At(k.crd.Root),
				fmt.Sprintf("release %s has no stream for %s, which is left as it is", s.release, k.name),
				"check its limits in selector.kinds",
			)
			continue
		}
		if k.closed {
			s.note(
				diag.Warning,
				k.crd.At(k.crd.Root),
				fmt.Sprintf("%s has no field %s of the selector's type, so it is left as it is", k.name, s.m.Field()),
				"add the field to the CRD, or set selector.field and selector.type",
			)
			continue
		}
		s.syncExamples(k, c)
		for _, spec := range k.specs {
			s.syncEnum(k, spec, c, earlier.of(k.name, spec.apiVersion))
			s.syncDefault(k, spec, c)
			restate(yamledit.Get(spec.field, "description"), c)
			s.retype(
				slices.Concat(
					yamledit.Items(spec.field, "enum"),
					yamledit.Items(spec.field, "default"),
					yamledit.Items(spec.node, append([]string{"default"}, k.path...)...),
				)...)
		}
		// The console writes a dropdown's choice as text.
		if !s.m.Selector.NoDropdown && !s.m.Selector.Integer {
			s.syncDropdowns(k, c)
		}
	}
	return nil
}

// retype makes numbers of values that were written as text, for a field that takes those.
func (s *syncer) retype(values ...*yaml.Node) {
	for _, value := range values {
		if s.m.Selector.Integer && value.Tag == "!!str" {
			value.Tag, value.Style = "!!int", 0
		}
	}
}

func (s *syncer) noteMissingKinds() {
	for _, listed := range s.m.Selector.Kinds {
		if !slices.ContainsFunc(s.bundle.kinds, func(k kind) bool { return k.name == listed.Name }) {
			s.note(diag.Info, listed.At, fmt.Sprintf("release %s has no CRD of kind %s", s.release, listed.Name), "")
		}
	}
	if len(s.bundle.kinds) == 0 {
		s.note(
			diag.Warning,
			s.bundle.csv.At(s.bundle.csv.Root),
			fmt.Sprintf(
				"no CRD of release %s has %s, so there is no enum or dropdown to write",
				s.release,
				s.m.Field(),
			),
			"add the field to the CRD, or set selector.field, selector.type or selector.kinds",
		)
	}
}

// enumOf leaves out the null that a nullable field lists, but not "".
func enumOf(spec specSchema) []string {
	var values []string
	for _, item := range yamledit.Items(spec.field, "enum") {
		if item.Tag != "!!null" {
			values = append(values, item.Value)
		}
	}
	return values
}

// syncEnum only ever adds: OLM refuses an upgrade whose CRD rejects a stored value.
func (s *syncer) syncEnum(k kind, spec specSchema, c choices, inherited []string) {
	field := spec.field
	if yamledit.Get(field, "enum") == nil {
		if !s.m.Selector.AddEnum {
			return
		}
		switch {
		case !s.m.Selector.SuppliesDefault:
			s.note(
				diag.Warning,
				k.crd.At(field),
				k.name+"'s "+s.m.Field()+" gains an enum: OLM v0 refuses the upgrade where a resource has another value, and OLM v1's CRD check refuses any new enum",
				"try users' resources with 'olmcompat select -f' before you publish",
			)
		case len(inherited) == 0 && len(s.earlierReleases()) > 0:
			s.note(
				diag.Warning,
				k.crd.At(field),
				k.name+"'s "+s.m.Field()+" is given no enum: the release before has none, and OLM v1's CRD check refuses a new one",
				"do without addEnum and --add-enum, as the selector turns down unknown values; or write the enum by hand",
			)
			return
		}
	}
	wanted := slices.Concat(c.installable, c.retired)
	for _, value := range inherited {
		if !slices.Contains(wanted, value) {
			wanted = append(wanted, value)
		}
	}
	texts(func(string) bool { return false }).update(field, "enum", wanted)
}

func (s *syncer) syncDropdowns(k kind, c choices) {
	described := slices.ContainsFunc(k.owned, func(entry *yaml.Node) bool { return k.descriptorOf(entry) != nil })
	hasDropdown := slices.ContainsFunc(
		k.owned,
		func(entry *yaml.Node) bool { return len(dropdownOf(k.descriptorOf(entry))) > 0 },
	)
	if !hasDropdown && slices.Equal(c.installable, []string{matrix.DefaultStream}) {
		return // there is nothing to choose
	}
	options := make([]string, len(c.installable))
	for i, name := range c.installable {
		options[i] = selectDescriptor + name
	}
	for _, entry := range k.owned {
		hasField := slices.ContainsFunc(
			k.specs,
			func(s specSchema) bool { return s.apiVersion == "" || s.apiVersion == yamledit.Text(entry, "version") },
		)
		if !described && (hasField || len(k.specs) == 0) {
			added := yamledit.Mapping(
				yamledit.String("displayName"),
				yamledit.String("Version"),
				yamledit.String("path"),
				yamledit.String(strings.Join(k.path, ".")),
			)
			yamledit.SetItems(
				entry,
				"specDescriptors",
				append(slices.Clone(yamledit.Items(entry, "specDescriptors")), added),
			)
		}
		descriptor := k.descriptorOf(entry)
		if descriptor == nil {
			continue
		}
		relist(yamledit.Get(s.bundle.csv.Root, "spec", "description"), dropdownOf(descriptor), c.installable)
		restate(yamledit.Get(descriptor, "description"), c)
		texts(
			func(old string) bool { return old == textDescriptor || strings.HasPrefix(old, selectDescriptor) },
		).update(descriptor, "x-descriptors", options)
	}
}

func dropdownOf(descriptor *yaml.Node) []string {
	var values []string
	for _, text := range yamledit.Texts(descriptor, "x-descriptors") {
		if value, isOption := strings.CutPrefix(text, selectDescriptor); isOption {
			values = append(values, value)
		}
	}
	return values
}
