package cluster

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"math/big"
	"path/filepath"
	"testing"
	"time"

	"k8s.io/client-go/util/keyutil"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// enableAggregation gives the API server the certificate with which it passes requests on to OLM's package server.
func enableAggregation(t testing.TB, server *envtest.APIServer) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: "aggregator"},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
		KeyUsage:    x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
		IsCA:        true, BasicConstraintsValid: true,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	keyText, err := keyutil.MarshalPrivateKeyToPEM(key)
	must(t, err)
	certText := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
	cert := writeFile(t, filepath.Join(t.TempDir(), "aggregator.crt"), string(certText))
	server.Configure().
		Set("proxy-client-cert-file", cert).
		Set("proxy-client-key-file", writeFile(t, filepath.Join(t.TempDir(), "aggregator.key"), string(keyText))).
		Set("requestheader-client-ca-file", cert).
		Set("requestheader-username-headers", "X-Remote-User").
		Set("requestheader-group-headers", "X-Remote-Group").
		Set("requestheader-extra-headers-prefix", "X-Remote-Extra-")
}

// startPackageServer runs OLM's package server, which serves the PackageManifests.
func (o *olmV0) startPackageServer() {
	o.t.Helper()
	port := unusedPort()
	o.mustKubectl("-n", globalNamespace, "create", "serviceaccount", "packages")
	o.mustKubectl("create", "clusterrolebinding", "packages",
		"--clusterrole=cluster-admin", "--serviceaccount="+globalNamespace+":packages")
	o.waitForPermission("yes", globalNamespace, "packages", "list", "configmaps")
	// It authorizes requests only with a pod's own credentials.
	server := o.newPod("package-server", globalNamespace, "packages")
	o.processes.start("package-server", server.command("--global-namespace", globalNamespace,
		"--bind-address", loopback, "--secure-port", port, "--cert-dir", "/certificates"))
	o.apply(fmt.Sprintf(`{apiVersion: v1, kind: Service, metadata: {namespace: %[1]s, name: packages},
		spec: {type: ExternalName, externalName: %[2]q}}
---
{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.packages.operators.coreos.com},
		spec: {group: packages.operators.coreos.com, version: v1, groupPriorityMinimum: 2000, versionPriority: 15,
		insecureSkipTLSVerify: true, service: {namespace: %[1]s, name: packages, port: %[3]s}}}`,
		globalNamespace, loopback, port))
	o.eventually(func() error {
		if result := run(o.t, o.kubectl("get", "--raw", "/apis/packages.operators.coreos.com/v1")); result.status != 0 {
			return fmt.Errorf("the package server does not answer: %s", result)
		}
		return nil
	})
}
