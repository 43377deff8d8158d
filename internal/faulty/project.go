package faulty

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const (
	csvFile          = "manifests/PKG.clusterserviceversion.yaml"
	crdFile          = "manifests/panels.crd.yaml"
	annotationsFile  = "metadata/annotations.yaml"
	dependenciesFile = "metadata/dependencies.yaml"
)

const matrixHeader = `schema: olmcompat/v1
package: PKG
bundles: bundles
image: registry.example.com/PKG-bundle:v{version}
`

const soundExample = `{"apiVersion": "PKG.example.com/v1", "kind": "Panel", ` +
	`"metadata": {"name": "a"}, "spec": {"size": 1}}`

const soundCSV = `apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: PKG.vVERSION
  annotations:
    containerImage: registry.example.com/PKG:vVERSION
    alm-examples: '[` + soundExample + `]'
spec:
  version: VERSION
  displayName: Panels
  installModes: [{type: AllNamespaces, supported: true}, {type: OwnNamespace, supported: true}]
  customresourcedefinitions:
    owned:
      - {name: panels.PKG.example.com, kind: Panel, version: v1}
  install:
    strategy: deployment
    spec:
      permissions:
        - serviceAccountName: PKG
          rules:
            - {apiGroups: [""], resources: [pods], verbs: [get]}
      deployments:
        - name: PKG
          spec:
            selector: {matchLabels: {app: PKG}}
            template:
              metadata: {labels: {app: PKG}}
              spec:
                serviceAccountName: PKG
                containers:
                  - name: manager
                    image: registry.example.com/PKG:vVERSION
`

const soundCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: panels.PKG.example.com
spec:
  group: PKG.example.com
  scope: Namespaced
  names: {kind: Panel, plural: panels}
  versions:
    - name: v1
      served: true
      storage: true
      schema: &schema
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                size: {type: integer}
                theme: {type: string, default: light}
`

const soundAnnotations = `annotations:
  operators.operatorframework.io.bundle.mediatype.v1: registry+v1
  operators.operatorframework.io.bundle.manifests.v1: manifests/
  operators.operatorframework.io.bundle.metadata.v1: metadata/
  operators.operatorframework.io.bundle.package.v1: PKG
  operators.operatorframework.io.bundle.channels.v1: stable
`

// bundleFiles holds the text of a bundle's files by path. The placeholders PKG and VERSION are filled
// in when the bundle is written.
type bundleFiles map[string]string

func soundBundle() bundleFiles {
	return bundleFiles{csvFile: soundCSV, crdFile: soundCRD, annotationsFile: soundAnnotations}
}

// edit takes pairs of an old and a new text, and replaces every occurrence of each old text in a file.
// It panics if there is none, because the case would then not have its fault.
func (f bundleFiles) edit(name string, pairs ...string) {
	for i := 0; i < len(pairs); i += 2 {
		if !strings.Contains(f[name], pairs[i]) {
			panic(fmt.Sprintf("%s lacks %q", name, pairs[i]))
		}
		f[name] = strings.ReplaceAll(f[name], pairs[i], pairs[i+1])
	}
}

func (f bundleFiles) editCSV(pairs ...string) { f.edit(csvFile, pairs...) }
func (f bundleFiles) editCRD(pairs ...string) { f.edit(crdFile, pairs...) }

// addToSpec adds a key to the CSV's spec.
func (f bundleFiles) addToSpec(line string) {
	f.editCSV("  displayName:", "  "+line+"\n  displayName:")
}

// annotate adds an annotation to the CSV.
func (f bundleFiles) annotate(line string) {
	f.editCSV("    alm-examples:", "    "+line+"\n    alm-examples:")
}

// addToContainer adds a key to the operator's container.
func (f bundleFiles) addToContainer(line string) { f[csvFile] += "                    " + line + "\n" }

// addField adds a field to the CRD's schema.
func (f bundleFiles) addField(line string) { f[crdFile] += "                " + line + "\n" }

// addObject gives the bundle one more object.
func (f bundleFiles) addObject(apiVersion, kind, rest string) {
	const manifest = "apiVersion: %s\nkind: %s\nmetadata:\n  name: PKG-extra\n%s\n"
	f["manifests/extra.yaml"] = fmt.Sprintf(manifest, apiVersion, kind, rest)
}

// setStoredVersion makes name the version that the CRD stores and the CSV owns. Each of the others
// adds a version that is not stored, and is a name that more YAML keys may follow.
func (f bundleFiles) setStoredVersion(name string, others ...string) {
	f.editCRD("- name: v1\n", "- name: "+name+"\n")
	f.editCSV("version: v1}", "version: "+name+"}", "example.com/v1", "example.com/"+name)
	for _, other := range others {
		f[crdFile] += "    - {name: " + other + ", storage: false, schema: *schema}\n"
	}
}

// project is what a case builds.
type project struct {
	old, next bundleFiles
	// base holds the releases of a package that they depend on, by version.
	base map[string]bundleFiles
	// matrix holds keys to add to matrixHeader.
	matrix string
	// bad is set for the faulty project, and unset for its sound twin.
	bad bool
}

// pick returns bad in the faulty project, and sound in its twin.
func (p *project) pick(bad, sound string) string {
	if p.bad {
		return bad
	}
	return sound
}

// ifFaulty returns a build function that edits the new release, and leaves the sound twin as it is.
func ifFaulty(edit func(bundleFiles)) func(*project) {
	return func(p *project) {
		if p.bad {
			edit(p.next)
		}
	}
}

func breakCSV(pairs ...string) func(*project) {
	return ifFaulty(func(f bundleFiles) { f.editCSV(pairs...) })
}
func breakCRD(pairs ...string) func(*project) {
	return ifFaulty(func(f bundleFiles) { f.editCRD(pairs...) })
}

// Write puts matrix.yaml, bundles/1.0.0 and bundles/2.0.0 in dir. A package that they depend on gets a subfolder
// of its name, laid out alike. Packages, API groups and objects are named for pkg, so that cases can share a cluster.
func (c Case) Write(dir, pkg string, bad bool) error {
	p := &project{old: soundBundle(), next: soundBundle(), base: map[string]bundleFiles{}, bad: bad}
	c.build(p)
	var errs []error
	write := func(path, version, text string) {
		path = filepath.Join(dir, strings.ReplaceAll(path, "PKG", pkg))
		text = strings.NewReplacer("PKG", pkg, "VERSION", version).Replace(text)
		errs = append(errs, os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(text), 0o600))
	}
	writePackage := func(folder, matrix string, bundles map[string]bundleFiles) {
		write(filepath.Join(folder, "matrix.yaml"), "", matrix)
		for version, bundle := range bundles {
			for name, text := range bundle {
				write(filepath.Join(folder, "bundles", version, name), version, text)
			}
		}
	}
	writePackage("", matrixHeader+p.matrix+"\n", map[string]bundleFiles{Old: p.old, New: p.next})
	if len(p.base) > 0 {
		writePackage(base, strings.ReplaceAll(matrixHeader, "PKG", base), p.base)
	}
	return errors.Join(errs...)
}
