package browser

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/olmcompat/olmcompat/internal/testenv"
)

const (
	example  = "../../compat/meshlens.yaml"
	postgres = "../../examples/postgres/compat/larder.yaml"
)

var command string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "olmcompat-browser")
	if err != nil {
		panic(err)
	}
	command = filepath.Join(dir, "olmcompat.exe")
	status := m.Run()
	_ = os.RemoveAll(dir)
	os.Exit(status)
}

var build = sync.OnceValue(func() error {
	output, err := exec.Command("go", "build", "-C", "../..", "-o", command, "./cmd/olmcompat").CombinedOutput()
	if err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
})

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// olmcompat runs the command and returns its output. Exit status 1 with some output is no failure,
// because that is how the command answers "no".
func olmcompat(t *testing.T, args ...string) string {
	t.Helper()
	must(t, build())
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), command, args...)
	cmd.Stderr = &stderr
	printed, err := cmd.Output()
	answeredNo := cmd.ProcessState.ExitCode() == 1 && len(printed) > 0
	if err != nil && !answeredNo {
		t.Fatalf("olmcompat %q: %v\n%s", args, err, &stderr)
	}
	return string(printed)
}

// realMatrix makes the matrix of an operator of the corpus, unless an earlier test has.
func realMatrix(t *testing.T, operator string, imports ...string) string {
	t.Helper()
	corpus := testenv.Corpus(t)
	file := filepath.Join(filepath.Dir(command), url.PathEscape(operator+strings.Join(imports, ""))+".yaml")
	if _, err := os.Stat(file); err == nil {
		return file
	}
	args := []string{"init", "--bundles", filepath.Join(corpus, operator, "bundles"), "-o", file}
	for _, name := range imports {
		args = append(args, "--import", filepath.Join(corpus, name))
	}
	olmcompat(t, args...)
	return file
}

func kiali(t *testing.T) string {
	return realMatrix(t, "kiali", "kiali/istio-support.2026.yaml", "istio/endoflife.md")
}

func sail(t *testing.T) string { return realMatrix(t, "sail") }

var everyMatrix = map[string]func(*testing.T) string{
	"example":  func(*testing.T) string { return example },
	"postgres": func(*testing.T) string { return postgres },
	"kiali":    kiali,
	"sail":     sail,
}

// pages holds the support page of each matrix. No test changes a matrix once it has its page.
var pages = map[string]string{}

// tab is the only tab of a browser that belongs to one test. Any message on its console fails that test.
type tab struct {
	*testing.T
	ctx context.Context
}

func newTab(t *testing.T) tab {
	t.Helper()
	path := testenv.Program(t, "chromium", "chromium-browser", "google-chrome")
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path),
		chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("hide-scrollbars", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	)
	ctx, cancelTimeout := context.WithTimeout(context.Background(), 5*time.Minute)
	ctx, stop := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() { closeTab(); stop(); cancelTimeout() })

	var mutex sync.Mutex
	var logged []string
	messages := chromedp.Console(ctx)
	go func() {
		for message, err := range messages {
			if err == nil {
				mutex.Lock()
				logged = append(logged, message.Text)
				mutex.Unlock()
			}
		}
	}()
	t.Cleanup(func() {
		mutex.Lock()
		defer mutex.Unlock()
		if len(logged) > 0 {
			t.Errorf("the console says %q", logged)
		}
	})
	return tab{t, ctx}
}

// open serves one document, and fails the test if the browser asks for another.
func (b tab) open(mediaType, content, fragment string) {
	b.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/":
			w.Header().Set("Content-Type", mediaType)
			fmt.Fprint(w, content)
		case "/favicon.ico":
			w.WriteHeader(http.StatusNoContent)
		default:
			b.Errorf("the page asked for %s", r.URL)
		}
	}))
	b.Cleanup(server.Close)
	b.do(chromedp.Navigate(server.URL + "/#" + fragment))
}

func (b tab) openPage(matrix, fragment string) {
	b.Helper()
	if pages[matrix] == "" {
		pages[matrix] = olmcompat(b.T, "docs", matrix, "--format", "html")
	}
	b.open("text/html", pages[matrix], fragment)
}

func (b tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	must(b.T, chromedp.Do(b.ctx, actions...))
}

// eval runs a script in the page, and returns the value of its last expression.
func eval[T any](b tab, script string) T {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	must(b.T, err)
	return value
}

func (b tab) text(selector string) string {
	b.Helper()
	return eval[string](b, fmt.Sprintf("document.querySelector(%q).textContent", selector))
}

// pick chooses in the picker's lists, given as pairs of an id and a value.
func (b tab) pick(pairs ...string) {
	b.Helper()
	for i := 0; i < len(pairs); i += 2 {
		value, err := json.Marshal(pairs[i+1])
		must(b.T, err)
		const script = `{ const list = document.getElementById(%q); list.value = %s;
		  list.dispatchEvent(new Event("change")); list.value }`
		got := eval[string](b, fmt.Sprintf(script, pairs[i], value))
		if got != pairs[i+1] {
			b.Fatalf("the list %s does not offer %q", pairs[i], pairs[i+1])
		}
	}
}

func (b tab) emulate(width, height int64, scheme string) {
	b.Helper()
	b.do(chromedp.EmulateViewport(width, height))
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	must(b.T, err)
}

func (b tab) screenshot(name string, take chromedp.Action[[]byte]) {
	b.Helper()
	if dir := os.Getenv("OLMCOMPAT_SCREENSHOTS"); dir != "" {
		png, err := chromedp.Run(b.ctx, take)
		must(b.T, err)
		must(b.T, os.WriteFile(filepath.Join(dir, name+".png"), png, 0o666))
	}
}
