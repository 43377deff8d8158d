package upgrade

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// This file names the made-up APIs. Published releases and installed guards must agree on the names,
// so none may ever change its meaning. docs/reference/guard.md lists them.

// versionKind stands for a version of an axis, as in Istio1x27, and for a stream that is pinned beside it.
func versionKind(name string, v axis.Version, stream string) string {
	kind := strings.ToUpper(name[:1]) + spell(name[1:]) + spell(v.String())
	if !isDefault(stream) {
		kind += "With" + spell(stream)
	}
	return kind
}

// streamKind stands for a stream that a resource asks for.
func streamKind(stream string) string { return "Stream" + spell(stream) }

// afterKind is provided by every release of a later minor version, so that a marker can hold them all.
func afterKind(minor version.Minor) string { return "After" + spell(minor.String()) }

// A guard cannot know the names of future migrations. So its marker has a numbered kind for every migration
// there could be, and leaves out those of the finished ones. A name has several numbers, so that it is very
// unlikely that other names cover all of them.
const (
	migrationPrefix     = "Migration"
	migrationNumbers    = 64
	numbersPerMigration = 4
)

func migrationKind(number int) string { return fmt.Sprint(migrationPrefix, number) }

func migrationKinds(name string) []string {
	sum := sha256.Sum256([]byte(strings.ToLower(name)))
	kinds := make([]string, numbersPerMigration)
	for i := range kinds {
		kinds[i] = migrationKind(int(sum[i]) % migrationNumbers)
	}
	return kinds
}

// DescribeKinds lists a marker's kinds for a log, without the many that stand for migrations.
func DescribeKinds(kinds []string) string {
	isMigration := func(kind string) bool { return strings.HasPrefix(kind, migrationPrefix) }
	return strings.Join(slices.DeleteFunc(slices.Clone(kinds), isMigration), " ")
}

// spell writes text in letters and digits, and different texts differently. A dot becomes x.
func spell(text string) string {
	var spelt strings.Builder
	for _, c := range []byte(text) {
		isPlain := c >= '0' && c <= '9' || c >= 'a' && c <= 'z' && c != 'x'
		switch {
		case isPlain:
			spelt.WriteByte(c)
		case c == '.':
			spelt.WriteByte('x')
		default:
			fmt.Fprintf(&spelt, "Z%02x", c)
		}
	}
	return spelt.String()
}
