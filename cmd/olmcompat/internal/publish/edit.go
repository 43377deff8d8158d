package publish

import (
	"errors"
	"maps"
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

// annotationsFile finds the annotations as opm does, by content.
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

// Annotations returns the bundle's annotations, each as it was typed.
func (f BundleFiles) Annotations() map[string]string {
	_, node := f.annotationsFile()
	annotations := map[string]string{}
	for _, key := range yamledit.Keys(node) {
		annotations[key] = yamledit.Text(node, key)
	}
	return annotations
}

// Annotate returns a copy in which change has been applied to the annotations.
func (f BundleFiles) Annotate(change func(annotations *yaml.Node)) (BundleFiles, error) {
	name, _ := f.annotationsFile()
	if name == "" {
		return nil, errors.New("no file in metadata/ names the bundle's package")
	}
	return f.Edit(name, func(root *yaml.Node) { change(yamledit.Get(root, "annotations")) })
}

// Edit returns a copy in which change has been applied to one file. Its other bytes stay.
func (f BundleFiles) Edit(name string, change func(root *yaml.Node)) (BundleFiles, error) {
	file, err := yamledit.Parse(f[name], name)
	if err != nil {
		return nil, err
	}
	if len(file.Roots) == 0 {
		return nil, errors.New(name + " is empty")
	}
	change(file.Roots[0])
	edited := maps.Clone(f)
	edited[name], err = file.Bytes()
	return edited, err
}
