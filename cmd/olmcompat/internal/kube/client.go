package kube

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/dynamic"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // kubeconfigs may name this provider
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"

	"github.com/olmcompat/olmcompat/internal/fileio"
)

const (
	// requestTimeout bounds one request, including client-go's retries of it.
	requestTimeout = time.Minute
	// watchTimeout ends a watch whose connection has died silently. A reflector asks the server to end
	// each watch within ten minutes, so a healthy one never gets this far.
	watchTimeout = 11 * time.Minute
)

// Client is a [Store] that reads from an API server. It is not safe for concurrent use.
//
// It asks the server which kinds it serves before it reads any, which every user is allowed to do.
// So the account needs no right to an API that is not installed, and a 404 for a list is a failure.
type Client struct {
	rest    rest.Interface
	dynamic dynamic.Interface
	// watcher is like dynamic, but streams its responses and has a longer timeout.
	watcher dynamic.Interface
	// maxBytes bounds one response, and also all that is kept of one list.
	maxBytes int

	// groupVersions and groupResources cache discovery, by API group.
	groupVersions  map[string][]string
	groupResources map[string][]apiResource
}

// Connect returns a client for the cluster that kubectl would use. If kubeconfig is empty, that is the
// cluster of $KUBECONFIG, of ~/.kube/config or of the pod. If kubeContext is empty, it is the current one.
func Connect(kubeconfig, kubeContext string) (*Client, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = kubeconfig
	rules.MigrationRules = nil // they would copy files
	overrides := &clientcmd.ConfigOverrides{CurrentContext: kubeContext}
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("found no kubeconfig; name one, or read a dump instead")
	}
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	client, err := NewClient(config)
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	return client, nil
}

// silenceKlog keeps client-go from printing the errors that it also returns or retries.
var silenceKlog = sync.OnceFunc(func() { klog.SetLogger(klog.Logger{}) })

// NewClient returns a client for a server. It makes no request.
func NewClient(config *rest.Config) (*Client, error) {
	silenceKlog()
	config = dynamic.ConfigFor(config)
	config.UserAgent = "olmcompat"
	config.WarningHandlerWithContext = rest.NoWarnings{}
	config.QPS = -1 // requests are made one at a time, and the server can still ask for a pause
	config.Timeout = watchTimeout
	watcher, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, err
	}

	c := &Client{watcher: watcher, maxBytes: fileio.MaxCatalogSize, groupResources: map[string][]apiResource{}}
	config.Timeout = requestTimeout
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return bufferingTransport{next, c} })
	if c.rest, err = rest.UnversionedRESTClientFor(config); err != nil {
		return nil, err
	}
	c.dynamic = dynamic.New(c.rest)
	return c, nil
}

// bufferingTransport reads each response whole, up to the client's size limit. A connection that
// breaks in the middle of a body then fails the round trip, which client-go retries. It would not
// retry an error from reading the body.
type bufferingTransport struct {
	next   http.RoundTripper
	client *Client
}

func (t bufferingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(t.client.maxBytes)+1))
	_ = response.Body.Close() // it was only read
	if err != nil {
		return nil, err
	}
	if len(body) > t.client.maxBytes {
		return nil, fmt.Errorf("the response is larger than the limit of %d MiB", t.client.maxBytes>>20)
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

// WrappedRoundTripper lets client-go reach the underlying transport when it cancels a request.
func (t bufferingTransport) WrappedRoundTripper() http.RoundTripper { return t.next }

// unexpectedResponse is the error for a successful status with the wrong body, such as the login page of a proxy.
func unexpectedResponse(want, got string) error {
	return fmt.Errorf("expected %s from the API server, but got %s", want, got)
}

// explainRequestError rewords an error from decoding a response, which may quote the whole body.
// It returns the server's refusals and the errors of the connection unchanged.
func explainRequestError(err error, want string) error {
	_, refused := errors.AsType[*apierrors.StatusError](err)
	_, disconnected := errors.AsType[*url.Error](err)
	if refused || disconnected || isContextError(err) {
		return err
	}
	return unexpectedResponse(want, fmt.Sprintf("something else (%.100s)", err))
}

func isContextError(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}
