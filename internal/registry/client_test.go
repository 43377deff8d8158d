package registry

import (
	"context"
	"encoding/base64"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/olmcompat/olmcompat/internal/registry/registrytest"
)

const password = "correct horse+battery"

func fetch(ctx context.Context, server *registrytest.Server) error {
	ref, err := Parse(server.Host + "/team/demo:v1")
	if err != nil {
		return err
	}
	return New(
		Options{Transport: server, RetryDelay: time.Millisecond},
	).Do(ctx, "read it", func(access ...remote.Option) error {
		_, err := remote.Get(ref, access...)
		return err
	})
}

func startWith(t *testing.T, fault registrytest.Fault) *registrytest.Server {
	server := registrytest.Start(t)
	server.Push("team/demo:v1", registrytest.Image(t, nil))
	server.SetFault(fault)
	return server
}

func dockerFile() string { return filepath.Join(os.Getenv("DOCKER_CONFIG"), "config.json") }

func TestLoginsOfDockerAndPodman(t *testing.T) {
	for name, c := range map[string]struct{ variable, file, namespace string }{
		"Docker":                {"DOCKER_CONFIG", "config.json", ""},
		"Podman":                {"XDG_RUNTIME_DIR", "containers/auth.json", ""},
		"Podman, lasting":       {"XDG_CONFIG_HOME", "containers/auth.json", ""},
		"Podman, for namespace": {"XDG_RUNTIME_DIR", "containers/auth.json", "/team"},
	} {
		t.Run(name, func(t *testing.T) {
			server := startWith(t, registrytest.TokenLogin("me", password))
			registrytest.WriteLogin(t, dockerFile(), "registry.example.com", "other", "other")
			if err := fetch(t.Context(), server); err == nil || !strings.Contains(err.Error(), "docker login") {
				t.Errorf("without a login: %v", err)
			}
			registrytest.WriteLogin(
				t,
				filepath.Join(os.Getenv(c.variable), c.file),
				server.Host+c.namespace,
				"me",
				password,
			)
			if err := fetch(t.Context(), server); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestCredentialHelper(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the helper is a shell script")
	}
	server := startWith(t, registrytest.BasicLogin("me", password))
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	t.Setenv("DOCKER_CONFIG", dir)
	err := errors.Join(
		os.WriteFile(
			filepath.Join(dir, "docker-credential-test"),
			[]byte("#!/bin/sh\necho '{\"Username\": \"me\", \"Secret\": \""+password+"\"}'\n"),
			0o700,
		),
		os.WriteFile(dockerFile(), []byte(`{"credsStore": "test"}`), 0o600),
	)
	if err := errors.Join(err, fetch(t.Context(), server)); err != nil {
		t.Error(err)
	}
}

func TestCredentialsAreNeverShown(t *testing.T) {
	afterLogin := func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		registrytest.TokenLogin("me", password)(w, r, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			registrytest.Status(http.StatusInternalServerError)(w, r, nil)
		}))
	}
	for name, fault := range map[string]registrytest.Fault{
		"wrong password":           registrytest.BasicLogin("me", "another"),
		"wrong password for token": registrytest.TokenLogin("me", "another"),
		"token in an error":        afterLogin,
	} {
		t.Run(name, func(t *testing.T) {
			server := startWith(t, fault)
			registrytest.WriteLogin(t, dockerFile(), server.Host, "me", password)
			err := fetch(t.Context(), server)
			if err == nil || !strings.Contains(err.Error(), redacted) {
				t.Fatalf("got %v", err)
			}
			for _, secret := range []string{password, base64.StdEncoding.EncodeToString([]byte("me:" + password)), registrytest.Token} {
				if strings.Contains(err.Error(), secret) {
					t.Errorf("%q shows %q", err, secret)
				}
			}
		})
	}
}

func TestHide(t *testing.T) {
	got := new(redactor).redact("GET https://blobs.example.com/x?Signature=abc: \x1b[2J\n{\"refresh_token\": \"abc\"}")
	if want := `GET https://blobs.example.com/x: [2J {"refresh_token": "[hidden]"}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestRetryAfter(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for header, want := range map[string]time.Duration{
		"": 0, "-1": 0, "7": 7 * time.Second, "86400": maxRetryWait, now.Add(9 * time.Second).Format(http.TimeFormat): 9 * time.Second,
	} {
		if got := retryAfter(header, now); got != want {
			t.Errorf("%q: got %v, want %v", header, got, want)
		}
	}
}

func TestAnInterruptEndsTheWait(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	server := startWith(t, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Retry-After", "60")
		w.WriteHeader(http.StatusTooManyRequests)
		time.AfterFunc(20*time.Millisecond, interrupt)
	})
	server.Requests()
	if err := fetch(ctx, server); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if requests := server.Requests(); len(requests) != 1 {
		t.Errorf("Retry-After was not obeyed: %v", requests)
	}
}

func FuzzReference(f *testing.F) {
	for _, seed := range []string{"registry.example.com/a:b", "me:pw@host/a", "[::1]:1/a@sha256:00", "docker://a"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		HasHost(text)
		if _, err := Parse(text); err == nil && !strings.HasPrefix(strings.TrimPrefix(text, Scheme), Repository(text)) {
			t.Errorf("%q is not in the repository %q", text, Repository(text))
		}
	})
}
