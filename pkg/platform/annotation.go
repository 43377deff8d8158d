package platform

import (
	"strings"

	"github.com/olmcompat/olmcompat/pkg/version"
)

// VersionsAnnotation is the annotation by which a bundle limits itself to some OpenShift versions.
const VersionsAnnotation = "com.redhat.openshift.versions"

// ParseVersionsAnnotation reads the value of [VersionsAnnotation]. "v4.17" means
// 4.17 and later, "=v4.17" only that minor, and "v4.17-v4.20" a range.
func ParseVersionsAnnotation(annotation string) (version.Set, error) {
	text := strings.ReplaceAll(annotation, " ", "")
	if exact, ok := strings.CutPrefix(text, "="); ok {
		return version.ParseSet(exact)
	}
	if first, last, ok := strings.Cut(text, "-"); ok {
		return version.ParseSet(first + ".." + last)
	}
	if text == "" {
		return version.All(), nil
	}
	return version.ParseSet(strings.ReplaceAll(text, ",", "+,") + "+")
}
