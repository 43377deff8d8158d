package cluster

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// extension is what the tests read of a ClusterExtension. OLM v1's own types would bring its module with them.
type extension struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Status   struct {
		Conditions []metav1.Condition `json:"conditions"`
		Install    struct {
			Bundle struct {
				Version string `json:"version"`
			} `json:"bundle"`
		} `json:"install"`
	} `json:"status"`
}

func (e extension) version() string { return e.Status.Install.Bundle.Version }

// condition is empty until OLM has set it for the present spec.
func (e extension) condition(conditionType string) metav1.Condition {
	c := meta.FindStatusCondition(e.Status.Conditions, conditionType)
	if c == nil || c.ObservedGeneration != e.Metadata.Generation {
		return metav1.Condition{}
	}
	return *c
}

func (e extension) String() string {
	progress := e.condition("Progressing")
	return fmt.Sprintf("%s is at %q, and Progressing is %s, %s: %s",
		e.Metadata.Name, e.version(), progress.Status, progress.Reason, progress.Message)
}

func extensionNamed(name string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: jsonObject{
		"apiVersion": "olm.operatorframework.io/v1",
		"kind":       "ClusterExtension",
		"metadata":   jsonObject{"name": name},
	}}
}

func (o *olmV1) extension(name string) (e extension) {
	object := extensionNamed(name)
	must(o.t, o.Get(o.t.Context(), client.ObjectKey{Name: name}, object))
	must(o.t, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &e))
	return e
}

// install puts a release of channel stable, pinned, in an extension and a namespace named for its package.
func (o *olmV1) install(pkg, version string) {
	o.t.Helper()
	const account = "installer"
	o.createNamespace(pkg)
	o.mustCreate(&corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: pkg, Name: account}})
	o.grantClusterAdmin(pkg, account)
	object := extensionNamed(pkg)
	catalog := jsonObject{"packageName": pkg, "channels": []any{"stable"}, "version": version}
	object.Object["spec"] = jsonObject{
		"namespace":      pkg,
		"serviceAccount": jsonObject{"name": account},
		"source":         jsonObject{"sourceType": "Catalog", "catalog": catalog},
	}
	o.mustCreate(object)
	o.waitForInstall(pkg, version)
}

// patch is kubectl patch clusterextension NAME --type=merge -p PATCH.
func (o *olmV1) patch(name, patch string) {
	o.t.Helper()
	must(o.t, o.Patch(o.t.Context(), extensionNamed(name), mergePatch(patch)))
}

func (o *olmV1) pin(name, version string) {
	o.t.Helper()
	o.patch(name, `{"spec":{"source":{"catalog":{"version":"`+version+`"}}}}`)
}

func (o *olmV1) waitForInstall(name, version string) {
	o.t.Helper()
	o.eventually(func() error {
		if e := o.extension(name); e.version() != version || e.condition("Progressing").Reason != "Succeeded" {
			return fmt.Errorf("want %s, but %s", version, e)
		}
		return nil
	})
}

// waitForRefusal waits until OLM gives all these fragments as its reason for not going on with the example.
func (o *olmV1) waitForRefusal(fragments ...string) (e extension) {
	o.t.Helper()
	o.eventually(func() error {
		e = o.extension(examplePackage)
		if !containsAll(e.condition("Progressing").Message, fragments) {
			return fmt.Errorf("want a refusal with %q, but %s", fragments, e)
		}
		return nil
	})
	return e
}

// installedVersions returns the last ten releases that OLM has installed, in order. The
// status can miss an upgrade, so this reads the records that Helm keeps for OLM.
func (o *olmV1) installedVersions(name string) (versions []string) {
	type record struct {
		Version int
		Labels  map[string]string
		Info    struct{ Status string }
	}
	var secrets corev1.SecretList
	o.mustList(&secrets, client.InNamespace(olmV1Namespace), client.MatchingLabels{"name": name, "type": "index"})
	records := make([]record, len(secrets.Items))
	for i, secret := range secrets.Items {
		text, err := gzip.NewReader(bytes.NewReader(secret.Data["chunk"]))
		must(o.t, err)
		must(o.t, json.NewDecoder(text).Decode(&records[i]))
	}
	slices.SortFunc(records, func(a, b record) int { return a.Version - b.Version })
	for _, r := range records {
		if r.Info.Status == "deployed" || r.Info.Status == "superseded" {
			versions = append(versions, r.Labels["olm.operatorframework.io/bundle-version"])
		}
	}
	return slices.Compact(versions)
}

// expectInstalled checks every release of the example that OLM has installed.
func (o *olmV1) expectInstalled(want ...string) {
	o.t.Helper()
	if got := o.installedVersions(examplePackage); !slices.Equal(got, want) {
		o.t.Fatalf("OLM v1 installed %v, want %v", got, want)
	}
}
