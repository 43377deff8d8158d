package browser

import (
	"testing"

	"github.com/chromedp/chromedp"
)

// collidingLabelsScript lists the upright labels that overlap another, and any that leave the picture.
const collidingLabelsScript = `{
  const edge = document.documentElement.getBoundingClientRect();
  const labels = [...document.querySelectorAll("text")].map((e) => ({ e, r: e.getBoundingClientRect(), upright: !e.hasAttribute("transform") }));
  const touch = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  labels.filter((a) => a.r.right > edge.right || a.r.bottom > edge.bottom || a.r.top < 0 ||
    labels.some((b) => a !== b && (a.upright || b.upright) && touch(a.r, b.r))).map((a) => a.e.textContent) }`

func TestGraphsHaveRoomForEveryLabel(t *testing.T) {
	for name, args := range map[string]func(*testing.T) []string{
		"example":      func(*testing.T) []string { return []string{example} },
		"kiali":        func(t *testing.T) []string { return []string{kiali(t)} },
		"kiali-stable": func(t *testing.T) []string { return []string{kiali(t), "--channel", "stable"} },
		"sail":         func(t *testing.T) []string { return []string{realMatrix(t, "sail")} },
	} {
		t.Run(name, func(t *testing.T) {
			b := newTab(t)
			b.open("image/svg+xml", olmcompat(t, append([]string{"graph", "--format", "svg"}, args(t)...)...), "")
			if n := eval[int](b, `document.querySelectorAll("circle").length`); n < 10 {
				t.Fatalf("only %d releases are drawn", n)
			}
			if labels := eval[[]string](b, collidingLabelsScript); len(labels) > 0 {
				t.Errorf("these labels collide or are cut off: %q", labels)
			}
			size := eval[[]int64](b, `["width", "height"].map((side) => +document.documentElement.getAttribute(side))`)
			for _, scheme := range []string{"light", "dark"} {
				b.emulate(size[0], size[1], scheme)
				b.screenshot("graph-"+name+"-"+scheme, chromedp.CaptureScreenshot())
			}
		})
	}
}
