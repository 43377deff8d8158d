package registry

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"
)

const (
	requestAttempts = 4
	maxRetryWait    = time.Minute
	// idleTimeout is how long a connection may go without sending or receiving anything.
	idleTimeout = 2 * time.Minute
)

// retryTransport repeats requests that may succeed later. Unlike go-containerregistry's
// own retries, it obeys Retry-After, and stops waiting when the context is canceled.
type retryTransport struct {
	inner   http.RoundTripper
	delay   time.Duration
	secrets *redactor
}

func (t *retryTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	t.secrets.addHeader(request.Header.Get("Authorization"))
	for attempt := 0; ; attempt++ {
		response, err := t.inner.RoundTrip(request)
		if attempt == requestAttempts-1 || !shouldRetry(request, response, err) {
			return response, err
		}
		wait := t.delay << attempt
		if response != nil {
			wait = max(wait, retryAfter(response.Header.Get("Retry-After"), time.Now()))
			_ = response.Body.Close() // the response is discarded
		}
		if err := sleep(request.Context(), wait); err != nil {
			return nil, err
		}
		request = request.Clone(request.Context())
		if request.GetBody != nil {
			if request.Body, err = request.GetBody(); err != nil {
				return nil, err
			}
		}
	}
}

func shouldRetry(request *http.Request, response *http.Response, err error) bool {
	switch {
	case request.Body != nil && request.Body != http.NoBody && request.GetBody == nil:
		return false // the body cannot be sent again
	case request.Method == http.MethodPatch:
		// A PATCH appends to an upload, so it is repeated only if the registry surely took none of it.
		return err == nil && response.StatusCode == http.StatusTooManyRequests
	case err != nil:
		return isBrokenConnection(err)
	}
	return isRetryableStatus(response.StatusCode)
}

// isTransient reports whether an operation that failed with err may succeed later.
func isTransient(err error) bool { return isRetryableStatus(statusOf(err)) || isBrokenConnection(err) }

func isRetryableStatus(status int) bool {
	return status == http.StatusRequestTimeout || status == http.StatusTooManyRequests ||
		status >= http.StatusInternalServerError && status != http.StatusNotImplemented
}

// isBrokenConnection reports whether a connection failed after it was made. A host that is
// unknown or that refuses connections is more likely mistyped, so that is reported at once.
func isBrokenConnection(err error) bool {
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		return failed.Op != "dial" && failed.Op != "proxyconnect"
	}
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, net.ErrClosed)
}

// retryAfter returns the wait that a Retry-After header asks for, up to [maxRetryWait].
func retryAfter(header string, now time.Time) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 31); err == nil {
		return min(time.Duration(seconds)*time.Second, maxRetryWait)
	}
	if date, err := http.ParseTime(header); err == nil {
		return min(date.Sub(now), maxRetryWait)
	}
	return 0
}

func sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(wait):
		return nil
	}
}

func defaultTransport() http.RoundTripper {
	dialer := net.Dialer{Timeout: 30 * time.Second}
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		MaxIdleConnsPerHost: 16,
		IdleConnTimeout:     10 * time.Second,
		TLSHandshakeTimeout: 30 * time.Second,
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dialer.DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return idleTimeoutConn{conn}, nil
		},
	}
}

// idleTimeoutConn fails once it has been idle for [idleTimeout], however long the whole transfer takes.
type idleTimeoutConn struct{ net.Conn }

func (c idleTimeoutConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(idleTimeout)) // on a closed connection, Read gives the error
	return c.Conn.Read(p)
}

func (c idleTimeoutConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(idleTimeout))
	return c.Conn.Write(p)
}
