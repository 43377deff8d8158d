package lint_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/pkg/diag"
)

// fault is a broken project. Replacing the text old with sound corrects it.
type fault struct {
	story string
	project
	old, sound string
	// want is every finding, as "rule severity versions". The first is the rule that the story is about.
	want []string
	// says is text that the output must hold.
	says string
}

func (f fault) rule() string { return strings.Fields(f.want[0])[0] }

// isAbout reports whether a finding has the rule and severity that the story is about.
func (f fault) isAbout(finding diag.Finding) bool {
	return strings.HasPrefix(f.want[0], finding.Rule+" "+string(finding.Severity))
}

func faults() []fault {
	return slices.Concat(
		graphFaults(),
		fileFaults(),
		publishedFaults(),
		matrixFaults(),
		streamFaults(),
		bundleFaults(),
		dependencyFaults(),
		conflictFaults(),
		adoptedFaults(),
		guardFaults(),
		dateFaults(),
	)
}

func TestEachFaultIsFoundUntilItIsCorrected(t *testing.T) {
	for _, f := range faults() {
		t.Run(f.rule()+"/"+f.story, func(t *testing.T) {
			findings := f.lint(t)
			var got []string
			for _, found := range findings {
				got = append(
					got,
					strings.TrimSpace(
						fmt.Sprintf("%s %s %s", found.Rule, found.Severity, strings.Join(found.Versions, ",")),
					),
				)
			}
			slices.Sort(got)
			if !slices.Equal(got, slices.Sorted(slices.Values(f.want))) || !strings.Contains(text(findings), f.says) {
				t.Errorf("got %q, want %q saying %q\n%s", got, f.want, f.says, text(findings))
			}
			if findings := f.with(f.old, f.sound).lint(t); len(findings) > 0 {
				t.Errorf("the corrected project has findings:\n%s", text(findings))
			}
		})
	}
}

const deprecated = "\n---\nschema: olm.deprecations\npackage: demo\nentries:\n- {message: Do not use., reference: "

