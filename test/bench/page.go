//go:build unix

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

// page measures the support page of a long history, in which each release serves three minors.
func (b *bench) page(ctx context.Context) error {
	const minors, maxSeconds, maxMegabytes = 300, 2, 150
	root := filepath.Join(b.scratch, "page")
	text := "schema: olmcompat/v1\npackage: gauge\nbundles: bundles\nimage: registry.example.com/gauge:v{version}\nchannels: [stable, \"stable-istio-{istio}\"]\nsupport:\n"
	for i := range minors - 2 {
		text += fmt.Sprintf("- {istio: 1.%d..1.%d, operator: \"1.%[1]d\"}\n", i, i+2)
		if err := writeRelease(filepath.Join(root, "bundles"), fmt.Sprintf("1.%d.0", i)); err != nil {
			return err
		}
	}
	matrix, dir := filepath.Join(root, "matrix.yaml"), filepath.Join(b.scratch, "ours")
	if err := os.WriteFile(matrix, []byte(text), 0o644); err != nil {
		return err
	}
	costs, err := b.measure(ctx, command{dir: dir, args: []string{b.olmcompat, "docs", matrix, "--format", "html"}})
	if err != nil {
		return err
	}
	written, err := os.Stat(filepath.Join(dir, stdoutFile))
	if err != nil {
		return err
	}
	fmt.Printf(
		"\n| Job | olmcompat | The page | Target |\n|---|---|---|---|\n| `docs --format html`, %d minors | %s | %.1f MB | under %d s and %d MB: %s |\n",
		minors,
		costs[0],
		float64(written.Size())/1e6,
		maxSeconds,
		maxMegabytes,
		verdict(costs[0].seconds < maxSeconds && costs[0].megabytes < maxMegabytes),
	)
	return nil
}
