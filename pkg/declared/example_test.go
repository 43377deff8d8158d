package declared_test

import (
	"fmt"
	"log"

	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/declared"
	"github.com/olmcompat/olmcompat/pkg/matrix"
)

func ExampleRead() {
	m, err := matrix.Parse([]byte(header+`supportFrom: [{kafka: "env:KAFKA_IMAGES"}]`), "demo.yaml")
	if err != nil {
		log.Fatal(err)
	}
	b := newBundle("1.0.0", fixture{env: map[string]string{
		"KAFKA_IMAGES": "3.8.1=example.com/kafka:old\n3.9.0=example.com/kafka:new",
	}})
	readings, problems := declared.Read(m, []*bundle.Bundle{b}, nil)
	fmt.Println(readings[0].Release, "installs", readings[0].Versions, problems)
	// Output: 1.0.0 installs 3.8.1, 3.9.0 []
}
