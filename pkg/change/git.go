package change

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/olmcompat/olmcompat/internal/fileio"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/source"
)

// revision is a path in a commit of the git repository that holds the current folder.
type revision struct {
	// tree is the ID of the commit's tree.
	tree string
	// path starts at the repository's root.
	path string
	// label is how messages name the revision.
	label string
	// explicit is set if the user gave the path, which must then exist.
	explicit bool
}

// git runs a git command, and returns its output without the last line break.
func git(ctx context.Context, args ...string) (string, error) {
	out, err := exec.CommandContext(ctx, "git", args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("git %s: %s", args[0], bytes.TrimSpace(exit.Stderr))
	}
	return strings.TrimSuffix(string(out), "\n"), err
}

// findRevision resolves REV:PATH, or REV with the fallback path. It reports false if git does not know the revision.
func findRevision(ctx context.Context, ref, fallback string) (revision, bool) {
	name, path, explicit := strings.Cut(ref, ":")
	if name == "" || name[0] == '-' || strings.HasPrefix(path, "//") {
		return revision{}, false
	}
	tree, err := git(ctx, "rev-parse", "--verify", "--quiet", name+"^{tree}")
	if err != nil {
		return revision{}, false
	}
	if !explicit {
		path = relativePath(fallback)
	}
	// As in git, a path that is given starts at the root unless it starts with a dot.
	if !explicit || path == "." || strings.HasPrefix(path, "./") || strings.HasPrefix(path, "../") {
		prefix, _ := git(ctx, "rev-parse", "--show-prefix")
		path = filepath.Join(prefix, path)
	}
	path = filepath.ToSlash(filepath.Clean(path))
	return revision{tree: tree, path: path, label: name + ":" + path, explicit: explicit}, true
}

// relativePath makes an absolute path relative to the current folder, if it can.
func relativePath(path string) string {
	if here, err := os.Getwd(); err == nil && filepath.IsAbs(path) {
		if inside, err := filepath.Rel(here, path); err == nil {
			return inside
		}
	}
	return path
}

// load copies the revision's files to a temporary folder, and reads the catalogs there.
func (r revision) load(ctx context.Context) ([]fbc.Target, error) {
	blobs, err := r.list(ctx)
	switch {
	case err != nil:
		return nil, err
	case len(blobs) == 0 && r.explicit:
		return nil, diag.Unreadable(diag.Position{File: r.label}, "the revision has no such file or folder", "")
	case len(blobs) == 0:
		return nil, nil
	}
	dir, err := os.MkdirTemp("", "olmcompat-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := copyBlobs(ctx, blobs, dir); err != nil {
		return nil, fmt.Errorf("reading %s: %w", r.label, err)
	}
	return loadTree(ctx, source.Tree{Path: filepath.Join(dir, r.path), Label: r.label})
}

// blob is a file in a git tree.
type blob struct {
	id, path string
	size     int64
}

// list returns the files at or under the revision's path.
func (r revision) list(ctx context.Context) ([]blob, error) {
	listing, err := git(ctx, "--literal-pathspecs", "ls-tree", "-r", "-z", "--long", "--full-tree",
		r.tree, "--", r.path)
	if err != nil {
		return nil, diag.Unreadable(diag.Position{File: r.label}, err.Error(),
			"name the catalog's place in the repository as REVISION:PATH")
	}
	var blobs []blob
	for line := range strings.SplitSeq(listing, "\x00") {
		about, path, _ := strings.Cut(line, "\t")
		words := strings.Fields(about) // The words are the mode, type, ID and size.
		if len(words) != 4 {
			continue
		}
		at := diag.Position{File: r.label + strings.TrimPrefix(path, r.path)}
		size, _ := strconv.ParseInt(words[3], 10, 64)
		switch {
		case !strings.HasPrefix(words[0], "100"):
			return nil, diag.Unreadable(at, "a link or submodule cannot be read from a revision",
				"check the revision out, and name that folder")
		case size > fileio.MaxCatalogSize:
			message := fmt.Sprintf("the file is larger than the limit of %d MiB", fileio.MaxCatalogSize>>20)
			return nil, diag.Unreadable(at, message, "")
		}
		blobs = append(blobs, blob{id: words[2], path: path, size: size})
	}
	return blobs, nil
}

// copyBlobs writes files of a git tree into a folder. It uses "git cat-file", because
// "git archive" would leave out or rewrite files as .gitattributes says.
func copyBlobs(ctx context.Context, blobs []blob, dir string) error {
	var ids strings.Builder
	for _, b := range blobs {
		ids.WriteString(b.id + "\n")
	}
	ctx, stop := context.WithCancel(ctx)
	cmd := exec.CommandContext(ctx, "git", "cat-file", "--batch")
	cmd.Stdin = strings.NewReader(ids.String())
	defer func() {
		stop()
		_ = cmd.Wait() // A failure of git shows as output that is too short.
	}()
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	objects := bufio.NewReader(pipe)
	for _, b := range blobs {
		if err := copyBlob(objects, b, dir); err != nil {
			return fmt.Errorf("%s: %w", b.path, err)
		}
	}
	return nil
}

// copyBlob reads the next object from the output of "git cat-file --batch", and writes it into a folder.
func copyBlob(objects *bufio.Reader, b blob, dir string) error {
	if header, err := objects.ReadString('\n'); err != nil || !strings.HasPrefix(header, b.id+" blob ") {
		return errors.New("git cat-file did not return the file's content")
	}
	data := make([]byte, b.size+1) // git ends each object with a line break.
	if _, err := io.ReadFull(objects, data); err != nil {
		return err
	}
	path, err := fileio.JoinInside(dir, b.path)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, data[:b.size], 0o600)
}
