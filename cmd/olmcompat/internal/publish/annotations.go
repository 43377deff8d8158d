package publish

import (
	"errors"
	"path"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/internal/yamledit"
)

// The annotations that place a bundle in channels.
const (
	ChannelsKey       = "operators.operatorframework.io.bundle.channels.v1"
	DefaultChannelKey = "operators.operatorframework.io.bundle.channel.default.v1"
)

// AnnotationsPath is where the hubs look for a bundle's annotations.
const AnnotationsPath = "metadata/annotations.yaml"

// annotationsFile returns the file that holds the bundle's annotations, and their
// mapping. Like opm, it recognizes the file by its content and not by its name.
func (f BundleFiles) annotationsFile() (string, *yaml.Node) {
	for _, name := range f.Names() {
		if path.Dir(name) != "metadata" {
			continue
		}
		documents, err := fileio.ParseYAMLDocuments(f[name], name)
		if err == nil && len(documents) > 0 && yamledit.Text(documents[0], "annotations", registry.PackageLabel) != "" {
			return name, yamledit.Get(documents[0], "annotations")
		}
	}
	return "", nil
}

// Annotations returns the bundle's annotations. Each value is the text in the file, even if it looks like a number.
func (f BundleFiles) Annotations() map[string]string {
	_, node := f.annotationsFile()
	annotations := map[string]string{}
	for _, key := range yamledit.Keys(node) {
		annotations[key] = yamledit.Text(node, key)
	}
	return annotations
}

// EditAnnotations returns a copy of the bundle in which change has been applied to the annotations.
func (f BundleFiles) EditAnnotations(change func(annotations *yaml.Node)) (BundleFiles, error) {
	name, _ := f.annotationsFile()
	if name == "" {
		return nil, errors.New("no file in metadata/ names the bundle's package")
	}
	return f.Edit(name, func(root *yaml.Node) { change(yamledit.Get(root, "annotations")) })
}
