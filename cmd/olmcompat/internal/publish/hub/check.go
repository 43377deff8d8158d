package hub

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	operators "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"golang.org/x/sync/errgroup"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// CSV is a parsed ClusterServiceVersion.
type CSV = operators.ClusterServiceVersion

// Checks is what one hub runs on each new bundle.
type Checks struct {
	// Kubernetes, if set, returns the version in which the bundle's APIs must still exist.
	Kubernetes func(Candidate) string
	// Static are the hub's own checks.
	Static func(Candidate, *CSV) []diag.Finding
	// Ignore turns errors into warnings.
	Ignore   bool
	Progress func(done, total int)
}

// Check runs operator-framework's validators and the hub's checks, and adds one finding for each cause.
func (c *Checkout) Check(ctx context.Context, candidates []Candidate, checks Checks) error {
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
	for _, f := range merge(slices.Concat(found...), candidates) {
		if checks.Ignore && f.Severity == diag.Error {
			f.Severity = diag.Warning
		}
		c.Findings = append(c.Findings, f)
	}
	return nil
}

func (checks Checks) run(validator *validator, c Candidate) []diag.Finding {
	var csv CSV
	for _, manifest := range c.Manifests {
		if manifest.Path != c.CSVPath {
			continue
		}
		if err := json.Unmarshal(manifest.JSON, &csv); err != nil {
			return []diag.Finding{
				c.Finding(diag.Error, diag.RuleHubValidator, "the CSV does not fit its schema: "+err.Error(), ""),
			}
		}
	}
	var kubernetes string
	if checks.Kubernetes != nil {
		kubernetes = checks.Kubernetes(c)
	}
	return slices.Concat(checkLayout(c), validator.run(c, &csv, kubernetes), checks.Static(c, &csv))
}

// checkLayout is about names: opm knows files by content, but the hubs' scripts do not.
func checkLayout(c Candidate) []diag.Finding {
	var findings []diag.Finding
	if !strings.HasSuffix(c.CSVPath, ".clusterserviceversion.yaml") &&
		!strings.HasSuffix(c.CSVPath, ".clusterserviceversion.yml") {
		findings = append(
			findings,
			c.Finding(
				diag.Error,
				diag.RuleHubCheck,
				"the hub finds the CSV by its file's name",
				"rename it to end in .clusterserviceversion.yaml",
			),
		)
	}
	if c.Files[publish.AnnotationsPath] == nil {
		findings = append(
			findings,
			c.Finding(
				diag.Error,
				diag.RuleHubCheck,
				"the bundle has no "+publish.AnnotationsPath,
				"give that name to the file with its annotations",
			),
		)
	}
	return findings
}

// merge makes one finding of those that say the same of several releases. It stands at the newest.
func merge(findings []diag.Finding, candidates []Candidate) []diag.Finding {
	var merged []diag.Finding
	for _, f := range findings {
		i := slices.IndexFunc(
			merged,
			func(m diag.Finding) bool { return m.Message == f.Message && m.Severity == f.Severity },
		)
		if i < 0 {
			merged = append(merged, f)
			continue
		}
		merged[i].Position, merged[i].Versions = f.Position, slices.Compact(append(merged[i].Versions, f.Versions...))
	}
	for i, f := range merged {
		if len(f.Versions) < 2 {
			continue
		}
		var some, all []version.Version
		for _, c := range candidates {
			if all = append(all, c.Version); slices.Contains(f.Versions, c.Version.String()) {
				some = append(some, c.Version)
			}
		}
		merged[i].Message = fmt.Sprintf("%s (in %s)", f.Message, version.Describe(some, all))
	}
	return merged
}
