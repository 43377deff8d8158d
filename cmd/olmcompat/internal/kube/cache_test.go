package kube

import (
	"fmt"
	"net/http"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func sendEvent(w http.ResponseWriter, eventType, object string) {
	fmt.Fprintf(w, `{"type": %q, "object": %s}`+"\n", eventType, object)
	_ = http.NewResponseController(w).Flush()
}

// awaitList lists after each change, until the names or the error contain a text.
func awaitList(t *testing.T, cache *Cache, filter Filter, want string) {
	t.Helper()
	for {
		objects, err := cache.List(t.Context(), deploymentKind, filter)
		got := fmt.Sprintf("[%s] %v", names(objects), err)
		if strings.Contains(got, want) {
			return
		}
		select {
		case <-cache.Changed:
		case <-time.After(time.Minute):
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}

func TestACacheResumesAWatchWithoutListingAgain(t *testing.T) {
	var lists, watches atomic.Int32
	client := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !r.URL.Query().Has("watch"):
			lists.Add(1)
			fmt.Fprint(w, page("", deployment("a", "")))
		case watches.Add(1) == 1:
			sendEvent(w, "ADDED", deployment("b", ""))
		default:
			sendEvent(w, "DELETED", deployment("a", ""))
			<-r.Context().Done()
		}
	})
	awaitList(t, NewCache(t.Context(), client), Filter{}, "[b] <nil>")
	if lists.Load() != 1 {
		t.Errorf("it listed %d times", lists.Load())
	}
}

func TestACacheThatLosesItsWatchDoesNotServeOldObjects(t *testing.T) {
	for name, fail := range map[string]func(http.ResponseWriter){
		"forbidden":    func(w http.ResponseWriter) { refuse(w, http.StatusForbidden, "Forbidden") },
		"busy":         func(w http.ResponseWriter) { refuse(w, http.StatusTooManyRequests, "TooManyRequests") },
		"login page":   func(w http.ResponseWriter) { w.Header().Set("Content-Type", "text/html") },
		"empty object": func(w http.ResponseWriter) { fmt.Fprint(w, "{}") },
		"nothing":      func(http.ResponseWriter) {},
		"other kind": func(w http.ResponseWriter) {
			sendEvent(w, "ADDED", `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}}`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var lists, watches atomic.Int32
			broken := make(chan struct{})
			client := serve(t, func(w http.ResponseWriter, r *http.Request) {
				isWatch := r.URL.Query().Has("watch")
				switch {
				case !isWatch && lists.Add(1) == 1:
					fmt.Fprint(w, page("", deployment("a", "")))
				case !isWatch:
					refuse(w, http.StatusForbidden, "Forbidden")
				case watches.Add(1) == 1:
					sendEvent(w, "MODIFIED", deployment("a", ""))
					select {
					case <-broken:
					case <-r.Context().Done():
					}
				default:
					fail(w)
				}
			})
			cache := NewCache(t.Context(), client)
			awaitList(t, cache, Filter{}, "[a] <nil>")
			close(broken)
			awaitList(t, cache, Filter{}, "[] Forbidden")
		})
	}
}

func TestACacheStaysSmallAmongManyDeployments(t *testing.T) {
	const total, maxGrowth = 5000, 8 << 20 // together they take 20 MB as JSON
	liveHeap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	padding := fmt.Sprintf(`"padding": %q`, strings.Repeat("x", 4000))
	var peak atomic.Int64
	client := serve(t, func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		if query.Has("watch") {
			sendEvent(w, "ADDED", deployment("other", padding))
			<-r.Context().Done()
			return
		}
		first, _ := strconv.Atoi(query.Get("continue"))
		limit, _ := strconv.Atoi(query.Get("limit"))
		next := strconv.Itoa(first + limit)
		if limit == 0 || first+limit >= total {
			limit, next = total-first, ""
		}
		var items []string
		for i := range limit {
			items = append(items, deployment(fmt.Sprint("web-", first+i), padding))
		}
		if next == "" {
			peak.Store(liveHeap())
		}
		fmt.Fprint(w, page(next, items...))
	})
	before := liveHeap()
	last := Filter{Keep: func(o Object) bool { return o.Metadata.Name == "web-4999" }}
	awaitList(t, NewCache(t.Context(), client), last, "[web-4999] <nil>")
	if growth := max(peak.Load(), liveHeap()) - before; growth > maxGrowth {
		t.Errorf("the heap grew by %d bytes", growth)
	}
}
