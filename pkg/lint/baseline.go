package lint

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// BaselineFile is the default baseline, in the current folder.
const BaselineFile = ".olmcompat-baseline.json"

const baselineSchema = "olmcompat/baseline/v1"

// baseline is the file that records old findings, so that only new ones count.
type baseline struct {
	Schema   string          `json:"schema"`
	Findings []baselineEntry `json:"findings"`
}

// baselineEntry is one recorded finding. It has no position, because lines move.
type baselineEntry struct {
	findingKind
	Versions []string `json:"versions"`
	Message  string   `json:"message"`
}

type findingKind struct {
	Rule     string        `json:"rule"`
	Severity diag.Severity `json:"severity"`
	Package  string        `json:"package"`
	Channel  string        `json:"channel"`
}

func kindOf(f diag.Finding) findingKind { return findingKind{f.Rule, f.Severity, f.Package, f.Channel} }

// applyBaseline removes the recorded findings from the report, and reports the entries that are stale.
// It first rewrites the baseline if the options ask for that.
func applyBaseline(ctx context.Context, report *Report, linted runScope, opts Options) error {
	file := cmp.Or(opts.Baseline, BaselineFile)
	var known baseline
	mustExist := opts.Baseline != "" && !opts.UpdateBaseline
	if _, err := os.Lstat(file); err == nil || mustExist {
		data, err := fileio.ReadFile(file, fileio.MaxManifestSize)
		if err != nil {
			return err
		}
		// The file is parsed before an update too, so that an update cannot overwrite some other file.
		if known, err = parseBaseline(data, file); err != nil {
			return err
		}
	}
	if opts.UpdateBaseline {
		known.update(report.Findings, linted)
		if err := known.write(ctx, file); err != nil {
			return err
		}
	}
	unused := known.suppress(report)
	stale := filter(unused, func(e baselineEntry) bool { return linted.covers(e.Rule, e.Package) })
	if len(stale) > 0 {
		count := textutil.Count(len(stale), "fault")
		report.Findings = append(report.Findings, diag.Finding{
			Rule:     diag.RuleStaleBaseline,
			Severity: diag.Info,
			Position: diag.Position{File: file},
			Message:  "the baseline lists " + count + " that lint no longer finds in that form",
			Hint:     "run lint with --update-baseline",
		})
	}
	return nil
}

func parseBaseline(data []byte, file string) (baseline, error) {
	const hint = "remove the file, and write it again with lint --update-baseline"
	text, _ := fileio.Decode(data)
	var b baseline
	if err := json.Unmarshal(text, &b); err != nil {
		at := diag.Position{File: file}
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			at.Line = 1 + bytes.Count(text[:syntax.Offset], []byte("\n"))
		}
		return b, diag.Unreadable(at, "this is not a baseline: "+err.Error(), hint)
	}
	if b.Schema != baselineSchema {
		message := "this version of olmcompat reads only baselines of schema " + baselineSchema
		return b, diag.Unreadable(diag.Position{File: file}, message, hint)
	}
	return b, nil
}

// update replaces the entries with the given findings, but keeps those about what this run did not look at.
func (b *baseline) update(findings []diag.Finding, linted runScope) {
	rest := Report{Findings: slices.Clone(findings)}
	kept := filter(b.suppress(&rest), func(e baselineEntry) bool { return !linted.covers(e.Rule, e.Package) })
	b.Schema = baselineSchema
	// Empty lists must not be nil, or they are written as null.
	b.Findings = append([]baselineEntry{}, kept...)
	for _, f := range findings {
		if canSuppress(f.Rule) {
			b.Findings = append(b.Findings, baselineEntry{kindOf(f), append([]string{}, f.Versions...), f.Message})
		}
	}
	slices.SortStableFunc(b.Findings, func(x, y baselineEntry) int {
		return cmp.Or(
			cmp.Compare(x.Package, y.Package),
			cmp.Compare(x.Rule, y.Rule),
			cmp.Compare(x.Channel, y.Channel),
			cmp.Compare(x.Message, y.Message),
		)
	})
}

func (b *baseline) write(ctx context.Context, file string) error {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(b); err != nil {
		return err
	}
	var batch fileio.Batch
	batch.Write(file, data.Bytes())
	return batch.Commit(ctx)
}

// suppress removes the recorded findings from the report, and returns the entries that matched none.
//
// An entry matches one finding of the same kind that affects no version beyond those recorded. Findings
// with the same message are matched first. Others may match too, because messages change with each new head.
func (b *baseline) suppress(report *Report) (unused []baselineEntry) {
	byKind := map[findingKind][]baselineEntry{}
	for _, k := range b.Findings {
		byKind[k.findingKind] = append(byKind[k.findingKind], k)
	}
	for _, exact := range []bool{true, false} {
		report.Findings = slices.DeleteFunc(report.Findings, func(f diag.Finding) bool {
			i := slices.IndexFunc(byKind[kindOf(f)], func(k baselineEntry) bool {
				return (k.Message == f.Message || !exact && len(f.Versions) > 0) && containsAll(k.Versions, f.Versions)
			})
			if i < 0 || !canSuppress(f.Rule) {
				return false
			}
			byKind[kindOf(f)] = slices.Delete(byKind[kindOf(f)], i, i+1)
			report.Baselined++
			return true
		})
	}
	for _, left := range byKind {
		unused = append(unused, left...)
	}
	return unused
}

func containsAll(all, some []string) bool {
	held := make(map[string]bool, len(all))
	for _, v := range all {
		held[v] = true
	}
	return !slices.ContainsFunc(some, func(v string) bool { return !held[v] })
}
