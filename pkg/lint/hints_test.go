package lint_test

import (
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/internal/faulty"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/graph"
	"github.com/olmcompat/olmcompat/pkg/lint"
)

// remedy is a hint, or one of the choices in a hint, that no fault's own correction follows.
type remedy struct {
	// hint is the part of the hint that is followed.
	hint          string
	before, after project
	olm           graph.OLM
}

// follow returns the remedy that replaces texts in a project. It takes pairs of an old and a new text.
func follow(hint string, p project, pairs ...string) remedy {
	r := remedy{hint: hint, before: p, after: p}
	for pair := range slices.Chunk(pairs, 2) {
		r.after = r.after.with(pair[0], pair[1])
	}
	return r
}

// inNewRelease undoes the remedy's edits in the old release of a faulty case.
func (r remedy) inNewRelease() remedy {
	for name, text := range r.before.files {
		if strings.HasPrefix(name, "bundles/"+faulty.Old) {
			r.after.files[name] = text
		}
	}
	return r
}

func (r remedy) adding(files map[string]string) remedy {
	r.after = r.after.with("", "")
	maps.Copy(r.after.files, files)
	return r
}

func (r remedy) under(olm graph.OLM) remedy {
	r.olm = olm
	return r
}

func (r remedy) waiving(rule string) remedy {
	waivers := "{schema: olmcompat/waivers/v1, waivers: [{rule: " + rule + ", reason: They were told.}]}"
	return r.adding(map[string]string{".olmcompat-waivers.yaml": waivers})
}

func TestEachChoiceInAHintEndsItsFinding(t *testing.T) {
	for _, r := range slices.Concat(objectRemedies(), edgeRemedies(), adoptedRemedies(), matrixRemedies(),
		publishedRemedies(), bundleRemedies(t)) {
		t.Run(r.hint, func(t *testing.T) {
			run := func(p project) []diag.Finding {
				opts := p.write(t)
				opts.OLM = r.olm
				return must(lint.Run(t.Context(), opts)).Findings
			}
			before := run(r.before)
			i := slices.IndexFunc(before, func(f diag.Finding) bool { return strings.Contains(f.Hint, r.hint) })
			if i < 0 {
				t.Fatalf("no finding has the hint:\n%s", text(before))
			}
			for _, left := range run(r.after) {
				isNew := !slices.ContainsFunc(before, func(old diag.Finding) bool { return old.Rule == left.Rule })
				if left.Rule == before[i].Rule && left.Hint != "" || isNew && left.Severity == diag.Error {
					t.Errorf("after following the hint there is\n%s", text([]diag.Finding{left}))
				}
			}
		})
	}
}

