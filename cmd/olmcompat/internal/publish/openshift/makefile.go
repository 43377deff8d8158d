package openshift

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/publish/hub"
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

const (
	makefileName   = "Makefile"
	makefileFormat = "OPM ?= opm\n\n.PHONY: catalogs validate-catalogs\n\ncatalogs:\n%s\nvalidate-catalogs:\n%s"
	migrateFlag    = " --migrate-level bundle-object-to-csv-metadata"
	quotedWord     = `'[^']*'(?:\\''[^']*')*`
)

// generatedRecipe matches each line that [packageWriter.makefile] writes for a catalog.
var generatedRecipe = regexp.MustCompile(`(?m)^\t(?:mkdir -p|\$\(OPM\) validate|` +
	`\$\(OPM\) alpha render-template basic -o yaml(?:` + migrateFlag + `)? ` + quotedWord + ` >) ` +
	`'\.\./\.\./catalogs/[^']*'\n`)

// updateMakefile rewrites a Makefile that an earlier run wrote and nobody has edited. If there is none, it writes
// one only if create is set.
func (w *packageWriter) updateMakefile(create bool) error {
	path := filepath.Join(w.pkg.Folder, makefileName)
	data, err := hub.ReadIfPresent(path, fileio.MaxMatrixSize)
	saved, encoding := fileio.Decode(data)
	if err != nil || data == nil && !create || data != nil && !headerLine.Match(saved) {
		return err
	}
	body, want := withoutHeader(saved), w.makefile()
	isUntouched := bytes.Equal(generatedRecipe.ReplaceAll(body, nil), fmt.Appendf(nil, makefileFormat, "", ""))
	switch {
	case slices.EqualFunc(generatedRecipe.FindAll(body, -1), generatedRecipe.FindAll(want, -1), bytes.Equal):
		return nil
	case data == nil || isUntouched:
		return w.checkout.Write(path, encoding.Encode(withHeader(want, nil)))
	}
	w.warn(diag.RuleOutputConflict, diag.Position{File: path},
		"this was edited by hand, so it stays as it is, though it does not render the catalogs as ci.yaml maps them",
		"bring it up to date, or delete it")
	return nil
}

// makefile lets the hub's maintainers render the basic templates as they do for any package, with "make catalogs".
func (w *packageWriter) makefile() []byte {
	var render, validate strings.Builder
	for _, m := range w.settings.mappings {
		if m.kind != basicTemplate || m.text == nil && !w.exists(templatesFolder, m.template) {
			continue
		}
		for _, name := range m.catalogs {
			folder := "../../catalogs/" + name + "/" + w.folderName()
			migrate := ""
			if minor, _ := minorOf(name); usesCSVMetadata(minor) {
				migrate = migrateFlag
			}
			fmt.Fprintf(&render, "\tmkdir -p %s\n", quoteForMake(folder))
			fmt.Fprintf(&render, "\t$(OPM) alpha render-template basic -o yaml%s %s > %s\n",
				migrate, quoteForMake(templatesFolder+"/"+m.template), quoteForMake(folder+"/catalog.yaml"))
			fmt.Fprintf(&validate, "\t$(OPM) validate %s\n", quoteForMake(folder))
		}
	}
	return fmt.Appendf(nil, makefileFormat, &render, &validate)
}

// quoteForMake quotes text as one shell word in a Makefile's recipe.
func quoteForMake(text string) string {
	return "'" + strings.NewReplacer("'", `'\''`, "$", "$$", "\n", "").Replace(text) + "'"
}
