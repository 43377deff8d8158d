//go:build unix

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

// measurePage measures the support page of a long history, in which each release serves three minors.
func (b *bench) measurePage(ctx context.Context) error {
	const minors, maxSeconds, maxMegabytes = 300, 2, 150
	root := filepath.Join(b.scratch, "page")
	text := `schema: olmcompat/v1
package: gauge
bundles: bundles
image: registry.example.com/gauge:v{version}
channels: [stable, "stable-istio-{istio}"]
support:
`
	for i := range minors - 2 {
		text += fmt.Sprintf("- {istio: 1.%d..1.%d, operator: \"1.%[1]d\"}\n", i, i+2)
		if err := writeRelease(filepath.Join(root, "bundles"), fmt.Sprintf("1.%d.0", i)); err != nil {
			return err
		}
	}
	matrix := filepath.Join(root, "matrix.yaml")
	if err := os.WriteFile(matrix, []byte(text), 0o644); err != nil {
		return err
	}
	docs := b.ours("docs", matrix, "--format", "html")
	costs, err := b.measure(ctx, docs)
	if err != nil {
		return err
	}
	written, err := os.Stat(filepath.Join(docs.dir, stdoutFile))
	if err != nil {
		return err
	}
	met := costs[0].seconds < maxSeconds && costs[0].megabytes < maxMegabytes
	printHeader("Job", "olmcompat", "The page", "Target")
	fmt.Printf("| `docs --format html`, %d minors | %s | %.1f MB | under %d s and %d MB: %s |\n",
		minors, costs[0], float64(written.Size())/1e6, maxSeconds, maxMegabytes, metOrMissed(met))
	return nil
}
