package kube

import (
	"fmt"
	"strings"

	"github.com/olmcompat/olmcompat/internal/textutil"
)

func (k Kind) String() string {
	if k.Group == "" {
		return k.Name
	}
	return k.Name + "." + k.Group
}

// refuseMisspelt fails if the dump has an object that seems meant to be of a kind, but is spelt differently.
// To pass over it would hide a Subscription or a resource from the verdict.
func (d *Dump) refuseMisspelt(k Kind) error {
	for _, other := range d.kinds {
		if other == k || !textutil.IsNearlyEqual(other.String(), k.String()) {
			continue
		}
		// Two real kinds can have such names, as IPv4Pool and IPv6Pool do.
		if _, err := d.findDefinition(other); err != nil || strings.EqualFold(other.String(), k.String()) {
			const format = "its kind %s looks like a misspelling of %s; correct it, or add its own CRD to the dump"
			return d.byKind[other][0].Unreadable(fmt.Sprintf(format, other, k))
		}
	}
	return nil
}
