package kube

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/rest"
)

var (
	deploymentKind = Kind{"apps", "Deployment"}
	webRef         = Ref{deploymentKind, "app", "web", "7"}
)

// serve starts a server that answers discovery itself, and passes every other request to a handler.
func serve(t *testing.T, handler http.HandlerFunc) *Client {
	t.Helper()
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch r.URL.Path {
		case "/apis":
			fmt.Fprint(w, `{"kind": "APIGroupList", "groups": [{"name": "apps", "versions": [{"version": "v1"}]}]}`)
		case "/apis/apps/v1":
			fmt.Fprint(w, `{"kind": "APIResourceList", "resources": [{"name": "deployments", "kind": "Deployment"}]}`)
		default:
			handler(w, r)
		}
	}))
	// On a connection that it has reused, net/http would repeat a request by itself.
	server.Config.SetKeepAlivesEnabled(false)
	server.Start()
	t.Cleanup(server.Close)
	client, err := NewClient(&rest.Config{Host: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func deployment(name, spec string) string {
	const format = `{"apiVersion": "apps/v1", "kind": "Deployment",
		"metadata": {"namespace": "app", "name": %q, "resourceVersion": "8"}, "spec": {%s}}`
	return fmt.Sprintf(format, name, spec)
}

func page(continueToken string, items ...string) string {
	const format = `{"apiVersion": "apps/v1", "kind": "DeploymentList",
		"metadata": {"resourceVersion": "8", "continue": %q}, "items": [%s]}`
	return fmt.Sprintf(format, continueToken, strings.Join(items, ","))
}

func refuse(w http.ResponseWriter, code int, reason string) {
	w.WriteHeader(code)
	const format = `{"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": %d, "reason": %q, "message": %[2]q}`
	fmt.Fprintf(w, format, code, reason)
}

// reset ends a connection with a TCP reset, after sending the start of a response.
func reset(w http.ResponseWriter, start string) {
	conn, _, _ := http.NewResponseController(w).Hijack()
	fmt.Fprint(conn, start)
	if start != "" {
		time.Sleep(50 * time.Millisecond)
	}
	_ = conn.(*net.TCPConn).SetLinger(0)
	_ = conn.Close()
}

func names(objects []Object) string {
	var all []string
	for _, o := range objects {
		all = append(all, o.Metadata.Name)
	}
	return strings.Join(all, " ")
}

func pause(ctx context.Context, c *Client) error {
	return Patch(ctx, c, webRef, map[string]bool{"paused": true}, nil)
}

func TestAListSurvivesFailuresOfItsSecondPage(t *testing.T) {
	for name, c := range map[string]struct {
		failures int32
		fail     func(http.ResponseWriter)
	}{
		"reset":             {1, func(w http.ResponseWriter) { reset(w, "") }},
		"reset in the body": {1, func(w http.ResponseWriter) { reset(w, "HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{") }},
		"expired token":     {1, func(w http.ResponseWriter) { refuse(w, http.StatusGone, "Expired") }},
		"bare 410":          {1, func(w http.ResponseWriter) { w.WriteHeader(http.StatusGone) }},
		"always expired":    {99, func(w http.ResponseWriter) { refuse(w, http.StatusGone, "Expired") }},
		"busy": {3, func(w http.ResponseWriter) {
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var attempts, unpaged atomic.Int32
			client := serve(t, func(w http.ResponseWriter, r *http.Request) {
				switch query := r.URL.Query(); {
				case !query.Has("limit"):
					unpaged.Add(1)
					fmt.Fprint(w, page("", deployment("a", ""), deployment("b", "")))
				case !query.Has("continue"):
					fmt.Fprint(w, page("more", deployment("a", "")))
				case attempts.Add(1) <= c.failures:
					c.fail(w)
				default:
					fmt.Fprint(w, page("", deployment("b", "")))
				}
			})
			objects, err := client.List(t.Context(), deploymentKind, Filter{})
			if err != nil || names(objects) != "a b" {
				t.Errorf("got %q and %v, want a b", names(objects), err)
			}
			if (unpaged.Load() > 0) != (name == "always expired") {
				t.Errorf("asked for the whole list %d times", unpaged.Load())
			}
		})
	}
}

func TestAResponseThatNeverEndsIsAnError(t *testing.T) {
	var count atomic.Int64
	freshToken := func() string { return strconv.FormatInt(count.Add(1), 10) }
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		timeout time.Duration
		want    string
	}{
		"repeated token": {
			func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, page("same", deployment("a", ""))) },
			time.Minute, "repeats a continue token",
		},
		"endless objects": {
			func(w http.ResponseWriter, _ *http.Request) {
				fmt.Fprint(w, page(freshToken(), slices.Repeat([]string{deployment("a", "")}, pageSize)...))
			},
			time.Minute, "the list is larger than the limit of 1 MiB",
		},
		"endless body": {
			func(w http.ResponseWriter, r *http.Request) {
				for r.Context().Err() == nil {
					fmt.Fprint(w, strings.Repeat(" ", 4096))
				}
			},
			time.Minute, "the response is larger than the limit of 1 MiB",
		},
		"endless empty pages": {
			func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, page(freshToken())) },
			200 * time.Millisecond, "deadline exceeded",
		},
		"silence": {
			func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
			200 * time.Millisecond, "deadline exceeded",
		},
	} {
		t.Run(name, func(t *testing.T) {
			client := serve(t, c.handler)
			client.maxBytes = 1 << 20
			ctx, cancel := context.WithTimeout(t.Context(), c.timeout)
			defer cancel()
			objects, err := client.List(ctx, deploymentKind, Filter{})
			if objects != nil || err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %d objects and %v, want %q", len(objects), err, c.want)
			}
		})
	}
}

