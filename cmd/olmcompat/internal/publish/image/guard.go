package image

import (
	"bytes"
	"context"
	"debug/buildinfo"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"

	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

const (
	programFolder = "usr/local/bin/"
	programPath   = programFolder + "olmcompat"
)

// guards builds the image of each matrix's guard.
func (p *publisher) guards(ctx context.Context, projects []*catalog.Project) (uploads []*upload, err error) {
	if len(p.GuardPrograms) == 0 {
		return nil, nil
	}
	var content artifact
	for _, project := range projects {
		m := project.Matrix
		if m.Guard.Image == "" {
			continue
		}
		if content == nil {
			if content, err = guardImage(p.GuardPrograms); err != nil {
				return nil, err
			}
		}
		u, err := p.guardUpload(ctx, m, content)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(uploads, func(other *upload) bool { return other.Reference == u.Reference }) {
			uploads = append(uploads, u)
		}
	}
	if uploads == nil {
		return nil, errors.New("there is no guard to build: no matrix has guard with an image")
	}
	return uploads, nil
}

func (p *publisher) guardUpload(ctx context.Context, m *matrix.Matrix, content artifact) (*upload, error) {
	tag, pinned, _ := strings.Cut(m.Guard.Image, "@")
	if err := checkTag(tag); err != nil || !registry.HasVersion(tag) || p.Layout == "" && isExample(tag) {
		return nil, diag.Unreadable(
			m.At("guard"),
			"the guard's image cannot be pushed as "+m.Guard.Image,
			"name it with a registry of yours and a tag, which a digest may follow",
		)
	}
	u, err := newUpload(Image{Kind: "guard", Reference: tag}, content)
	if err != nil {
		return nil, err
	}
	there, err := p.to.find(ctx, u)
	if err != nil {
		return nil, err
	}
	clash := diag.Finding{
		Rule:     diag.RuleBundleChanged,
		Severity: diag.Error,
		Position: m.At("guard"),
		Package:  m.Package,
	}
	switch u.Existed = there == u.Digest; {
	case pinned != "" && pinned != u.Digest:
		clash.Message, clash.Hint = fmt.Sprintf(
			"the guard's image would have the digest %s, and not the one that the matrix names",
			u.Digest,
		), "name that one, and sync the releases that are not published yet"
	case there != "" && !u.Existed:
		clash.Message, clash.Hint = tag+" is already published with other content", "published releases run that image: leave out --guard, or give the new one another tag"
	default:
		return u, nil
	}
	return nil, &diag.RefusedError{Findings: []diag.Finding{clash}}
}

// guardImage has an image for each program's platform.
func guardImage(programs []string) (artifact, error) {
	var images []mutate.IndexAddendum
	for _, path := range programs {
		program, architecture, err := readProgram(path)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(
			images,
			func(other mutate.IndexAddendum) bool { return other.Platform.Architecture == architecture },
		) {
			return nil, diag.Unreadable(
				diag.Position{File: path},
				"this is the second program for "+architecture,
				"give one for each architecture",
			)
		}
		layer, err := pack(map[string][]byte{programPath: program})
		if err != nil {
			return nil, err
		}
		base, err := scratchImage(architecture)
		if err != nil {
			return nil, err
		}
		image, err := extend(base, layer, func(config *v1.Config) {
			config.Entrypoint, config.Env, config.User = []string{
				"/" + programPath,
			}, []string{
				"PATH=/" + programFolder,
			}, "65532:65532"
		})
		if err != nil {
			return nil, err
		}
		images = append(
			images,
			mutate.IndexAddendum{
				Add:        image,
				Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: architecture}},
			},
		)
	}
	slices.SortFunc(images, func(a, b mutate.IndexAddendum) int {
		return strings.Compare(a.Platform.Architecture, b.Platform.Architecture)
	})
	return mutate.AppendManifests(empty.Index, images...), nil
}

// readProgram refuses one that would not start in an image that holds nothing else.
func readProgram(path string) (program []byte, architecture string, err error) {
	refuse := func(why string) error {
		return diag.Unreadable(
			diag.Position{File: path},
			why,
			"name with --guard-binary the olmcompat of a Linux release archive, or one built with GOOS=linux CGO_ENABLED=0",
		)
	}
	if program, err = os.ReadFile(path); err != nil {
		return nil, "", refuse("cannot read it: " + errors.Unwrap(err).Error())
	}
	info, err := buildinfo.Read(bytes.NewReader(program))
	if err != nil || !strings.HasSuffix(info.Path, "/cmd/olmcompat") {
		return nil, "", refuse("this is not olmcompat")
	}
	settings := map[string]string{}
	for _, s := range info.Settings {
		settings[s.Key] = s.Value
	}
	file, err := elf.NewFile(bytes.NewReader(program))
	if err != nil || settings["GOOS"] != "linux" {
		return nil, "", refuse("this olmcompat is for " + settings["GOOS"] + ", and a cluster runs Linux")
	}
	if slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		return nil, "", refuse("this olmcompat needs the system's C library, which the image does not have")
	}
	return program, settings["GOARCH"], nil
}
