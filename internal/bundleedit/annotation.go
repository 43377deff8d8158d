package bundleedit

import (
	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/yamledit"
)

// SetAnnotation sets one of the manifest's annotations to some JSON, which a new one has in single quotes.
func (m *Manifest) SetAnnotation(key, text string) {
	metadata := yamledit.Get(m.Root, "metadata")
	if len(yamledit.Keys(yamledit.Get(metadata, "annotations"))) == 0 {
		yamledit.Set(metadata, "annotations", yamledit.Mapping())
	}
	annotations := yamledit.Get(metadata, "annotations")
	if yamledit.Get(annotations, key) == nil {
		yamledit.Set(annotations, key, yamledit.StringLike(&yaml.Node{Style: yaml.SingleQuotedStyle}, ""))
	}
	yamledit.SetText(annotations, key, text)
}