func graphFaults() []fault {
	ranged := func(story, skipRange, severity, says string) fault {
		return fault{
			story,
			project{catalog: `stable: 2.0.0; 2.1.1 <2.0.0 skipRange: "` + skipRange + `"`},
			skipRange,
			">=2.0.0 <2.1.1",
			[]string{"bad-skiprange " + severity + " 2.1.1"},
			says,
		}
	}
	return []fault{
		{
			"A skipRange is the only link between 2.0.0 and 2.1.0",
			project{catalog: `stable: 2.0.0; 2.1.0 skipRange: "<2.1.0"`},
			"2.1.0 skip",
			"2.1.0 <2.0.0 skip",
			[]string{"multiple-heads error 2.0.0,2.1.0"},
			`add "replaces: demo.v2.0.0" to demo.v2.1.0`,
		},
		{
			"1.0.0 and 1.1.0 replace each other", project{catalog: "stable: 1.0.0 <1.1.0; 1.1.0 <1.0.0"}, " <1.1.0", "",
			[]string{"cycle error 1.0.0,1.1.0"}, "form a cycle",
		},
		{
			"The cycle lies behind a skipped entry, where opm does not look",
			project{catalog: "stable: 1.0.0 <1.1.0; 1.1.0 <1.0.0; 1.2.0 <1.1.0 !1.0.0,1.1.0"},
			"1.0.0 <1.1.0",
			"1.0.0",
			[]string{"cycle error 1.0.0,1.1.0"},
			"",
		},
		{
			"1.1.0 ranges over the head",
			project{catalog: `stable: 1.1.0 skipRange: ">=1.0.0"; 1.2.0 <1.1.0`},
			`1.0.0"`,
			`1.0.0 <1.1.0"`,
			[]string{"cycle error 1.1.0,1.2.0", "bad-skiprange error 1.2.0", "downgrade-edge error 1.2.0"},
			"never end",
		},
		{
			"2.0.2 replaces 2.0.1 and also skips it, which strands 2.0.0",
			project{catalog: "stable: 2.0.0; 2.0.1 <2.0.0; 2.0.2 <2.0.1 !2.0.1"},
			"!2.0.1",
			"!2.0.1,2.0.0",
			[]string{"no-upgrade-path error 2.0.0"},
			"add demo.v2.0.0 to the skips of demo.v2.0.2",
		},
		{
			"1.1.0, the only way from 1.0.0 to 1.2.0, is deprecated",
			project{
				catalog: "stable: 1.0.0; 1.1.0 <1.0.0; 1.2.0 <1.1.0" + deprecated + "{schema: olm.bundle, name: demo.v1.1.0}}",
			},
			"<1.1.0",
			`<1.1.0 skipRange: ">=1.0.0 <1.2.0"`,
			[]string{"no-upgrade-path error 1.0.0"},
			"OLM v1 only",
		},
		{
			"Skips are not transitive",
			project{catalog: "stable: 2.0.0; 2.0.1 !2.0.0; 2.0.2 !2.0.1"},
			"!2.0.1",
			"!2.0.1,2.0.0",
			[]string{"no-upgrade-path error 2.0.0"},
			"OLM v0 only",
		},
		{
			"A slash in a channel's name", project{catalog: "stable: 1.0.0\nfast/1: 1.0.0"}, "fast/1", "fast-1",
			[]string{"no-upgrade-path error 1.0.0"}, "rename the channel",
		},
		{
			"The rebuild 2.0.0-1 replaces 2.0.0", project{catalog: "stable: 2.0.0; 2.0.0-1 <2.0.0"}, "2.0.0-1", "2.0.1",
			[]string{"downgrade-edge error 2.0.0"}, "patch number, 2.0.1",
		},
		{
			"An entry replaces a higher release that has left the catalog",
			project{catalog: "stable: 1.0.0 <1.5.0"},
			"1.5.0",
			"0.5.0",
			[]string{"downgrade-edge error 1.5.0"},
			"",
		},
		ranged(`A bound has a "v"`, ">=v2.0.0 <2.1.0", "error", `write ">=2.0.0 <2.1.0"`),
		ranged("The range of 2.1.1 goes on to 2.2.0", "<2.2.0", "warning", "end it with <2.1.1"),
		ranged("OLM reads 2.x.x as 2.0.x", "2.x.x", "error", `">=2.0.0 <2.1.0"`),
		ranged("A caret", "^2.x", "error", "does not mean"),
		ranged("A hyphen", "2.0.0 - 2.1.0", "error", "does not mean"),
		ranged("An empty alternative, on which OLM panics", "<1.0.0 || || <2.0.0", "error", "nothing between"),
		ranged("Bounds the wrong way round", ">=2.1.0 <2.0.0", "warning", "holds no version"),
		ranged("Its own version", "<=2.1.1", "warning", "own version"),
		{
			"The package names a channel that was renamed", project{catalog: "stabel: 1.0.0"}, "stabel", "stable",
			[]string{"default-channel error"}, "set defaultChannel to stabel",
		},
		{
			"Target v4.16 takes none of the default channel's releases",
			project{
				releases: "1.0.0\n2.0.0",
				matrix:   "channels: [{name: stable, operator: 2.0+}, {name: old}]\ntargets: [{name: v4.16, operator: ..1.9}]",
			},
			"..1.9",
			"..2.9",
			[]string{"default-channel error"},
			"v4.16",
		},
		{
			"The default channel is deprecated",
			project{catalog: "stable: 1.0.0\nold: 1.0.0" + deprecated + "{schema: olm.channel, name: stable}}"},
			"name: stable",
			"name: old",
			[]string{"default-channel warning"},
			"",
		},
		{
			"2.1.0-rc.1 is in stable",
			project{catalog: "stable: 2.0.0; 2.1.0-rc.1 <2.0.0"},
			"stable: 2.0.0;",
			"stable: 2.0.0\ncandidate: 2.0.0;",
			[]string{"prerelease-in-stable warning 2.1.0-rc.1"},
			"",
		},
		{
			"Every release reaches the head, but opm stops following replaces at the skipped 1.1.0",
			project{
				catalog: `stable: 1.0.0; 1.1.0 <1.0.0; 1.2.0 <1.1.0 !1.1.0 skipRange: "<1.2.0"`,
			},
			"!1.1.0",
			"!1.1.0,1.0.0",
			[]string{"invalid-catalog error 1.0.0"},
			"opm refuses",
		},
	}
}

