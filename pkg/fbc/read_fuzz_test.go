package fbc

import (
	"bytes"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/olmcompat/olmcompat/internal/fileio"
)

// FuzzRead checks that a file which both this package and opm read without complaint gives the same objects.
func FuzzRead(f *testing.F) {
	f.Add(
		[]byte(
			"schema: olm.package\nname: a\n---\nschema: olm.channel\npackage: a\nname: &n b\nentries:\n- name: *n\n  skips: [c, \"\\u00e9\"]\n  skipRange: <1.0.0\n",
		),
	)
	f.Add(
		[]byte(
			"{\"schema\": \"olm.channel\",\n \"entries\": [{\"name\": \"a\", \"replaces\": null},\n{}]}\n{\"schema\": \"olm.bundle\", \"image\": \"x\", \"properties\": [{\"type\": \"t\", \"value\": 1}]}",
		),
	)
	f.Fuzz(func(t *testing.T, data []byte) {
		r := reader{label: "file", aliasBytes: &atomic.Int64{}}
		r.readBytes(data)
		text, _ := fileio.Decode(data)
		if len(r.findings) > 0 || !bytes.Equal(text, data) {
			return
		}
		theirs, err := declcfg.LoadReader(bytes.NewReader(data))
		if err != nil {
			return
		}
		var got, want []string
		for _, c := range r.catalog.Channels {
			for _, e := range c.Entries {
				got = append(got, fmt.Sprintf("%q", []any{c.Package, c.Name, e.Name, e.Replaces, e.Skips, e.SkipRange}))
			}
		}
		for _, c := range theirs.Channels {
			for _, e := range c.Entries {
				want = append(
					want,
					fmt.Sprintf("%q", []any{c.Package, c.Name, e.Name, e.Replaces, e.Skips, e.SkipRange}),
				)
			}
		}
		sameCounts := len(r.catalog.Packages) == len(theirs.Packages) && len(r.catalog.Bundles) == len(theirs.Bundles)
		if !slices.Equal(got, want) || !sameCounts {
			t.Errorf("read %+v, but opm reads %+v", r.catalog, theirs)
		}
	})
}
