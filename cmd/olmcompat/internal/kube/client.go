package kube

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

	"github.com/olmcompat/olmcompat/internal/fileio"
)

// maxAnswerSize bounds one page of a list.
const maxAnswerSize = fileio.MaxCatalogSize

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
	var status *statusError
	return errors.As(err, &status) && status.code == code
}

// IsForbidden reports whether the account lacks the right.
func IsForbidden(err error) bool { return hasStatus(err, http.StatusForbidden) }

func (c client) url(path ...string) *url.URL {
	escaped := []string{"apis"}
	for _, part := range path {
		escaped = append(escaped, url.PathEscape(part))
	}
	return c.server.JoinPath(escaped...)
}

// open returns the body of a request that the server has accepted.
func (c client) open(ctx context.Context, method string, target *url.URL, content []byte) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, target.String(), bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/json")
	switch method {
	case http.MethodPatch:
		request.Header.Set("Content-Type", "application/merge-patch+json")
	case http.MethodPost:
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := c.send(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK || response.StatusCode == http.StatusCreated {
		return response.Body, nil
	}
	defer func() { _ = response.Body.Close() }()
	var status struct{ Message string }
	_ = json.NewDecoder(io.LimitReader(response.Body, maxAnswerSize)).
		Decode(&status)
		// a proxy's answer need not be JSON
	return nil, &statusError{response.StatusCode, cmp.Or(status.Message, "the server answered "+response.Status)}
}

func (c client) do(ctx context.Context, method string, target *url.URL, content []byte) ([]byte, error) {
	body, err := c.open(ctx, method, target, content)
	if err != nil {
		return nil, err
	}
	defer func() { _ = body.Close() }()
	return io.ReadAll(io.LimitReader(body, maxAnswerSize))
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
