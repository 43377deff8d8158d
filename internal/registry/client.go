// Package registry talks to container registries: with the logins of Docker
// and Podman, with retries, and without ever showing a credential.
package registry

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

// Labels by which OLM and opm know what an image holds.
const (
	ConfigsLabel = "operators.operatorframework.io.index.configs.v1"
	PackageLabel = "operators.operatorframework.io.bundle.package.v1"
)

// Options is source.Registry, which documents it.
type Options struct {
	Transport  http.RoundTripper
	RetryDelay time.Duration
}

// Client runs operations on registries. It is safe for concurrent use.
type Client struct {
	transport *patientTransport
	logins    *keychain
	secrets   *secrets
}

// New returns a client. It contacts nobody yet.
func New(opts Options) *Client {
	seen := &secrets{}
	patient := &patientTransport{
		inner:   opts.Transport,
		delay:   cmp.Or(opts.RetryDelay, 500*time.Millisecond),
		secrets: seen,
	}
	if patient.inner == nil {
		patient.inner = defaultTransport()
	}
	return &Client{transport: patient, logins: &keychain{secrets: seen}, secrets: seen}
}

// Do runs an operation, which must be safe to repeat: single requests are
// retried by the transport, but a transfer that breaks halfway starts again
// from here. What names the operation in its error, as in "push quay.io/a:b".
func (c *Client) Do(ctx context.Context, what string, operation func(...remote.Option) error) error {
	const attempts = 3
	var err error
	for attempt := range attempts {
		err = operation(
			remote.WithContext(ctx),
			remote.WithTransport(c.transport),
			remote.WithAuthFromKeychain(c.logins),
			remote.WithUserAgent("olmcompat"),
			remote.WithRetryBackoff(remote.Backoff{Steps: 1}),
		)
		if err == nil {
			return nil
		}
		if !mayPass(err) || attempt == attempts-1 || sleep(ctx, c.transport.delay<<attempt) != nil {
			break
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return c.explain(what, err)
}

// IsNotFound reports whether an operation's error says that there is no such image.
func IsNotFound(err error) bool { return statusOf(err) == http.StatusNotFound }

// IsDenied reports whether an operation's error says that the login is missing or too weak.
func IsDenied(err error) bool {
	return statusOf(err) == http.StatusUnauthorized || statusOf(err) == http.StatusForbidden
}

func statusOf(err error) int {
	if answer, ok := errors.AsType[*transport.Error](err); ok {
		return answer.StatusCode
	}
	return 0
}

// explain does not wrap err, whose text may quote a credential.
func (c *Client) explain(what string, err error) error {
	message := "cannot " + what + ": " + c.secrets.hide(err.Error())
	switch {
	case IsDenied(err):
		message += "\n  fix: check the name, and log in with docker login or podman login"
	case mayPass(err):
		message += "\n  fix: run the command again; what is done already is kept"
	}
	return errors.New(message)
}
