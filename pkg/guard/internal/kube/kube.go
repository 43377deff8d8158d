// Code generated from the root module by go generate. DO NOT EDIT.

package kube

import "bytes"
import "cmp"
import "context"
import "encoding/json"
import "errors"
import "fmt"
import "github.com/olmcompat/olmcompat/pkg/guard/internal/diag"
import "github.com/olmcompat/olmcompat/pkg/guard/internal/input"
import "io"
import "maps"
import "net/http"
import "net/url"
import "slices"
import "strconv"
import "strings"
import "sync"
import "time"

const maxAnswerSize = input.MaxCatalogSize

type client struct {
	http   *http.Client
	server *url.URL
}

type statusError struct {
	code    int
	message string
}

func (e *statusError) Error() string { return e.message }

func hasStatus(err error, code int) bool {
	var status *statusError
	return errors.As(err, &status) && status.code == code
}

func IsForbidden(err error) bool { return hasStatus(err, http.StatusForbidden) }

func (c client) url(path ...string) *url.URL {
	escaped := []string{"apis"}
	for _, part := range path {
		escaped = append(escaped, url.PathEscape(part))
	}
	return c.server.JoinPath(escaped...)
}

func (c client) open(ctx context.Context, method string, target *url.URL, content []byte) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, target.String(), bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/json")
	switch method {
	case http.MethodPatch:
		request.Header.Set("Content-Type", "application/merge-patch+json")
	case http.MethodPost:
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := c.send(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK || response.StatusCode == http.StatusCreated {
		return response.Body, nil
	}
	defer func() { _ = response.Body.Close() }()
	var status struct{ Message string }
	_ = json.NewDecoder(io.LimitReader(response.Body, maxAnswerSize)).Decode(&status)
	return nil, &statusError{response.StatusCode, cmp.Or(status.Message, "the server answered "+response.Status)}
}

func (c client) do(ctx context.Context, method string, target *url.URL, content []byte) ([]byte, error) {
	body, err := c.open(ctx, method, target, content)
	if err != nil {
		return nil, err
	}
	defer func() { _ = body.Close() }()
	return io.ReadAll(io.LimitReader(body, maxAnswerSize))
}

func fetch[T any](ctx context.Context, c client, target *url.URL, kind string) (T, error) {
	var answer T
	body, err := c.do(ctx, http.MethodGet, target, nil)
	if err != nil {
		return answer, err
	}
	var header struct{ Kind string }
	if json.Unmarshal(body, &header) != nil || header.Kind != kind {
		return answer, fmt.Errorf("the answer from %s is no %s", target.Path, kind)
	}
	return answer, explainJSON(json.Unmarshal(body, &answer))
}

const maxNote = 1024

type Event struct {
	Type       string `json:"type"`
	Reason     string `json:"reason"`
	Action     string `json:"action"`
	Note       string `json:"note"`
	Controller string `json:"reportingController"`
	Instance   string `json:"reportingInstance"`
}

func (l *Live) Record(ctx context.Context, about Object, e Event) error {
	if len(e.Note) > maxNote {
		e.Note = strings.ToValidUTF8(e.Note[:maxNote-len("...")], "") + "..."
	}
	meta := about.Metadata
	content, err := json.Marshal(struct {
		Event
		Metadata  Metadata          `json:"metadata"`
		Time      string            `json:"eventTime"`
		Regarding map[string]string `json:"regarding"`
	}{
		e, Metadata{GenerateName: meta.Name + "-", Namespace: meta.Namespace}, time.Now().UTC().Format("2006-01-02T15:04:05.000000Z"),
		map[string]string{"apiVersion": about.APIVersion, "kind": about.Kind, "namespace": meta.Namespace, "name": meta.Name, "uid": string(meta.UID)},
	})
	if err == nil {
		_, err = l.do(ctx, http.MethodPost, l.url("events.k8s.io", "v1", "namespaces", meta.Namespace, "events"), content)
	}
	return err
}

const pageSize = "100"

type Live struct {
	client

	versions map[string][]string
	groups   map[string][]endpoint
}

func NewLive(transport *http.Client, server *url.URL) *Live {
	return &Live{client: client{transport, server}, groups: map[string][]endpoint{}}
}

type endpoint struct {
	kind            Kind
	version, plural string
}

func (l *Live) discoverGroups(ctx context.Context) error {
	if l.versions != nil {
		return nil
	}
	answer, err := fetch[struct {
		Groups []struct {
			Name     string
			Versions []struct{ Version string }
		}
	}](ctx, l.client, l.url(), "APIGroupList")
	if err != nil {
		return err
	}
	l.versions = map[string][]string{}
	for _, group := range answer.Groups {
		for _, v := range group.Versions {
			l.versions[group.Name] = append(l.versions[group.Name], v.Version)
		}
	}
	return nil
}

func (l *Live) endpoints(ctx context.Context, group string) ([]endpoint, error) {
	if known, ok := l.groups[group]; ok {
		return known, nil
	}
	if err := l.discoverGroups(ctx); err != nil {
		return nil, err
	}
	var endpoints []endpoint
	for _, v := range l.versions[group] {
		answer, err := fetch[struct{ Resources []struct{ Name, Kind string } }](ctx, l.client, l.url(group, v), "APIResourceList")
		if err != nil {
			return nil, err
		}
		for _, resource := range answer.Resources {
			if isSubresource := strings.Contains(resource.Name, "/"); !isSubresource {
				endpoints = append(endpoints, endpoint{Kind{group, resource.Kind}, v, resource.Name})
			}
		}
	}
	l.groups[group] = endpoints
	return endpoints, nil
}

func (l *Live) endpoint(ctx context.Context, k Kind) (e endpoint, served bool, err error) {
	endpoints, err := l.endpoints(ctx, k.Group)
	if i := slices.IndexFunc(endpoints, func(e endpoint) bool { return e.kind == k }); i >= 0 {
		return endpoints[i], true, nil
	}
	return endpoint{}, false, err
}

func (l *Live) Kinds(ctx context.Context, group string) ([]Kind, error) {
	endpoints, err := l.endpoints(ctx, group)
	var kinds []Kind
	for _, e := range endpoints {
		kinds = append(kinds, e.kind)
	}
	return kinds, err
}

func (l *Live) List(ctx context.Context, k Kind, only Filter) ([]Object, error) {
	e, served, err := l.endpoint(ctx, k)
	if !served {
		return nil, err
	}
	objects, _, err := l.list(ctx, e, only)
	return objects, err
}

func (c client) list(ctx context.Context, e endpoint, only Filter) (objects []Object, resourceVersion string, err error) {
	target, query := c.collection(e, only.Namespace), url.Values{"limit": {pageSize}}
	for {
		target.RawQuery = query.Encode()
		page, err := fetch[struct {
			Metadata struct{ Continue, ResourceVersion string }
			Items    []json.RawMessage
		}](ctx, c, target, e.kind.Name+"List")
		if err != nil {
			return nil, "", err
		}
		for _, item := range page.Items {
			o, err := e.parse(item)
			if err != nil {
				return nil, "", err
			}
			if only.keeps(o) {
				objects = append(objects, o)
			}
		}
		if page.Metadata.Continue == "" {
			return objects, page.Metadata.ResourceVersion, nil
		}
		query.Set("continue", page.Metadata.Continue)
	}
}

func (e endpoint) parse(item []byte) (Object, error) {
	o, err := parseObject(item)
	if err != nil {
		return o, fmt.Errorf("a %s: %w", e.kind.Name, err)
	}

	o.APIVersion, o.Kind = e.kind.Group+"/"+e.version, e.kind.Name
	return o, nil
}

func (c client) collection(e endpoint, namespace string) *url.URL {
	if namespace == "" {
		return c.url(e.kind.Group, e.version, e.plural)
	}
	return c.url(e.kind.Group, e.version, "namespaces", namespace, e.plural)
}

func (l *Live) locate(ctx context.Context, k Kind, namespace, name string) (*url.URL, error) {
	e, served, err := l.endpoint(ctx, k)
	if err != nil {
		return nil, err
	}
	if !served {
		return nil, ErrNotFound
	}
	return l.collection(e, namespace).JoinPath(url.PathEscape(name)), nil
}

func (l *Live) Get(ctx context.Context, k Kind, namespace, name string) (Object, error) {
	target, err := l.locate(ctx, k, namespace, name)
	if err != nil {
		return Object{}, err
	}
	data, err := fetch[json.RawMessage](ctx, l.client, target, k.Name)
	if hasStatus(err, http.StatusNotFound) {
		return Object{}, ErrNotFound
	}
	if err != nil {
		return Object{}, err
	}
	return parseObject(data)
}

var ErrChanged = errors.New("the object has changed")

func Patch[Spec any](ctx context.Context, l *Live, k Kind, at Metadata, spec Spec) error {
	target, err := l.locate(ctx, k, at.Namespace, at.Name)
	if err != nil {
		return err
	}
	patch, err := json.Marshal(struct {
		Metadata Metadata `json:"metadata"`
		Spec     Spec     `json:"spec"`
	}{Metadata{ResourceVersion: at.ResourceVersion, Annotations: at.Annotations}, spec})
	if err != nil {
		return err
	}
	_, err = l.do(ctx, http.MethodPatch, target, patch)
	if hasStatus(err, http.StatusConflict) || hasStatus(err, http.StatusNotFound) {
		return ErrChanged
	}
	return err
}

type Metadata struct {
	Name            string            `json:"name,omitempty"`
	GenerateName    string            `json:"generateName,omitempty"`
	Namespace       string            `json:"namespace,omitempty"`
	ResourceVersion string            `json:"resourceVersion,omitempty"`
	Annotations     map[string]string `json:"annotations,omitempty"`
}

func (o Object) AsRead() Metadata {
	return Metadata{Name: o.Metadata.Name, Namespace: o.Metadata.Namespace, ResourceVersion: string(o.Metadata.ResourceVersion)}
}

func (l *Live) Version(ctx context.Context) (string, error) {
	answer, err := fetch[struct{ GitVersion string }](ctx, l.client, l.server.JoinPath("version"), "")
	return answer.GitVersion, err
}

const (
	watchLength = 10 * time.Minute

	watchPause = time.Second
)

type Mirror struct {
	*Live

	Changed chan struct{}

	lifetime context.Context
	feeds    map[feedKey]*feed
}

type feedKey struct {
	kind               Kind
	namespace, purpose string
}

func NewMirror(lifetime context.Context, l *Live) *Mirror {
	return &Mirror{Live: l, Changed: make(chan struct{}, 1), lifetime: lifetime, feeds: map[feedKey]*feed{}}
}

func (m *Mirror) List(ctx context.Context, k Kind, only Filter) ([]Object, error) {
	key := feedKey{k, only.Namespace, only.Purpose}
	if f := m.feeds[key]; f != nil {
		if objects, current := f.read(); current {
			return objects, nil
		}
		delete(m.feeds, key)
	}
	var objects []Object
	var resourceVersion string
	e, served, err := m.endpoint(ctx, k)
	if served {
		objects, resourceVersion, err = m.list(ctx, e, only)
	}
	if !served || err != nil {

		m.versions = nil
		delete(m.groups, k.Group)
		return nil, err
	}
	unhurried := *m.http
	unhurried.Timeout = 0
	f := &feed{client: client{&unhurried, m.server}, endpoint: e, only: only, changed: m.Changed, resourceVersion: resourceVersion, objects: map[string]Object{}}
	for _, o := range objects {
		f.objects[o.String()] = o
	}
	if err := f.start(ctx, m.lifetime); err != nil {
		return nil, err
	}
	m.feeds[key] = f
	objects, _ = f.read()
	return objects, nil
}

func (m *Mirror) Sweep() {
	for key, f := range m.feeds {
		if !f.wanted {
			f.stop()
			delete(m.feeds, key)
		}
		f.wanted = false
	}
}

type feed struct {
	client
	endpoint        endpoint
	only            Filter
	changed         chan<- struct{}
	stop            context.CancelFunc
	wanted          bool
	resourceVersion string

	mutex sync.Mutex

	objects map[string]Object
}

func (f *feed) read() (objects []Object, current bool) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.wanted = true
	return slices.SortedFunc(maps.Values(f.objects), func(a, b Object) int { return cmp.Compare(a.String(), b.String()) }), f.objects != nil
}