// objectRemedies are for the objects that opm rejects.
func objectRemedies() []remedy {
	const (
		channel = "{schema: olm.channel, package: demo, name: fast, entries: [{name: demo.v1.0.0}]}"
		version = "{type: olm.package, value: {packageName: demo, version: 2.0.0}}"
		bundle  = "{schema: olm.bundle, name: demo.v2.0.0, package: demo, image: demo, properties: [" + version + "]}"
		other   = "{schema: olm.package, name: demo, defaultChannel: stable}\n---\n"
		entry   = "{message: Go., reference: {schema: olm.channel, name: fast}}"
		notices = "{schema: olm.deprecations, package: demo, entries: [" + entry + "]}"
	)
	sound := project{catalog: "stable: 1.0.0; 2.0.0 <1.0.0\n---\n" + channel + "\n---\n" + bundle + "\n---\n" + notices}
	// Each of these hints asks for the damage to be undone.
	undo := func(hint, old, damaged string) remedy {
		return remedy{hint: hint, before: sound.with(old, damaged), after: sound}
	}
	withProperty := func(hint, property string) remedy { return undo(hint, version, version+", "+property) }
	return []remedy{
		undo("set package", "olm.channel, package: demo,", "olm.channel,"),
		undo("correct package here", "olm.channel, package: demo,", "olm.channel, package: dmeo,"),
		undo("keep one olm.package", channel, other+channel),
		undo("join the two", channel, channel+"\n---\n"+channel),
		undo("set name", "name: fast, entries", "entries"),
		undo("add one, or remove the channel", "[{name: demo.v1.0.0}]", "[]"),
		undo("add an entry for it to a channel", "; 2.0.0 <1.0.0", ""),
		undo("set name to that of a bundle", "{name: demo.v1.0.0}", "{}"),
		undo("join the two entries", "{name: demo.v1.0.0}", "{name: demo.v1.0.0}, {name: demo.v1.0.0}"),
		undo("correct or remove the entry", "{name: demo.v1.0.0}", "{name: demo.v1.0.1}"),
		undo("remove that item", "{name: demo.v1.0.0}", `{name: demo.v1.0.0, skips: [""]}`),
		undo("join the two", notices, notices+"\n---\n"+notices),
		undo("keep one entry", entry, entry+", "+entry),
		undo("correct the name", "name: fast}", "name: slow}"),
		follow("remove name", sound.with("olm.channel, name: fast", "olm.package, name: a"), ", name: a", ""),
		undo("use olm.package, olm.channel or olm.bundle", "olm.channel, name: fast", "channel, name: fast"),
		undo("tell its users where to go", "message: Go., ", ""),
		undo("keep one", bundle, bundle+"\n---\n"+bundle),
		undo("set image", "image: demo, ", ""),
		undo("in lower case up to the tag", "image: demo", "image: Demo"),
		undo("correct the value", "version: 2.0.0", "version: 2"),
		undo("correct one of the two", "packageName: demo", "packageName: other"),
		undo(`write it as 1.2.3, with no "v"`, "version: 2.0.0", "version: v2.0.0"),
		undo("or remove release", "version: 2.0.0", `version: 2.0.0, release: "1"`),
		undo("correct the version of one", "version: 2.0.0", "version: 1.0.0"),
		withProperty("give it exactly one", version),
		follow("use a number, such as 1", sound.with("version: 2.0.0", `version: 2.0.0, release: "a b"`),
			`"a b"`, `"1"`, "name: demo.v2.0.0,", "name: demo-v2.0.0-1,", "; 2.0.0 <1.0.0", "",
			"[{name: demo.v1.0.0}]", "[{name: demo-v2.0.0-1}]"),
		follow(`did you mean "olm.label"`, sound.with(version, version+", {type: olm.lable, value: {label: a}}"),
			"lable", "label"),
		follow("set skipRange or skips", sound.with(version, version+", {type: olm.skipRange, value: <2.0.0}"),
			", {type: olm.skipRange, value: <2.0.0}", "", "2.0.0 <1.0.0", "2.0.0 <1.0.0 skipRange: <2.0.0"),
	}
}

