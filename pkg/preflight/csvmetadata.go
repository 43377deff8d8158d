package preflight

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// csvMetadataCache holds the parsed parts of olm.csv.metadata, which most releases repeat.
type csvMetadataCache struct {
	apis     memo[string, *bundleFacts]
	modes    memo[string, parsedModes]
	examples memo[examplesAndAPIs, refusalList]
	crds     memo[textKey, parsedRequirements]
}

type parsedRequirements struct {
	required []v1alpha1.CRDDescription
	err      error
}

// requiredCRDs returns the required CRDs in a value of crdDescriptions. The owned ones are large, and olm.gvk has
// what is needed of them. But if they have a dropdown, it is an error that [fbc.Bundle.OfferedAt] cannot read them.
func (c *csvMetadataCache) requiredCRDs(descriptions []byte) ([]v1alpha1.CRDDescription, error) {
	parsed := c.crds.get(keyOf(descriptions), func() (parsed parsedRequirements) {
		if required := yamljson.Get(descriptions, "required"); required != nil {
			parsed.err = json.Unmarshal(required, &parsed.required)
		}
		if parsed.err == nil && bytes.Contains(descriptions, []byte(":select:")) {
			parsed.err = json.Unmarshal(
				yamljson.AppendShape(nil, descriptions),
				new(v1alpha1.CustomResourceDefinitions),
			)
		}
		return parsed
	})
	return parsed.required, parsed.err
}

type parsedModes struct {
	modes []v1alpha1.InstallMode
	err   error
}

// examplesAndAPIs identifies a value of alm-examples, with the olm.gvk properties that it is checked against.
type examplesAndAPIs struct {
	gvks     string
	examples textKey
}

// readCSVMetadata reads a catalog entry that has no manifests. metadata is the value of its
// olm.csv.metadata, or nil.
func (c *Cache) readCSVMetadata(entry *fbc.Bundle, metadata []byte) *bundleFacts {
	var examples []byte
	joined := make([]byte, 0, 4<<10)
	for _, p := range entry.Properties {
		if p.Type == "olm.gvk" {
			joined = append(append(joined, p.Value...), 0)
		}
	}
	gvks := string(joined)
	declared := c.csvMetadata.apis.get(gvks, func() *bundleFacts { return apisFromGVKs(entry) })
	r := &bundleReader{bundleFacts: &bundleFacts{apis: declared.apis, unread: slices.Clone(declared.unread)}, cache: c}
	if metadata == nil {
		return r.bundleFacts
	}
	if !bytes.HasPrefix(bytes.TrimSpace(metadata), []byte("{")) {
		r.cannotRead(location{}, "its olm.csv.metadata is not an object")
		return r.bundleFacts
	}
	r.Annotations = map[string]string{}
	for key, value := range yamljson.Fields(metadata) {
		var err error
		switch string(key) {
		case "annotations":
			for raw, text := range yamljson.Fields(value) {
				if name := yamljson.Key(raw); name == examplesKey {
					examples = text
				} else if slices.Contains(checkedAnnotations, name) {
					r.Annotations[name] = yamljson.Text(text)
				}
			}
		case "installModes":
			parsed := c.csvMetadata.modes.get(string(value), func() (parsed parsedModes) {
				parsed.err = json.Unmarshal(value, &parsed.modes)
				return parsed
			})
			r.Spec.InstallModes, err = parsed.modes, parsed.err
		case "apiServiceDefinitions":
			err = json.Unmarshal(value, &r.Spec.APIServiceDefinitions)
		case "crdDescriptions":
			r.Spec.CustomResourceDefinitions.Required, err = c.csvMetadata.requiredCRDs(value)
		case "nativeAPIs":
			err = json.Unmarshal(value, &r.Spec.NativeAPIs)
		case "minKubeVersion":
			err = json.Unmarshal(value, &r.Spec.MinKubeVersion)
		}
		if err != nil {
			r.cannotRead(location{}, "%s in its olm.csv.metadata: %v", key, err)
		}
	}
	key := examplesAndAPIs{gvks, keyOf(examples)}
	exampleProblems := c.csvMetadata.examples.get(key, func() refusalList {
		return r.checkExamples(yamljson.TextBytes(examples))
	})
	r.checkCSVMetadata(exampleProblems)
	return r.bundleFacts
}

