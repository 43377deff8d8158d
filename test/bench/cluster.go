//go:build unix

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Ten times the Subscriptions may take this many times as long.
const maxClusterGrowth = 12

// subscriber is a release that is installed from a channel.
type subscriber struct{ pkg, channel, bundle string }

// measureCluster measures whether a cluster is ready for the next OpenShift, against opm's reading of one catalog.
func (b *bench) measureCluster(ctx context.Context) error {
	catalogs := filepath.Join(b.corpus, "catalogs")
	today := filepath.Join(catalogs, "v4.20")
	packages, err := b.subscribersOf(ctx, today)
	if err != nil {
		return err
	}
	commands := []command{b.theirs("validate", today)}
	sizes := []int{100, 1_000}
	for _, size := range sizes {
		dump := filepath.Join(b.scratch, fmt.Sprintf("cluster-%d.json", size))
		if err := writeCluster(dump, packages, size); err != nil {
			return err
		}
		check := b.ours("check", "--from", dump, "--catalog", catalogs, "--to", "openshift=4.21", "--format", "json")
		check.dir += fmt.Sprint(size)
		check.allowFindings = true
		commands = append(commands, check)
	}
	costs, err := b.measure(ctx, commands...)
	if err != nil {
		return err
	}
	for i, size := range sizes {
		if err := checkJudged(commands[i+1], size); err != nil {
			return err
		}
	}
	opm, small, large := costs[0], costs[1], costs[2]
	growth := large.seconds / small.seconds
	printHeader("Job", "Cost", "Processor time", "Target")
	fmt.Printf("| `opm validate`, v4.20 | %s | %.2f s | |\n", opm, opm.processor)
	fmt.Printf("| `check --to openshift=4.21`, 100 Subscriptions | %s | %.2f s | less time and memory than opm: %s |\n",
		small, small.processor, metOrMissed(small.seconds < opm.seconds && small.megabytes < opm.megabytes))
	fmt.Printf("| The same, 1,000 Subscriptions | %s, %.1f times as long | %.2f s | at most %d times: %s |\n",
		large, growth, large.processor, maxClusterGrowth, metOrMissed(growth <= maxClusterGrowth))
	return nil
}

// subscribersOf returns the channel entries of each package in a catalog, as opm reads them.
func (b *bench) subscribersOf(ctx context.Context, catalog string) (packages [][]subscriber, err error) {
	render := b.theirs("render", catalog)
	if _, err := render.run(ctx); err != nil {
		return nil, err
	}
	// It is read as a stream, since a command's peak memory on Linux starts from that of the program which starts it.
	file, err := os.Open(filepath.Join(render.dir, stdoutFile))
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	for objects := json.NewDecoder(file); objects.More(); {
		var object struct {
			Schema, Package, Name string
			Entries               []struct{ Name string }
		}
		if err := objects.Decode(&object); err != nil {
			return nil, err
		}
		if object.Schema == "olm.package" { // opm prints each package before its channels.
			packages = append(packages, nil)
		}
		for i := 0; object.Schema == "olm.channel" && i < len(object.Entries); i++ {
			last := &packages[len(packages)-1]
			*last = append(*last, subscriber{object.Package, object.Name, object.Entries[i].Name})
		}
	}
	return packages, nil
}

// writeCluster writes a dump of an OpenShift 4.20. Its Subscriptions take the packages in turn, so that all are read.
func writeCluster(path string, packages [][]subscriber, size int) error {
	items := []string{
		`{"apiVersion": "config.openshift.io/v1", "kind": "ClusterVersion", "metadata": {"name": "version"},
		"status": {"desired": {"version": "4.20.1"}, "history": [{"state": "Completed", "version": "4.20.1"}]}}`,
	}
	for i := range size {
		entries := packages[i%len(packages)]
		s := entries[i/len(packages)%len(entries)]
		items = append(items, fmt.Sprintf(`{"apiVersion": "operators.coreos.com/v1alpha1", "kind": "Subscription",
			"metadata": {"name": %[2]q, "namespace": "team-%[1]d"},
			"spec": {"name": %[2]q, "channel": %[3]q, "source": "community", "sourceNamespace": "openshift-marketplace"},
			"status": {"installedCSV": %[4]q, "currentCSV": %[4]q, "state": "AtLatestKnown"}}`,
			i, s.pkg, s.channel, s.bundle))
	}
	list := `{"apiVersion": "v1", "kind": "List", "items": [` + strings.Join(items, ",\n") + "]}"
	return os.WriteFile(path, []byte(list), 0o644)
}

// checkJudged fails unless a check has answered for every Subscription, and has found what the next catalog lacks.
func checkJudged(check command, size int) error {
	data, err := os.ReadFile(filepath.Join(check.dir, stdoutFile))
	if err != nil {
		return err
	}
	var report struct{ Subscriptions []json.RawMessage }
	if err := json.Unmarshal(data, &report); err != nil {
		return err
	}
	if len(report.Subscriptions) != size || !bytes.Contains(data, []byte(`"package-gone"`)) {
		return fmt.Errorf("check has judged %d of %d Subscriptions, or finds no package that is gone",
			len(report.Subscriptions), size)
	}
	return nil
}
