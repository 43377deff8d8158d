// Package operatorhub writes packages into a checkout of OperatorHub.io's
// repository, k8s-operatorhub/community-operators.
//
// That hub takes no file-based catalog. It derives its index from the bundles:
// channels from their annotations, and upgrade edges from their CSVs. In its
// replaces-mode a channel holds its head's whole chain of spec.replaces, whatever
// those bundles' own annotations say, and a bundle has one spec.replaces for all of
// its channels. So a channel for one minor version of the operand would inherit
// releases that do not support it. [Write] predicts the index, and withholds each such channel.
package operatorhub

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish"
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/hub"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/published"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Options says what is written where.
type Options struct {
	// Dir is the root of the checkout.
	Dir string
	// Operator, if not empty, limits the releases that are added.
	Operator version.Set
	// IgnoreChecks writes a bundle even though the hub is expected to reject it.
	IgnoreChecks bool
	// RemoveWithdrawn deletes the folder of each withdrawn release that no other bundle follows.
	RemoveWithdrawn bool
	// DryRun writes nothing.
	DryRun bool
	// Progress, if set, is called from several goroutines while bundles are checked.
	Progress func(done, total int)
}

// Report says what was written.
type Report struct {
	// Changed has the folder of each new or removed bundle, and ci.yaml if that was written.
	Changed []string
	// Channels is what the hub's index will hold.
	Channels []Channel
	Warnings []diag.Finding
}

// Channel is a channel of the hub's index.
type Channel struct {
	Package, Name string
	Default       bool
	// Members is in version order.
	Members []version.Version
}

// Write adds the releases that the checkout lacks, and never changes a bundle that
// it has. The projects must have been loaded with [catalog.LoadOptions.Thorough].
// If the hub would reject the result, or a release has no safe channel, it
// returns a [diag.RefusedError] and writes nothing.
func Write(ctx context.Context, projects []*catalog.Project, opts Options) (*Report, error) {
	checkout := &hub.Checkout{Dir: opts.Dir, AllowsRemoval: true}
	var channels []Channel
	changedPackages := 0
	for _, project := range projects {
		changedBefore := len(checkout.Changed)
		packageChannels, err := writePackage(ctx, checkout, publish.CopyProject(project), opts)
		if err != nil {
			return nil, err
		}
		channels = append(channels, packageChannels...)
		if len(checkout.Changed) > changedBefore {
			changedPackages++
		}
	}
	if changedPackages > 1 {
		checkout.Findings = append(checkout.Findings, diag.Finding{
			Severity: diag.Info,
			Rule:     diag.RuleHubCheck,
			Message:  "the hub takes each package in a pull request of its own",
		})
	}
	if err := checkout.Commit(ctx, opts.DryRun); err != nil {
		return nil, err
	}
	return &Report{Changed: checkout.Changed, Channels: channels, Warnings: checkout.Findings}, nil
}

// Catalog returns what the hub serves once [Write] has written the project. dir
// is the root of a checkout, or "" for a package that is new to the hub.
func Catalog(ctx context.Context, project *catalog.Project, dir string) (catalog.Output, error) {
	if dir == "" {
		return hub.PredictIndex(ctx, publish.CopyProject(project), hub.Package{Settings: &hub.Settings{}})
	}
	if _, err := os.Stat(dir); err != nil {
		return catalog.Output{}, err
	}
	checkout := &hub.Checkout{Dir: dir}
	pkg, err := checkout.ReadPackage(project.Matrix.Package)
	if err != nil {
		return catalog.Output{}, err
	}
	return hub.PredictIndex(ctx, publish.CopyProject(project), pkg)
}

// writePackage adds one package's new bundles to the checkout, and returns the channels that the index will have.
func writePackage(
	ctx context.Context, checkout *hub.Checkout, project *catalog.Project, opts Options,
) ([]Channel, error) {
	pkg, err := checkout.ReadPackage(project.Matrix.Package)
	if err != nil {
		return nil, err
	}
	if opts.RemoveWithdrawn {
		if pkg, err = checkout.RemoveWithdrawn(project, pkg); err != nil {
			return nil, err
		}
	}
	index, candidates, err := checkout.PlanIndex(ctx, project, pkg, opts.Operator)
	if err != nil {
		return nil, err
	}
	if err := checkout.CheckImages(project, candidates); err != nil {
		return nil, err
	}
	for _, candidate := range candidates {
		if err := checkout.AddBundle(pkg.Folder, candidate); err != nil {
			return nil, err
		}
	}
	checks := hub.Checks{Static: checkBundle, WarnOnly: opts.IgnoreChecks, Progress: opts.Progress}
	if err := checkout.CheckBundles(ctx, candidates, checks); err != nil {
		return nil, err
	}
	return listChannels(index, project.Matrix.Package), nil
}

func listChannels(index published.HubIndex, pkg string) []Channel {
	var channels []Channel
	for _, name := range index.Channels() {
		channel := Channel{Package: pkg, Name: name, Default: name == index.DefaultChannel()}
		for _, e := range index.Members(name) {
			channel.Members = append(channel.Members, e.Version)
		}
		channels = append(channels, channel)
	}
	return channels
}

// checkBundle runs the hub's own checks, except the one that pulls containerImage.
func checkBundle(c hub.Candidate, csv *hub.CSV) []diag.Finding {
	var findings []diag.Finding
	for _, key := range []string{"categories", "containerImage"} {
		if csv.Annotations[key] == "" {
			findings = append(findings, c.Failure("the CSV needs the annotation "+key, ""))
		}
	}
	// The image may be any string in the spec.
	image := csv.Annotations["containerImage"]
	spec, err := json.Marshal(csv.Spec)
	if err == nil && image != "" && !slices.Contains(strings.Split(string(spec), `"`), image) {
		findings = append(findings, c.Failure(
			"the annotation containerImage names an image that the CSV does not use",
			"set it to the image of the operator's container"))
	}
	return findings
}
