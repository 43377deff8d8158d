package cluster

import (
	"io/fs"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/olmcompat/olmcompat/internal/faulty"
)

type judgeV1 struct{ *olmV1 }

func startJudgeV1(c *cluster, trials []trial) judge {
	o := startOLMv1(c)
	configs := fstest.MapFS{}
	for _, tr := range trials {
		configs["configs/"+tr.pkg()+".json"] = &fstest.MapFile{
			Mode: 0o644,
			Data: []byte(tr.catalog(c.t, func(name string, bundle fs.FS) string {
				return o.registry.push(c.t, name, bundle, nil)
			})),
		}
	}
	o.addCatalog(
		"trials",
		o.registry.push(
			c.t,
			"trials:latest",
			configs,
			map[string]string{"operators.operatorframework.io.index.configs.v1": "/configs"},
		),
	)
	return judgeV1{o}
}

func (j judgeV1) on(t *testing.T) *olmV1 { return &olmV1{j.in(t), j.registry} }

func (j judgeV1) begin(t *testing.T, tr trial) {
	o := j.on(t)
	o.install(tr.pkg(), faulty.Old)
	o.pin(tr.pkg(), faulty.New)
}

func (j judgeV1) verdict(t *testing.T, tr trial) (made bool, complaints string) {
	o := j.on(t)
	e := o.extension(tr.pkg())
	// OLM installs this bundle, but its own API then refuses the bundle's name in the status.
	if tr.pkg() == "bad-csv-name-bad" {
		return slices.Contains(o.installed(tr.pkg()), faulty.New), e.String()
	}
	return e.version() == faulty.New, e.condition("Progressing").Message
}

func (j judgeV1) end(t *testing.T, tr trial) {
	must(t, j.Delete(t.Context(), extensionNamed(tr.pkg())))
}
