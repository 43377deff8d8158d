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

// BasicLogin requires a password with each request. Like a careless registry, it quotes a wrong one in its response.
func BasicLogin(user, password string) Fault {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if u, p, _ := r.BasicAuth(); u != user || p != password {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			message := fmt.Sprintf("rejected %s:%s in %s", u, p, r.Header.Get("Authorization"))
			http.Error(w, message, http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	}
}

// TokenLogin requires a bearer token, which it issues in exchange for the password, as public registries do.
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

// Once limits a fault to the first request of each kind that a pull or a push makes.
func (f Fault) Once() Fault {
	kinds := []struct{ method, path string }{
		{http.MethodGet, "/manifests/"},
		{http.MethodGet, "/blobs/"},
		{http.MethodHead, "/blobs/"},
		{http.MethodPost, "/blobs/"},
		{http.MethodPatch, "/blobs/"},
		{http.MethodPut, "/manifests/"},
	}
	failed := make([]atomic.Bool, len(kinds))
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		for i, kind := range kinds {
			matches := r.Method == kind.method && strings.Contains(r.URL.Path, kind.path)
			if matches && failed[i].CompareAndSwap(false, true) {
				f(w, r, next)
				return
			}
		}
		next.ServeHTTP(w, r)
	}
}
