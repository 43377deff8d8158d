package release_test

import (
	"testing"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/projecttest"
	"github.com/olmcompat/olmcompat/pkg/catalog"
)

func TestAPlaceholderOrRepeatedVersionStandsForTheNextPatch(t *testing.T) {
	p := projecttest.Small(t, "vars: {GIVEN: 2.0.0}\n", "1.1.0", "1.1.1", "1.2.0", "1.3.0-rc.1")
	project := p.Load()
	for stated, want := range map[string]string{
		"1.4.0": "1.4.0", "1.1.5": "1.1.5", "1.3.0-rc.2": "1.3.0-rc.2", "${GIVEN}": "2.0.0",
		"1.2.0": "1.2.1", "1.1.0": "1.1.2", "1.3.0-rc.1": "1.3.0", "0.0.1": "1.2.1", "${OTHER}": "1.2.1", "dev": "1.2.1",
	} {
		built := projecttest.Small(t, "", "1.0.0")
		built.Replace("bundles/1.0.0/manifests/csv.yaml", "version: 1.0.0", "version: "+stated)
		b, err := catalog.OpenUnreleased(built.Path("bundles/1.0.0"))
		p.Must(err)
		if got := b.Version(project.Matrix, project.Versions()).String(); got != want {
			t.Errorf("%s is taken for %s, want %s", stated, got, want)
		}
	}
}
