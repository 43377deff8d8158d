package guard

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"sigs.k8s.io/yaml"
)

type object = map[string]any

// server is a small API server in which a test can cause failures that a real one, in test/cluster, does not have.
type server struct {
	*httptest.Server
	mutex sync.Mutex
	// objects holds each resource's by name, and changes all that has happened to them.
	objects map[string]map[string]object
	changes []change
	changed *sync.Cond
	// forbidden holds requests as "VERB resource/name".
	forbidden map[string]bool
	requests  []string
	// era ends every watch with an error when it changes.
	era int
}

type change struct {
	resource, kind string
	object         object
}

var resources = map[string][2]string{
	"deployments":            {"apps", "Deployment"},
	"lenses":                 {"example.com", "Lens"},
	"subscriptions":          {"operators.coreos.com", "Subscription"},
	"clusterserviceversions": {"operators.coreos.com", "ClusterServiceVersion"},
	"operatorconditions":     {"operators.coreos.com", "OperatorCondition"},
}

func startServer(t *testing.T) *server {
	s := &server{objects: map[string]map[string]object{}, forbidden: map[string]bool{}}
	s.changed, s.Server = sync.NewCond(&s.mutex), httptest.NewServer(s)
	t.Cleanup(func() {
		s.locked(func() { s.era++ })
		s.Close()
	})
	return s
}

func (s *server) locked(work func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	work()
	s.changed.Broadcast()
}

// put stores an object with these members, or with "" deletes it.
func (s *server) put(resource, name, members string) {
	var o object
	if err := yaml.Unmarshal([]byte("{"+members+"}"), &o); err != nil {
		panic(err)
	}
	s.locked(func() {
		if s.store(resource, name, o); members == "" {
			delete(s.objects[resource], name)
			s.changes[len(s.changes)-1].kind = "DELETED"
		}
	})
}

func (s *server) store(resource, name string, o object) {
	metadata := object{"name": name, "namespace": "ops", "resourceVersion": fmt.Sprint(len(s.changes) + 1)}
	if given, has := o["metadata"].(object); has {
		metadata["annotations"] = given["annotations"]
	}
	o["apiVersion"], o["kind"], o["metadata"] = resources[resource][0]+"/v1", resources[resource][1], metadata
	if s.objects[resource] == nil {
		s.objects[resource] = map[string]object{}
	}
	s.objects[resource][name], s.changes = o, append(s.changes, change{resource, "MODIFIED", o})
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	w.Header().Set("Content-Type", "application/json")
	answer, path := json.NewEncoder(w), strings.Split(strings.Replace(r.URL.Path, "/namespaces/ops", "", 1)+"////", "/")
	group, resource, name, verb := path[2], path[4], path[5], r.Method
	if r.URL.Query().Has("watch") {
		verb = "WATCH"
	}
	request := strings.TrimSuffix(verb+" "+resource+"/"+name, "/")
	var items []object
	switch s.requests = append(s.requests, request); {
	case s.forbidden[request]:
		w.WriteHeader(http.StatusForbidden)
		_ = answer.Encode(failure(http.StatusForbidden, "it is forbidden"))
	case group == "":
		for _, api := range resources {
			items = append(items, object{"name": api[0], "versions": []object{{"version": "v1"}}})
		}
		_ = answer.Encode(object{"kind": "APIGroupList", "groups": items})
	case resource == "":
		for plural, api := range resources {
			items = append(items, object{"name": plural, "kind": api[1]})
		}
		_ = answer.Encode(object{"kind": "APIResourceList", "resources": items})
	case verb == http.MethodPost:
		w.WriteHeader(http.StatusCreated)
		_, _ = io.Copy(w, r.Body)
	case verb == "WATCH":
		s.watch(w, r, resource)
	case name == "":
		_ = answer.Encode(
			object{
				"apiVersion": group + "/v1",
				"kind":       resources[resource][1] + "List",
				"metadata":   object{"resourceVersion": fmt.Sprint(len(s.changes))},
				"items":      slices.Collect(maps.Values(s.objects[resource])),
			},
		)
	case s.objects[resource][name] == nil:
		http.NotFound(w, r)
	case verb == http.MethodPatch:
		var patch struct{ Spec object }
		_ = json.NewDecoder(r.Body).Decode(&patch)
		spec := maps.Clone(s.objects[resource][name]["spec"].(object))
		maps.Copy(spec, patch.Spec)
		s.store(resource, name, object{"spec": spec, "status": patch.Spec})
		s.changed.Broadcast()
		_ = answer.Encode(s.objects[resource][name])
	default:
		_ = answer.Encode(s.objects[resource][name])
	}
}

func (s *server) watch(w http.ResponseWriter, r *http.Request, resource string) {
	var next int
	_, _ = fmt.Sscan(r.URL.Query().Get("resourceVersion"), &next)
	for era := s.era; era == s.era && r.Context().Err() == nil; s.changed.Wait() {
		for ; next < len(s.changes); next++ {
			if c := s.changes[next]; c.resource == resource {
				_ = json.NewEncoder(w).Encode(object{"type": c.kind, "object": c.object})
			}
		}
		w.(http.Flusher).Flush()
	}
	_ = json.NewEncoder(w).Encode(object{"type": "ERROR", "object": failure(http.StatusGone, "too old")})
}

func failure(code int, message string) object {
	return object{"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": code, "message": message}
}
