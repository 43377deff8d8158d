package yamljson

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestShape(t *testing.T) {
	for data, want := range map[string]string{
		`{ "a\"" : "x\\" , "b" : [ 1 , 1 , 2.5 , null ] }`: `{"a\"":"","b":[1,2.5,null]}`,
		`[{"k":"x"},{"k":1},{"k":"]"},[[],[]],{}]`:         `[{"k":""},{"k":1},[[]],{}]`,
		`{"k":"x","k":"y"}`:                                `{"k":"","k":""}`,
	} {
		if got := AppendShape(nil, []byte(data)); string(got) != want {
			t.Errorf("the shape of %s is %s, want %s", data, got, want)
		}
	}
}

// FuzzWalk checks that an indexed walk matches a plain one, and that Text and AppendShape match the library.
func FuzzWalk(f *testing.F) {
	long := `"` + strings.Repeat(`]\"`, indexedLength) + `"`
	for _, data := range []string{
		`{"a":[{"a":[{"b":` + long + `}],"b":"\u00e9"},{"b":"x"}],"\u0062":"\/"}`,
		`{"a":[{"b":"x"},{"b":"y"},{"b":1},{"b":true}]}`, ` {"A" : [ {"c":1.5} , "x" ] } `, `{"a":[{},{\"`,
	} {
		f.Add([]byte(data))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		shape := AppendShape(nil, data) // a catalog made in memory may hold anything
		if !json.Valid(data) {
			return
		}
		checkWalk(t, NewIndex(data, 4), First(bytes.TrimSpace(data)))
		if got, want := typeFault(shape), typeFault(data); got != want {
			t.Fatalf("%s has the fault %q, and its shape %s has %q", data, want, shape, got)
		}
	})
}

func typeFault(data []byte) string {
	type node struct {
		A []node
		B string
		C int
	}
	if err := json.Unmarshal(data, new(node)); err != nil {
		return err.Error()
	}
	return ""
}

func checkWalk(t *testing.T, index Index, data []byte) {
	t.Helper()
	var text string
	if _ = json.Unmarshal(data, &text); Text(data) != text {
		t.Fatalf("the text of %s is %q, want %q", data, Text(data), text)
	}
	got, want := slices.Collect(index.Items(data)), slices.Collect(Items(data))
	for _, value := range index.Fields(data) {
		got = append(got, value)
	}
	seen := map[string]bool{}
	for key, value := range Fields(data) {
		if found := Get(data, string(key)); !seen[string(key)] && !bytes.Equal(found, value) {
			t.Fatalf("%s of %s is %s, want %s", key, data, found, value)
		}
		want, seen[string(key)] = append(want, value), true
	}
	if !slices.EqualFunc(got, want, bytes.Equal) {
		t.Fatalf("the index cuts %s into %s, want %s", data, got, want)
	}
	for _, value := range got {
		checkWalk(t, index, value)
	}
}

func TestTextIsWhatTheStandardLibraryReads(t *testing.T) {
	parts := []string{"", "a", `\"`, `\\`, `\/`, `\n`, `\u00e9`, `\ud83d`, `\ude00`, "é", "\xff", "\xe2\x82"}
	for _, a := range parts {
		for _, b := range parts {
			for _, c := range parts {
				value := []byte(`"` + a + b + c + `"`)
				var want string
				if err := json.Unmarshal(value, &want); err != nil || Text(value) != want {
					t.Errorf("%s is %q, want %q (%v)", value, Text(value), want, err)
				}
			}
		}
	}
}

func TestEscapesAtEveryOffset(t *testing.T) {
	parts := []string{`"`, `\`, `\\`, "<", "&", "u003c", "a", "some plain words", "é", "\x01"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var text string
		for range random.IntN(16) {
			text += parts[random.IntN(len(parts))]
		}
		escaped, _ := json.Marshal(text)
		if got := First(slices.Concat(escaped, []byte(`,"another string"`))); !bytes.Equal(got, escaped) {
			t.Fatalf("got %s, want %s", got, escaped)
		}
		var want bytes.Buffer
		encoder := json.NewEncoder(&want)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(text)
		if got := UnescapeHTML(escaped); string(got)+"\n" != want.String() {
			t.Fatalf("got %s, want %s", got, &want)
		}
	}
}
