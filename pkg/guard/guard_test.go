package guard_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/pkg/guard"
)

// test/cluster has it hold upgrades on the real OLM.

func TestItIsReadyOnceOLMSeesTheConditionAndStaysSo(t *testing.T) {
	conditions := ""
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, map[int]string{
			1: `{"kind": "APIGroupList", "groups": [{"name": "operators.coreos.com", "versions": [{"version": "v2"}]}]}`,
			3: `{"kind": "APIResourceList", "resources": [{"name": "operatorconditions", "kind": "OperatorCondition"}]}`,
			7: `{"kind": "OperatorCondition", "status": {"conditions": [` + conditions + `]}}`,
		}[strings.Count(r.URL.Path, "/")])
	}))
	g, request := &guard.Guard{Client: server.Client(), Host: server.URL, Namespace: "ops", CSV: "lens.v1.0.0"}, httptest.NewRequest(http.MethodGet, "/readyz", nil)
	if err := g.Ready(request); err == nil || !strings.Contains(err.Error(), "no Upgradeable condition yet") {
		t.Errorf("got %v", err)
	}
	conditions = `{"type": "Upgradeable"}`
	for range 2 {
		if err := g.Ready(request); err != nil {
			t.Error(err)
		}
		server.Close()
	}
}

func TestItRaisesNoKubernetesLibrary(t *testing.T) {
	text, err := os.ReadFile("go.mod")
	if _, required, _ := strings.Cut(string(text), "require "); err != nil || required != "github.com/blang/semver/v4 v4.0.0\n" {
		t.Errorf("go.mod is %s: %v", text, err)
	}
}
