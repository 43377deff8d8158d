package lint_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/lint"
)

// reader follows a hint in the project in the current folder, knowing only the finding.
type reader struct {
	*testing.T
	finding diag.Finding
	opts    *lint.Options
	// words holds the submatches of the hint's pattern, from 1.
	words []string
}

func (r reader) replace(file, pattern, replacement string) {
	r.Helper()
	text := string(must(os.ReadFile(file)))
	edited := regexp.MustCompile(pattern).ReplaceAllString(text, replacement)
	if edited == text {
		r.Fatalf("the hint %q cannot be followed: %s has no %s", r.finding.Hint, file, pattern)
	}
	writeFile(r, file, edited)
}

func (r reader) editMatrix(pattern, replacement string) {
	r.replace("compat/demo.yaml", pattern, replacement)
}

// editEntries changes the entries of the finding's channel, which must not be in a generated catalog.
func (r reader) editEntries(edit func(*fbc.Entry)) {
	if r.opts.Catalog == "" {
		r.Fatalf("the hint %q is about a catalog that generate overwrites", r.finding.Hint)
	}
	file := r.opts.Catalog + "/demo/catalog.yaml"
	catalog := must(fbc.Load(file, file))
	for _, c := range catalog.Channels {
		for i := range c.Entries {
			if c.Name == r.finding.Channel {
				edit(&c.Entries[i])
			}
		}
	}
	var out bytes.Buffer
	if err := fbc.Write(&out, catalog, fbc.YAML); err != nil {
		r.Fatal(err)
	}
	writeFile(r, file, out.String())
}

func (r reader) editEntry(name string, edit func(*fbc.Entry)) {
	r.editEntries(func(e *fbc.Entry) {
		if e.Name == name {
			edit(e)
		}
	})
}

func (r reader) setSkipRanges(skipRange string) {
	r.editEntries(func(e *fbc.Entry) {
		if e.SkipRange != "" {
			e.SkipRange = skipRange
		}
	})
}

func (r reader) setChannelKeys(keys string) {
	r.editMatrix(`\{name: `+r.finding.Channel+`(, jumps: \w+)?`, "{name: "+r.finding.Channel+", "+keys)
}

