package kube

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
)

// relistPause delays the news that a watch has failed, so that a server which ends every watch at
// once is not flooded with lists.
const relistPause = time.Second

var errWatchEnded = errors.New("the API server ended the watch")

// watchedList keeps one filtered list up to date, until its watch fails. It is both the source and
// the store of a client-go reflector.
type watchedList struct {
	client   *Client
	resource apiResource
	filter   Filter
	changed  chan<- struct{}

	// stop ends the watch for an owner that has lost interest.
	stop context.CancelFunc
	// running ends when the list is stopped or fails, and fail ends it with a cause.
	running context.Context
	fail    context.CancelCauseFunc

	mutex sync.Mutex
	// watching is closed while a watch is open. It is replaced while a watch is being resumed.
	watching chan struct{}
	// objects holds the objects that the filter keeps, by their description.
	objects map[string]Object
}

func startWatchedList(ctx context.Context, c *Client, r apiResource, f Filter, changed chan<- struct{}) *watchedList {
	l := &watchedList{client: c, resource: r, filter: f, changed: changed, watching: make(chan struct{})}
	ctx, l.stop = context.WithCancel(ctx)
	l.running, l.fail = context.WithCancelCause(ctx)
	go func() {
		l.fail(l.listAndWatch())
		select {
		case <-time.After(relistPause):
			l.notify()
		case <-ctx.Done():
		}
	}()
	return l
}

// listAndWatch runs a reflector until it would have to list again, and returns why it ended.
func (l *watchedList) listAndWatch() (err error) {
	defer func() {
		// A panic in a filter must not end the program, and no caller can recover it from this goroutine.
		if failure := recover(); failure != nil {
			err = fmt.Errorf("watching %s objects failed: %v", l.resource.kind.Name, failure)
		}
	}()
	source := &cache.ListWatch{ListWithContextFunc: l.list, WatchFuncWithContext: l.watch}
	// A streaming list would collect every object before the filter sees any.
	withoutStreaming := cache.ToListWatcherWithWatchListSemantics(source, l)
	reflector := cache.NewReflectorWithOptions(withoutStreaming, nil, l, cache.ReflectorOptions{})
	if err := reflector.ListAndWatchWithContext(l.running); err != nil {
		return err
	}
	return errWatchEnded
}

// IsWatchListSemanticsUnSupported tells the reflector to use an ordinary list.
func (*watchedList) IsWatchListSemanticsUnSupported() bool { return true }

// read returns the objects in the order of their names, as soon as a watch is open.
func (l *watchedList) read(ctx context.Context) ([]Object, error) {
	l.mutex.Lock()
	watching := l.watching
	l.mutex.Unlock()
	select {
	case <-watching:
	case <-l.running.Done():
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if err := context.Cause(l.running); err != nil {
		return nil, err
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	var objects []Object
	for _, key := range slices.Sorted(maps.Keys(l.objects)) {
		objects = append(objects, l.objects[key])
	}
	return objects, nil
}

// list gives the reflector its first list, already filtered. It ignores the reflector's options,
// which ask for resourceVersion 0: the server may answer that with stale objects, and without pages.
func (l *watchedList) list(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
	kept, err := l.client.list(ctx, l.resource, l.filter)
	if err != nil {
		l.fail(err)
		return nil, err
	}
	list := &metav1.List{ListMeta: metav1.ListMeta{ResourceVersion: kept.resourceVersion}}
	for _, o := range kept.objects {
		list.Items = append(list.Items, runtime.RawExtension{Raw: o.json})
	}
	return list, nil
}

// watch opens the first watch for the reflector, or resumes one that the server has ended.
// Any failure ends the list, where the reflector would retry some of them for ever.
func (l *watchedList) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	opened := l.beginWatch()
	deadline := time.AfterFunc(requestTimeout, func() { l.fail(errors.New("the API server does not answer a watch")) })
	defer deadline.Stop()
	w, err := l.client.watcher.Resource(l.resource.gvr).Namespace(l.filter.Namespace).Watch(ctx, options)
	if _, isStream := w.(*watch.StreamWatcher); err == nil && !isStream {
		err = errWatchEnded // client-go returns an empty watch if every attempt lost its connection
	}
	if err != nil {
		l.fail(err)
		return nil, err
	}
	close(opened)
	return w, nil
}

// beginWatch makes readers wait, and returns the channel to close once the watch is open.
func (l *watchedList) beginWatch() chan struct{} {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	select {
	case <-l.watching:
		l.watching = make(chan struct{})
		l.notify() // the watch may have ended because the server was upgraded
	default:
	}
	return l.watching
}

func (l *watchedList) notify() {
	select {
	case l.changed <- struct{}{}:
	default:
	}
}

// Replace implements [cache.ReflectorStore], for the items that list returned.
func (l *watchedList) Replace(items []any, _ string) error {
	objects := map[string]Object{}
	for _, item := range items {
		o, err := parseObject(item.(*runtime.Unknown).Raw)
		if err != nil {
			return err
		}
		objects[o.String()] = o
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.objects = objects
	return nil
}

// Add implements [cache.ReflectorStore].
func (l *watchedList) Add(item any) error { return l.apply(item.(runtime.Object), true) }

// Update implements [cache.ReflectorStore].
func (l *watchedList) Update(item any) error { return l.apply(item.(runtime.Object), true) }

// Delete implements [cache.ReflectorStore].
func (l *watchedList) Delete(item any) error { return l.apply(item.(runtime.Object), false) }

// Resync implements [cache.ReflectorStore].
func (*watchedList) Resync() error { return nil }

// apply records a watch event. It reports a change only in what the filter keeps or kept.
func (l *watchedList) apply(item runtime.Object, exists bool) error {
	o, err := l.resource.parseItem(item, l.filter)
	if err != nil {
		l.fail(err) // the reflector would only log it
		return err
	}
	keep := exists && l.filter.keeps(o)
	l.mutex.Lock()
	defer l.mutex.Unlock()
	old, wasKept := l.objects[o.String()]
	if keep {
		l.objects[o.String()] = o
	} else {
		delete(l.objects, o.String())
	}
	if keep != wasKept || keep && !bytes.Equal(old.json, o.json) {
		l.notify()
	}
	return nil
}
