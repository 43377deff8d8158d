package registry

import (
	"errors"

	v1 "github.com/google/go-containerregistry/pkg/v1"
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
