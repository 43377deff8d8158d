package platform_test

import (
	"fmt"

	"github.com/olmcompat/olmcompat/pkg/platform"
)

func ExampleFromName() {
	p := platform.FromName("catalog-v4.16")
	fmt.Println(p.OpenShift, p.Kubernetes, p.NeedsBundleObjects())
	// Output: 4.16 1.29 true
}
