package faulty

import (
	"fmt"
	"strings"
)

// base names the package that a project depends on, and the group of its API.
const base = "PKG-base"

// addBase gives the package base a sound release, and returns its files.
func (p *project) addBase(version string) bundleFiles {
	files := bundleFiles{}
	for name, text := range soundBundle() {
		files[name] = strings.ReplaceAll(text, "PKG", base)
	}
	p.base[version] = files
	return files
}

func (f bundleFiles) requirePackage(name, versions string) {
	const format = "dependencies:\n  - {type: olm.package, value: {packageName: %s, version: %q}}\n"
	f[dependenciesFile] = fmt.Sprintf(format, name, versions)
}

// requireCRD adds an entry to the CSV's required CRDs.
func (f bundleFiles) requireCRD(keys string) {
	f.editCSV("    owned:", "    required: [{"+keys+"}]\n    owned:")
}

// ownAPIOf gives the bundle the CRD of another package too.
func (f bundleFiles) ownAPIOf(pkg string) {
	f["manifests/other.crd.yaml"] = strings.ReplaceAll(soundCRD, "PKG", pkg)
	f.editCSV("    owned:\n", "    owned:\n      - {name: panels."+pkg+".example.com, kind: Panel, version: v1}\n")
}

// dependencyFaults are in what the new release needs of other packages.
func dependencyFaults() []Case {
	const (
		conflict = "dependency-conflict"
		baseCRD  = "name: panels." + base + ".example.com, kind: Panel, version: v1"
	)
	cases := []Case{
		{
			Name: "required-crd-misnamed", Rule: refused, At: "required:", PassedOver: true,
			build: func(p *project) {
				p.addBase(Old)
				p.next.requireCRD(p.pick("name: example.com, kind: Panel, version: v1", baseCRD))
			},
		},
		{
			Name: "range-unmet", Rule: "dependency-unmet", At: "apiVersion:", PassedOver: true,
			build: func(p *project) {
				p.addBase(Old)
				p.next.requirePackage(base, ">="+p.pick(New, Old))
			},
		},
		{
			Name: "range-unreadable", Rule: "bad-dependency", At: "olm.package",
			build: func(p *project) {
				p.addBase(Old)
				p.next.requirePackage(base, ">="+p.pick("v", "")+Old)
			},
		},
		{
			Name: "needs-own-package", Rule: conflict, At: "apiVersion:", PassedOver: true,
			build: func(p *project) {
				p.addBase(Old)
				p.next.requirePackage(p.pick("PKG", base), Old)
			},
		},
		{
			Name: "api-provided-twice", Rule: conflict, At: "apiVersion:", PassedOver: true,
			build: func(p *project) {
				p.addBase(Old)
				p.next.requirePackage(base, Old)
				ifFaulty(func(f bundleFiles) { f.ownAPIOf(base) })(p)
			},
		},
		{
			Name: "api-taken-over", Rule: conflict, At: "apiVersion:", PassedOver: true,
			build: func(p *project) {
				p.addBase(Old)
				p.old.requireCRD(baseCRD)
				ifFaulty(func(f bundleFiles) { f.ownAPIOf(base) })(p)
			},
		},
		{
			Name: "needs-downgrade", Rule: conflict, At: "apiVersion:", PassedOver: true,
			build: func(p *project) {
				p.addBase(Old)
				p.addBase(New)
				p.old.requirePackage(base, ">="+Old)
				p.next.requirePackage(base, p.pick("<", "<=")+New)
			},
		},
		{
			Name: "no-shared-mode", Rule: conflict, At: "apiVersion:",
			build: func(p *project) {
				for _, f := range []bundleFiles{p.old, p.next} {
					f.editCSV(", {type: OwnNamespace, supported: true}", "")
				}
				p.addBase(Old).editCSV("AllNamespaces, supported: true",
					"AllNamespaces, supported: "+p.pick("false", "true"))
				p.next.requirePackage(base, Old)
			},
		},
	}
	for i := range cases {
		cases[i].V0, cases[i].HasDependencies = true, true
	}
	return cases
}
