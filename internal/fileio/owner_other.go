//go:build !unix

package fileio

import (
	"io/fs"
	"os"
)

func keepOwner(*os.File, fs.FileInfo) {}

func isPlanted(string, fs.FileInfo) bool { return false }