// edgeRemedies are for catalogs that are written by hand.
func edgeRemedies() []remedy {
	catalog := func(text string) project { return project{catalog: text} }
	deprecatedHead := catalog("stable: 1.0.0; 1.1.0 <1.0.0" + deprecated + "{schema: olm.bundle, name: demo.v1.1.0}}")
	targets := func(older, newer string) project {
		return project{folder: "catalogs", files: map[string]string{
			"catalogs/v4.18/demo/catalog.yaml": project{}.expand(older),
			"catalogs/v4.19/demo/catalog.yaml": newer,
		}}
	}
	pruned := targets("stable: 1.0.0; 1.1.0 <1.0.0; 1.2.0 <1.1.0", project{}.expand("stable: 1.2.0 <1.1.0"))
	onlyOther := targets("stable: 1.0.0", strings.ReplaceAll(project{}.expand("stable: 1.0.0"), "demo", "other"))
	renamed := targets("stable: 1.0.0\nfast: 1.0.0", project{}.expand("stable: 1.1.0 <1.0.0"))
	return []remedy{
		follow("add demo.v1.1.0 to the skips of demo.v1.2.0", catalog("stable: 1.0.0; 1.1.0; 1.2.0 <1.0.0"),
			"<1.0.0", "<1.0.0 !1.1.0"),
		follow("each entry replacing the one before it", catalog("stable: 1.0.0; 1.1.0; 1.2.0"),
			"1.1.0; 1.2.0", "1.1.0 <1.0.0; 1.2.0 <1.1.0"),
		follow(
			`set "replaces: demo.v1.0.0" in demo.v1.2.0`,
			catalog("stable: 1.0.0; 1.2.0 <1.1.0"),
			"<1.1.0",
			"<1.0.0",
		),
		follow(`widen the skipRange of demo.v1.2.0 to hold ">=1.0.0 <1.2.0"`,
			catalog(`stable: 1.0.0; 1.1.0 <1.0.0; 1.2.0 <1.1.0 skipRange: ">=1.1.0 <1.2.0"`+
				deprecated+"{schema: olm.bundle, name: demo.v1.1.0}}"), ">=1.1.0", ">=1.0.0"),
		follow("publish a release that replaces it and whose skipRange holds the releases before it", deprecatedHead,
			"1.1.0 <1.0.0", "1.1.0 <1.0.0; 1.2.0 <1.1.0 skipRange: <1.2.0"),
		follow("or deprecate the channel instead", deprecatedHead,
			"olm.bundle, name: demo.v1.1.0", "olm.channel, name: stable"),
		follow("give a rebuild a patch number of its own",
			project{catalog: "stable: 1.0.0; 1.0.0+1 <1.0.0", folder: "v4.20"}, "1.0.0+1", "1.0.1"),
		follow(`write full versions with no "v" and no comma`, catalog(`stable: 1.0.0 skipRange: ">=0.1.0, <v1"`),
			", <v1", " <1.0.0"),
		follow("let the next release skip any that is published here", catalog("stable: 2.0.0; 2.1.0-rc.1 <2.0.0"),
			"rc.1 <2.0.0", "rc.1 <2.0.0; 2.1.0 <2.0.0 !2.1.0-rc.1"),
		follow("if the channel has ended, deprecate it", catalog("stable: 1.0.0\nv2: 2.0.0"),
			"v2: 2.0.0", "v2: 2.0.0"+deprecated+"{schema: olm.channel, name: stable}}"),
		follow("raise the lower bound of the skipRange", project{
			catalog:  `stable: 1.0.0; 1.1.0 <1.0.0; 1.2.0 <1.1.0 skipRange: ">=1.0.0 <1.2.0"`,
			releases: "1.0.0 offers=v1.22\n1.1.0 offers=v1.22,v1.23\n1.2.0 offers=v1.23",
		}, ">=1.0.0", ">=1.1.0"),
		follow("tell those users to move first and waive this",
			project{catalog: "stable: 1.0.0; 1.1.0 <1.0.0", releases: "1.0.0 offers=a,b\n1.1.0 offers=b"}).
			waiving("stream-dropped"),
		follow("let a release of v4.19 take them", pruned).adding(map[string]string{
			"catalogs/v4.19/demo/catalog.yaml": project{}.expand("stable: 1.2.0 <1.1.0 !1.0.0"),
		}),
		follow("tell them to upgrade first and waive this", pruned).waiving("platform-upgrade-blocked"),
		follow("add it to that catalog", onlyOther).
			adding(map[string]string{"catalogs/v4.19/own/catalog.yaml": project{}.expand("stable: 1.0.0")}),
		follow("or deprecate it here", onlyOther).adding(map[string]string{
			"catalogs/v4.18/demo/catalog.yaml": project{}.expand(
				"stable: 1.0.0" + deprecated + "{schema: olm.package}}",
			),
		}),
		follow("keep the channel in v4.19, with a release that takes 1.0.0", renamed).adding(map[string]string{
			"catalogs/v4.19/demo/catalog.yaml": project{}.expand("stable: 1.1.0 <1.0.0\nfast: 1.1.0 <1.0.0"),
		}),
		{
			hint:   "lint with a matrix whose bundles include them",
			olm:    graph.V1,
			before: catalog("stable: 1.0.0; 1.1.0 <1.0.0"),
			after: project{
				catalog:  "stable: 1.0.0; 1.1.0 <1.0.0",
				matrix:   "channels: [stable]",
				releases: "1.0.0\n1.1.0",
			},
		},
	}
}

