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
	longestWait     = time.Minute
	// stallLimit ends a connection on which nothing moves.
	stallLimit = 2 * time.Minute
)

// patientTransport repeats requests that may succeed later. Unlike
// go-containerregistry's own retries, it obeys Retry-After and stops at Ctrl-C.
type patientTransport struct {
	inner   http.RoundTripper
	delay   time.Duration
	secrets *secrets
}

func (t *patientTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	t.secrets.addHeader(request.Header.Get("Authorization"))
	for attempt := 0; ; attempt++ {
		response, err := t.inner.RoundTrip(request)
		if attempt == requestAttempts-1 || !worthRepeating(request, response, err) {
			return response, err
		}
		wait := t.delay << attempt
		if response != nil {
			wait = max(wait, retryAfter(response.Header.Get("Retry-After"), time.Now()))
			_ = response.Body.Close() // nothing more is wanted from it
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

func worthRepeating(request *http.Request, response *http.Response, err error) bool {
	switch {
	case request.Body != nil && request.Body != http.NoBody && request.GetBody == nil:
		return false
	case request.Method == http.MethodPatch:
		// An upload that has taken some bytes would hold them twice.
		return err == nil && response.StatusCode == http.StatusTooManyRequests
	case err != nil:
		return isBroken(err)
	}
	return isBusy(response.StatusCode)
}

func mayPass(err error) bool { return isBusy(statusOf(err)) || isBroken(err) }

func isBusy(status int) bool {
	return status == http.StatusRequestTimeout || status == http.StatusTooManyRequests ||
		status >= http.StatusInternalServerError && status != http.StatusNotImplemented
}

// isBroken reports whether a connection failed after it was made. A host that
// is unknown or refuses is more likely mistyped, so that is told at once.
func isBroken(err error) bool {
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		return failed.Op != "dial" && failed.Op != "proxyconnect"
	}
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, net.ErrClosed)
}

func retryAfter(header string, now time.Time) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 31); err == nil {
		return min(time.Duration(seconds)*time.Second, longestWait)
	}
	if date, err := http.ParseTime(header); err == nil {
		return min(date.Sub(now), longestWait)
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
			return watchedConn{conn}, nil
		},
	}
}

// watchedConn fails once it has been still for [stallLimit], however long the whole transfer takes.
type watchedConn struct{ net.Conn }

func (c watchedConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(stallLimit)) // on a closed connection, Read gives the error
	return c.Conn.Read(p)
}

func (c watchedConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(stallLimit))
	return c.Conn.Write(p)
}