func fileFaults() []fault {
	file := func(name, text string) project {
		return project{catalog: "stable: 1.0.0", files: map[string]string{"catalog/" + name: text}}
	}
	const channel = "schema: olm.channel\npackage: demo\nname: fast\nentries:\n- name: demo.v1.0.0\n"
	const wide = "\xff\xfes\x00c\x00h\x00e\x00m\x00a\x00:\x00 \x00x\x00"
	return []fault{
		{
			"An entry has skipRanges",
			project{catalog: `stable: 1.0.0 skipRanges: "<1.0.0"`},
			"skipRanges",
			"skipRange",
			[]string{"unknown-key error"},
			`catalog.yaml:10: error: a channel entry has no key "skipRanges"`,
		},
		{
			"A schema is misspelt",
			file("fast.yaml", strings.Replace(channel, "channel", "chanel", 1)),
			"chanel",
			"channel",
			[]string{"unknown-key error"},
			`"olm.channel"`,
		},
		{
			"An entry has the annotation's name",
			project{catalog: `stable: 1.0.0 olm.skiprange: "<1.0.0"`},
			"olm.skiprange",
			"skipRange",
			[]string{"unknown-key error"},
			`did you mean "skipRange"`,
		},
		{
			"The CSV's annotation is misspelt",
			project{catalog: "stable: 1.0.0", releases: "1.0.0 annotation=olm.skiprange"},
			"skiprange",
			"skipRange",
			[]string{"unknown-key warning 1.0.0"},
			`did you mean "olm.skipRange"`,
		},
		{
			"A channel's name is an unquoted number",
			file("fast.yaml", strings.Replace(channel, "fast", "4.10", 1)),
			"4.10",
			`"4.10"`,
			[]string{"unreadable error"},
			"fast.yaml:3: error: name must be text",
		},
		{
			"A README is in the catalog",
			file("README.md", "# Demo\n\nSee: the: manual.\n"),
			"# Demo\n\nSee: the: manual.\n",
			"",
			[]string{"stray-file warning"},
			".indexignore",
		},
		{
			"An entry sets replaces twice",
			file("fast.yaml", channel+"  replaces: demo.v0.9.0\n  replaces: demo.v0.8.0\n"),
			"  replaces: demo.v0.8.0\n",
			"",
			[]string{"duplicate-key warning"},
			"fast.yaml:7",
		},
		{
			"A licence comment comes before the first ---", file("fast.yaml", "# Licence\n---\n"+channel),
			"# Licence\n---\n", "---\n# Licence\n", []string{"invalid-catalog error"}, "fast.yaml:1",
		},
		{
			"A bundle's API has no version",
			project{
				catalog: "stable: 1.0.0\n---\n{schema: olm.bundle, name: demo.v1.0.0, package: demo, image: demo, " +
					"properties: [{type: olm.gvk, value: {kind: A}}, {type: olm.package, value: {packageName: demo, version: 1.0.0}}]}",
			},
			"{kind: A}",
			"{version: v1, kind: A}",
			[]string{"not-checked error 1.0.0"},
			"olm.gvk",
		},
		{"A file was saved as UTF-16", file("notes.yaml", wide), wide, "schema: x", []string{"encoding warning"}, ""},
		{
			"The fault that a waiver allowed has been corrected",
			project{catalog: "stable: 1.0.0", files: map[string]string{
				".olmcompat-waivers.yaml": "schema: olmcompat/waivers/v1\nwaivers:\n- {rule: downgrade-edge, reason: Published long ago.}\n",
			}},
			"- {rule: downgrade-edge, reason: Published long ago.}",
			"",
			[]string{"stale-waiver warning"},
			".olmcompat-waivers.yaml:3",
		},
		{
			"A fault in the baseline has been corrected",
			project{catalog: "stable: 1.0.0", files: map[string]string{
				".olmcompat-baseline.json": `{"schema": "olmcompat/baseline/v1", "findings": [{"rule": "cycle", "package": "demo"}]}`,
			}},
			`{"rule": "cycle", "package": "demo"}`, "", []string{"stale-baseline info"}, "",
		},
	}
}

