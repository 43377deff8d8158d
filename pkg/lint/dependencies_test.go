package lint_test

import (
	"fmt"
	"strings"
	"testing"
)

// packages writes a catalog of several packages. Each line is a bundle that replaces the one before it
// in its package: the package, the version, and any of provides=KIND, needs=KIND, needs=PACKAGE:RANGE,
// modes=MODE,MODE and constraint=YAML.
func packages(lines ...string) project {
	files, last := map[string]string{}, map[string]string{}
	for _, line := range lines {
		words := strings.Fields(line)
		pkg, name, modes := words[0], words[0]+".v"+words[1], "AllNamespaces"
		properties := []string{fmt.Sprintf("{type: olm.package, value: {packageName: %s, version: %s}}", pkg, words[1])}
		for _, word := range words[2:] {
			key, value, _ := strings.Cut(word, "=")
			api := fmt.Sprintf("value: {group: example.com, version: v1, kind: %s}}", value)
			switch needed, versions, isPackage := strings.Cut(value, ":"); {
			case key == "modes":
				modes = value
			case key == "constraint":
				properties = append(
					properties,
					"{type: olm.constraint, value: "+strings.ReplaceAll(value, ":", ": ")+"}",
				)
			case key == "provides":
				properties = append(properties, "{type: olm.gvk, "+api)
			case isPackage:
				const format = "{type: olm.package.required, value: {packageName: %s, versionRange: %q}}"
				properties = append(properties, fmt.Sprintf(format, needed, versions))
			default:
				properties = append(properties, "{type: olm.gvk.required, "+api)
			}
		}
		properties = append(properties, "{type: olm.csv.metadata, value: {installModes: [{supported: true, type: "+
			strings.ReplaceAll(modes, ",", "}, {supported: true, type: ")+"}]}}")
		files["catalog/"+pkg+"/bundles.yaml"] += fmt.Sprintf(
			"---\n{schema: olm.bundle, package: %s, name: %s, image: registry.example.com/%[2]s, properties: [%s]}\n",
			pkg, name, strings.Join(properties, ", "))
		channel := "catalog/" + pkg + "/package.yaml"
		if last[pkg] == "" {
			files[channel] = fmt.Sprintf("schema: olm.package\nname: %s\ndefaultChannel: stable\n---\n"+
				"schema: olm.channel\npackage: %[1]s\nname: stable\nentries:\n", pkg)
		}
		files[channel] += fmt.Sprintf("- {name: %s, replaces: %q}\n", name, last[pkg])
		last[pkg] = name
	}
	// OLM v1 takes no dependencies at all, which these projects are not about.
	files[".olmcompat-waivers.yaml"] = "schema: olmcompat/waivers/v1\n" +
		"waivers: [{rule: olm-v1-unsupported, reason: For OLM v0.}]\n"
	return project{files: files, folder: "catalog"}
}

func conflictFaults() []fault {
	return []fault{
		{
			"demo supports only OwnNamespace, and the provider of its API only AllNamespaces",
			packages("demo 1.0.0 modes=OwnNamespace needs=Bucket", "base 1.0.0 provides=Bucket"),
			"type: OwnNamespace", "type: OwnNamespace}, {supported: true, type: AllNamespaces",
			[]string{"dependency-conflict error 1.0.0"}, "base.v1.0.0 supports AllNamespaces",
		},
		{
			"OLM installs base for an API that 1.0.0 needs, and 3.0.0 provides that API itself",
			packages("demo 1.0.0 needs=Bucket", "demo 2.0.0", "demo 3.0.0 provides=Bucket",
				"base 1.0.0 provides=Bucket", "base 2.0.0 provides=Pail provides=Bucket"),
			"Pail}}, {type: olm.gvk, value: {group: example.com, version: v1, kind: Bucket",
			"Pail",
			[]string{
				"dependency-conflict error 2.0.0",
			},
			"3.0.0 provides the API example.com/v1 Bucket, and so does base",
		},
		{
			"2.0.0 needs an older base than 1.0.0 has pulled in",
			packages("demo 1.0.0 needs=base:>=1.0.0", "demo 2.0.0 needs=base:<2.0.0", "base 1.0.0", "base 2.0.0"),
			"<2.0.0", "<3.0.0", []string{"dependency-conflict error 1.0.0"}, "which is below base.v2.0.0",
		},
		{
			"Only an old base shares an install mode, and OLM takes the newest",
			packages("demo 1.0.0 needs=base:>=1.0.0", "base 1.0.0 modes=AllNamespaces,OwnNamespace",
				"base 2.0.0 modes=OwnNamespace", "base 3.0.0 modes=OwnNamespace").withWaiver("install-mode-dropped"),
			">=1.0.0", "1.0.0", []string{"dependency-conflict warning 1.0.0"}, "base.v3.0.0 supports OwnNamespace",
		},
		{
			"A dependency has a CEL rule",
			packages("demo 1.0.0 needs=base:>=1.0.0 constraint={cel:{rule:'true'}}", "base 1.0.0"),
			"{cel: {rule: 'true'}}", "{package: {packageName: base, versionRange: 1.0.0}}",
			[]string{"not-checked warning 1.0.0"}, "CEL",
		},
	}
}

