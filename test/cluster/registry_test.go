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
	"k8s.io/client-go/util/cert"
)

// identity is a certificate for 127.0.0.1, followed by its authority's, and its key.
type identity struct{ cert, key []byte }

func newIdentity(t testing.TB) identity {
	chain, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	must(t, err)
	return identity{chain, key}
}

// images is a registry on loopback. It speaks TLS, as OLM v1 demands.
type images struct {
	*httptest.Server
	host, authority string
}

func startRegistry(t testing.TB, id identity) images {
	pair, err := tls.X509KeyPair(id.cert, id.key)
	must(t, err)
	quiet := log.New(io.Discard, "", 0)
	server := httptest.NewUnstartedServer(registry.New(registry.Logger(quiet)))
	server.TLS, server.Config.ErrorLog = &tls.Config{Certificates: []tls.Certificate{pair}}, quiet
	server.StartTLS()
	t.Cleanup(server.Close)
	return images{
		server,
		server.Listener.Addr().String(),
		writeFile(t, filepath.Join(t.TempDir(), "ca.crt"), string(id.cert)),
	}
}

func (r images) trustedBy(cmd *exec.Cmd) *exec.Cmd {
	cmd.Env = append(cmd.Env, "SSL_CERT_FILE="+r.authority)
	return cmd
}

// push stores files as an image, whatever they hold, and returns its reference.
func (r images) push(t testing.TB, repositoryAndTag string, files fs.FS, labels map[string]string) string {
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	must(t, archive.AddFS(files))
	must(t, archive.Close())
	image, err := mutate.Config(mutate.MediaType(empty.Image, types.OCIManifestSchema1), v1.Config{Labels: labels})
	must(t, err)
	image, err = mutate.AppendLayers(
		mutate.ConfigMediaType(image, types.OCIConfigJSON),
		static.NewLayer(packed.Bytes(), types.OCIUncompressedLayer),
	)
	must(t, err)
	ref, err := name.ParseReference(r.host + "/" + repositoryAndTag)
	must(t, err)
	must(t, remote.Write(ref, image, remote.WithTransport(r.Client().Transport)))
	return ref.String()
}