// adoptedRemedies are for published entries, which can be changed only through the matrix.
func adoptedRemedies() []remedy {
	adopted := func(channels string) project {
		return project{
			releases: "1.0.0\n1.1.0\n1.2.0",
			matrix:   "published: ../record\nchannels: [{name: stable}]",
			files:    map[string]string{"record/demo/catalog.yaml": project{}.expand(channels)},
		}
	}
	relink := func(channel string) remedy {
		return follow(`set "relink: true" on channel stable`, adopted("stable: "+channel),
			"{name: stable}", "{name: stable, relink: true}")
	}
	const chain = "stable: 1.0.0; 1.1.0 <1.0.0; 1.2.0 <1.1.0"
	stranded := adopted("stable: 1.0.0; 1.1.0 !1.0.0; 1.2.0 !1.1.0")
	twins := project{
		releases: "1.0.0\n1.1.0", matrix: "published: {bundles: ../bundles, operator: ..1.1}\nchannels: [stable]",
		files: map[string]string{"bundles/ci.yaml": "updateGraph: semver-mode"},
	}
	const csv = "manifests/csv.yaml"
	twins.files["bundles/1.1.0/"+csv] = strings.Replace(string(twins.bundle("1.1.0")[csv].Data), "v1.1.0", "v1.0.0", 1)
	byMajor := func(channel string) project {
		return adopted(chain+"\nv1: "+channel).with("{name: stable}", `stable, {name: "v{major}"}`)
	}
	return []remedy{
		relink("1.0.0; 1.1.0; 1.2.0 <1.1.0"),
		relink("1.0.0 <1.1.0; 1.1.0 <1.0.0; 1.2.0 <1.1.0"),
		relink("1.0.0; 1.1.0 <1.0.0; 1.2.0 <1.1.0 !1.1.0 skipRange: <1.2.0"),
		relink("1.0.0; 1.0.0; 1.1.0 <1.0.0; 1.2.0 <1.1.0"),
		follow("correct metadata.name in their CSVs", twins, "demo.v1.0.0", "demo.v1.1.0"),
		follow(`mend: "1.0.0" in the matrix, and remove frozen`,
			stranded.with("channels: [", "targets: [{name: v4.20, frozen: true}]\nchannels: ["),
			", frozen: true", "", "{name: stable}", `{name: stable, mend: "1.0.0"}`),
		follow(`give channel v1 mend: "1.0.0"`, byMajor("1.0.0; 1.1.0 !1.0.0; 1.2.0 !1.1.0"),
			`[stable,`, `[stable, {name: v1, mend: "1.0.0"},`),
		follow(`set "relink: true" on channel v1`, byMajor("1.0.0; 1.2.0 <1.0.0; 1.1.0 <1.2.0"),
			"[stable,", "[stable, {name: v1, relink: true},"),
		follow("remove frozen from the target",
			adopted(chain).with("channels: [", "avoid: [1.1.0]\ntargets: [{name: v4.20, frozen: true}]\nchannels: ["),
			", frozen: true", ""),
	}
}

func matrixRemedies() []remedy {
	const (
		three = "1.0.0\n1.1.0\n1.2.0"
		dated = "support: [{istio: 1.22, operator: 1.0..1.2}, {istio: 1.23, operator: 1.0+}]\nasOf: 2026-12-01\n" +
			"lifecycle: [{istio: 1.22, ends: 2026-08-01}, {operator: 1.2, released: 2026-07-01}]"
		drops = "streams: [{name: v1.24, operator: 1.0, istio: 1.24}, {name: v1.25, operator: 1.0+, istio: 1.25}]"
	)
	generated := func(matrix string) project { return project{releases: three, matrix: matrix} }
	byHand := func(matrix, channels string) project {
		return project{releases: three, matrix: matrix, catalog: "stable: 1.0.0; 1.1.0 <1.0.0; 1.2.0 <1.1.0" + channels}
	}
	oldPlatform := byHand("support: [{openshift: 4.16..4.18, operator: 1.0}, {openshift: 4.18+, operator: 1.1+}]", "")
	oldPlatform.folder = "v4.20"
	gap := generated("support: [{istio: 1.22, operator: 1.0}, {istio: 1.23, operator: 1.1..1.2}]")
	misnamed := project{matrix: "channels: [stable]", releases: "1.1.0 version=1.0.0"}
	return []remedy{
		follow("take that out of the catalog", oldPlatform, "1.0.0; 1.1.0", "1.1.0"),
		follow("or add the support row",
			byHand("support: [{istio: 1.22, operator: 1.0..1.1}]", "\nistio-1.22: 1.1.0; 1.2.0 <1.1.0"),
			"1.0..1.1", "1.0..1.2"),
		follow("or ship the older one's stream in a newer release", gap,
			"support:", "streams: [{name: old, istio: 1.22, operator: 1.1}, {name: new, istio: 1.23, "+
				"operator: 1.1+, default: 1.1+}]\nsupport:"),
		follow("publish a corrected release for it",
			generated("support: [{istio: 1.22, operator: 1.0}, {istio: 1.23, operator: 1.0+}]\navoid: [1.0.0]"),
			"1.0.0\n", "1.0.0\n1.0.1\n"),
		follow("add the bundles", generated("support: [{istio: 1.22, operator: 1.0+}, {istio: 1.23, operator: 2.0}]"),
			"1.2.0", "1.2.0\n2.0.0"),
		follow("add a channel whose istio is the narrower range",
			generated("support: [{istio: 1.30, operator: 1.0..1.1}, {istio: 1.30.3..1.30.9, operator: 1.2}]\n"+
				`channels: [stable, "istio-{istio}"]`), "[stable,", "[stable, {name: late, istio: 1.30.3..1.30.9},"),
		follow("widen the support row",
			generated("support: [{istio: 1.30.3..1.30.9, operator: 1.0+}]\nchannels: [\"istio-{istio}\"]"),
			"1.30.3..1.30.9", "1.30"),
		follow("a stream for that Istio",
			generated("support: [{istio: 1.22, operator: 1.0..1.1}, {istio: 1.23, operator: 1.1..1.2}]\n"+
				"channels: [{name: stable, covers: 2}]"),
			"support:", "streams: [{name: old, istio: 1.22, operator: 1.2}, {name: new, istio: 1.23, "+
				"operator: 1.2, default: 1.2}]\nsupport:"),
		follow("extend the streams' operator ranges", generated(drops), "operator: 1.0,", "operator: 1.0+,"),
		follow("add it to eol", generated(drops), "streams:", "eol: ..1.24\nstreams:"),
		// The command closes the row, and makes a release that is not in it.
		follow("drop it from the next with release --drop", generated(dated), "1.2.0", "1.2.0\n1.3.0"),
		follow("add a newer Istio to its rows", generated(dated).with("{istio: 1.22, ends", "{istio: 1.22..1.23, ends"),
			"1.22, operator: 1.0..1.2}, {istio: 1.23, operator: 1.0+",
			"1.22..1.23, operator: 1.0..1.1}, {istio: 1.24, operator: 1.1+"),
		follow("correct spec.version in the CSV", misnamed, "=1.0.0", "=1.1.0"),
		follow("withdraw it with avoid",
			project{matrix: guarded, releases: "1.0.0 guard=1.19..1.21\n1.1.0 guard=1.21..1.22"},
			"support:", "avoid: [1.0.0]\nsupport:", "istio: 1.20..1.21", "istio: 1.21"),
		follow("narrow its edges", project{
			catalog:  "stable: 1.0.0; 1.1.0 <1.0.0; 1.2.0 <1.1.0 skipRange: <1.2.0",
			releases: "1.0.0 guard=1.20\n1.1.0 guard=1.20..1.21\n1.2.0 guard=1.21",
		}, " skipRange: <1.2.0", ""),
	}
}

