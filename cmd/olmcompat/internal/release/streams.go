package release

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/matrixedit"
	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/internal/yamledit"
	"github.com/olmcompat/olmcompat/pkg/axis"
	"github.com/olmcompat/olmcompat/pkg/matrix"
	"github.com/olmcompat/olmcompat/pkg/version"
)

// forkDefaultStream adds the stream [Options.Fork], which goes on installing what the last full release
// installed by default.
func (e *editor) forkDefaultStream() error {
	if e.Fork == "" {
		return nil
	}
	if _, exists := e.m.StreamOf(e.Version, e.Fork); exists {
		return fmt.Errorf("cannot fork %s: %s has a stream of that name already", e.Fork, e.Version)
	}
	if e.upgradeFrom == nil {
		return errors.New("there is no previous release to fork a stream from")
	}
	origin, _ := e.m.StreamOf(e.upgradeFrom.Version, "")
	if origin.Name == matrix.DefaultStream {
		var err error
		if origin.Images, err = e.defaultImages(); err != nil {
			return err
		}
	}
	e.addStream(e.Fork, origin.Operand, origin.Images)
	return nil
}

// addStream adds the row of a stream that works with the given versions of the operand.
func (e *editor) addStream(name string, operand version.Set, images map[string]string) {
	row := slices.Concat(textPair("name", name), e.versionsPair("operator", e.newRowReleases()))
	if !operand.IsEmpty() {
		row = append(row, axisPair(e.axis, e.axis.Name, operand)...)
	}
	if len(images) > 0 {
		row = append(row, yamledit.String("images"), matrixedit.ImagesNode(images))
	} else if len(pinnedImages(e.m)) > 0 || name == e.Fork {
		e.warn(e.m.PositionOf("streams"),
			fmt.Sprintf("the images of stream %s cannot be worked out", name),
			"add them to its row, then run 'olmcompat sync' and 'olmcompat generate'")
	}
	e.insertRow("streams", row...)
}

// addInstalled adds a stream that installs one version of the operand. It returns the versions to add to
// the support rows, which are the whole line of that version.
func (e *editor) addInstalled(set version.Set) (version.Set, error) {
	if patch, single := set.Single(); single {
		return e.newestLine(set).Set(), e.addInstalledStream(patch.String(), set)
	}
	if line, err := e.axis.Parse(e.axis.Describe(set)); err == nil && e.hasLineStreams() {
		return e.newestLine(set).Set(), e.addInstalledStream(line.String(), set)
	}
	if e.axis.Installs || e.m.Selector.InstallsOperand {
		return set, fmt.Errorf(
			"%s installs %s itself, so the %[2]s to add must be one version, named as its streams are, not %s",
			e.m.Package, e.axis.Title, e.axis.Describe(set))
	}
	return set, nil
}

// hasLineStreams reports whether some stream is named for a whole line, such as v1.24, and not for a patch.
func (e *editor) hasLineStreams() bool {
	return slices.ContainsFunc(e.m.Streams, func(s matrix.Stream) bool {
		versions, numbered := matrix.StreamVersions(e.axis, s.Name)
		_, isPatch := versions.Single()
		return numbered && !isPatch && !s.IsAlias()
	})
}

// streamPrefix returns what comes before the version in a new stream's name: "v", unless no existing stream has that.
func (e *editor) streamPrefix() string {
	usesV := slices.ContainsFunc(e.m.Streams, func(s matrix.Stream) bool { return strings.HasPrefix(s.Name, "v") })
	if len(e.m.Streams) > 0 && !usesV {
		return ""
	}
	return "v"
}

// addInstalledStream adds a stream named for a version.
func (e *editor) addInstalledStream(number string, set version.Set) error {
	prefix := e.streamPrefix()
	name := prefix + number
	if _, exists := e.m.StreamOf(e.Version, name); exists {
		return fmt.Errorf("cannot add %s %s: %s has a stream %s already", e.axis.Title, number, e.Version, name)
	}
	images, err := e.newStreamImages("v", number)
	if err != nil {
		return err
	}
	e.addStream(name, set, images)
	e.updateLatestAlias(prefix, e.newestLine(set))
	return nil
}