func (f *feed) start(ctx, lifetime context.Context) (err error) {
	lifetime, f.stop = context.WithCancel(lifetime)
	first := make(chan error, 1)
	go func() {
		defer f.stop()
		for opened := first; f.watch(lifetime, opened); opened = make(chan error, 1) {
			f.announce(lifetime)
		}
		f.mutex.Lock()
		f.objects = nil
		f.mutex.Unlock()
		f.announce(lifetime)
	}()
	select {
	case err = <-first:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		f.stop()
	}
	return err
}

func (f *feed) announce(ctx context.Context) {
	select {
	case <-time.After(watchPause):
		f.signal()
	case <-ctx.Done():
	}
}

func (f *feed) signal() {
	select {
	case f.changed <- struct{}{}:
	default:
	}
}

func (f *feed) watch(ctx context.Context, opened chan<- error) bool {
	ctx, cancel := context.WithTimeout(ctx, watchLength+time.Minute)
	defer cancel()
	target := f.collection(f.endpoint, f.only.Namespace)
	target.RawQuery = url.Values{
		"watch": {"true"}, "allowWatchBookmarks": {"true"}, "resourceVersion": {f.resourceVersion}, "timeoutSeconds": {fmt.Sprint(watchLength.Seconds())},
	}.Encode()
	body, err := f.open(ctx, http.MethodGet, target, nil)
	if opened <- err; err != nil {
		return false
	}
	defer func() { _ = body.Close() }()
	for events := json.NewDecoder(body); ; {
		var event struct {
			Type   string
			Object json.RawMessage
		}
		err := events.Decode(&event)
		if errors.Is(err, io.EOF) {
			return true
		}
		o, unreadable := f.endpoint.parse(event.Object)
		if err != nil || unreadable != nil || event.Type == "ERROR" {
			return false
		}
		if f.resourceVersion = string(o.Metadata.ResourceVersion); event.Type != "BOOKMARK" {
			f.apply(o, event.Type != "DELETED" && f.only.keeps(o))
		}
	}
}

