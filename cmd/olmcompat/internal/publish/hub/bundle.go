package hub

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish"
	"github.com/olmcompat/olmcompat/internal/yamledit"
)

const skipRangeKey = "olm.skipRange"

// candidate returns a copy of the bundle's files with its channels and edges written in.
func (a addition) candidate() (Candidate, error) {
	c, err := NewCandidate(a.release)
	if err != nil {
		return c, err
	}
	c.Files, err = c.Files.Annotate(func(annotations *yaml.Node) {
		yamledit.SetText(annotations, publish.ChannelsKey, strings.Join(a.Channels, ","))
		yamledit.SetText(annotations, publish.DefaultChannelKey, a.DefaultChannel)
	})
	if err != nil {
		return c, err
	}
	err = c.EditCSV(func(csv *yaml.Node) {
		spec, metadata := yamledit.Get(csv, "spec"), yamledit.Get(csv, "metadata")
		// The CSV's own skips go, since the index makes members of them.
		yamledit.Delete(spec, "skips")
		var skips []*yaml.Node
		for _, name := range a.Skips {
			skips = append(skips, yamledit.String(name))
		}
		yamledit.SetItems(spec, "skips", skips)
		setOrDelete(spec, "replaces", a.Replaces)
		if len(yamledit.Keys(yamledit.Get(metadata, "annotations"))) == 0 {
			yamledit.Set(metadata, "annotations", yamledit.Mapping())
		}
		setOrDelete(yamledit.Get(metadata, "annotations"), skipRangeKey, a.SkipRange)
	})
	return c, err
}

func setOrDelete(mapping *yaml.Node, key, text string) {
	if text == "" {
		yamledit.Delete(mapping, key)
	} else {
		yamledit.SetText(mapping, key, text)
	}
}