// advice says how to follow the hints that dictate an edit, and those that a fault's own correction does not follow.
var advice = map[string]func(r reader){
	`^add "replaces: (\S+)" to (\S+)$`: func(r reader) {
		r.editEntry(r.words[2], func(e *fbc.Entry) { e.Replaces = r.words[1] })
	},
	`^add (\S+) to the skips of (\S+)$`: func(r reader) {
		r.editEntry(r.words[2], func(e *fbc.Entry) { e.Skips = append(e.Skips, r.words[1]) })
	},
	`^give (\S+) the skipRange "(.*)"$`: func(r reader) {
		r.editEntry(r.words[1], func(e *fbc.Entry) { e.SkipRange = r.words[2] })
	},
	`^publish a release that replaces (\S+), .* skips the releases before it`: func(r reader) {
		next := fmt.Sprintf("- {name: demo.v9.0.0, replaces: demo.v%s, skips: [demo.v%s]}\n",
			r.words[1], strings.Join(r.finding.Versions, ", demo.v"))
		r.replace(r.finding.File, `entries:\n`, "${0}"+next)
		writeFile(r, "catalog/demo/next.yaml", "{schema: olm.bundle, package: demo, name: demo.v9.0.0, image: demo, "+
			"properties: [{type: olm.package, value: {packageName: demo, version: 9.0.0}}]}")
	},
	`^remove that edge from (\S+),`: func(r reader) { r.editEntry(r.words[1], func(e *fbc.Entry) { e.Replaces = "" }) },
	`^write "(.*)"$`:                func(r reader) { r.setSkipRanges(r.words[1]) },
	`^end it with (\S+)$`:           func(r reader) { r.setSkipRanges(r.words[1]) },
	`set defaultChannel to (\S+)$`: func(r reader) {
		r.replace(r.finding.File, `defaultChannel: \S+`, "defaultChannel: "+r.words[1])
	},
	`add (\S+) to a .indexignore file`: func(r reader) { writeFile(r, "catalog/.indexignore", r.words[1]) },
	`^run lint with --update-baseline`: func(r reader) {
		updating := *r.opts
		updating.UpdateBaseline = true
		must(lint.Run(r.Context(), updating))
	},
	`^keep it, and deprecate it`: func(r reader) {
		kept := string(must(os.ReadFile("published/other/catalog.yaml"))) +
			"---\n{schema: olm.deprecations, package: other, entries: [{message: Gone., reference: {schema: olm.package}}]}"
		writeFile(r, "catalog/other/catalog.yaml", kept)
	},
	`^keep (\{.*\}) in support, .* put (\S+) in eol`: func(r reader) {
		r.editMatrix(`support: \[`, fmt.Sprintf("eol: %q\nsupport: [%s, ", r.words[2], r.words[1]))
	},
	`^set "(jumps: shared)" on the channel$`: func(r reader) { r.setChannelKeys(r.words[1]) },
	`^set "(relink: true)" on channel`:       func(r reader) { r.setChannelKeys(r.words[1]) },
	`^set "(relink: true)" and "(jumps: shared)" on channel .* anew(, and remove frozen)?`: func(r reader) {
		r.setChannelKeys(r.words[1] + ", " + r.words[2])
		if r.words[3] != "" {
			r.editMatrix(`, frozen: true`, "")
		}
	},
	`^give channel \S+ (mend: ".*") in the matrix$`: func(r reader) { r.setChannelKeys(r.words[1]) },
	`write (to: ".*")$`:                             func(r reader) { r.editMatrix(`to: [\d.]+`, r.words[1]) },
	`give it (by: major) in axes`: func(r reader) {
		r.editMatrix(`support:`, "axes: [{name: istio, "+r.words[1]+"}]\nsupport:")
	},
	`list (it|them) in avoid$`: func(r reader) {
		r.editMatrix(
			`support:`,
			fmt.Sprintf("avoid: [{operator: %q}]\nsupport:", strings.Join(r.finding.Versions, ", ")),
		)
	},
	`today it ends at (\S+)$`: func(r reader) { r.editMatrix(`operator: 1.0\+`, "operator: 1.0.."+r.words[1]) },
	`or lower covers$`:        func(r reader) { r.editMatrix(`covers: 2`, "covers: 1") },
	`^add Istio (\S+) to the support of (\S+),`: func(r reader) {
		r.editMatrix(`support: \[`, fmt.Sprintf("support: [{istio: %q, operator: %q}, ", r.words[1], r.words[2]))
	},
	`or give the Deployment a new name$`: func(r reader) {
		r.replace(r.finding.File, `- name: demo\n`, "- name: demo-v2\n")
	},
	`^keep the field as it was`: func(r reader) {
		if r.opts.Catalog == "" {
			files := must(filepath.Glob("bundles/*/manifests/crd.yaml"))
			for _, file := range files[slices.Index(files, r.finding.File):] {
				r.replace(file, `\{type: string, enum: (\[.*?\])\}`, "{type: string}, mode: {type: string, enum: $1}")
			}
		} else {
			writeFile(r, r.finding.File, project{releases: "2.0.0 form=object\n2.1.0 form=object"}.
				expand("stable: 2.0.0; 2.1.0 <2.0.0"))
		}
	},
	`^render in the csv form`:              func(r reader) { writeFile(r, r.finding.File, project{}.expand("stable: 1.0.0")) },
	`generate with (metadata: object), or`: func(r reader) { r.editMatrix(`metadata: csv`, r.words[1]) },
	`like (">=1.2.0 <2.0.0")$`:             func(r reader) { r.replace(r.finding.File, `">=1.0.0, <2.0.0"`, r.words[1]) },
	`^correct the dependency, or add`: func(r reader) {
		r.replace(r.finding.File, `(>=)2(\.0\.0)|(version: v)2(,)`, "${1}${3}1${2}${4}")
	},
}