func (f *feed) apply(o Object, kept bool) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	_, had := f.objects[o.String()]
	if delete(f.objects, o.String()); kept {
		f.objects[o.String()] = o
	}
	if had || kept {
		f.signal()
	}
}

type Store interface {
	List(ctx context.Context, k Kind, only Filter) ([]Object, error)

	Get(ctx context.Context, k Kind, namespace, name string) (Object, error)

	Kinds(ctx context.Context, group string) ([]Kind, error)
}

type Server interface {
	Version(ctx context.Context) (string, error)
}

type Filter struct {
	Namespace string

	Purpose string
	Keep    func(Object) bool
}

func (f Filter) keeps(o Object) bool {
	return (f.Namespace == "" || o.Metadata.Namespace == f.Namespace) && (f.Keep == nil || f.Keep(o))
}

var ErrNotFound = errors.New("not found")

type Kind struct{ Group, Name string }

type Object struct {
	APIVersion, Kind string
	Metadata         struct {
		Name, Namespace      string
		UID, ResourceVersion Scalar
		DeletionTimestamp    Scalar
		Generation           int64
		Labels, Annotations  map[string]Scalar
		OwnerReferences      []struct{ Kind, Name string }
	}
	json []byte

	at diag.Position
}

func parseObject(data []byte) (Object, error) {
	o := Object{json: data}
	return o, explainJSON(json.Unmarshal(data, &o))
}

