package platform

import (
	"fmt"
	"strings"
	"testing"
)

func TestANameTellsPlatformAndForm(t *testing.T) {
	for name, want := range map[string]string{
		"v4.16": "4.16 1.29 true", "catalog-v4.16": "4.16 1.29 true", "OCP_4.16": "4.16 1.29 true", "V4.16.1": "4.16 1.29 true",
		"4.17": "4.17 1.30 false", "v4.22": "4.22 1.35 false", "v5.0": "5.0 1.36 false", "catalog-v5.1": "5.1 1.37 false",
		"k8s-1.30": "0.0 0.0 false", "my-operator-4.2.0": "0.0 0.0 false", "production": "0.0 0.0 false", "": "0.0 0.0 false",
	} {
		target := FromName(name)
		if got := fmt.Sprint(target.OpenShift, target.Kubernetes.Minor(), target.NeedsBundleObjects()); got != want {
			t.Errorf("%q: got %s, want %s", name, got, want)
		}
	}
}

func TestChoose(t *testing.T) {
	itself := func(name string) string { return name }
	names := []string{"v4.9", "catalog-v4.20", "v4.16", "k8s"}
	for name, want := range map[string]string{"": "catalog-v4.20", "v4.16": "v4.16", "4.16": "v4.16", "4.20": "catalog-v4.20", "k8s": "k8s"} {
		if got, err := Choose(names, itself, name); got != want || err != nil {
			t.Errorf("%q: got %s, %v, want %s", name, got, err, want)
		}
	}
	if _, err := Choose(names, itself, "v4.2"); err == nil || !strings.Contains(err.Error(), "v4.9, catalog-v4.20") {
		t.Errorf("got %v", err)
	}
	if _, err := Choose([]string{""}, itself, "v4.2"); err == nil || !strings.Contains(err.Error(), "nor any other") {
		t.Errorf("got %v", err)
	}
}