func TestASuccessWithTheWrongBodyIsAnError(t *testing.T) {
	web := deployment("web", `"paused": true`)
	for name, body := range map[string]string{
		"login page":      "<html>Log in</html>",
		"nothing":         "",
		"empty object":    "{}",
		"null":            "null",
		"status":          `{"apiVersion": "v1", "kind": "Status", "status": "Success"}`,
		"other name":      deployment("other", `"paused": true`),
		"other namespace": strings.Replace(web, `"app"`, `"other"`, 1),
		"other kind":      strings.Replace(web, "Deployment", "StatefulSet", 1),
		"other group":     strings.Replace(web, "apps/v1", "example.com/v1", 1),
		"other list":      `{"apiVersion": "apps/v1", "kind": "StatefulSetList", "items": []}`,
		"other items":     page("", `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}}`),
		"empty items":     page("", "{}"),
	} {
		for _, contentType := range []string{"application/json", "text/html"} {
			client := serve(t, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", contentType)
				fmt.Fprint(w, body)
			})
			about, _ := parseObject([]byte(web))
			_, listErr := client.List(t.Context(), deploymentKind, Filter{})
			_, getErr := client.Get(t.Context(), deploymentKind, "app", "web")
			_, versionErr := client.ServerVersion(t.Context())
			for request, err := range map[string]error{
				"list": listErr, "get": getErr, "version": versionErr,
				"patch": pause(t.Context(), client), "event": client.CreateEvent(t.Context(), about, Event{}),
			} {
				if err == nil || !strings.Contains(err.Error(), "from the API server, but got") {
					t.Errorf("%s as %s, for a %s: got %v", name, contentType, request, err)
				}
			}
		}
	}
}

func TestAPatchCountsOnlyIfTheObjectHasTheNewValues(t *testing.T) {
	for spec, done := range map[string]bool{`"paused": true, "replicas": 1`: true, `"paused": false`: false, "": false} {
		client := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, deployment("web", spec)) })
		if err := pause(t.Context(), client); (err == nil) != done {
			t.Errorf("spec {%s} gives %v", spec, err)
		}
	}
}

func TestAPatchSurvivesAReset(t *testing.T) {
	for name, c := range map[string]struct {
		conflict bool
		spec     string
		want     error
	}{
		"the request was lost":       {false, `"paused": true`, nil},
		"only the response was lost": {true, `"paused": true`, nil},
		"somebody else changed it":   {true, `"replicas": 2`, ErrChanged},
	} {
		var requests atomic.Int32
		client := serve(t, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			switch {
			case requests.Add(1) == 1:
				reset(w, "")
			case r.Method == http.MethodPatch && c.conflict:
				refuse(w, http.StatusConflict, "Conflict")
			default:
				fmt.Fprint(w, deployment("web", c.spec))
			}
		})
		if err := pause(t.Context(), client); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func TestAPatchThatIsNeverAnsweredIsAnError(t *testing.T) {
	client := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if err := pause(ctx, client); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestAKindThatIsNotInstalledHasNoObjects(t *testing.T) {
	client := serve(t, http.NotFound)
	if objects, err := client.List(t.Context(), Kind{"example.com", "Lens"}, Filter{}); objects != nil || err != nil {
		t.Errorf("got %v and %v", objects, err)
	}
	if _, err := client.List(t.Context(), deploymentKind, Filter{}); err == nil {
		t.Error("a 404 for a kind that is installed reads as an empty list")
	}
}
