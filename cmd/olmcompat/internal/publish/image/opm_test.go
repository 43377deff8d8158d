package image

import (
	"bytes"
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/operator-framework/operator-registry/pkg/api"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/publishtest"
	"github.com/olmcompat/olmcompat/internal/testenv"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

func TestOPMRendersThePushedImages(t *testing.T) {
	testenv.OPM(t)
	s := newScene(t)
	for _, base := range []string{Scratch, s.pushBase()} {
		s.opts.Base = base
		s.publish(s.load(""))
		ours := publishtest.Tree(t, s.folderOf(s.opts.Catalog))["meshlens/catalog.yaml"]
		diff := cmp.Diff(ours, publishtest.OPM(t, "render", "--use-http", "-o", "yaml", s.opts.Catalog))
		if diff != "" {
			t.Errorf("on %s: %s", base, diff)
		}
	}
	publishtest.OPM(t, "validate", s.folderOf(s.opts.Catalog))

	bundles := s.catalogAt(s.opts.Catalog).Bundles
	args := []string{"render", "--use-http", "-o", "yaml", "--migrate-level", "bundle-object-to-csv-metadata"}
	for _, b := range bundles {
		args = append(args, b.Image)
	}
	var ours bytes.Buffer
	publishtest.Must(t, fbc.Write(&ours, &fbc.Catalog{Bundles: bundles}, fbc.YAML))
	if diff := cmp.Diff(ours.String(), publishtest.OPM(t, args...)); diff != "" {
		t.Error(diff)
	}
}

// TestOPMServesThePushedCatalog runs itself again in a network namespace that
// has only loopback, because opm listens on every interface.
func TestOPMServesThePushedCatalog(t *testing.T) {
	opm := testenv.OPM(t)
	const marker = "OLMCOMPAT_TEST_IN_NAMESPACE"
	if os.Getenv(marker) == "" {
		isolate := []string{"--map-root-user", "--net", "sh", "-c", `ip link set lo up && exec "$@"`, "sh"}
		if out, err := exec.Command("unshare", append(isolate, "true")...).CombinedOutput(); err != nil {
			testenv.Missing(t, "unshare, ip and the right to make a network namespace: %v %s", err, out)
		}
		inner := exec.CommandContext(
			t.Context(),
			"unshare",
			append(isolate, os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")...)
		inner.Env = append(os.Environ(), marker+"=1")
		if out, err := inner.CombinedOutput(); err != nil || !bytes.Contains(out, []byte("--- PASS")) {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	if addresses, _ := net.InterfaceAddrs(); len(addresses) > 2 {
		t.Fatalf("there is more here than loopback: %v", addresses)
	}
	s := newScene(t)
	s.opts.Base = s.pushBase()
	s.publish(s.load(""))
	image, err := s.Get(s.opts.Catalog).Image()
	publishtest.Must(t, err)
	file, err := image.ConfigFile()
	publishtest.Must(t, err)

	// The image's own command, on the image's own files.
	args := strings.Fields(strings.Replace(strings.Join(file.Config.Cmd, " "), configsFolder, ".", 1))
	ctx, stop := context.WithTimeout(t.Context(), 2*time.Minute)
	server := exec.CommandContext(
		ctx,
		opm,
		append(args, "--pprof-addr=", "--termination-log="+filepath.Join(t.TempDir(), "log"))...)
	server.Dir, server.Env = s.folderOf(s.opts.Catalog), []string{"TMPDIR=" + t.TempDir()}
	publishtest.Must(t, server.Start())
	defer func() { stop(); _ = server.Wait() }()

	conn, err := grpc.NewClient("127.0.0.1:50051", grpc.WithTransportCredentials(insecure.NewCredentials()))
	publishtest.Must(t, err)
	defer func() { _ = conn.Close() }()
	client := api.NewRegistryClient(conn)
	served, err := client.GetPackage(ctx, &api.GetPackageRequest{Name: "meshlens"}, grpc.WaitForReady(true))
	publishtest.Must(t, err)
	heads := map[string]string{}
	for _, channel := range served.GetChannels() {
		head, err := client.GetBundle(
			ctx,
			&api.GetBundleRequest{PkgName: "meshlens", ChannelName: channel.GetName(), CsvName: channel.GetCsvName()},
		)
		publishtest.Must(t, err)
		if heads[channel.GetName()] = head.GetVersion(); s.Get(head.GetBundlePath()) == nil {
			t.Errorf("%s is missing", head.GetBundlePath())
		}
	}
	want := map[string]string{
		"stable":            "2.1.0",
		"stable-istio-1.28": "1.2.0",
		"stable-istio-1.29": "2.0.0",
		"stable-istio-1.30": "2.1.0",
	}
	if diff := cmp.Diff(want, heads); diff != "" {
		t.Error(diff)
	}
}