// publishedRemedies are for what a matrix takes away from a published catalog.
func publishedRemedies() []remedy {
	const chain = "stable: 1.0.0; 1.1.0 <1.0.0; 1.2.0 <1.1.0"
	against := func(published, matrix string) project {
		return project{releases: "1.0.0\n1.1.0\n1.2.0", published: published, matrix: matrix}
	}
	opens := against("stable: 1.0.0; 1.0.1 <1.0.0; 1.1.0 <1.0.1", "channels: [{name: stable}]").
		with("1.0.0\n", "1.0.0\n1.0.1\n")
	return []remedy{
		follow(`keep {name: fast, operator: "1.1.0..1.1.0", deprecated: "where to go"} in channels`,
			against(chain+"\nfast: 1.1.0", "channels: [stable]"),
			"[stable]", `[stable, {name: fast, operator: "1.1.0..1.1.0", deprecated: "where to go"}]`),
		follow("keep the channel, and deprecate it", project{catalog: chain, published: chain + "\nfast: 1.1.0"},
			chain, chain+"\nfast: 1.1.0"+deprecated+"{schema: olm.channel, name: fast}}"),
		follow("keep those releases in the channel",
			against(chain, "channels: [{name: stable, operator: 1.2+, jumps: none}]"), "operator: 1.2+, ", ""),
		follow("with jumps", opens, "{name: stable}", "{name: stable, jumps: none}"),
		follow("gates or", opens, "channels:", "gates: [{to: 1.1+, from: 1.0.1+}, {to: 1.2+, from: 1.1+}]\nchannels:"),
		follow("or published", opens, "channels:", "published: ../published\nchannels:"),
	}
}

// faultyProject returns the faulty project of a case that has one package.
func faultyProject(t *testing.T, name string) project {
	cases, dir := faulty.Cases(), t.TempDir()
	i := slices.IndexFunc(cases, func(c faulty.Case) bool { return c.Name == name })
	if err := cases[i].Write(dir, "demo", true); err != nil {
		t.Fatal(err)
	}
	files := os.DirFS(dir)
	_, keys, _ := strings.Cut(string(must(fs.ReadFile(files, "matrix.yaml"))), "{version}")
	p := project{matrix: keys + "# The end.", files: map[string]string{}}
	for _, file := range must(fs.Glob(files, "bundles/*/*/*")) {
		p.files[file] = string(must(fs.ReadFile(files, file)))
	}
	return p
}

