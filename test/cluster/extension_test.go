package cluster

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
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
func (e extension) condition(kind string) metav1.Condition {
	if c := meta.FindStatusCondition(
		e.Status.Conditions,
		kind,
	); c != nil &&
		c.ObservedGeneration == e.Metadata.Generation {
		return *c
	}
	return metav1.Condition{}
}

func (e extension) String() string {
	progress := e.condition("Progressing")
	return fmt.Sprintf(
		"%s is at %q, and Progressing is %s, %s: %s",
		e.Metadata.Name,
		e.version(),
		progress.Status,
		progress.Reason,
		progress.Message,
	)
}

func extensionNamed(name string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "olm.operatorframework.io/v1",
		"kind":       "ClusterExtension",
		"metadata":   map[string]any{"name": name},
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
	must(
		o.t,
		o.Create(o.t.Context(), &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: pkg, Name: account}}),
	)
	o.empower(pkg, account)
	object := extensionNamed(pkg)
	object.Object["spec"] = fields{"namespace": pkg, "serviceAccount": fields{"name": account}, "source": fields{
		"sourceType": "Catalog", "catalog": fields{"packageName": pkg, "channels": []any{"stable"}, "version": version},
	}}
	must(o.t, o.Create(o.t.Context(), object))
	o.waitForInstall(pkg, version)
}

// patch is kubectl patch clusterextension NAME --type=merge -p PATCH.
func (o *olmV1) patch(name, patch string) {
	o.t.Helper()
	must(o.t, o.Patch(o.t.Context(), extensionNamed(name), client.RawPatch(types.MergePatchType, []byte(patch))))
}

func (o *olmV1) pin(name, version string) {
	o.t.Helper()
	o.patch(name, `{"spec":{"source":{"catalog":{"version":"`+version+`"}}}}`)
}

func (o *olmV1) waitForInstall(name, version string) {
	o.t.Helper()
	eventually(o.t, func() error {
		if e := o.extension(name); e.version() != version || e.condition("Progressing").Reason != "Succeeded" {
			return fmt.Errorf("want %s, but %s", version, e)
		}
		return nil
	})
}

// waitForRefusal waits until OLM gives all these fragments as its reason for not going on with the example.
func (o *olmV1) waitForRefusal(fragments ...string) (e extension) {
	o.t.Helper()
	eventually(o.t, func() error {
		e = o.extension(examplePackage)
		for _, fragment := range fragments {
			if !strings.Contains(e.condition("Progressing").Message, fragment) {
				return fmt.Errorf("want a refusal with %q, but %s", fragment, e)
			}
		}
		return nil
	})
	return e
}

// installed returns the last ten releases that OLM has installed, in order. The
// status can miss a hop, so this reads the records that Helm keeps for OLM.
func (o *olmV1) installed(name string) (versions []string) {
	type record struct {
		Version int
		Labels  map[string]string
		Info    struct{ Status string }
	}
	var secrets corev1.SecretList
	must(
		o.t,
		o.List(
			o.t.Context(),
			&secrets,
			client.InNamespace(olmV1Namespace),
			client.MatchingLabels{"name": name, "type": "index"},
		),
	)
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

// expectInstalled names every release of the example that OLM has installed.
func (o *olmV1) expectInstalled(want ...string) {
	o.t.Helper()
	if got := o.installed(examplePackage); !slices.Equal(got, want) {
		o.t.Fatalf("OLM v1 installed %v, want %v", got, want)
	}
}