func (o Object) String() string { return Describe(o.Kind, o.Metadata.Namespace, o.Metadata.Name) }

func Describe(kind, namespace, name string) string {
	if namespace == "" {
		return kind + " " + name
	}
	return kind + " " + namespace + "/" + name
}

func Decode[T any](o Object) (T, error) {
	var fields T
	err := explainJSON(json.Unmarshal(o.json, &fields))
	switch {
	case err == nil:
		return fields, nil
	case o.at.File != "":
		return fields, diag.Unreadable(o.at, fmt.Sprintf("%s: %v", o, err), "")
	}
	return fields, fmt.Errorf("%s: %w", o, err)
}

func explainJSON(err error) error {
	var mismatch *json.UnmarshalTypeError
	switch {
	case !errors.As(err, &mismatch):
		return err
	case mismatch.Field == "":
		return fmt.Errorf("found %s where an object belongs", mismatch.Value)
	}
	return fmt.Errorf("%s has the wrong type: %s", strings.ToLower(mismatch.Field), mismatch.Value)
}

type Scalar string

func (s *Scalar) UnmarshalJSON(data []byte) error {
	if strings.ContainsRune(`"n{[`, rune(data[0])) {
		return json.Unmarshal(data, (*string)(s))
	}
	*s = Scalar(data)
	return nil
}

func (o Object) Field(path string) (string, error) {
	raw := json.RawMessage(o.json)
	for key := range strings.SplitSeq(path, ".") {
		var members map[string]json.RawMessage
		if json.Unmarshal(raw, &members) != nil {
			return "", fmt.Errorf("%s of %s cannot be read: what should hold %s is no object", path, o, key)
		}
		if raw = members[key]; raw == nil {
			return "", nil
		}
	}
	var value Scalar
	if json.Unmarshal(raw, &value) != nil {
		return "", fmt.Errorf("%s of %s is not text", path, o)
	}
	return string(value), nil
}

const (
	maxRetries = 10

	maxWaiting = time.Minute
)

func retryAfter(response *http.Response) (pause time.Duration, retry bool) {
	seconds, err := strconv.ParseInt(response.Header.Get("Retry-After"), 10, 32)
	busy := response.StatusCode == http.StatusTooManyRequests || response.StatusCode >= http.StatusInternalServerError
	return time.Duration(max(0, seconds)) * time.Second, busy && err == nil
}

func (c client) send(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	var waited time.Duration
	for retries := 0; ; retries++ {
		response, err := c.http.Do(request)
		if err != nil {
			return nil, err
		}
		pause, retry := retryAfter(response)
		if waited += pause; !retry || retries == maxRetries || waited > maxWaiting {
			return response, nil
		}
		_ = response.Body.Close()
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		request = request.Clone(ctx)
		if request.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
}
