package openshift_test

import (
	"context"
	"fmt"
	"log"
	"path/filepath"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/openshift"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

func Example() {
	m, err := matrix.Load("../../../../../compat/meshlens.yaml")
	if err != nil {
		log.Fatal(err)
	}
	project, err := catalog.Load(context.Background(), m, catalog.LoadOptions{Thorough: true})
	if err != nil {
		log.Fatal(err)
	}
	report, err := openshift.Write(context.Background(), []*catalog.Project{project}, openshift.Options{
		Dir: "hub", Only: openshift.BundleStep, Operator: version.Minor{Major: 2, Minor: 1}.Set(), DryRun: true,
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, path := range report.Changed {
		fmt.Println(filepath.ToSlash(path))
	}
	// Output:
	// hub/operators/meshlens/2.1.0
	// hub/operators/meshlens/ci.yaml
}
