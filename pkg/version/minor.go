package version

import (
	"cmp"
	"fmt"
)

// Minor is a minor version such as 1.24. It stands for all of its patches.
type Minor struct{ Major, Minor uint64 }

// MinorOf returns the minor version that v belongs to.
func MinorOf(v Version) Minor { return Minor{v.Major, v.Minor} }

// ParseMinor reads "1.24", or any patch of that minor version, such as "v1.24.3-distroless".
func ParseMinor(text string) (Minor, error) {
	v, err := Parse(text)
	return MinorOf(v), err
}

// String writes the minor version as "1.24".
func (m Minor) String() string { return fmt.Sprintf("%d.%d", m.Major, m.Minor) }

// Compare orders minor versions by number, so 1.30 follows 1.4.
func (m Minor) Compare(o Minor) int {
	return cmp.Or(cmp.Compare(m.Major, o.Major), cmp.Compare(m.Minor, o.Minor))
}

// MarshalText makes a minor version a string in JSON. As a number, 1.30 would be read as 1.3.
func (m Minor) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText accepts the same texts as [ParseMinor].
func (m *Minor) UnmarshalText(text []byte) (err error) {
	*m, err = ParseMinor(string(text))
	return err
}

// Set returns all patches of the minor version, with their prereleases.
func (m Minor) Set() Set {
	return partialVersion{version: Version{Major: m.Major, Minor: m.Minor}, precision: 2}.set()
}
