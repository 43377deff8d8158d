package lint

import (
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
)

// CheckInMemory lets the tests lint hundreds of random catalogs without writing them to disk.
func CheckInMemory(c *fbc.Catalog) []diag.Finding {
	in := inputs{targets: []fbc.Target{{Catalog: c}}}
	return in.check()
}
