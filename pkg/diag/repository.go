package diag

import (
	"os"
	"path/filepath"
	"slices"
)

// InRepository returns findings as GitHub needs them for [WriteGitHub] and [WriteSARIF]:
// with paths that start at the root of the repository that holds the current folder.
// A finding about no file, or about one in an image or a git revision, moves to the file home.
func InRepository(findings []Finding, home string) []Finding {
	findings, root := slices.Clone(findings), repositoryRoot()
	for i := range findings {
		f := &findings[i]
		if !exists(f.File) && exists(home) {
			if f.File != "" {
				f.Message = f.Position.String() + ": " + f.Message
			}
			f.Position = Position{File: home}
		}
		if root == "" || !exists(f.File) {
			continue
		}
		f.File = resolved(f.File)
		if inside, err := filepath.Rel(root, f.File); err == nil && filepath.IsLocal(inside) {
			f.File = inside
		}
	}
	return findings
}

// repositoryRoot is "" outside any repository.
func repositoryRoot() string {
	here := resolved(".")
	for dir, below := here, ""; dir != below; dir, below = filepath.Dir(dir), dir {
		if exists(filepath.Join(dir, ".git")) {
			return dir
		}
	}
	// A runner without git gets the files alone.
	if workspace := os.Getenv("GITHUB_WORKSPACE"); workspace != "" {
		if inside, err := filepath.Rel(resolved(workspace), here); err == nil && filepath.IsLocal(inside) {
			return resolved(workspace)
		}
	}
	return ""
}

// resolved is the absolute path without links, as git has a file only where it really is.
func resolved(path string) string {
	if here, err := os.Getwd(); err == nil && !filepath.IsAbs(path) {
		path = here + string(filepath.Separator) + path // Join would take ".." before a link is followed
	}
	if direct, err := filepath.EvalSymlinks(path); err == nil {
		return direct
	}
	return filepath.Clean(path)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
