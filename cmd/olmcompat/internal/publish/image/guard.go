package image

import (
	"bytes"
	"context"
	"debug/buildinfo"
	"debug/elf"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish"
	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

// Where the guard's image holds olmcompat.
const (
	programFolder = "usr/local/bin/"
	programPath   = programFolder + "olmcompat"
)

// prepareGuards builds the guard's image, and returns an upload for each name that a matrix gives it.
func (p *publisher) prepareGuards(ctx context.Context, projects []*catalog.Project) (uploads []*upload, err error) {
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

// checkGuardImages refuses to publish a release whose guard would have no image on one of its architectures.
// built holds the images that this run publishes.
func (p *publisher) checkGuardImages(ctx context.Context, projects []*catalog.Project, built []*upload) error {
	check := publish.GuardImageCheck{Client: p.client, Unchecked: diag.Error, Override: "--trust-guard-image"}
	layout, toLayout := p.store.(*layoutStore)
	if toLayout {
		// A layout is often written where no registry can be reached, and gives nobody an upgrade yet.
		check.Unchecked = diag.Warning
	}
	check.Local = func(image string) ([]string, bool, error) {
		for _, u := range built {
			if isImage(image, u.Reference, u.Digest) {
				architectures, err := registry.Architectures(u.content)
				return architectures, true, err
			}
		}
		if toLayout {
			return layout.architectures(image)
		}
		return nil, false, nil
	}
	var refusals []diag.Finding
	for _, project := range projects {
		// What is withdrawn goes into no catalog, and what is adopted stays as it is.
		releases := slices.DeleteFunc(slices.Clone(project.Releases), func(r catalog.Release) bool {
			_, withdrawn := project.Matrix.Withdrawn(r.Version)
			return withdrawn || project.IsAdopted(r)
		})
		findings, err := check.Run(ctx, releases)
		if err != nil {
			return err
		}
		for _, f := range findings {
			if f.Severity == diag.Error && !p.TrustGuardImage {
				refusals = append(refusals, f)
				continue
			}
			f.Severity = diag.Warning
			p.warnings = append(p.warnings, f)
		}
	}
	if refusals != nil {
		return &diag.RefusedError{Findings: refusals}
	}
	return nil
}

// isImage reports whether a pod that names image gets the one that is stored under a tag with that digest.
func isImage(image, tag, digest string) bool {
	if parts := registry.Split(image); parts.Digest != "" {
		return parts.Digest == digest && parts.Repository == registry.Repository(tag)
	}
	return image == tag
}

// guardUpload checks that the image can be published under the name that a matrix gives it.
func (p *publisher) guardUpload(ctx context.Context, m *matrix.Matrix, content artifact) (*upload, error) {
	parts := registry.Split(m.Guard.Image)
	reference := registry.Parts{Repository: parts.Repository, Tag: parts.Tag}.String()
	canPush := checkTag(reference) == nil && parts.Tag != "" && (p.Layout != "" || !registry.HasExampleHost(reference))
	// The name goes into pod specs as it is written, so it cannot have a scheme.
	if !canPush || strings.HasPrefix(m.Guard.Image, registry.Scheme) {
		return nil, diag.Unreadable(m.PositionOf("guard"),
			"the guard's image cannot be pushed as "+m.Guard.Image,
			"name it with a registry of yours and a tag, which a digest may follow")
	}
	u, err := newUpload(Image{Kind: "guard", Reference: reference}, content)
	if err != nil {
		return nil, err
	}
	storedDigest, err := p.store.find(ctx, u)
	if err != nil {
		return nil, err
	}
	u.Existed = storedDigest == u.Digest
	f := diag.Finding{
		Rule:     diag.RuleBundleChanged,
		Severity: diag.Error,
		Position: m.PositionOf("guard"),
		Package:  m.Package,
	}
	switch {
	case parts.Digest != "" && parts.Digest != u.Digest:
		f.Message = "the guard's image would have the digest " + u.Digest + ", and not the one that the matrix names"
		f.Hint = "name that one, and sync the releases that are not published yet"
	case storedDigest != "" && !u.Existed:
		f.Message = reference + " is already published with other content"
		f.Hint = "published releases run that image: leave out --guard, or give the new one another tag"
	default:
		return u, nil
	}
	return nil, &diag.RefusedError{Findings: []diag.Finding{f}}
}

// guardImage returns an index with an image for each program, which must all be for different architectures.
func guardImage(programs []string) (artifact, error) {
	byArchitecture := map[string]v1.Image{}
	for _, path := range programs {
		program, architecture, err := readProgram(path)
		if err != nil {
			return nil, err
		}
		if byArchitecture[architecture] != nil {
			return nil, diag.Unreadable(diag.Position{File: path},
				"this is the second program for "+architecture, "give one for each architecture")
		}
		if byArchitecture[architecture], err = programImage(program, architecture); err != nil {
			return nil, err
		}
	}
	var images []mutate.IndexAddendum
	for _, architecture := range slices.Sorted(maps.Keys(byArchitecture)) {
		images = append(images, mutate.IndexAddendum{
			Add:        byArchitecture[architecture],
			Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: architecture}},
		})
	}
	return mutate.AppendManifests(empty.Index, images...), nil
}

// programImage returns an image that holds only the program, and runs it as a user other than root.
func programImage(program []byte, architecture string) (v1.Image, error) {
	layer, err := newLayer(map[string][]byte{programPath: program})
	if err != nil {
		return nil, err
	}
	base, err := scratchImage(architecture)
	if err != nil {
		return nil, err
	}
	return appendLayer(base, layer, func(config *v1.Config) {
		config.Entrypoint = []string{"/" + programPath}
		config.Env = []string{"PATH=/" + programFolder}
		config.User = "65532:65532"
	})
}

// readProgram reads a build of olmcompat. It refuses one that would not start in an image that holds nothing else.
func readProgram(path string) (program []byte, architecture string, err error) {
	refuse := func(why string) error {
		const hint = "name with --guard-binary the olmcompat of a Linux release archive, " +
			"or one built with GOOS=linux CGO_ENABLED=0"
		return diag.Unreadable(diag.Position{File: path}, why, hint)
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
