package faulty

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const (
	csvFile         = "manifests/PKG.clusterserviceversion.yaml"
	crdFile         = "manifests/panels.crd.yaml"
	annotationsFile = "metadata/annotations.yaml"
)

const soundCSV = `apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: PKG.vVERSION
  annotations:
    containerImage: registry.example.com/PKG:vVERSION
    alm-examples: '[{"apiVersion": "PKG.example.com/v1", "kind": "Panel", "metadata": {"name": "a"}, "spec": {"size": 1}}]'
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

// files is a bundle, in which PKG and VERSION are filled in when it is written.
type files map[string]string

func soundBundle() files {
	return files{csvFile: soundCSV, crdFile: soundCRD, annotationsFile: soundAnnotations}
}

// edit replaces every old with new, pair by pair.
func (f files) edit(name string, pairs ...string) {
	for i := 0; i < len(pairs); i += 2 {
		if !strings.Contains(f[name], pairs[i]) {
			panic(fmt.Sprintf("%s lacks %q", name, pairs[i]))
		}
		f[name] = strings.ReplaceAll(f[name], pairs[i], pairs[i+1])
	}
}

func (f files) csv(pairs ...string) { f.edit(csvFile, pairs...) }
func (f files) crd(pairs ...string) { f.edit(crdFile, pairs...) }

// spec adds a key to the CSV's spec, and note one to its annotations.
func (f files) spec(line string) { f.csv("  displayName:", "  "+line+"\n  displayName:") }
func (f files) note(line string) { f.csv("    alm-examples:", "    "+line+"\n    alm-examples:") }

// container adds a key to the operator's container.
func (f files) container(line string) { f[csvFile] += "                    " + line + "\n" }

// field adds a field to the CRD's schema.
func (f files) field(line string) { f[crdFile] += "                " + line + "\n" }

// add gives the bundle one more object.
func (f files) add(apiVersion, kind, rest string) {
	f["manifests/extra.yaml"] = fmt.Sprintf(
		"apiVersion: %s\nkind: %s\nmetadata:\n  name: PKG-extra\n%s\n",
		apiVersion,
		kind,
		rest,
	)
}

// stores makes name the CRD's stored version and the CSV's own, beside any others.
func (f files) stores(name string, others ...string) {
	f.crd("- name: v1\n", "- name: "+name+"\n")
	f.csv("version: v1}", "version: "+name+"}", "example.com/v1", "example.com/"+name)
	for _, other := range others {
		f[crdFile] += "    - {name: " + other + ", storage: false, schema: *schema}\n"
	}
}

// project is the two releases and the matrix's other keys.
type project struct {
	old, next files
	matrix    string
	bad       bool
}

// pick gives the faulty text or its sound twin.
func (p *project) pick(bad, sound string) string {
	if p.bad {
		return bad
	}
	return sound
}

// Write puts matrix.yaml, bundles/1.0.0 and bundles/2.0.0 in dir. The package, the
// CRD's group and every object are named for pkg, so that cases can share a cluster.
func (c Case) Write(dir, pkg string, bad bool) error {
	p := &project{old: soundBundle(), next: soundBundle(), bad: bad}
	c.build(p)
	write := func(path, version, text string) error {
		path = filepath.Join(dir, strings.ReplaceAll(path, "PKG", pkg))
		text = strings.NewReplacer("PKG", pkg, "VERSION", version).Replace(text)
		return errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(text), 0o600))
	}
	err := write(
		"matrix.yaml",
		"",
		"schema: olmcompat/v1\npackage: PKG\nbundles: bundles\nimage: registry.example.com/PKG-bundle:v{version}\n"+p.matrix+"\n",
	)
	for version, bundle := range map[string]files{Old: p.old, New: p.next} {
		for name, text := range bundle {
			err = errors.Join(err, write(filepath.Join("bundles", version, name), version, text))
		}
	}
	return err
}
