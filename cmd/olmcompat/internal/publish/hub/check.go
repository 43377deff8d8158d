package hub

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	operators "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"golang.org/x/sync/errgroup"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/placeholder"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish"
	"github.com/olmcompat/olmcompat/internal/registry"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// CSV is a parsed ClusterServiceVersion.
type CSV = operators.ClusterServiceVersion

// Checks describes the checks that one hub runs on each new bundle.
type Checks struct {
	// Kubernetes, if set, returns the Kubernetes version that must still serve the bundle's APIs.
	Kubernetes func(Candidate) string
	// Static runs the checks that are particular to the hub.
	Static func(Candidate, *CSV) []diag.Finding
	// WarnOnly turns errors into warnings.
	WarnOnly bool
	// Progress, if set, is called from several goroutines.
	Progress func(done, total int)
}

// CheckBundles runs operator-framework's validators and the hub's checks on the
// candidates, which are in version order. A problem that several share is reported once.
func (c *Checkout) CheckBundles(ctx context.Context, candidates []Candidate, checks Checks) error {
	found := make([][]diag.Finding, len(candidates))
	var validator validator
	var done atomic.Int64
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, candidate := range candidates {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			found[i] = checks.run(&validator, candidate)
			if checks.Progress != nil {
				checks.Progress(int(done.Add(1)), len(candidates))
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	guardImages, err := checkGuardImages(ctx, candidates)
	if err != nil {
		return err
	}
	for _, f := range append(mergeFindings(slices.Concat(found...), candidates), guardImages...) {
		if checks.WarnOnly && f.Severity == diag.Error {
			f.Severity = diag.Warning
		}
		c.Findings = append(c.Findings, f)
	}
	return nil
}

// checkGuardImages asks the registry for the image of each new bundle's guard. The commands otherwise need no
// network, and still work without one.
func checkGuardImages(ctx context.Context, candidates []Candidate) ([]diag.Finding, error) {
	releases := make([]catalog.Release, len(candidates))
	for i, candidate := range candidates {
		releases[i] = candidate.Release
	}
	client := registry.New(registry.Options{})
	return publish.GuardImageCheck{
		Client:    client,
		Unchecked: diag.Warning,
		Override:  "--ignore-checks",
	}.Run(
		ctx,
		releases,
	)
}

// CheckImages refuses new bundles that name a placeholder image. No option overrides that.
func (c *Checkout) CheckImages(project *catalog.Project, candidates []Candidate) error {
	var uses []placeholder.Use
	for _, candidate := range candidates {
		for _, name := range candidate.Files.Names() {
			found, err := placeholder.InFile(filepath.Join(candidate.Dir, name), candidate.Files[name])
			if err != nil {
				return err
			}
			uses = append(uses, found...)
		}
	}
	return placeholder.Refuse(c.Dir, project.Bundles(), uses)
}

func (checks Checks) run(validator *validator, c Candidate) []diag.Finding {
	var csv CSV
	for _, manifest := range c.Manifests {
		if manifest.Path != c.CSVPath {
			continue
		}
		if err := json.Unmarshal(manifest.JSON, &csv); err != nil {
			message := "the CSV does not fit its schema: " + err.Error()
			return []diag.Finding{c.Finding(diag.Error, diag.RuleHubValidator, message, "")}
		}
	}
	var kubernetes string
	if checks.Kubernetes != nil {
		kubernetes = checks.Kubernetes(c)
	}
	return slices.Concat(c.faults, checkFileNames(c), validator.run(c, &csv, kubernetes), checks.Static(c, &csv))
}

// checkFileNames checks the names that the hubs' scripts look for. opm itself recognizes files by their content.
func checkFileNames(c Candidate) []diag.Finding {
	var findings []diag.Finding
	if !strings.HasSuffix(c.CSVPath, ".clusterserviceversion.yaml") &&
		!strings.HasSuffix(c.CSVPath, ".clusterserviceversion.yml") {
		const hint = "rename it to end in .clusterserviceversion.yaml"
		findings = append(findings, c.Failure("the hub finds the CSV by its file's name", hint))
	}
	if c.Files[publish.AnnotationsPath] == nil {
		const hint = "give that name to the file with its annotations"
		findings = append(findings, c.Failure("the bundle has no "+publish.AnnotationsPath, hint))
	}
	return findings
}

// mergeFindings combines findings that say the same about several releases. The
// result names those releases, and has the position of the newest.
func mergeFindings(findings []diag.Finding, candidates []Candidate) []diag.Finding {
	var merged []diag.Finding
	for _, f := range findings {
		i := slices.IndexFunc(merged, func(m diag.Finding) bool {
			return m.Message == f.Message && m.Severity == f.Severity
		})
		if i < 0 {
			merged = append(merged, f)
			continue
		}
		merged[i].Position = f.Position
		merged[i].Versions = slices.Compact(append(merged[i].Versions, f.Versions...))
	}
	for i, f := range merged {
		if len(f.Versions) < 2 {
			continue
		}
		var affected, all []version.Version
		for _, c := range candidates {
			all = append(all, c.Version)
			if slices.Contains(f.Versions, c.Version.String()) {
				affected = append(affected, c.Version)
			}
		}
		merged[i].Message = fmt.Sprintf("%s (in %s)", f.Message, version.Describe(affected, all))
	}
	return merged
}
