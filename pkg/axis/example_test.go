package axis_test

import (
	"fmt"
	"log"

	"github.com/olmcompat/olmcompat/pkg/axis"
)

// An axis's granularity decides which line a version belongs to.
func ExampleAxis_Line() {
	kafka := axis.Axis{Name: "kafka", Title: "Kafka", By: axis.Minor}
	postgres := axis.Axis{Name: "postgres", Title: "PostgreSQL", By: axis.Major}

	v, err := axis.Parse("16.4-bookworm")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(v, "is in line", postgres.Line(v))

	_, err = kafka.Parse("3")
	fmt.Println(err)
	// Output:
	// 16.4 is in line 16
	// "3" is not a Kafka version such as 1.24 or 1.24.3
}
