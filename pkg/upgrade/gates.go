package upgrade

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// Migrations says how far people have got with the migrations that gates ask of them.
type Migrations struct {
	// Done names those that are finished, in any letter case.
	Done []string
	// Unfinished may say, by a migration's name, what shows that it is not.
	Unfinished map[string]string
}

// IsDone reports whether a migration is finished.
func (m Migrations) IsDone(name string) bool {
	return slices.ContainsFunc(m.Done, func(done string) bool { return strings.EqualFold(done, name) })
}

// Migrate finishes a migration by hand. Nothing else about the installation changes.
type Migrate struct{ Name string }

func (m Migrate) after(_ *Assessor, s State) State {
	s.Migrations.Done = append(slices.Clip(s.Migrations.Done), m.Name)
	return s
}

func (Migrate) assess(a *Assessor, s State, result *Assessment) { a.assessInstalled(s, result) }

// assessGates adds a reason for each gate that an upgrade skips, and each migration that it has to wait for.
func (a *Assessor) assessGates(s State, to version.Version, result *Assessment) {
	if a.matrix == nil {
		return
	}
	from := s.Installed.Version
	for i := range a.matrix.Gates {
		if gate := &a.matrix.Gates[i]; gate.Forbids(from, to) {
			result.add(Gate, func() string {
				return withNote(fmt.Sprintf("%s accepts upgrades only from %s", to, gate.From), gate.Note)
			})
		}
	}
	for _, gate := range a.Unfinished(s, to) {
		result.add(Migration, func() string {
			text := withNote(fmt.Sprintf("%s needs the migration %s first", to, gate.Manual), gate.Note)
			if shown := s.Migrations.Unfinished[gate.Manual]; shown != "" {
				text += ", and " + shown
			}
			return text
		})
	}
}

// Unfinished returns the gates whose migrations someone has yet to finish before the upgrade to a release.
func (a *Assessor) Unfinished(s State, to version.Version) []matrix.Gate {
	if a.matrix == nil || s.Installed == nil {
		return nil
	}
	return slices.DeleteFunc(a.matrix.Migrations(s.Installed.Version, to), func(gate matrix.Gate) bool {
		return s.Migrations.IsDone(gate.Manual)
	})
}