// Each fault's own correction follows its hint, unless advice has a pattern for that hint.
func TestFollowingAHintMendsTheFault(t *testing.T) {
	used := map[string]bool{}
	for _, f := range faults() {
		t.Run(f.rule()+"/"+f.story, func(t *testing.T) {
			opts := f.write(t)
			before := must(lint.Run(t.Context(), opts)).Findings
			finding := before[slices.IndexFunc(before, f.isAbout)]
			for pattern, follow := range advice {
				words := regexp.MustCompile(pattern).FindStringSubmatch(finding.Hint)
				if words == nil {
					continue
				}
				used[pattern] = true
				opts = f.write(t)
				follow(reader{t, finding, &opts, words})
				for _, left := range must(lint.Run(t.Context(), opts)).Findings {
					wasThere := slices.ContainsFunc(
						before,
						func(old diag.Finding) bool { return old.Rule == left.Rule },
					)
					if left.Rule == f.rule() || !wasThere && left.Severity == diag.Error {
						t.Errorf("after following %q there is\n%s", finding.Hint, text([]diag.Finding{left}))
					}
				}
			}
		})
	}
	for pattern := range advice {
		if !used[pattern] {
			t.Errorf("no fault has a hint like %s", pattern)
		}
	}
}

// adoptedFaults are in published edges, which the generator copies unless the matrix says otherwise.
func adoptedFaults() []fault {
	const (
		three   = "1.0.0\n1.1.0\n1.2.0"
		chain   = "stable: 1.0.0; 1.1.0 <1.0.0; 1.2.0 <1.1.0"
		jumping = chain + ` skipRange: ">=1.0.0 <1.2.0"`
		stairs  = "support: [{istio: 1.22, operator: 1.0..1.1}, {istio: 1.23, operator: 1.1..1.2}]\n"
		relink  = "{name: stable, relink: true, jumps: shared}"
	)
	adopted := func(story, channel, matrix, sound string, want ...string) fault {
		return fault{story, project{
			releases: three,
			matrix:   "published: ../record\n" + matrix + "channels: [{name: stable}]",
			files:    map[string]string{"record/demo/catalog.yaml": project{}.expand(channel)},
		}, "{name: stable}", sound, want, ""}
	}
	frozen := adopted("The same in a frozen target", jumping, stairs, relink, "no-shared-stream warning 1.0.0")
	frozen.matrix += "\ntargets: [{name: v4.20, frozen: true}]"
	frozen.old, frozen.sound = "{name: stable}]\ntargets: [{name: v4.20, frozen: true}", relink+"]\ntargets: [v4.20"
	return []fault{
		adopted("The same in a channel that was adopted as it is published", jumping, stairs, relink,
			"no-shared-stream warning 1.0.0"),
		frozen,
		adopted("An adopted range skips the migration", jumping, "gates: [{to: 1.2+, from: 1.1+}]\n", relink,
			"gate-jumped error 1.0.0"),
		adopted("An adopted range has a typo", chain+` skipRange: ">=v1.0.0 <1.2.0"`, "", relink,
			"bad-skiprange error 1.2.0"),
		adopted("An adopted channel goes down", "stable: 1.0.0; 1.2.0 <1.0.0; 1.1.0 <1.2.0", "", relink,
			"downgrade-edge error 1.2.0"),
		adopted("An adopted channel strands 1.0.0", "stable: 1.0.0; 1.1.0 !1.0.0; 1.2.0 !1.1.0", "",
			`{name: stable, mend: "1.0.0"}`, "no-upgrade-path error 1.0.0"),
	}
}
