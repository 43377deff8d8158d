package cluster

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // kubeconfigs may name this provider
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/olmcompat/olmcompat/pkg/internal/input"
)

const (
	requestTimeout = time.Minute
	maxAnswerSize  = input.MaxCatalogSize
)

// Connect prepares to read the cluster that kubectl would. With no kubeconfig
// named, that is the one of $KUBECONFIG, of ~/.kube/config or of the pod it
// runs in; with no context, the current one. A Cluster remembers which APIs
// the server has, and is not safe for concurrent use.
func Connect(kubeconfig, kubeContext string) (*Cluster, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = kubeconfig
	rules.MigrationRules = nil // they would copy files
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: kubeContext}).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("found no kubeconfig; name one, or read a dump instead")
	}
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	config.UserAgent, config.Timeout = "olmcompat", requestTimeout
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	transport, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	return &Cluster{&live{client: client{transport, server}, groups: map[string][]endpoint{}}}, nil
}

// client speaks plain JSON. client-go's typed and dynamic clients would add
// their schemes to the start-up time of every command.
type client struct {
	http   *http.Client
	server *url.URL
}

// statusError is the API server's refusal.
type statusError struct {
	code    int
	message string
}

func (e *statusError) Error() string { return e.message }

func hasStatus(err error, code int) bool {
	status, ok := errors.AsType[*statusError](err)
	return ok && status.code == code
}

func (c client) url(path ...string) *url.URL {
	escaped := []string{"apis"}
	for _, part := range path {
		escaped = append(escaped, url.PathEscape(part))
	}
	return c.server.JoinPath(escaped...)
}

func (c client) do(ctx context.Context, method string, target *url.URL, patch []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, target.String(), bytes.NewReader(patch))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/json")
	if patch != nil {
		request.Header.Set("Content-Type", "application/merge-patch+json")
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerSize))
	if response.StatusCode != http.StatusOK {
		var status struct{ Message string }
		_ = json.Unmarshal(body, &status) // a proxy's answer need not be JSON
		return nil, &statusError{response.StatusCode, cmp.Or(status.Message, "the server answered "+response.Status)}
	}
	return body, err
}

// fetch reads an answer of the given kind. Anything else, such as a proxy's
// "{}", must not pass for an empty list.
func fetch[T any](ctx context.Context, c client, target *url.URL, kind string) (T, error) {
	var answer T
	body, err := c.do(ctx, http.MethodGet, target, nil)
	if err != nil {
		return answer, err
	}
	var header struct{ Kind string }
	if json.Unmarshal(body, &header) != nil || header.Kind != kind {
		return answer, fmt.Errorf("the answer from %s is no %s", target.Path, kind)
	}
	return answer, explainJSON(json.Unmarshal(body, &answer))
}
