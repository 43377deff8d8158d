// Package registry parses image references and talks to container registries.
// Its [Client] uses the logins of Docker and Podman, retries failures that may be
// temporary, and removes credentials from the errors that it returns.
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

// Options configures a [Client]. It has the same fields as source.Registry, which is converted to it.
type Options struct {
	// Transport, if set, sends the requests in place of the default transport.
	Transport http.RoundTripper
	// RetryDelay is the wait before the first retry, and doubles with each one. Zero means half a second.
	RetryDelay time.Duration
}

// Client runs operations on registries. It is safe for concurrent use.
type Client struct {
	transport *retryTransport
	keychain  *keychain
	secrets   *redactor
}

// New returns a client. It makes no request.
func New(opts Options) *Client {
	secrets := &redactor{}
	retrying := &retryTransport{
		inner:   opts.Transport,
		delay:   cmp.Or(opts.RetryDelay, 500*time.Millisecond),
		secrets: secrets,
	}
	if retrying.inner == nil {
		retrying.inner = defaultTransport()
	}
	return &Client{transport: retrying, keychain: &keychain{secrets: secrets}, secrets: secrets}
}

// Do runs an operation, giving it the options to pass to go-containerregistry. The operation must
// be safe to repeat: the transport retries single requests, but a transfer that breaks halfway is
// started again from here. what names the operation in errors, as in "push quay.io/a:b".
func (c *Client) Do(ctx context.Context, what string, operation func(...remote.Option) error) error {
	const attempts = 3
	var err error
	for attempt := range attempts {
		err = operation(
			remote.WithContext(ctx),
			remote.WithTransport(c.transport),
			remote.WithAuthFromKeychain(c.keychain),
			remote.WithUserAgent("olmcompat"),
			remote.WithRetryBackoff(remote.Backoff{Steps: 1}),
		)
		if err == nil {
			return nil
		}
		if !isTransient(err) || attempt == attempts-1 {
			break
		}
		if err := sleep(ctx, c.transport.delay<<attempt); err != nil {
			return err
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return c.userError(what, err)
}

// IsNotFound reports whether an operation's error says that there is no such image.
func IsNotFound(err error) bool { return statusOf(err) == http.StatusNotFound }

// IsDenied reports whether an operation's error says that the login is missing or lacks permission.
func IsDenied(err error) bool {
	return statusOf(err) == http.StatusUnauthorized || statusOf(err) == http.StatusForbidden
}

// statusOf returns the HTTP status in a registry's error, or 0.
func statusOf(err error) int {
	if answer, ok := errors.AsType[*transport.Error](err); ok {
		return answer.StatusCode
	}
	return 0
}

// userError returns the error to show for a failed operation. It does not wrap err, whose text may quote a credential.
func (c *Client) userError(what string, err error) error {
	message := "cannot " + what + ": " + c.secrets.redact(err.Error())
	switch {
	case IsDenied(err):
		message += "\n  fix: check the name, and log in with docker login or podman login"
	case isTransient(err):
		message += "\n  fix: run the command again; what is done already is kept"
	}
	return errors.New(message)
}
