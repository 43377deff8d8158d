package registrytest

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
)

// Token is what [TokenLogin] hands out.
const Token = "issued-bearer-token"

// BasicLogin wants a password with each request, and quotes a wrong one in its answer.
func BasicLogin(user, password string) Fault {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if u, p, _ := r.BasicAuth(); u != user || p != password {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			http.Error(
				w,
				fmt.Sprintf("rejected %s:%s in %s", u, p, r.Header.Get("Authorization")),
				http.StatusUnauthorized,
			)
			return
		}
		next.ServeHTTP(w, r)
	}
}

// TokenLogin trades a password for a token, as public registries do.
func TokenLogin(user, password string) Fault {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		switch {
		case r.URL.Path == "/token":
			BasicLogin(user, password)(w, r, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				fmt.Fprintf(w, `{"token": %q}`, Token)
			}))
		case r.Header.Get("Authorization") != "Bearer "+Token:
			w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer realm="http://%s/token",service="test"`, r.Host))
			w.WriteHeader(http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	}
}

// Status answers with a status, and quotes the request's credential.
func Status(status int) Fault {
	return func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Error(w, "failed on "+r.Header.Get("Authorization"), status)
	}
}

// Drop closes the connection halfway through an upload, or through the answer.
func Drop(w http.ResponseWriter, r *http.Request, next http.Handler) {
	if r.Method == http.MethodGet {
		whole := httptest.NewRecorder()
		next.ServeHTTP(whole, r)
		maps.Copy(w.Header(), whole.Header())
		w.WriteHeader(whole.Code)
		_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
		_ = http.NewResponseController(w).Flush()
	} else {
		_, _ = io.CopyN(io.Discard, r.Body, 64)
	}
	panic(http.ErrAbortHandler)
}

// On limits a fault to requests whose "METHOD /path" holds every one of the parts.
func (f Fault) On(parts ...string) Fault {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		for _, part := range parts {
			if !strings.Contains(r.Method+" "+r.URL.Path, part) {
				next.ServeHTTP(w, r)
				return
			}
		}
		f(w, r, next)
	}
}

// Once limits a fault to the first request of each method and kind of path.
func (f Fault) Once() Fault {
	var struck [6]atomic.Bool
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		request := r.Method + " " + r.URL.Path
		for i, kind := range [len(struck)][2]string{
			{"GET", "/manifests/"}, {"GET", "/blobs/"}, {"HEAD", "/blobs/"}, {"POST", "/blobs/"}, {"PATCH", "/blobs/"}, {"PUT", "/manifests/"},
		} {
			if strings.HasPrefix(request, kind[0]) && strings.Contains(request, kind[1]) && !struck[i].Swap(true) {
				f(w, r, next)
				return
			}
		}
		next.ServeHTTP(w, r)
	}
}
