package kube

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/rest"
)

func TestRetriesAreClientGos(t *testing.T) {
	for _, c := range []struct {
		status     int
		retryAfter string
		refusals   int
		want       int
	}{
		{429, "0", 2, 3}, {500, "0", 1, 2}, {503, "0", 10, 11}, {504, "-1", 1, 2}, {429, "0", 11, 11},
		{429, "", 1, 1}, {503, "", 1, 1}, {503, "Fri, 31 Dec 1999 23:59:59 GMT", 1, 1}, {403, "0", 1, 1}, {409, "0", 1, 1},
	} {
		for method, content := range map[string]string{http.MethodGet: "", http.MethodPatch: `{"spec":{}}`} {
			try := func(request func(server *url.URL) error) (bodies []string, failed bool) {
				var mutex sync.Mutex
				server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					mutex.Lock()
					defer mutex.Unlock()
					body, _ := io.ReadAll(r.Body)
					if bodies = append(bodies, string(body)); len(bodies) <= c.refusals {
						w.Header().Set("Retry-After", c.retryAfter)
						w.WriteHeader(c.status)
					}
				}))
				address, _ := url.Parse(server.URL)
				err := request(address)
				server.Close()
				return bodies, err != nil
			}
			got, failed := try(func(server *url.URL) error {
				_, err := client{http.DefaultClient, server}.do(t.Context(), method, server, []byte(content))
				return err
			})
			theirs, theyFailed := try(func(server *url.URL) error {
				_, err := rest.NewRequestWithClient(server, "", rest.ClientContentConfig{}, http.DefaultClient).
					Verb(method).Body([]byte(content)).DoRaw(t.Context())
				return err
			})
			if !slices.Equal(got, slices.Repeat([]string{content}, c.want)) || !slices.Equal(got, theirs) ||
				failed != theyFailed {
				t.Errorf(
					"%s, %+v: sent %q and failed: %v; client-go sent %q and failed: %v",
					method,
					c,
					got,
					failed,
					theirs,
					theyFailed,
				)
			}
		}
	}
}

// busy always asks for a pause of so many seconds.
type busy string

func (b busy) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{
		StatusCode: http.StatusTooManyRequests,
		Header:     http.Header{"Retry-After": {string(b)}},
		Body:       io.NopCloser(strings.NewReader(`{"message": "later"}`)),
	}, nil
}

func TestPausesAreKeptAndBounded(t *testing.T) {
	for seconds, want := range map[busy]time.Duration{"2": 20 * time.Second, "25": 50 * time.Second, "3600": 0} {
		synctest.Test(t, func(t *testing.T) { // its clock is simulated
			c, start := client{&http.Client{Transport: seconds}, &url.URL{}}, time.Now()
			if _, err := c.do(
				t.Context(),
				http.MethodGet,
				c.server,
				nil,
			); !hasStatus(err, http.StatusTooManyRequests) || err.Error() != "later" ||
				time.Since(start) != want {
				t.Errorf("pauses of %s s gave %v after %v, want %v", seconds, err, time.Since(start), want)
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			if _, err := c.do(
				ctx,
				http.MethodGet,
				c.server,
				nil,
			); errors.Is(
				err,
				context.DeadlineExceeded,
			) != (want > 0) {
				t.Errorf("an interrupted pause of %s s gave %v", seconds, err)
			}
		})
	}
}
