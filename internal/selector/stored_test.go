package selector

import (
	"os"
	"testing"
)

func TestAStoredTableOpensWhole(t *testing.T) {
	data, err := os.ReadFile("../../testdata/formats/streams-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	table, err := Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	chosen, err := table.Resolve(Request{Version: "v1.2", Istio: "1.28.3"})
	if err != nil || len(table.Streams) != 3 || chosen.Images["server"] != "registry.example.com/meshlens:v1.2.0" {
		t.Errorf("got %+v, %v", chosen, err)
	}
}

func TestAStoredTableOfAnotherOperandOpensWhole(t *testing.T) {
	data, err := os.ReadFile("../../testdata/formats/streams-v2.json")
	if err != nil {
		t.Fatal(err)
	}
	table, err := Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	chosen, err := table.Recommend(Request{With: map[string]string{"pg": "18.1-alpine"}})
	if err != nil || len(table.Streams) != 4 || chosen.Images["postgres"] != "registry.example.com/postgres:18" {
		t.Errorf("got %+v, %v", chosen, err)
	}
}