func (p project) withWaiver(rule string) project {
	return p.with("waivers: [", "waivers: [{rule: "+rule+", reason: Another matter.}, ")
}

func TestDependenciesThatCannotBeMet(t *testing.T) {
	const bucket = "gvk:{group:example.com,version:v1,kind:Bucket}"
	for _, c := range []struct{ catalog, rule, says string }{
		{"demo 1.0.0 needs=base:>=1.0.0 provides=Bucket; base 1.0.0 provides=Bucket", "dependency-conflict", "both provide"},
		{"demo 1.0.0 needs=base:>=1.0.0 provides=Bucket; base 1.0.0; base 2.0.0 provides=Bucket", "", ""},
		{"demo 1.0.0 needs=demo:>=2.0.0", "dependency-conflict", "only one release of a package"},
		{"demo 1.0.0 needs=Bucket provides=Bucket; base 1.0.0 provides=Bucket", "", ""},
		{"demo 1.0.0 needs=base:v1", "bad-dependency", "which OLM cannot read"},
		{
			"demo 1.0.0 needs=Bucket needs=base:1.0.0; base 1.0.0; base 2.0.0 provides=Bucket",
			"dependency-conflict", "cannot be installed beside base.v2.0.0",
		},
		{"demo 1.0.0 needs=Bucket needs=base:1.0.0; base 1.0.0 provides=Bucket; base 2.0.0 provides=Bucket", "", ""},
		{
			"demo 1.0.0 needs=Bucket needs=Pail; a 1.0.0 provides=Bucket provides=Lid; b 1.0.0 provides=Pail provides=Lid",
			"dependency-conflict", "v1 Lid",
		},
		{
			"demo 1.0.0 needs=Bucket; base 1.0.0 provides=Bucket needs=root:>=2.0.0; root 1.0.0",
			"dependency-conflict", "in turn requires package root >=2.0.0",
		},
		{"demo 1.0.0 needs=Bucket provides=Panel; base 1.0.0 provides=Bucket needs=Panel", "", ""},
		{"demo 1.0.0 constraint={" + bucket + "}; base 1.0.0", "dependency-unmet", "v1 Bucket"},
		{"demo 1.0.0 constraint={any:{constraints:[{" + bucket + "}]}}; base 1.0.0 provides=Bucket", "", ""},
		{
			"demo 1.0.0 constraint={all:{constraints:[{" + bucket + "},{not:{constraints:[{" + bucket + "}]}}]}}; " +
				"base 1.0.0 provides=Bucket", "dependency-unmet", "anything but",
		},
	} {
		t.Run(c.catalog, func(t *testing.T) {
			var own string
			for _, f := range packages(strings.Split(c.catalog, "; ")...).lint(t) {
				if f.Package == "demo" {
					own += f.Rule + " " + f.Message + "\n"
				}
			}
			if !strings.HasPrefix(own, c.rule) || !strings.Contains(own, c.says) ||
				strings.Count(own, "\n") != min(1, len(c.rule)) {
				t.Errorf("want %q saying %q, got\n%s", c.rule, c.says, own)
			}
		})
	}
}