func publishedFaults() []fault {
	const chain = "stable: 1.0.0; 1.1.0 <1.0.0; 1.2.0 <1.1.0"
	other := strings.ReplaceAll(project{}.expand("stable: 1.0.0"), "demo", "other")
	edited := "stable: 1.0.0\n---\n{schema: olm.bundle, name: demo.v1.0.0, package: demo, image: \"registry.example.com/demo-bundle:v1\",\n" +
		"  properties: [{type: olm.package, value: {packageName: demo, version: 1.0.0}}]}"
	noted := strings.NewReplacer("stable: 1.0.0", "stable: 0.9.0; 1.0.0 <0.9.0", "[{", "[{type: example.com/note, value: {}}, {").
		Replace(edited)
	return []fault{
		{
			"The published catalog also has a package named other",
			project{
				catalog:   chain,
				published: chain,
				files:     map[string]string{"published/other/catalog.yaml": other},
			},
			other,
			"",
			[]string{"package-removed error 1.0.0"},
			"",
		},
		{
			"The channel fast is renamed",
			project{catalog: chain + "\nrapid: 1.1.0; 1.2.0 <1.1.0", published: chain + "\nfast: 1.1.0; 1.2.0 <1.1.0"},
			"rapid",
			"fast",
			[]string{"channel-removed error 1.1.0,1.2.0"},
			"",
		},
		{
			"The support table loses its row for Istio 1.22",
			project{
				published: "stable: 1.0.0\nistio-1.22: 1.0.0", releases: "1.0.0",
				matrix: "support: [{istio: 1.23, operator: 1.0}]\nchannels: [stable, \"istio-{istio}\"]",
			},
			"istio: 1.23",
			"istio: 1.22..1.23",
			[]string{"channel-removed error 1.0.0"},
			`keep {istio: "1.22", operator: "1.0.0..1.0.0"} in support`,
		},
		{
			"1.0.0 and 1.1.0 are pruned, and 1.2.0 has no edge",
			project{
				catalog:   "stable: 1.2.0",
				published: `stable: 1.0.0; 1.1.0 <1.0.0; 1.2.0 <1.1.0 skipRange: ">=1.0.0 <1.2.0"`,
			},
			"1.2.0",
			`1.2.0 skipRange: ">=1.0.0 <1.2.0"`,
			[]string{"subscriber-stranded error 1.0.0,1.1.0"},
			`the skipRange ">=1.0.0 <1.2.0"`,
		},
		{
			"The published head gets the property olm.deprecated",
			project{
				catalog:   strings.Replace(noted, "example.com/note", "olm.deprecated", 1),
				published: noted,
			},
			"olm.deprecated",
			"example.com/note",
			[]string{"subscriber-stranded error 0.9.0", "no-upgrade-path error 0.9.0", "bundle-changed error 1.0.0"},
			"",
		},
		{
			"The head is taken back",
			project{catalog: "stable: 1.0.0; 1.1.0 <1.0.0", published: chain},
			"<1.0.0",
			"<1.0.0; 1.2.1 <1.1.0 !1.2.0",
			[]string{"subscriber-stranded error 1.2.0"},
			"until a higher release",
		},
		{
			"The range of 1.2.0 in fast no longer includes 1.0.0, which is in stable",
			project{
				catalog:   chain + "\nfast: 1.2.0 <1.1.0",
				published: chain + "\nfast: 1.2.0 skipRange: \"<1.2.0\"",
			},
			"fast: 1.2.0 <1.1.0",
			"fast: 1.2.0 !1.0.0,1.1.0",
			[]string{"route-removed warning 1.0.0"},
			"",
		},
		{
			"1.0.0 may now upgrade straight to 1.2.0, which it could not do to 1.1.0",
			project{
				catalog:   `stable: 1.0.0; 1.0.1 <1.0.0; 1.1.0 <1.0.1; 1.2.0 <1.1.0 skipRange: ">=1.0.0 <1.2.0"`,
				published: "stable: 1.0.0; 1.0.1 <1.0.0; 1.1.0 <1.0.1",
			},
			">=1.0.0",
			">=1.0.1",
			[]string{"jump-opened warning 1.0.0"},
			"from 1.0.0 to 1.2.0",
		},
		{
			"1.0.0 keeps its name and gets another image",
			project{catalog: strings.Replace(edited, ":v1", ":v1-fixed", 1), published: edited},
			"-fixed",
			"",
			[]string{"bundle-changed error 1.0.0"},
			"(image)",
		},
		{
			"The image is given by digest, in another repository",
			project{catalog: strings.Replace(edited, ":v1", "s@sha256:"+strings.Repeat("a", 64), 1), published: edited},
			"s@",
			"@",
			[]string{"bundle-changed error 1.0.0"},
			"(image)",
		},
		{
			"Its content changes",
			project{
				catalog:   strings.Replace(edited, "[{", "[{type: olm.gvk, value: {version: v1, kind: A}}, {", 1),
				published: edited,
			},
			"{type: olm.gvk, value: {version: v1, kind: A}}, ",
			"",
			[]string{"bundle-changed error 1.0.0"},
			"(olm.gvk)",
		},
		{
			"An .indexignore hides the whole published catalog",
			project{
				catalog:   chain,
				published: chain,
				files:     map[string]string{"published/.indexignore": "*.yaml"},
			},
			"*.yaml",
			"*.md",
			[]string{"nothing-published warning"},
			"",
		},
	}
}
