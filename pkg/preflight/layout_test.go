package preflight

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/pkg/platform"
)

func TestTextFromAnEarlierReleaseCountsTowardsThePackedSize(t *testing.T) {
	withLines := func(version string, count int) demo {
		random := rand.New(rand.NewPCG(1, 2))
		var text strings.Builder
		for range count {
			fmt.Fprintf(&text, "# %x%x\n", random.Uint64(), random.Uint64())
		}
		return newDemo(version).appendTo(crdFile, text.String())
	}
	checker, from, to := checkerOf(t, withLines("1.0.0", 30_000), withLines("2.0.0", 50_000))
	expectRefusal(t, checker.CheckInstall(from, platform.Platform{}), "")
	expectRefusal(t, checker.CheckInstall(to, platform.Platform{}), "install-refused [v0] its manifests take")
}
