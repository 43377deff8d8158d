//go:build !unix

package fileio

// lock does nothing where folders cannot be locked. Each file is still replaced whole.
func lock([]string) (unlock func()) { return func() {} }
