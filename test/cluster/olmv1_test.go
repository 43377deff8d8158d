package cluster

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const olmV1Namespace = "olmv1-system"

// olmV1 is a cluster that runs catalogd and operator-controller, and a registry that they pull from.
type olmV1 struct {
	*cluster
	registry images
}

func startOLMv1(c *cluster) *olmV1 {
	id := newIdentity(c.t)
	o := &olmV1{c, startRegistry(c.t, id)}
	o.createShippedObjects()

	catalogs, webhook := "127.0.0.1:"+c.freePort(), c.freePort()
	o.redirectWebhook(webhook, id)
	o.startController(
		"catalogd",
		id,
		"--cache-dir=/cache",
		"--tls-cert=/tls.crt",
		"--tls-key=/tls.key",
		"--metrics-bind-address=0",
		"--catalogs-server-addr="+catalogs,
		"--external-address="+catalogs,
		"--webhook-server-port="+webhook,
	)
	// Later releases install webhooks by default. This provider needs no cert-manager.
	o.startController(
		"operator-controller",
		id,
		"--cache-path=/cache",
		"--feature-gates=WebhookProviderOpenshiftServiceCA=true",
	)

	eventually(c.t, func() error {
		cmd := c.applying(clusterCatalog("probe", o.catalogImage()))
		cmd.Args = append(cmd.Args, "--dry-run=server")
		if result := run(c.t, cmd); result.status != 0 {
			return fmt.Errorf("catalogd's webhook does not answer: %s", result)
		}
		return nil
	})
	return o
}

// createShippedObjects installs OLM v1's own manifest, less what takes pods or cert-manager.
func (o *olmV1) createShippedObjects() {
	kinds := strings.Fields(
		"Namespace ServiceAccount Role RoleBinding ClusterRole ClusterRoleBinding MutatingWebhookConfiguration",
	)
	manifest := os.Getenv("OLMCOMPAT_OLM_V1_MANIFEST")
	o.installCRDs(manifest)
	for decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(readFile(o.t, manifest))); ; {
		var object unstructured.Unstructured
		err := decoder.Decode(&object)
		if errors.Is(err, io.EOF) {
			return
		}
		must(o.t, err)
		if slices.Contains(kinds, object.GetKind()) {
			must(o.t, o.Create(o.t.Context(), &object))
		}
	}
}

// redirectWebhook does without a Service. The webhook gives each catalog the label by which extensions select it.
func (o *olmV1) redirectWebhook(port string, id identity) {
	var config admissionv1.MutatingWebhookConfiguration
	must(o.t, o.Get(o.t.Context(), client.ObjectKey{Name: "catalogd-mutating-webhook-configuration"}, &config))
	target := &config.Webhooks[0].ClientConfig
	*target = admissionv1.WebhookClientConfig{
		URL:      new("https://127.0.0.1:" + port + *target.Service.Path),
		CABundle: id.cert,
	}
	must(o.t, o.Update(o.t.Context(), &config))
}

func (o *olmV1) startController(program string, id identity, args ...string) {
	p := o.newPod(program, olmV1Namespace, program+"-controller-manager")
	p.mount("tls.crt", string(id.cert))
	p.mount("tls.key", string(id.key))
	for _, dir := range []string{"tmp", "var/tmp"} {
		must(o.t, os.MkdirAll(filepath.Join(p.root, dir), 0o700))
	}
	cmd := p.command(append(args, "--health-probe-bind-address=0")...)
	cmd.Env = append(cmd.Env, "SSL_CERT_FILE=/tls.crt", "HOME=/tmp")
	background(o.t, cmd)
}

func (o *olmV1) catalogImage() string { return o.registry.host + "/catalog:latest" }

// publish pushes the project's bundles, and moves [olmV1.catalogImage] to its catalog.
func (o *olmV1) publish(p project) {
	o.t.Helper()
	succeed(
		o.t,
		o.registry.trustedBy(p.olmcompat("publish", "image", "--catalog-image", o.catalogImage(), "--base", "scratch")),
	)
}

// manifests is what a user is told to apply.
func (o *olmV1) manifests(p project, flags ...string) string {
	o.t.Helper()
	return succeed(
		o.t,
		p.olmcompat(
			append([]string{"publish", "manifests", "--olm", "v1", "--catalog-image", o.catalogImage()}, flags...)...),
	)
}

// pollNow spares the wait for the next poll: catalogd looks at the tag again after any change to the spec.
func (o *olmV1) pollNow(catalog string) {
	o.t.Helper()
	priority := succeed(o.t, o.kubectl("get", "clustercatalog", catalog, "-o", "jsonpath={.metadata.generation}"))
	succeed(
		o.t,
		o.kubectl("patch", "clustercatalog", catalog, "--type=merge", "-p", `{"spec":{"priority":`+priority+`}}`),
	)
}

// empower lets an installer's account do anything. This OLM v1 installs with that account's rights.
func (o *olmV1) empower(namespace, account string) {
	o.t.Helper()
	must(o.t, o.Create(o.t.Context(), &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: namespace + ":" + account},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "cluster-admin"},
		Subjects:   []rbacv1.Subject{{Kind: "ServiceAccount", Namespace: namespace, Name: account}},
	}))
}

func (o *olmV1) addCatalog(name, image string) {
	o.t.Helper()
	o.apply(clusterCatalog(name, image))
	succeed(o.t, o.kubectl("wait", "clustercatalog", name, "--for=condition=Serving", "--timeout", patience.String()))
}

func clusterCatalog(name, image string) string {
	return fmt.Sprintf(
		`{apiVersion: olm.operatorframework.io/v1, kind: ClusterCatalog, metadata: {name: %s}, spec: {source: {type: Image, image: {ref: %q}}}}`,
		name,
		image,
	)
}
