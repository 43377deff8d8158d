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
	registry imageRegistry
}

func startOLMv1(c *cluster) *olmV1 {
	cert := newCertificate(c.t)
	o := &olmV1{c, startRegistry(c.t, cert)}
	o.createShippedObjects()

	catalogs := loopback + ":" + unusedPort()
	webhook := unusedPort()
	o.redirectWebhook(webhook, cert)
	o.startController("catalogd", cert, "--cache-dir=/cache", "--tls-cert=/tls.crt", "--tls-key=/tls.key",
		"--metrics-bind-address=0", "--catalogs-server-addr="+catalogs, "--external-address="+catalogs,
		"--webhook-server-port="+webhook)
	// Later releases install webhooks by default. This provider needs no cert-manager.
	o.startController("operator-controller", cert, "--cache-path=/cache",
		"--feature-gates=WebhookProviderOpenshiftServiceCA=true")

	c.eventually(func() error {
		cmd := c.applyCommand(clusterCatalog("probe", o.catalogImage()))
		cmd.Args = append(cmd.Args, "--dry-run=server")
		if result := run(c.t, cmd); result.status != 0 {
			return fmt.Errorf("catalogd's webhook does not answer: %s", result)
		}
		return nil
	})
	return o
}

// createShippedObjects installs OLM v1's own manifest, except for what needs pods or cert-manager.
func (o *olmV1) createShippedObjects() {
	kinds := []string{
		"Namespace", "ServiceAccount", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding",
		"MutatingWebhookConfiguration",
	}
	manifest := os.Getenv("OLMCOMPAT_OLM_V1_MANIFEST")
	o.installCRDs(manifest)
	decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(readFile(o.t, manifest)))
	for {
		var object unstructured.Unstructured
		err := decoder.Decode(&object)
		if errors.Is(err, io.EOF) {
			return
		}
		must(o.t, err)
		if slices.Contains(kinds, object.GetKind()) {
			o.mustCreate(&object)
		}
	}
}

// redirectWebhook points the API server at catalogd's webhook on loopback, since no Service works here.
// The webhook gives each catalog the label by which extensions select it.
func (o *olmV1) redirectWebhook(port string, cert certificate) {
	var config admissionv1.MutatingWebhookConfiguration
	must(o.t, o.Get(o.t.Context(), client.ObjectKey{Name: "catalogd-mutating-webhook-configuration"}, &config))
	target := &config.Webhooks[0].ClientConfig
	*target = admissionv1.WebhookClientConfig{
		URL:      new("https://127.0.0.1:" + port + *target.Service.Path),
		CABundle: cert.chain,
	}
	must(o.t, o.Update(o.t.Context(), &config))
}

func (o *olmV1) startController(program string, cert certificate, args ...string) {
	p := o.newPod(program, olmV1Namespace, program+"-controller-manager")
	p.mount("tls.crt", string(cert.chain))
	p.mount("tls.key", string(cert.key))
	for _, dir := range []string{"tmp", "var/tmp"} {
		must(o.t, os.MkdirAll(filepath.Join(p.root, dir), 0o700))
	}
	cmd := p.command(append(args, "--health-probe-bind-address=0")...)
	cmd.Env = append(cmd.Env, "SSL_CERT_FILE=/tls.crt", "HOME=/tmp")
	o.processes.start(program, cmd)
}

func (o *olmV1) catalogImage() string { return o.registry.host + "/catalog:latest" }

// publish pushes the project's bundles, and moves [olmV1.catalogImage] to its catalog.
func (o *olmV1) publish(p project) {
	o.t.Helper()
	// No pod runs here, so the guard's image does not exist.
	cmd := p.command("publish", "image", "--catalog-image", o.catalogImage(), "--base=scratch", "--trust-guard-image")
	mustRun(o.t, o.registry.trustedBy(cmd))
}

// manifests returns what "olmcompat publish manifests" tells a user to apply.
func (o *olmV1) manifests(p project, flags ...string) string {
	o.t.Helper()
	args := []string{"publish", "manifests", "--olm", "v1", "--catalog-image", o.catalogImage()}
	return p.mustRun(append(args, flags...)...)
}

// pollNow makes catalogd look at the tag again at once, which it does after any change to the spec.
func (o *olmV1) pollNow(catalog string) {
	o.t.Helper()
	priority := o.mustKubectl("get", "clustercatalog", catalog, "-o", "jsonpath={.metadata.generation}")
	o.mustKubectl("patch", "clustercatalog", catalog, "--type=merge", "-p", `{"spec":{"priority":`+priority+`}}`)
}

// grantClusterAdmin lets an installer's account do anything. This OLM v1 installs with that account's rights.
func (o *olmV1) grantClusterAdmin(namespace, account string) {
	o.t.Helper()
	o.mustCreate(&rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: namespace + ":" + account},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "cluster-admin"},
		Subjects:   []rbacv1.Subject{{Kind: "ServiceAccount", Namespace: namespace, Name: account}},
	})
}

func (o *olmV1) addCatalog(name, image string) {
	o.t.Helper()
	o.apply(clusterCatalog(name, image))
	o.mustKubectl("wait", "clustercatalog", name, "--for=condition=Serving", "--timeout", waitTimeout.String())
}

func clusterCatalog(name, image string) string {
	return fmt.Sprintf(`{apiVersion: olm.operatorframework.io/v1, kind: ClusterCatalog, metadata: {name: %s},
		spec: {source: {type: Image, image: {ref: %q}}}}`, name, image)
}
