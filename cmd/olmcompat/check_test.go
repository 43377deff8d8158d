package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCheckGivesUpOnAServerThatNeverAnswers(t *testing.T) {
	server := httptest.NewServer(
		http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }),
	)
	defer server.Close()
	dir := t.TempDir()
	kubeconfig, matrix := filepath.Join(dir, "kubeconfig"), filepath.Join(dir, "lens.yaml")
	for path, text := range map[string]string{
		kubeconfig: fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: test,
			clusters: [{name: test, cluster: {server: %q}}], contexts: [{name: test, context: {cluster: test}}]}`, server.URL),
		matrix: `{schema: olmcompat/v1, package: lens, bundles: b, image: "registry.example.com/lens:v{version}",
			support: [{istio: "1.29", operator: 1.0+}]}`,
	} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var stdout, stderr strings.Builder
	root := newRoot()
	root.SetOut(&stdout)
	root.SetArgs([]string{"check", matrix, "--releases=1.0", "--kubeconfig", kubeconfig, "--timeout=200ms"})
	status := exitStatus(root.ExecuteContext(t.Context()), &stderr)
	const want = "the cluster did not finish answering within 200ms (--timeout allows more)"
	if status != exitBadInput || stdout.Len() > 0 || !strings.Contains(stderr.String(), want) {
		t.Errorf("status %d, output %q, error %q", status, stdout.String(), stderr.String())
	}
}
