package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"
)

const (
	// watchLength has the server end each watch, so that a dead connection shows as one that does not.
	watchLength = 10 * time.Minute
	// watchPause keeps a server that ends every watch at once from being flooded.
	watchPause = time.Second
)

// Mirror is a [Store] that lists once and then watches, for as long as it is
// asked for the same again. It is for one goroutine.
type Mirror struct {
	*Live
	// Changed gets a value when an answer may no longer hold.
	Changed chan struct{}
	// lifetime ends every watch.
	lifetime context.Context
	feeds    map[feedKey]*feed
}

type feedKey struct {
	kind               Kind
	namespace, purpose string
}

// NewMirror watches until the context ends.
func NewMirror(lifetime context.Context, l *Live) *Mirror {
	return &Mirror{Live: l, Changed: make(chan struct{}, 1), lifetime: lifetime, feeds: map[feedKey]*feed{}}
}

// List implements [Store]. It fails if it cannot watch, as the answer would then go stale unnoticed.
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
		// Its CRD may come later, or have other versions by now.
		m.versions = nil
		delete(m.groups, k.Group)
		return nil, err
	}
	unhurried := *m.http
	unhurried.Timeout = 0
	f := &feed{
		client:          client{&unhurried, m.server},
		endpoint:        e,
		only:            only,
		changed:         m.Changed,
		resourceVersion: resourceVersion,
		objects:         map[string]Object{},
	}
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

// Sweep stops watching what has not been listed since the last call.
func (m *Mirror) Sweep() {
	for key, f := range m.feeds {
		if !f.wanted {
			f.stop()
			delete(m.feeds, key)
		}
		f.wanted = false
	}
}

// feed keeps one list current.
type feed struct {
	client
	endpoint        endpoint
	only            Filter
	changed         chan<- struct{}
	stop            context.CancelFunc
	wanted          bool
	resourceVersion string

	mutex sync.Mutex
	// objects is nil once the watch has failed.
	objects map[string]Object
}

func (f *feed) read() (objects []Object, current bool) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.wanted = true
	return slices.SortedFunc(
		maps.Values(f.objects),
		func(a, b Object) int { return cmp.Compare(a.String(), b.String()) },
	), f.objects != nil
}

// start returns once the server has accepted the watch.
func (f *feed) start(ctx, lifetime context.Context) (err error) {
	lifetime, f.stop = context.WithCancel(lifetime)
	first := make(chan error, 1)
	go func() {
		defer f.stop()
		for opened := first; f.watch(lifetime, opened); opened = make(chan error, 1) {
			f.announce(lifetime) // the server may be a newer one now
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

// watch reports whether the server ended it in good order, so that it can be resumed.
func (f *feed) watch(ctx context.Context, opened chan<- error) bool {
	ctx, cancel := context.WithTimeout(ctx, watchLength+time.Minute)
	defer cancel()
	target := f.collection(f.endpoint, f.only.Namespace)
	target.RawQuery = url.Values{
		"watch": {
			"true",
		},
		"allowWatchBookmarks": {"true"},
		"resourceVersion":     {f.resourceVersion},
		"timeoutSeconds":      {fmt.Sprint(watchLength.Seconds())},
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
