package fbc

import (
	"bytes"
	"cmp"
	"slices"
)

// apiProviders holds the packages that provide an API, or why they cannot all be known.
type apiProviders struct {
	packages []string
	err      error
}

// Providers returns the packages that have a bundle with any of the APIs, sorted. It searches the bundles' text once
// for all APIs that it has not been asked about before, and parses only those that mention one. It returns an error
// if a provider may be in something that cannot be read.
func (x *Index) Providers(apis ...API) ([]string, error) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	wanted := map[API]*apiProviders{}
	for _, api := range apis {
		if _, known := x.providers[api]; !known {
			wanted[api] = &apiProviders{}
		}
	}
	if len(wanted) > 0 {
		if err := x.findProviders(wanted); err != nil {
			return nil, err
		}
	}
	for api, found := range wanted {
		found.err = cmp.Or(found.err, x.damage(func(f *indexedFile) bool {
			return len(found.packages) == 0 || f.text == nil || api.isMentionedIn(f.text)
		}))
		x.providers[api] = *found
	}
	var packages []string
	for _, api := range apis {
		if err := x.providers[api].err; err != nil {
			return nil, err
		}
		packages = append(packages, x.providers[api].packages...)
	}
	slices.Sort(packages)
	return slices.Compact(packages), nil
}

func (x *Index) findProviders(wanted map[API]*apiProviders) error {
	var buffer []byte
	for _, file := range x.files {
		for _, object := range file.objects {
			if object.schema != SchemaBundle {
				continue
			}
			doc, err := object.read(&buffer)
			if err != nil {
				return err
			}
			var parsed *Catalog
			for api, found := range wanted {
				if slices.Contains(found.packages, object.pkg) || !api.isMentionedIn(doc.Text) {
					continue
				}
				if parsed == nil && err == nil {
					parsed, err = x.parse([]indexedObject{object})
				}
				if err != nil {
					found.err = err
				} else if slices.ContainsFunc(parsed.Bundles, api.isProvidedBy) {
					found.packages = append(found.packages, object.pkg)
				}
			}
		}
	}
	return nil
}

func (a API) isMentionedIn(text []byte) bool {
	return bytes.Contains(text, []byte(a.Kind)) && bytes.Contains(text, []byte(a.Group))
}

func (a API) isProvidedBy(b Bundle) bool { return slices.Contains(b.providedAPIs(), a) }