// updateLatestAlias makes sure that a line has a -latest alias which follows its newest patch. It does
// nothing in a matrix that has no such aliases.
func (e *editor) updateLatestAlias(prefix string, line axis.Version) {
	if !slices.ContainsFunc(e.m.Streams, func(s matrix.Stream) bool { return matrix.IsLatestStream(s.Name) }) {
		return
	}
	name := prefix + line.String() + matrix.LatestSuffix
	row := slices.Concat(
		textPair("name", name),
		e.versionsPair("operator", e.newRowReleases()),
		axisPair(e.axis, "latest", line.Set()),
	)
	if i := e.streamIndex(name); i >= 0 {
		alias := e.m.Streams[i]
		if alias.Ref == "" {
			return // It already follows the newest patch.
		}
		// The alias names a fixed stream, and earlier releases must keep that. So its row ends, and the
		// new row takes over.
		if alias.Default.Contains(e.Version) {
			row = append(row, e.versionsPair("default", e.newRowReleases())...)
		}
		e.removeRows("streams", e.endStream(i))
	}
	e.insertRow("streams", row...)
}

// streamIndex returns the index of the row that gives the release the named stream, or -1.
func (e *editor) streamIndex(name string) int {
	return slices.IndexFunc(e.m.Streams, func(s matrix.Stream) bool {
		return s.Name == name && s.Operator.Contains(e.Version)
	})
}

func (e *editor) unknownStreamError(verb, name string) error {
	var names []string
	for _, s := range e.m.StreamsOf(e.Version) {
		names = append(names, s.Name)
	}
	if meant := textutil.Closest(name, names); meant != "" {
		return fmt.Errorf("cannot %s %s, which is not a stream of %s; did you mean %q?", verb, name, e.Version, meant)
	}
	return fmt.Errorf("cannot %s %s, which is not a stream of %s; it has %q", verb, name, e.Version, names)
}

// moveDefault makes [Options.Default] the default stream from this release on.
func (e *editor) moveDefault() error {
	if e.Default == "" {
		return nil
	}
	chosen := e.streamIndex(e.Default)
	if chosen < 0 {
		return e.unknownStreamError("default to", e.Default)
	}
	if e.m.Streams[chosen].Default.Contains(e.Version) {
		return nil
	}
	for i := range e.m.Streams {
		e.endDefault(i)
	}
	e.addRelease(e.rowNode("streams", chosen), "default", e.m.Streams[chosen].Default)
	return nil
}

// endDefault stops stream i from being the default in this release and future ones.
func (e *editor) endDefault(i int) {
	releases := e.m.Streams[i].Default
	if releases.Intersect(e.scope).IsEmpty() {
		return
	}
	row := e.rowNode("streams", i)
	if !e.removeRelease(row, "default", releases) {
		yamledit.Delete(row, "default")
	}
}

func (e *editor) retire(name string) error {
	if e.streamIndex(name) < 0 {
		return e.unknownStreamError("retire", name)
	}
	return e.retireAll(func(s matrix.Stream) bool { return s.Name == name })
}

// dropRetired ends the support for the line that a retired stream installed, unless another stream installs that.
func (e *editor) dropRetired(name string) error {
	retired, _ := e.project.Matrix.StreamOf(e.sourceVersion, name)
	lines := e.axis.BoundaryLines(retired.Operand)
	if _, isDeclared := e.readingOf(e.axis); isDeclared || !e.versionsAreStreams() || len(lines) != 1 {
		return nil
	}
	if !slices.ContainsFunc(
		e.m.StreamsOf(e.Version),
		func(s matrix.Stream) bool { return lines[0].Set().Overlaps(s.Operand) },
	) {
		e.dropSupport(lines[0].Set())
	}
	return nil
}

// retireAll retires those of the release's streams that match. An alias needs no edit when its target
// is retired, because an alias without a target does not count as shipped.
func (e *editor) retireAll(matches func(matrix.Stream) bool) error {
	var emptied []*yaml.Node
	defaultStream, _ := e.m.StreamOf(e.Version, "")
	for i, s := range e.m.Streams {
		if !s.Operator.Contains(e.Version) || !matches(s) {
			continue
		}
		isDefault := s.Name == defaultStream.Name || s.Name == defaultStream.Ref
		if isDefault && defaultStream.Default.Contains(e.Version) {
			return fmt.Errorf("cannot retire %s while it is the default; name another with --default", s.Name)
		}
		emptied = append(emptied, e.endStream(i)...)
	}
	e.removeRows("streams", emptied)
	return nil
}

// endStream removes this release and future ones from stream i. If no release would be left, it returns
// the row, for the caller to remove.
func (e *editor) endStream(i int) []*yaml.Node {
	e.endDefault(i)
	row := e.rowNode("streams", i)
	if !e.removeRelease(row, "operator", e.m.Streams[i].Operator) {
		return []*yaml.Node{row}
	}
	return nil
}
