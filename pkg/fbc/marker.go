package fbc

import "strings"

// markerDomain ends the API group of every made-up API; see [MarkerAPI].
const markerDomain = ".hold.olmcompat.io"

// MarkerAPI returns one of the APIs that olmcompat's guard makes up for a package. No cluster serves it.
// A release provides it in order to conflict with the guard's marker, so that OLM passes over that release.
func MarkerAPI(pkg, kind string) API {
	return API{Group: pkg + markerDomain, Version: "v1", Kind: kind}
}

// IsMadeUp reports whether the API is one of [MarkerAPI].
func (a API) IsMadeUp() bool { return strings.HasSuffix(a.Group, markerDomain) }

// MarkerKinds returns the kinds of the made-up APIs that the bundle provides for its own package.
func (b Bundle) MarkerKinds() []string {
	var kinds []string
	for _, api := range b.providedAPIs() {
		if api == MarkerAPI(b.Package, api.Kind) {
			kinds = append(kinds, api.Kind)
		}
	}
	return kinds
}
