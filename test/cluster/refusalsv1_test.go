package cluster

import (
	"io/fs"
	"slices"
	"testing/fstest"

	"github.com/olmcompat/olmcompat/internal/faulty"
)

// v1Runner is the upgradeRunner for OLM v1.
type v1Runner struct{}

func startV1Runner(c *cluster, cases []upgradeCase) (upgradeRunner, *cluster) {
	o := startOLMv1(c)
	pushBundle := func(name string, bundle fs.FS) string { return o.registry.push(c.t, name, bundle, nil) }
	configs := fstest.MapFS{}
	for _, uc := range cases {
		configs["configs/"+uc.pkg()+".json"] = &fstest.MapFile{Mode: 0o644, Data: []byte(uc.catalog(c.t, pushBundle))}
	}
	labels := map[string]string{"operators.operatorframework.io.index.configs.v1": "/configs"}
	o.addCatalog("cases", o.registry.push(c.t, "cases:latest", configs, labels))
	return v1Runner{}, c
}

func (v1Runner) begin(c *cluster, uc upgradeCase) {
	o := &olmV1{cluster: c}
	o.install(uc.pkg(), faulty.Old)
	o.pin(uc.pkg(), faulty.New)
}

func (v1Runner) progress(c *cluster, uc upgradeCase) (upgraded bool, messages string) {
	o := &olmV1{cluster: c}
	e := o.extension(uc.pkg())
	// OLM installs this bundle, but its own API then refuses the bundle's name in the status.
	if uc.pkg() == "bad-csv-name-bad" {
		return slices.Contains(o.installedVersions(uc.pkg()), faulty.New), e.String()
	}
	return e.version() == faulty.New, e.condition("Progressing").Message
}

func (v1Runner) end(c *cluster, uc upgradeCase) {
	must(c.t, c.Delete(c.t.Context(), extensionNamed(uc.pkg())))
}
