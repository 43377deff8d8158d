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

// BaselineFile is where the baseline is looked for, in the current folder.
const BaselineFile = ".olmcompat-baseline.json"

const baselineSchema = "olmcompat/baseline/v1"

type baseline struct {
	Schema   string       `json:"schema"`
	Findings []knownFault `json:"findings"`
}

// knownFault has no place, since lines move.
type knownFault struct {
	faultKind
	Versions []string `json:"versions"`
	Message  string   `json:"message"`
}

type faultKind struct {
	Rule     string        `json:"rule"`
	Severity diag.Severity `json:"severity"`
	Package  string        `json:"package"`
	Channel  string        `json:"channel"`
}

func kindOf(f diag.Finding) faultKind { return faultKind{f.Rule, f.Severity, f.Package, f.Channel} }

func applyBaseline(ctx context.Context, report *Report, seen scope, opts Options) error {
	file := cmp.Or(opts.Baseline, BaselineFile)
	var known baseline
	if _, err := os.Lstat(file); err == nil || opts.Baseline != "" && !opts.UpdateBaseline {
		data, err := fileio.ReadFile(file, fileio.MaxManifestSize)
		if err != nil {
			return err
		}
		// This also keeps an update from overwriting some other file.
		if known, err = parseBaseline(data, file); err != nil {
			return err
		}
	}
	if opts.UpdateBaseline {
		known.update(report.Findings, seen)
		if err := known.write(ctx, file); err != nil {
			return err
		}
	}
	stale := slices.DeleteFunc(
		known.setAside(report),
		func(k knownFault) bool { return !seen.covers(k.Rule, k.Package) },
	)
	if len(stale) > 0 {
		report.Findings = append(report.Findings, diag.Finding{
			Rule:     diag.RuleStaleBaseline,
			Severity: diag.Info,
			Position: diag.Position{File: file},
			Message: "the baseline lists " + textutil.Count(
				len(stale),
				"fault",
			) + " that lint no longer finds in that form",
			Hint: "run lint with --update-baseline",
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
		return b, diag.Unreadable(
			diag.Position{File: file},
			"this version of olmcompat reads only baselines of schema "+baselineSchema,
			hint,
		)
	}
	return b, nil
}

// update keeps the entries about what this run did not look at.
func (b *baseline) update(findings []diag.Finding, seen scope) {
	rest := Report{Findings: slices.Clone(findings)}
	kept := slices.DeleteFunc(b.setAside(&rest), func(k knownFault) bool { return seen.covers(k.Rule, k.Package) })
	b.Schema, b.Findings = baselineSchema, append([]knownFault{}, kept...)
	for _, f := range findings {
		if canSetAside(f.Rule) {
			b.Findings = append(b.Findings, knownFault{kindOf(f), append([]string{}, f.Versions...), f.Message})
		}
	}
	slices.SortStableFunc(b.Findings, func(x, y knownFault) int {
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

// setAside removes known findings from the report, and returns the entries
// that are left over. An entry stands for one finding: of the same words, or
// else of the same kind and hurting no one new, as words change with each new head.
func (b *baseline) setAside(report *Report) (unused []knownFault) {
	byKind := map[faultKind][]knownFault{}
	for _, k := range b.Findings {
		byKind[k.faultKind] = append(byKind[k.faultKind], k)
	}
	for _, exact := range []bool{true, false} {
		report.Findings = slices.DeleteFunc(report.Findings, func(f diag.Finding) bool {
			i := slices.IndexFunc(byKind[kindOf(f)], func(k knownFault) bool {
				return (k.Message == f.Message || !exact && len(f.Versions) > 0) && holdsAll(k.Versions, f.Versions)
			})
			if i < 0 || !canSetAside(f.Rule) {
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

func holdsAll(all, some []string) bool {
	held := make(map[string]bool, len(all))
	for _, v := range all {
		held[v] = true
	}
	return !slices.ContainsFunc(some, func(v string) bool { return !held[v] })
}
