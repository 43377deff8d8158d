package registry

import (
	"errors"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
)

// Platforms returns the images of an index that run on Linux. That leaves out
// attestations, which builders store as images for the platform "unknown".
func Platforms(index v1.ImageIndex) ([]v1.Descriptor, error) {
	manifest, err := index.IndexManifest()
	if err != nil {
		return nil, err
	}
	var members []v1.Descriptor
	for _, member := range manifest.Manifests {
		if member.MediaType.IsImage() && (member.Platform == nil || member.Platform.OS == "linux") {
			members = append(members, member)
		}
	}
	if len(members) == 0 {
		return nil, errors.New("it holds no image for Linux")
	}
	return members, nil
}

// Architectures returns the architectures on which an image, or the images of an index, run under Linux.
func Architectures(content partial.Describable) ([]string, error) {
	if image, ok := content.(v1.Image); ok {
		config, err := image.ConfigFile()
		if err != nil || config.OS != "linux" {
			return nil, err
		}
		return []string{config.Architecture}, nil
	}
	index, ok := content.(v1.ImageIndex)
	if !ok {
		return nil, errors.New("it is neither an image nor an index")
	}
	manifest, err := index.IndexManifest()
	if err != nil {
		return nil, err
	}
	var found []string
	for _, member := range manifest.Manifests {
		switch {
		case member.Platform != nil && member.Platform.OS == "linux":
			found = append(found, member.Platform.Architecture)
		case member.Platform == nil:
			nested, err := MemberArchitectures(index, member)
			if err != nil {
				return nil, err
			}
			found = append(found, nested...)
		}
	}
	return found, nil
}

// MemberArchitectures is [Architectures] for one member of an index.
func MemberArchitectures(index v1.ImageIndex, member v1.Descriptor) ([]string, error) {
	var content partial.Describable
	var err error
	if member.MediaType.IsIndex() {
		content, err = index.ImageIndex(member.Digest)
	} else {
		content, err = index.Image(member.Digest)
	}
	if err != nil {
		return nil, err
	}
	return Architectures(content)
}
