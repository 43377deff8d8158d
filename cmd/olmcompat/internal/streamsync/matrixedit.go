package streamsync

import (
	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/matrixedit"
	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/bundle"
	"github.com/olmcompat/olmcompat/pkg/catalog"
	"github.com/olmcompat/olmcompat/pkg/declared"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/streams"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// matrixEdit is a change to the matrix's file.
type matrixEdit struct {
	// project has the edited matrix.
	project  *catalog.Project
	changes  []fileio.FileChange
	warnings []diag.Finding
}

// editMatrix writes the listings' streams into the matrix, and then the support rows that some bundles ask for.
func editMatrix(p *catalog.Project, toRead []*bundle.Bundle, listings ...streams.Listing) (matrixEdit, error) {
	if len(listings) == 0 && len(p.Matrix.SupportFrom) == 0 {
		return matrixEdit{project: p}, nil
	}
	file := p.Matrix.File
	before, err := fileio.ReadFile(file, fileio.MaxMatrixSize)
	if err != nil {
		return matrixEdit{}, err
	}
	after, m, err := matrixedit.Edit(before, file, p.Versions(), listings...)
	if err != nil {
		return matrixEdit{}, err
	}
	readings, problems := declared.ReadAmong(m, toRead, p.Bundles(), p.Published)
	if diag.HasErrors(problems) {
		return matrixEdit{}, &diag.InputError{Findings: problems}
	}
	if after, m, err = matrixedit.EditSupport(after, file, p.Versions(), readings); err != nil {
		return matrixEdit{}, err
	}
	m.Selector.AddEnum = p.Matrix.Selector.AddEnum // A flag may have set it.
	project := *p
	project.Matrix = m
	return matrixEdit{
		project:  &project,
		changes:  fileio.WithoutUnchanged([]fileio.FileChange{{Path: file, Before: before, After: after}}),
		warnings: append(problems, matrixedit.NewStreamWarnings(p.Matrix, m)...),
	}, nil
}

func (e matrixEdit) addTo(u *Update) {
	u.Changes = append(e.changes, u.Changes...)
	u.Warnings = append(u.Warnings, e.warnings...)
}

// withTables returns the update that makes the edit, and regenerates the tables for a release.
func (e matrixEdit) withTables(release version.Version) (*Update, error) {
	update, err := SyncTables(e.project, release)
	if err != nil {
		return nil, err
	}
	e.addTo(update)
	return update, nil
}
