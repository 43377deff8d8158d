package streamsync_test

import (
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/blang/semver/v4"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/streamsync"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

func matrixOf(rows string) *matrix.Matrix {
	m, err := matrix.Parse(
		[]byte("schema: olmcompat/v1\npackage: demo\nbundles: .\nimage: registry.example.com/b:{version}\n"+rows),
		"demo.yaml",
	)
	if err != nil {
		log.Fatal(err)
	}
	return m
}

func ExampleSelect() {
	m := matrixOf(`
support:
  - {istio: "1.25..1.27", operator: "2.17+"}
streams:
  - {name: v2.4, operator: "2.5..2.17", istio: "1.22..1.24", images: {server: "registry.example.com/server:v2.4"}}
`)
	for _, release := range []string{"2.17.0", "2.18.0"} {
		answer, err := streamsync.Select(m, semver.MustParse(release), streamsync.Request{Version: "v2.4"})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(answer)
	}
	// Output:
	// v2.4
	//   server: registry.example.com/server:v2.4
	// retired: version "v2.4" is retired: operator 2.18.0 does not install it; use default (releases 2.5..2.17 install v2.4)
}

const patchStreams = `
selector:
  installsIstio: true
  kinds: [Istio, {name: IstioRevision, aliases: false}, {name: ZTunnel, istio: 1.24+}]
streams:
  - {name: v1.22-latest, retired: true}
  - {name: v1.23-latest, latest: 1.23}
  - {name: v1.24-latest, latest: 1.24}
  - {name: v1.25-latest, latest: 1.25}
  - {name: v1.23.4, operator: 1.0..1.1, istio: 1.23.4}
  - {name: v1.24.9, operator: 1.0+, istio: 1.24.9}
  - {name: v1.24.10, operator: 1.1+, istio: 1.24.10}
  - {name: v1.25.0-rc.1, operator: 1.2+, istio: ">=1.25.0-rc.1 <1.25.0-rc.5", maturity: alpha}
  - {name: v1.26.0, retired: true}
`

func TestStreamsOfIstioItself(t *testing.T) {
	m := matrixOf(patchStreams)
	for _, c := range []struct{ release, version, kind, istio, want string }{
		{"1.0.0", "", "", "", "v1.24.9"},
		{"1.2.0", "", "", "", "v1.24.10"},
		{"1.0.0", "v1.24-latest", "", "", "v1.24.9 (through v1.24-latest)"},
		{"1.1.0", "v1.24-latest", "", "", "v1.24.10 (through v1.24-latest)"},
		{"1.1.0", "v1.24-latest", "IstioRevision", "", "unknown"},
		{"1.1.0", "v1.23.4", "ZTunnel", "", "unknown"},
		{"1.1.0", "v1.22-latest", "", "", "retired"},
		{"1.1.0", "v1.22-latest", "IstioRevision", "", "unknown"},
		{"1.2.0", "v1.23-latest", "", "", "retired"},
		{"1.0.0", "v1.25-latest", "", "", "unknown"},
		{"1.0.0", "v1.26.0", "", "", "unknown"},
		{"1.1.0", "", "", "1.23", "v1.23.4"},
		{"1.2.0", "", "", "1.25", "v1.25.0-rc.1 (alpha)"},
		{"1.0.0", "", "", "1.25", "incompatible"},
		{"1.0.0", "", "", "1.26", "incompatible"},
	} {
		answer, err := streamsync.Select(
			m,
			semver.MustParse(c.release),
			streamsync.Request{Version: c.version, Kind: c.kind, With: map[string]string{"istio": c.istio}},
		)
		if err != nil || !strings.HasPrefix(answer.Summary(), c.want) {
			t.Errorf("%+v: got %s, %v", c, answer, err)
		}
	}
}

// Whatever a matrix says, its table is sound and every alternative resolves.
func FuzzSelect(f *testing.F) {
	f.Add(patchStreams, "v1.24.1", "1.24-distroless")
	f.Add(twoStreams, "v0.80", "1.28.1")
	f.Fuzz(func(t *testing.T, rows, name, istio string) {
		m, err := matrix.Parse([]byte("schema: olmcompat/v1\npackage: demo\nbundles: .\nimage: b\n"+rows), "demo.yaml")
		if err != nil {
			return
		}
		release := semver.MustParse("1.1.0")
		if err := streamsync.TableOf(m, release).Validate(); err != nil {
			t.Fatal(err)
		}
		with := map[string]string{"istio": istio}
		answer, err := streamsync.Select(m, release, streamsync.Request{Version: name, With: with})
		if err != nil || answer.Rejection == nil {
			return
		}
		for _, other := range answer.Alternatives {
			again, err := streamsync.Select(m, release, streamsync.Request{Version: other, With: with})
			if err != nil || again.Rejection != nil {
				t.Fatalf("the alternative %s gives %s, %v", other, again, err)
			}
		}
	})
}
