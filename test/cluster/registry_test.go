package cluster

import (
	"archive/tar"
	"bytes"
	"crypto/tls"
	"io"
	"io/fs"
	"log"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
	certutil "k8s.io/client-go/util/cert"
)

// certificate is a certificate for 127.0.0.1, followed by its authority's, and its key.
type certificate struct{ chain, key []byte }

func newCertificate(t testing.TB) certificate {
	chain, key, err := certutil.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	must(t, err)
	return certificate{chain, key}
}

// imageRegistry is a registry on loopback, inside the test process. It speaks TLS, as OLM v1 demands.
type imageRegistry struct {
	*httptest.Server
	host, authority string
}

func startRegistry(t testing.TB, cert certificate) imageRegistry {
	pair, err := tls.X509KeyPair(cert.chain, cert.key)
	must(t, err)
	quiet := log.New(io.Discard, "", 0)
	server := httptest.NewUnstartedServer(registry.New(registry.Logger(quiet)))
	server.TLS, server.Config.ErrorLog = &tls.Config{Certificates: []tls.Certificate{pair}}, quiet
	server.StartTLS()
	t.Cleanup(server.Close)
	return imageRegistry{
		server,
		server.Listener.Addr().String(),
		writeFile(t, filepath.Join(t.TempDir(), "ca.crt"), string(cert.chain)),
	}
}

// trustedBy makes a command trust the registry's certificate.
func (r imageRegistry) trustedBy(cmd *exec.Cmd) *exec.Cmd {
	cmd.Env = append(cmd.Env, "SSL_CERT_FILE="+r.authority)
	return cmd
}

// push stores files as an image, whatever they hold, and returns its reference.
func (r imageRegistry) push(t testing.TB, repositoryAndTag string, files fs.FS, labels map[string]string) string {
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	must(t, archive.AddFS(files))
	must(t, archive.Close())
	image, err := mutate.Config(mutate.MediaType(empty.Image, types.OCIManifestSchema1), v1.Config{Labels: labels})
	must(t, err)
	layer := static.NewLayer(packed.Bytes(), types.OCIUncompressedLayer)
	image, err = mutate.AppendLayers(mutate.ConfigMediaType(image, types.OCIConfigJSON), layer)
	must(t, err)
	ref, err := name.ParseReference(r.host + "/" + repositoryAndTag)
	must(t, err)
	must(t, remote.Write(ref, image, remote.WithTransport(r.Client().Transport)))
	return ref.String()
}
