package diag

import (
	"os"
	"path/filepath"
	"slices"
)

// InRepository prepares findings for [WriteGitHub] and [WriteSARIF]. GitHub needs
// paths relative to the root of the repository, which is found from the current folder.
//
// GitHub cannot show a finding that has no file, or whose file is in an image or
// another git revision. Such a finding is moved to the file home.
func InRepository(findings []Finding, home string) []Finding {
	findings = slices.Clone(findings)
	root := repositoryRoot()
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
		f.File = realPath(f.File)
		if inside, err := filepath.Rel(root, f.File); err == nil && filepath.IsLocal(inside) {
			f.File = inside
		}
	}
	return findings
}

// repositoryRoot returns the root of the repository that contains the current folder, or "" if there is none.
func repositoryRoot() string {
	here := realPath(".")
	for dir := here; ; dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, ".git")) {
			return dir
		}
		if filepath.Dir(dir) == dir {
			break
		}
	}
	// On a runner without git, actions/checkout downloads the files but no .git folder.
	if workspace := os.Getenv("GITHUB_WORKSPACE"); workspace != "" {
		if inside, err := filepath.Rel(realPath(workspace), here); err == nil && filepath.IsLocal(inside) {
			return realPath(workspace)
		}
	}
	return ""
}

// realPath returns the absolute path with symbolic links resolved, which is where git tracks a file.
func realPath(path string) string {
	if here, err := os.Getwd(); err == nil && !filepath.IsAbs(path) {
		// filepath.Join would remove a ".." before the link in front of it is followed.
		path = here + string(filepath.Separator) + path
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
