package operatorhub

import (
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/internal/rulename"
	"github.com/olmcompat/olmcompat/pkg/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/publish/internal/hub"
	"github.com/olmcompat/olmcompat/pkg/publish/internal/payload"
)

const skipRangeKey = "olm.skipRange"

// candidate returns a copy of the bundle's files with its channels and edges written in.
func (a addition) candidate() (hub.Candidate, error) {
	c, err := hub.NewCandidate(a.release)
	if err != nil {
		return c, err
	}
	c.Files, err = c.Files.Annotate(func(annotations *yaml.Node) {
		yamledit.SetText(annotations, payload.ChannelsKey, strings.Join(a.Channels, ","))
		yamledit.SetText(annotations, payload.DefaultChannelKey, a.DefaultChannel)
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

// checkBundle follows the hub's own checks, but for the one that pulls containerImage.
func checkBundle(c hub.Candidate, csv *hub.CSV) []diag.Finding {
	var findings []diag.Finding
	for _, key := range []string{"categories", "containerImage"} {
		if csv.Annotations[key] == "" {
			findings = append(findings, c.Finding(diag.Error, rulename.HubCheck, "the CSV needs the annotation "+key, ""))
		}
	}
	image := csv.Annotations["containerImage"]
	spec, err := json.Marshal(csv.Spec)
	if err == nil && image != "" && !slices.Contains(strings.Split(string(spec), `"`), image) {
		findings = append(findings, c.Finding(diag.Error, rulename.HubCheck,
			"the annotation containerImage names an image that the CSV does not use", "set it to the image of the operator's container"))
	}
	return findings
}
