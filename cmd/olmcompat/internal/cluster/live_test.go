package cluster_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/cluster"
)

const (
	olmAPI      = "/apis/operators.coreos.com/v1alpha1"
	planPath    = olmAPI + "/namespaces/ops/installplans/plan"
	nextCSVPath = olmAPI + "/namespaces/ops/clusterserviceversions/lens.v1.3.0"
	lensPath    = "/apis/lens.example.com/v1/lenses"
)

// server gives the answers that a real API server cannot be made to give. The
// tests in test/cluster use a real one.
type server struct {
	// answers holds YAML by path, or a bare status code.
	answers map[string]string
	mutex   sync.Mutex
	writes  []string
}

func safeServer() *server {
	subscription, plan, _ := strings.Cut(subscribed("lens", "stable", "1.1.0", "1.3.0"), "\n---\n")
	return &server{answers: map[string]string{
		"/apis": `{kind: APIGroupList, groups: [{name: apps, versions: [{version: v1}]},
			{name: operators.coreos.com, versions: [{version: v1}, {version: v1alpha1}]}, {name: lens.example.com, versions: [{version: v1}]}]}`,
		"/apis/apps/v1":                 `{kind: APIResourceList, resources: [{name: deployments/status, kind: Deployment}, {name: deployments, kind: Deployment}]}`,
		"/apis/lens.example.com/v1":     `{kind: APIResourceList, resources: [{name: lenses, kind: Lens}]}`,
		"/apis/operators.coreos.com/v1": `{kind: APIResourceList, resources: [{name: operatorgroups, kind: OperatorGroup}]}`,
		"/apis/operators.coreos.com/v1/namespaces/ops/operatorgroups": `{apiVersion: operators.coreos.com/v1, kind: OperatorGroupList}`,
		olmAPI: `{kind: APIResourceList, resources: [{name: subscriptions, kind: Subscription},
			{name: installplans, kind: InstallPlan}, {name: clusterserviceversions, kind: ClusterServiceVersion}]}`,
		olmAPI + "/subscriptions": `{apiVersion: operators.coreos.com/v1alpha1, kind: SubscriptionList, items: [` + subscription + `]}`,
		olmAPI + "/namespaces/ops/clusterserviceversions/lens.v1.1.0": `{apiVersion: operators.coreos.com/v1alpha1,
			kind: ClusterServiceVersion, metadata: {namespace: ops, name: lens.v1.1.0},
			spec: {customresourcedefinitions: {owned: [{name: lenses.lens.example.com, kind: Lens}]}}}`,
		planPath:                    plan,
		"PATCH" + planPath:          strings.Replace(plan, "approved: false", "approved: true", 1),
		nextCSVPath:                 "404",
		"/apis/apps/v1/deployments": `{apiVersion: apps/v1, kind: DeploymentList, metadata: {continue: more}}`,
		"/apis/apps/v1/deployments?more": `{apiVersion: apps/v1, kind: DeploymentList, items: [` + istiod(
			"1.21.0",
		) + `]}`,
		lensPath: `{apiVersion: lens.example.com/v1, kind: LensList}`,
	}}
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	key := strings.TrimSuffix(r.URL.Path+"?"+r.URL.Query().Get("continue"), "?")
	if r.Method != http.MethodGet {
		body, _ := io.ReadAll(r.Body)
		key, s.writes = r.Method+key, append(s.writes, string(body))
	}
	status := http.StatusNotFound
	if _, err := fmt.Sscan(s.answers[key], &status); err == nil || s.answers[key] == "" {
		w.WriteHeader(status)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	answer, _ := yaml.YAMLToJSON([]byte(s.answers[key]))
	_, _ = w.Write(answer)
}

func (s *server) checkAndApprove(t *testing.T) (*cluster.Report, error) {
	return s.checkAndApproveBy(t, lensMatrix)
}

func (s *server) connect(t *testing.T) *cluster.Cluster {
	listening := httptest.NewServer(s)
	t.Cleanup(listening.Close)
	live, err := cluster.Connect(write(t, "kubeconfig", `{apiVersion: v1, kind: Config,
  clusters: [{name: test, cluster: {server: "`+listening.URL+`"}}], contexts: [{name: test, context: {cluster: test}}]}`), "test")
	must(t, err)
	return live
}

func (s *server) checkAndApproveBy(t *testing.T, matrix string) (*cluster.Report, error) {
	live := s.connect(t)
	report, err := live.Check(t.Context(), []cluster.Package{bare(t, matrix)}, cluster.Options{})
	if err != nil {
		return nil, err
	}
	return report, live.Approve(t.Context(), report)
}

func TestApproveWritesOnePatchWithThePlansVersion(t *testing.T) {
	s := safeServer()
	report, err := s.checkAndApprove(t)
	must(t, err)
	if want := []string{
		`{"metadata":{"resourceVersion":"7"},"spec":{"approved":true}}`,
	}; !slices.Equal(s.writes, want) ||
		!report.Subscriptions[0].Approved {
		t.Errorf("wrote %q, want %q\n%s", s.writes, want, report)
	}
}

func TestKubernetesRowsGoByTheServersVersion(t *testing.T) {
	matrix := strings.Replace(
		lensMatrix,
		"support:\n",
		"support:\n  - {kubernetes: 1.28..1.31, operator: ..1.2}\n  - {kubernetes: 1.30..1.33, operator: 1.3+}\n",
		1,
	)
	for answer, want := range map[string]string{
		"{gitVersion: v1.30.4+k3s1}": "supported", "{gitVersion: v1.29.1-eks-a737599}": "unsupported", "{gitVersion: v1.34.0}": "unsupported", "403": "partial", "{}": "partial",
	} {
		s := safeServer()
		s.answers["/version"] = answer
		report, err := s.checkAndApproveBy(t, matrix)
		must(t, err)
		if got := report.Subscriptions[0]; string(got.Verdict) != want || got.Approved != (want == "supported") {
			t.Errorf("%s: want %s, got %s\n%s", answer, want, got.Verdict, report)
		}
	}
}

func TestNoFailedRequestLeadsToAnApproval(t *testing.T) {
	for path := range safeServer().answers {
		for _, failure := range []string{"403", "404", "410", "500", "{}", "not JSON"} {
			if strings.HasPrefix(path, "PATCH") || failure == safeServer().answers[path] {
				continue
			}
			s := safeServer()
			s.answers[path] = failure
			report, _ := s.checkAndApprove(t)
			planIsGone := path == planPath && failure == "404" // the upgrade is then as safe as it was
			if len(s.writes) > 0 || report != nil && report.Safe() != planIsGone {
				t.Errorf("%s from %s: wrote %q\n%s", failure, path, s.writes, report)
			}
		}
	}
}

func TestAPatchThatReturnsSomethingElseIsNoApproval(t *testing.T) {
	approved := safeServer().answers["PATCH"+planPath]
	for _, answer := range []string{
		"200", "{}", "<html>Log in</html>", safeServer().answers[planPath],
		strings.Replace(approved, "name: plan", "name: other", 1),
	} {
		s := safeServer()
		s.answers["PATCH"+planPath] = answer
		report, err := s.checkAndApprove(t)
		if err == nil || report.Subscriptions[0].Approved || strings.Contains(report.String(), "is approved") {
			t.Errorf("%s gives %v and\n%s", answer, err, report)
		}
	}
}

func TestARefusedPatchIsNoApproval(t *testing.T) {
	for status, isError := range map[string]bool{"409": false, "404": false, "403": true} {
		s := safeServer()
		s.answers["PATCH"+planPath] = status
		report, err := s.checkAndApprove(t)
		if report.Subscriptions[0].Approved || (err != nil) != isError || report.Safe() != isError {
			t.Errorf("status %s gives %v and\n%s", status, err, report)
		}
	}
}
