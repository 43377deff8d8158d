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

// These x-descriptors make OpenShift's console show a field as a dropdown with one option, or as a text box.
const (
	selectDescriptor = "urn:alm:descriptor:com.tectonic.ui:select:"
	textDescriptor   = "urn:alm:descriptor:com.tectonic.ui:text"
)

// syncFields writes each kind's enum, default, dropdown and examples.
func (s *syncer) syncFields() error {
	if len(s.m.Streams) == 0 {
		s.report(
			diag.Info,
			s.m.PositionOf("streams"),
			"the matrix lists no streams, so "+s.m.Field()+" is left as it is",
			"",
		)
		return nil
	}
	s.reportMissingKinds()
	earlier, err := s.earlierEnums()
	if err != nil {
		return err
	}
	for i, values := range s.valuesByKind() {
		k := s.bundle.kinds[i]
		switch {
		case len(values.installable) == 0:
			s.report(diag.Warning, k.crd.At(k.crd.Root),
				fmt.Sprintf("release %s has no stream for %s, which is left as it is", s.release, k.name),
				"check its limits in selector.kinds")
		case k.lacksField:
			s.report(diag.Warning, k.crd.At(k.crd.Root),
				fmt.Sprintf("%s has no field %s of the selector's type, so it is left as it is", k.name, s.m.Field()),
				"add the field to the CRD, or set selector.field and selector.type")
		default:
			if err := s.syncKind(k, values, earlier); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *syncer) syncKind(k resourceKind, values fieldValues, earlier crdEnums) error {
	// The examples go first, because they need the CRD's default as it was.
	if err := s.syncExamples(k, values); err != nil {
		return err
	}
	for _, spec := range k.specs {
		s.syncEnum(k, spec, values, earlier.valuesFor(k.name, spec.apiVersion))
		s.syncDefault(k, spec, values)
		updateOneOfSentence(yamledit.Get(spec.field, "description"), values)
		s.retagAsIntegers(yamledit.Items(spec.field, "enum")...)
		s.retagAsIntegers(yamledit.Items(spec.field, "default")...)
		s.retagAsIntegers(yamledit.Items(spec.node, append([]string{"default"}, k.path...)...)...)
	}
	// The console saves a dropdown's choice as a string, which an integer field would reject.
	if !s.m.Selector.NoDropdown && !s.m.Selector.Integer && !values.keepsList {
		s.syncDropdowns(k, values)
	}
	return nil
}

// retagAsIntegers turns values that were written as strings into numbers, if the field is an integer.
func (s *syncer) retagAsIntegers(values ...*yaml.Node) {
	for _, value := range values {
		if s.m.Selector.Integer && value.Tag == "!!str" {
			value.Tag, value.Style = "!!int", 0
		}
	}
}

func (s *syncer) reportMissingKinds() {
	for _, listed := range s.m.Selector.Kinds {
		if !slices.ContainsFunc(s.bundle.kinds, func(k resourceKind) bool { return k.name == listed.Name }) {
			s.report(diag.Info, listed.At, fmt.Sprintf("release %s has no CRD of kind %s", s.release, listed.Name), "")
		}
	}
	if len(s.bundle.kinds) == 0 {
		s.report(diag.Warning, s.bundle.csv.At(s.bundle.csv.Root),
			fmt.Sprintf("no CRD of release %s has %s, so there is no enum or dropdown to write",
				s.release, s.m.Field()),
			"add the field to the CRD, or set selector.field, selector.type or selector.kinds")
	}
}

// syncEnum adds the release's values, and those inherited from earlier releases, to the field's enum. It
// never removes one, because OLM refuses an upgrade whose CRD rejects a stored value.
func (s *syncer) syncEnum(k resourceKind, spec specSchema, values fieldValues, inherited []string) {
	if yamledit.Get(spec.field, "enum") == nil {
		if !s.m.Selector.AddEnum {
			return
		}
		subject := k.name + "'s " + s.m.Field()
		switch {
		case !s.m.Selector.SuppliesDefault:
			s.report(diag.Warning, k.crd.At(spec.field),
				subject+" gains an enum: OLM v0 refuses the upgrade where a resource has another value, "+
					"and OLM v1's CRD check refuses any new enum",
				"try users' resources with 'olmcompat select -f' before you publish")
		case len(inherited) == 0 && len(s.earlierReleases()) > 0:
			s.report(diag.Warning, k.crd.At(spec.field),
				subject+" is given no enum: the release before has none, and OLM v1's CRD check refuses a new one",
				"leave out addEnum and --add-enum, since the selector rejects unknown values; "+
					"or write the enum by hand")
			return
		}
	}
	var wanted []string
	if !values.keepsList || len(enumOf(spec)) == 0 {
		wanted = slices.Concat(values.installable, values.retired)
	}
	for _, value := range inherited {
		if !slices.Contains(wanted, value) {
			wanted = append(wanted, value)
		}
	}
	neverStale := func(string) bool { return false }
	scalarListUpdater(neverStale).update(spec.field, "enum", wanted)
}

// syncDropdowns makes the CSV's spec descriptors of the field offer the installable values. If the kind
// has no such descriptor, one is added for each API version that has the field, except by [SyncCopy].
func (s *syncer) syncDropdowns(k resourceKind, values fieldValues) {
	nothingToChoose := slices.Equal(values.installable, []string{matrix.DefaultStream})
	if len(k.dropdown()) == 0 && (nothingToChoose || s.bundle.source != nil) {
		return
	}
	if !k.hasDescriptor() {
		k.addDescriptors()
	}
	options := make([]string, len(values.installable))
	for i, name := range values.installable {
		options[i] = selectDescriptor + name
	}
	updater := scalarListUpdater(func(old string) bool {
		return old == textDescriptor || strings.HasPrefix(old, selectDescriptor)
	})
	csvDescription := yamledit.Get(s.bundle.csv.Root, "spec", "description")
	for _, entry := range k.owned {
		if descriptor := k.descriptorOf(entry); descriptor != nil {
			updateBulletList(csvDescription, dropdownOf(descriptor), values.installable)
			updateOneOfSentence(yamledit.Get(descriptor, "description"), values)
			updater.update(descriptor, "x-descriptors", options)
		}
	}
}

// addDescriptors adds a spec descriptor of the field to each owned entry whose API version has the field.
// If no schema describes the field, every entry gets one.
func (k resourceKind) addDescriptors() {
	for _, entry := range k.owned {
		hasField := slices.ContainsFunc(k.specs, func(spec specSchema) bool {
			return spec.apiVersion == "" || spec.apiVersion == yamledit.Text(entry, "version")
		})
		if !hasField && len(k.specs) > 0 {
			continue
		}
		added := yamledit.Mapping(
			yamledit.String("displayName"), yamledit.String("Version"),
			yamledit.String("path"), yamledit.String(strings.Join(k.path, ".")),
		)
		descriptors := slices.Clone(yamledit.Items(entry, "specDescriptors"))
		yamledit.SetItems(entry, "specDescriptors", append(descriptors, added))
	}
}

// dropdownOf returns the values that a spec descriptor offers.
func dropdownOf(descriptor *yaml.Node) []string {
	var values []string
	for _, text := range yamledit.Texts(descriptor, "x-descriptors") {
		if value, isOption := strings.CutPrefix(text, selectDescriptor); isOption {
			values = append(values, value)
		}
	}
	return values
}
