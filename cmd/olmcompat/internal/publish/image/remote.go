package image

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// remoteStore pushes each image to the registry in its name.
type remoteStore struct {
	client   *registry.Client
	readOnly bool

	mutex sync.Mutex
	// denied holds the repositories that a dry run was not allowed to read.
	denied map[string]bool
}

func (s *remoteStore) find(ctx context.Context, u *upload) (digest string, err error) {
	err = s.client.Do(ctx, "look up "+u.Reference, func(access ...remote.Option) error {
		found, err := remote.Get(u.tag, access...)
		if registry.IsDenied(err) {
			// Public registries answer "denied" for a repository that does not exist yet.
			// Uploading a small blob either creates it, or shows that the login is at fault.
			if s.readOnly {
				s.recordDenied(u.tag.Context().String())
				return nil
			}
			probe := static.NewLayer([]byte(u.tag.Context().String()), types.OCIUncompressedLayer)
			if err := remote.WriteLayer(u.tag.Context(), probe, access...); err != nil {
				return err
			}
			found, err = remote.Get(u.tag, access...)
		}
		if registry.IsNotFound(err) {
			return nil
		}
		if err == nil {
			digest = found.Digest.String()
		}
		return err
	})
	return digest, err
}

func (s *remoteStore) put(ctx context.Context, u *upload) error {
	return s.client.Do(ctx, "push "+u.Reference, func(access ...remote.Option) error {
		return remote.Push(u.tag, u.content, access...)
	})
}

func (s *remoteStore) recordDenied(repository string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.denied == nil {
		s.denied = map[string]bool{}
	}
	s.denied[repository] = true
}

// warnings names the repositories that a dry run had to assume are empty.
func (s *remoteStore) warnings() []diag.Finding {
	var findings []diag.Finding
	for _, repository := range slices.Sorted(maps.Keys(s.denied)) {
		findings = append(findings, diag.Finding{
			Rule: diag.RuleAccessDenied, Severity: diag.Warning,
			Message: "access to " + repository + " is denied, so it is taken to be empty",
			Hint:    "unless the repository is new, log in with docker login or podman login",
		})
	}
	return findings
}
