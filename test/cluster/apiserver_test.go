package cluster

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	operatorsv2 "github.com/operator-framework/api/pkg/operators/v2"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// cluster is an etcd and a kube-apiserver that belong to one test.
type cluster struct {
	client.Client
	t          testing.TB
	kubeconfig string
	plane      *envtest.Environment
}

func startCluster(t testing.TB) *cluster {
	t.Helper()
	if os.Getenv(binVariable) == "" {
		t.Skip("needs an API server in a network namespace; run make test-cluster")
	}
	if test, is := t.(*testing.T); is {
		test.Parallel()
	}
	log.SetLogger(logr.Discard())
	plane := &envtest.Environment{
		UseExistingCluster:       new(false),
		ControlPlaneStartTimeout: patience,
		ControlPlaneStopTimeout:  patience,
	}
	// With only loopback there is no address for the server to discover.
	plane.ControlPlane.GetAPIServer().Configure().
		Set("advertise-address", "127.0.0.1").
		Set("endpoint-reconciler-type", "none").
		Set("enable-priority-and-fairness", "false")
	config, err := plane.Start()
	must(t, err)
	t.Cleanup(func() { must(t, plane.Stop()) })

	types := runtime.NewScheme()
	must(t, scheme.AddToScheme(types))
	must(t, operatorsv1.AddToScheme(types))
	must(t, operatorsv2.AddToScheme(types))
	must(t, v1alpha1.AddToScheme(types))
	admin, err := client.New(config, client.Options{Scheme: types})
	must(t, err)
	kubeconfig := writeFile(t, filepath.Join(t.TempDir(), "kubeconfig"), string(plane.KubeConfig))
	return &cluster{Client: admin, t: t, kubeconfig: kubeconfig, plane: plane}
}

// in is the same cluster, for a subtest.
func (c *cluster) in(t testing.TB) *cluster {
	shared := *c
	shared.t = t
	return &shared
}

// watched is the same cluster, read from watches. Polling it costs the server nothing, but it may lag.
func (c *cluster) watched() *cluster {
	watches, err := cache.New(c.plane.Config, cache.Options{Scheme: c.Scheme()})
	must(c.t, err)
	stopped := make(chan error)
	go func() { stopped <- watches.Start(c.t.Context()) }()
	c.t.Cleanup(func() { must(c.t, <-stopped) })
	watches.WaitForCacheSync(c.t.Context())
	shared := *c
	shared.Client, err = client.New(
		c.plane.Config,
		client.Options{Scheme: c.Scheme(), Cache: &client.CacheOptions{Reader: watches}},
	)
	must(c.t, err)
	return &shared
}

// startProxy serves the API server through a proxy that calls before ahead of each request.
// It returns the path of a kubeconfig for the proxy.
func (c *cluster) startProxy(before func(*http.Request)) (kubeconfig string) {
	target, err := url.Parse(c.plane.Config.Host)
	must(c.t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport, err = rest.TransportFor(c.plane.Config)
	must(c.t, err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		before(request)
		proxy.ServeHTTP(w, request)
	}))
	c.t.Cleanup(server.Close)

	const config = `apiVersion: v1
kind: Config
current-context: proxy
clusters: [{name: proxy, cluster: {server: %q}}]
contexts: [{name: proxy, context: {cluster: proxy}}]
`
	return writeFile(c.t, filepath.Join(c.t.TempDir(), "kubeconfig"), fmt.Sprintf(config, server.URL))
}

func (c *cluster) kubectl(args ...string) *exec.Cmd {
	return command(c.t, c.kubeconfig, filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "kubectl"), args...)
}

func (c *cluster) applying(manifest string) *exec.Cmd {
	cmd := c.kubectl("apply", "--server-side", "--force-conflicts", "-f", "-")
	cmd.Stdin = strings.NewReader(manifest)
	return cmd
}

func (c *cluster) apply(manifest string) {
	c.t.Helper()
	succeed(c.t, c.applying(manifest))
}

func (c *cluster) installCRDs(path string) {
	c.t.Helper()
	_, err := envtest.InstallCRDs(c.plane.Config, envtest.CRDInstallOptions{
		Paths: []string{path}, ErrorIfPathMissing: true, MaxTime: patience,
	})
	must(c.t, err)
}

func (c *cluster) freePort() string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(c.t, err)
	must(c.t, listener.Close())
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

func (c *cluster) createNamespace(name string) {
	c.t.Helper()
	must(c.t, c.Create(c.t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}))
}

// rollOutDeployments stands in for the kubelet and the Deployment controller in
// a namespace. What fails is tried again on the next round.
func (c *cluster) rollOutDeployments(namespace string) {
	ctx, done := c.t.Context(), make(chan struct{})
	c.t.Cleanup(func() { <-done })
	go func() {
		defer close(done)
		for ; ctx.Err() == nil; time.Sleep(250 * time.Millisecond) {
			var deployments appsv1.DeploymentList
			_ = c.List(ctx, &deployments, client.InNamespace(namespace))
			for _, d := range deployments.Items {
				if d.Status.ObservedGeneration != d.Generation {
					_ = c.Status().Update(ctx, rolledOut(&d))
				}
			}
		}
	}()
}

func rolledOut(d *appsv1.Deployment) *appsv1.Deployment {
	n := *d.Spec.Replicas
	d.Status = appsv1.DeploymentStatus{
		ObservedGeneration: d.Generation, Replicas: n, UpdatedReplicas: n, ReadyReplicas: n, AvailableReplicas: n,
		Conditions: []appsv1.DeploymentCondition{{Type: appsv1.DeploymentAvailable, Status: corev1.ConditionTrue}},
	}
	return d
}
