package streams

import (
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// AliasRange returns the range whose newest version an alias stands for: "1.24" for v1.24-latest, and "*" for
// latest or master. It returns "" for any other name.
func AliasRange(operand axis.Axis, name string) string {
	if name == "master" || name == "latest" {
		return "*"
	}
	if line, named := matrix.StreamLine(operand, name); named && matrix.IsLatestStream(name) {
		return line.String()
	}
	return ""
}

// Lines returns, in order, the lines of the operand that the named streams install. A line is a minor or a
// major version, by the axis's granularity. A prerelease counts only if its line also has an alias, which
// tells it from a development build.
func Lines(operand axis.Axis, values []string) []axis.Version {
	var lines []axis.Version
	for _, value := range values {
		_, numbered := matrix.StreamVersions(operand, value)
		v, _ := matrix.StreamRank(operand, value)
		line, _ := matrix.StreamLine(operand, value)
		if numbered && (!version.IsPrerelease(v) || slices.Contains(values, "v"+line.String()+matrix.LatestSuffix)) {
			lines = append(lines, line)
		}
	}
	return axis.Sorted(lines)
}

// ParseName returns what the name of an installer's stream implies. For a version, that is the versions that
// it installs and, for a prerelease, its maturity. For an alias, it is only latest, as [AliasRange] gives it.
func ParseName(operand axis.Axis, name string) (versions, latest, maturity string) {
	if _, numbered := matrix.StreamVersions(operand, name); !numbered {
		return "", AliasRange(operand, name), ""
	}
	v, _ := matrix.StreamRank(operand, name)
	if len(v.Pre) > 0 &&
		slices.Contains([]string{"alpha", "beta", "rc"}, v.Pre[0].VersionStr) {
		maturity = v.Pre[0].VersionStr
	}
	return strings.TrimPrefix(name, "v"), "", maturity
}
