package lint_test

import (
	"context"
	"fmt"

	"github.com/olmcompat/olmcompat/pkg/lint"
)

func ExampleRun() {
	opts := lint.Options{Catalog: "../../testdata/olm-answers/18-skiprange-only-two-heads"}
	report, err := lint.Run(context.Background(), opts)
	if err != nil {
		fmt.Println(err)
	}
	for _, f := range report.Findings {
		fmt.Println(f.Severity, f.Rule, f.Versions)
		fmt.Println(f.Hint)
	}
	// Output:
	// error multiple-heads [1.0.0 1.1.0]
	// add "replaces: demo.v1.0.0" to demo.v1.1.0
}
