package version_test

import (
	"fmt"
	"log"

	"github.com/olmcompat/olmcompat/pkg/version"
)

// A matrix counts a release candidate as part of its release, and OLM does not.
func Example() {
	inMatrix, err := version.ParseSet("2.0..2.4")
	if err != nil {
		log.Fatal(err)
	}
	inOLM, err := version.ParseOLMRange(">=2.0.0 <2.5.0")
	if err != nil {
		log.Fatal(err)
	}
	candidate, err := version.Parse("2.0.0-rc.1")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(inMatrix.Contains(candidate), inOLM.Contains(candidate))

	skipRange, _ := inMatrix.SkipRange()
	fmt.Println(skipRange)
	// Output:
	// true false
	// >=2.0.0-0 <2.5.0-0
}