// bundleRemedies are the choices that the sound twins of package faulty do not take.
func bundleRemedies(t *testing.T) []remedy {
	const (
		end = "# The end."
		scc = "      clusterPermissions: [{serviceAccountName: demo, rules: [{apiGroups: [security.openshift.io], " +
			"resources: [securitycontextconstraints], resourceNames: [nonroot-v2], verbs: [use]}]}]\n"
		hook = "  webhookdefinitions: [{type: ConversionWebhook, generateName: convert.example.com, " +
			"sideEffects: None, deploymentName: demo, admissionReviewVersions: [v1], " +
			"conversionCRDs: [panels.demo.example.com]}]\n"
		support = "support: [{kubernetes: 1.20+, operator: 1.0}, {kubernetes: 1.33+, operator: 2.0}]"
	)
	of := func(hint, name string, pairs ...string) remedy { return follow(hint, faultyProject(t, name), pairs...) }
	oldAPI := faultyProject(t, "removed-api-anywhere")
	const extra = "/manifests/extra.yaml"
	oldAPI.files["bundles/1.0.0"+extra], oldAPI.files["bundles/2.0.0"+extra] = oldAPI.files["bundles/2.0.0"+extra], ""
	return []remedy{
		of("use an SCC that allows it", "fixed-user", "      deployments:", scc+"      deployments:"),
		of("with the target's operator", "min-kube-above-target", "[v4.16]", "[{name: v4.16, operator: 1.0}]"),
		of("a support row for the platform", "min-kube-above-target", "[v4.16]", "[v4.16, v4.20]", end, support),
		of("keep the release out of the catalogs before 4.20", "console-plugin-too-early",
			"[v4.19]", "[{name: v4.19, operator: 1.0}, v4.20]"),
		follow("for an old release, give the matrix targets that leave it out", oldAPI,
			end, "targets: [v4.11, {name: v4.12, operator: 2.0+}]"),
		of("keep the version in the CRD, with served: false", "stored-version-removed", "default: light}\n",
			"default: light}\n    - {name: v1beta1, served: false, storage: false, schema: *schema}\n").inNewRelease(),
		of("or a waiver", "stored-version-removed").waiving("crd-version-removed"),
		of(
			"give the new one a CRD of another name",
			"scope-changed",
			"panels",
			"boards",
			"Panel",
			"Board",
		).inNewRelease(),
		of("give the object a new name", "role-ref-changed", "demo-extra", "demo-next").inNewRelease(),
		of("start a new channel that no edge leads into", "install-mode-dropped", end,
			"channels: [{name: v1, operator: 1.0}, {name: v2, operator: 2.0+, jumps: none}]"),
		of("add a ConversionWebhook for the CRD", "conversion-unserved", "  displayName:", hook+"  displayName:",
			", {type: OwnNamespace, supported: true}", ""),
		of("or take out the CRD's conversion", "conversion-unserved", "  conversion:", "  # conversion:"),
		of("or take it out of the CSV", "owned-version-unserved",
			"      - {name: panels.demo.example.com, kind: Panel, version: v0}\n", ""),
		of("take it out of nativeAPIs", "native-api-group", "nativeAPIs:", "# nativeAPIs:"),
		of("name the account in permissions", "account-missing",
			"- serviceAccountName: demo", "- serviceAccountName: other").inNewRelease(),
		of("or delete the entry", "image-empty", "relatedImages:", "# relatedImages:"),
		of("set its value, or delete it", "variable-empty", "env:", "# env:"),
		of("add it to the CSV's owned CRDs", "conversion-unowned", "    owned:\n",
			"    owned:\n      - {name: boards.demo.example.com, kind: Board, version: v1}\n").inNewRelease().
			adding(map[string]string{"bundles/2.0.0/manifests/boards.yaml": strings.NewReplacer(
				"panels",
				"boards",
				"Panel",
				"Board",
			).Replace(faultyProject(t, "no-mode").files["bundles/2.0.0/manifests/panels.crd.yaml"])}),
		of(
			"keep one",
			"crd-twice",
		).adding(map[string]string{"bundles/2.0.0/manifests/second.yaml": ""}).
			under(graph.V1),
	}
}
