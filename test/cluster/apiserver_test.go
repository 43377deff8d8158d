package cluster

import (
	"context"
	"errors"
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
	"sync/atomic"
	"testing"

	"github.com/go-logr/logr"
	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	operatorsv2 "github.com/operator-framework/api/pkg/operators/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

const loopback = "127.0.0.1"

// cluster is an etcd and a kube-apiserver that belong to one test, with an administrator's client.
type cluster struct {
	client.Client
	t          testing.TB
	kubeconfig string
	env        *envtest.Environment
	processes  *supervisor
}

// startCluster also makes the test a parallel one.
func startCluster(t testing.TB) *cluster {
	t.Helper()
	if os.Getenv(binVariable) == "" {
		t.Skip("needs an API server in a network namespace; run make test-cluster")
	}
	if test, isTest := t.(*testing.T); isTest {
		test.Parallel()
	}
	log.SetLogger(logr.Discard())
	processes := newSupervisor(t)
	env := startControlPlane(t, processes)

	kinds := runtime.NewScheme()
	must(t, scheme.AddToScheme(kinds))
	must(t, operatorsv1.AddToScheme(kinds))
	must(t, operatorsv2.AddToScheme(kinds))
	must(t, v1alpha1.AddToScheme(kinds))
	admin, err := client.New(env.Config, client.Options{Scheme: kinds})
	must(t, err)
	kubeconfig := writeFile(t, filepath.Join(t.TempDir(), "kubeconfig"), string(env.KubeConfig))
	return &cluster{Client: admin, t: t, kubeconfig: kubeconfig, env: env, processes: processes}
}

func startControlPlane(t testing.TB, processes *supervisor) *envtest.Environment {
	t.Helper()
	env := &envtest.Environment{
		UseExistingCluster:       new(false),
		ControlPlaneStartTimeout: waitTimeout,
		ControlPlaneStopTimeout:  waitTimeout,
	}

	etcdOutput := processes.watchOutput("etcd")
	etcd := &envtest.Etcd{Out: etcdOutput, Err: etcdOutput}
	etcd.URL = &url.URL{Scheme: "http", Host: net.JoinHostPort(loopback, unusedPort())}
	etcd.Configure().Set("listen-peer-urls", "http://"+net.JoinHostPort(loopback, unusedPort()))
	env.ControlPlane.Etcd = etcd

	serverOutput := processes.watchOutput("kube-apiserver")
	server := env.ControlPlane.GetAPIServer()
	server.Out, server.Err = serverOutput, serverOutput
	server.Address, server.Port = loopback, unusedPort()
	// With only loopback there is no address for the server to discover.
	server.Configure().
		Set("advertise-address", loopback).
		Set("endpoint-reconciler-type", "none").
		Set("enable-priority-and-fairness", "false")
	enableAggregation(t, server)

	_, err := env.Start()
	must(t, errors.Join(err, etcdOutput.Close(), serverOutput.Close()))
	t.Cleanup(func() { must(t, env.Stop()) })
	return env
}

var portsTaken atomic.Int32

// unusedPort returns a port that nothing else in the tests' new network namespace uses. It lies below
// the range from which the kernel picks. A port that the kernel had picked for us could be picked
// again, for any connection, before a slow server came to listen on it.
func unusedPort() string {
	const first = 20000
	return strconv.Itoa(first + int(portsTaken.Add(1)))
}

// eventually waits until condition returns nil. It fails the test after waitTimeout, or as soon as
// one of the cluster's processes dies. The reason comes last, as a CI may show only the end of the output.
func (c *cluster) eventually(condition func() error) {
	c.t.Helper()
	err := c.processes.waitFor(condition)
	// After a death, the error has the log that matters.
	if err != nil && !errors.Is(err, errProcessDied) {
		c.processes.showLogs(c.t)
	}
	must(c.t, err)
}

// forSubtest returns the same cluster, with methods that fail the subtest instead of its parent.
// The subtest fails at once if one of the cluster's processes has died.
func (c *cluster) forSubtest(t testing.TB) *cluster {
	t.Helper()
	must(t, context.Cause(c.processes.alive))
	shared := *c
	shared.t = t
	return &shared
}

// withCache returns the same cluster, with a client that reads from watches. Polling that costs the
// server nothing, but it may lag.
func (c *cluster) withCache() *cluster {
	watches, err := cache.New(c.env.Config, cache.Options{Scheme: c.Scheme()})
	must(c.t, err)
	stopped := make(chan error)
	go func() { stopped <- watches.Start(c.t.Context()) }()
	c.t.Cleanup(func() { must(c.t, <-stopped) })
	watches.WaitForCacheSync(c.t.Context())

	options := client.Options{Scheme: c.Scheme(), Cache: &client.CacheOptions{Reader: watches}}
	shared := *c
	shared.Client, err = client.New(c.env.Config, options)
	must(c.t, err)
	return &shared
}

// startProxy serves the API server through a proxy that calls before ahead of each request.
// It returns the path of a kubeconfig for the proxy.
func (c *cluster) startProxy(before func(*http.Request)) (kubeconfig string) {
	target, err := url.Parse(c.env.Config.Host)
	must(c.t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport, err = rest.TransportFor(c.env.Config)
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

// startServer runs a supervised program, as the cluster's administrator, until the test ends.
func (c *cluster) startServer(program string, args ...string) process {
	c.t.Helper()
	cmd := newCommand(context.Background(), c.t, c.kubeconfig, program, args...)
	return c.processes.start(filepath.Base(program), cmd)
}

// kubectl prepares a kubectl command, which is killed if one of the cluster's processes dies.
func (c *cluster) kubectl(args ...string) *exec.Cmd {
	return newCommand(c.processes.alive, c.t, c.kubeconfig, kubeProgram("kubectl"), args...)
}

// mustKubectl runs kubectl, which must succeed, and returns its standard output.
func (c *cluster) mustKubectl(args ...string) string {
	c.t.Helper()
	return mustRun(c.t, c.kubectl(args...))
}

// shell runs a command line that may call kubectl, and that must succeed.
func (c *cluster) shell(line string) {
	c.t.Helper()
	cmd := newCommand(c.processes.alive, c.t, c.kubeconfig, "/bin/sh", "-ec", line)
	cmd.Env = append(cmd.Env, "PATH="+os.Getenv("KUBEBUILDER_ASSETS")+":/usr/bin:/bin")
	cmd.Dir = c.t.TempDir()
	mustRun(c.t, cmd)
}

func (c *cluster) applyCommand(manifest string) *exec.Cmd {
	cmd := c.kubectl("apply", "--server-side", "--force-conflicts", "-f", "-")
	cmd.Stdin = strings.NewReader(manifest)
	return cmd
}

func (c *cluster) apply(manifest string) {
	c.t.Helper()
	mustRun(c.t, c.applyCommand(manifest))
}

// applyEventually applies a manifest that is refused until the server has taken up a new or changed CRD.
func (c *cluster) applyEventually(manifest string) {
	c.t.Helper()
	c.eventually(func() error {
		if result := run(c.t, c.applyCommand(manifest)); result.status != 0 {
			return fmt.Errorf("applying: %s", result)
		}
		return nil
	})
}

// mustGet reads an object that must exist.
func (c *cluster) mustGet(namespace, name string, object client.Object) {
	c.t.Helper()
	must(c.t, c.get(namespace, name, object))
}

func (c *cluster) get(namespace, name string, object client.Object) error {
	return c.Get(c.t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, object)
}

func (c *cluster) mustList(list client.ObjectList, options ...client.ListOption) {
	c.t.Helper()
	must(c.t, c.List(c.t.Context(), list, options...))
}

func (c *cluster) mustCreate(object client.Object) {
	c.t.Helper()
	must(c.t, c.Create(c.t.Context(), object))
}

func mergePatch(patch string) client.Patch {
	return client.RawPatch(types.MergePatchType, []byte(patch))
}

func (c *cluster) installCRDs(path string) {
	c.t.Helper()
	_, err := envtest.InstallCRDs(c.env.Config, envtest.CRDInstallOptions{
		Paths: []string{path}, ErrorIfPathMissing: true, MaxTime: waitTimeout,
	})
	must(c.t, err)
}

func (c *cluster) createNamespace(name string) {
	c.t.Helper()
	c.mustCreate(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})
}

// waitForPermission waits for a change of RBAC to reach the server's authorizer. The answer is what
// "kubectl auth can-i" must say about the service account: "yes" or "no".
func (c *cluster) waitForPermission(answer, namespace, account string, question ...string) {
	c.t.Helper()
	user := "system:serviceaccount:" + namespace + ":" + account
	args := append([]string{"--as", user, "-n", namespace, "auth", "can-i"}, question...)
	c.eventually(func() error {
		if result := run(c.t, c.kubectl(args...)); !strings.HasPrefix(result.stdout, answer) {
			return fmt.Errorf("can %s %s? want %s, got %s", user, question, answer, result)
		}
		return nil
	})
}

// startGarbageCollector runs Kubernetes' garbage collector, and waits until it has deleted an orphan.
func (c *cluster) startGarbageCollector() {
	c.t.Helper()
	c.startServer(kubeProgram("kube-controller-manager"), "--kubeconfig", c.kubeconfig,
		"--controllers=garbagecollector", "--leader-elect=false", "--secure-port=0")
	orphan := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{
		Namespace:       metav1.NamespaceDefault,
		Name:            "orphan",
		OwnerReferences: []metav1.OwnerReference{{APIVersion: "v1", Kind: "ConfigMap", Name: "gone", UID: "gone"}},
	}}
	c.mustCreate(orphan)
	c.eventually(func() error {
		if err := c.get(orphan.Namespace, orphan.Name, orphan); err != nil {
			return client.IgnoreNotFound(err)
		}
		return errors.New("the garbage collector does not work yet")
	})
}