// apisFromGVKs returns the APIs in an entry's olm.gvk properties. Those do not say which
// version is stored, so that is known only for a kind that has a single version.
func apisFromGVKs(entry *fbc.Bundle) *bundleFacts {
	facts := &bundleFacts{}
	for _, p := range entry.Properties {
		if p.Type != "olm.gvk" {
			continue
		}
		var gvk fbc.API
		if err := json.Unmarshal(p.Value, &gvk); err != nil || gvk.Kind == "" || gvk.Version == "" {
			facts.cannotRead(location{}, "the olm.gvk %s names no kind and version", p.Value)
			continue
		}
		if gvk.IsMadeUp() {
			continue
		}
		api := facts.apiOfKind(gvk.Group, gvk.Kind)
		if api == nil {
			first := providedAPI{kind: gvk.Kind, group: gvk.Group, versions: []string{gvk.Version}, stored: gvk.Version}
			facts.apis = append(facts.apis, first)
		} else if !slices.Contains(api.versions, gvk.Version) {
			api.versions = append(api.versions, gvk.Version)
			api.stored = ""
		}
	}
	return facts
}

// These are annotations of a CSV.
const (
	disconnectedKey   = "features.operators.openshift.io/disconnected"
	featuresKey       = "operators.openshift.io/infrastructure-features"
	containerImageKey = "containerImage"
	propertiesKey     = "olm.properties"
)

// checkedAnnotations lists the annotations that checkCSVMetadata reads.
var checkedAnnotations = []string{disconnectedKey, featuresKey, containerImageKey, matrix.GuardTableAnnotation}

// checkCSVMetadata checks the parts of a CSV that olm.csv.metadata has too. The caller
// checks the examples, so that it can cache the result.
func (r *bundleReader) checkCSVMetadata(exampleProblems refusalList) {
	r.checkInstallModes()
	r.refusals = append(r.refusals, exampleProblems...)
	r.readMinKubernetes()
	r.checkNativeAPIs()
	r.checkRequiredCRDs()
	r.disconnected = r.Annotations[disconnectedKey] == "true" ||
		strings.Contains(strings.ToLower(r.Annotations[featuresKey]), "disconnected")
	r.containerImage = r.Annotations[containerImageKey]
	r.guardTable = r.Annotations[matrix.GuardTableAnnotation]
	if len(r.Spec.APIServiceDefinitions.Owned) > 0 {
		r.refusals.refuse(v1Only, "apiService", r.csvAt.child("spec", "apiservicedefinitions")).
			reasonf("it owns an APIService").
			hint("serve the API through a CRD")
	}
}

func (r *bundleReader) checkInstallModes() {
	at := r.csvAt.child("spec", "installModes")
	const hint = "list each mode once, with AllNamespaces supported"
	modes, err := v1alpha1.NewInstallModeSet(r.Spec.InstallModes)
	r.modes = modes
	if err != nil {
		r.refusals.refuse(v0Only, "installModes", at).reasonf("it lists an install mode twice").hint(hint)
	}
	switch supported := r.supportedModes(); {
	case len(supported) == 0:
		r.modes = nil // This keeps each upgrade to the bundle from being reported too.
		r.refusals.refuse(both, "installModes", at).reasonf("it supports no install mode").hint(hint)
	case !slices.Contains(supported, v1alpha1.InstallModeTypeAllNamespaces):
		r.refusals.refuse(v1Only, "allNamespaces", at).
			reasonf("it does not support AllNamespaces").
			hint("support AllNamespaces; OLM v1 takes other modes only behind a feature gate")
	}
}

func (r *bundleReader) supportedModes() (modes []v1alpha1.InstallModeType) {
	for _, mode := range r.Spec.InstallModes {
		if mode.Supported {
			modes = append(modes, mode.Type)
		}
	}
	return modes
}
