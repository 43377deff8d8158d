package fbc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/blang/semver/v4"
	quickjson "github.com/go-json-experiment/json/v1"

	"github.com/olmcompat/olmcompat/internal/yamljson"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// packageValue is the value of an olm.package property.
type packageValue struct{ Version, Release string }

func (b Bundle) packageValue() (packageValue, error) {
	var value packageValue
	i := slices.IndexFunc(b.Properties, func(p Property) bool { return p.Type == "olm.package" })
	if i < 0 {
		return value, fmt.Errorf("bundle %s has no olm.package property to give its version", b.Name)
	}
	var name string
	if readTexts(
		b.Properties[i].Value,
		[...]string{"packageName", "version", "release"},
		&name,
		&value.Version,
		&value.Release,
	) {
		return value, nil
	}
	if err := json.Unmarshal(b.Properties[i].Value, &value); err != nil {
		return value, fmt.Errorf("bundle %s has an olm.package property that cannot be read: %w", b.Name, err)
	}
	return value, nil
}

// Version returns the version in the bundle's olm.package property.
func (b Bundle) Version() (version.Version, error) {
	value, err := b.packageValue()
	if err != nil {
		return version.Version{}, err
	}
	v, err := semver.Parse(value.Version)
	if err != nil {
		return v, fmt.Errorf("bundle %s has the version %q, which is not a semantic version: %w",
			b.Name, value.Version, err)
	}
	return v, nil
}

// Release returns the release field of the olm.package property, which distinguishes
// rebuilds of one version. Most bundles have none.
func (b Bundle) Release() string {
	value, _ := b.packageValue()
	return value.Release
}

// APIs returns the APIs that the bundle provides, according to its olm.gvk properties. It leaves out
// those that the guard makes up.
//
// A part of one that has the wrong type is left empty. opm refuses such a bundle, and the preflight calls it unreadable.
func (b Bundle) APIs() []API { return slices.DeleteFunc(b.providedAPIs(), API.IsMadeUp) }

func (b Bundle) providedAPIs() []API {
	var apis []API
	for i, p := range b.Properties {
		if p.Type != "olm.gvk" {
			continue
		}
		apis = slices.Grow(apis, len(b.Properties)-i)
		var api API
		if !readTexts(p.Value, [...]string{"group", "version", "kind"}, &api.Group, &api.Version, &api.Kind) {
			var decoded API
			if !isDecoded(quickjson.Unmarshal(p.Value, &decoded)) {
				continue
			}
			api = decoded
		}
		if api != (API{}) {
			apis = append(apis, api)
		}
	}
	return apis
}

// readTexts reads an object that has only the given keys, each with a string, as nearly every olm.package and
// olm.gvk does. It is several times as fast as a decoder, to which it leaves anything else by returning false.
func readTexts(object []byte, keys [3]string, texts ...*string) bool {
	found := false
	for key, value := range yamljson.Fields(object) {
		i := slices.Index(keys[:], string(key))
		if i < 0 || len(value) == 0 || value[0] != '"' {
			return false
		}
		*texts[i], found = yamljson.Text(value), true
	}
	return found
}

// isDecoded reports whether the decoder has read all the values that have the right type.
func isDecoded(err error) bool {
	_, wrongType := errors.AsType[*quickjson.UnmarshalTypeError](err)
	return err == nil || wrongType
}

// InstallModes returns the install modes that the bundle supports, in either form of [Metadata].
// It returns nil if the catalog does not tell them.
func (b Bundle) InstallModes() (supported []string) {
	type csvSpec struct {
		InstallModes []struct {
			Type      string
			Supported bool
		}
	}
	var csv struct {
		Kind string
		Spec csvSpec
	}
	for _, p := range b.Properties {
		found := p.Type == "olm.csv.metadata" && quickjson.Unmarshal(p.Value, &csv.Spec) == nil
		if p.Type == "olm.bundle.object" {
			manifest, err := ObjectJSON(p.Value)
			found = err == nil && quickjson.Unmarshal(manifest, &csv) == nil && csv.Kind == "ClusterServiceVersion"
		}
		if found {
			for _, mode := range csv.Spec.InstallModes {
				if mode.Supported {
					supported = append(supported, mode.Type)
				}
			}
			break
		}
	}
	return supported
}

// ObjectJSON returns the manifest in the value of an olm.bundle.object property.
func ObjectJSON(value []byte) ([]byte, error) {
	var object struct{ Data []byte }
	if err := json.Unmarshal(value, &object); err != nil {
		return nil, err
	}
	if bytes.HasPrefix(bytes.TrimSpace(object.Data), []byte("{")) && json.Valid(object.Data) {
		return object.Data, nil
	}
	return yamljson.Document{Text: object.Data, Line: 1}.JSON("the manifest")
}

// API is the group, version and kind of a resource.
type API struct{ Group, Version, Kind string }
