package fileio

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
)

// progress is how far an interrupted batch got, and what has happened to its files since.
type progress struct {
	made, pending []*change
	// builtOn lists the files that were edited after the batch had written them.
	builtOn []string
	// cannotFinish is true if a file that the batch has yet to write was edited, or its new content is gone.
	cannotFinish bool
	// stranded lists the files whose staging folder is gone or out of reach, which are never touched.
	stranded []string
}

// recover undoes an interrupted batch, so that its command can simply run again. If the user has since edited
// what the batch wrote, it finishes the batch instead. It never changes an edited file, and can itself be cut
// short and run again. It returns a sentence for the user, or "" if no file had been changed.
func (j *journal) recover() (string, error) {
	if !j.halfDone {
		return "", j.discard()
	}
	p, err := j.progress()
	if err != nil {
		return "", err
	}
	if len(p.builtOn) > 0 && !p.cannotFinish {
		for _, c := range p.pending {
			if err := c.apply(); err != nil {
				return "", err
			}
		}
		const format = "Finished %s, and kept the later edits of %s."
		return fmt.Sprintf(format, j.name(), textutil.List(p.builtOn)), j.discard()
	}
	for _, c := range slices.Backward(p.made) {
		if err := c.undo(); err != nil {
			return "", err
		}
	}
	for _, c := range slices.Concat(p.made, p.pending) {
		removeEmpty(filepath.Dir(c.path), filepath.Dir(c.staging))
	}
	if err := j.discard(); err != nil {
		return "", err
	}
	switch {
	case len(p.builtOn) > 0:
		return "", diag.Unreadable(diag.Position{File: p.builtOn[0]},
			fmt.Sprintf("%s is now undone, except in what was edited after it wrote there: %s",
				j.name(), textutil.List(p.builtOn)),
			"take that command's changes out by hand, and then run it again")
	case len(p.stranded) > 0:
		const format = "Undid %s, except in %s, of which no earlier state is kept."
		return fmt.Sprintf(format, j.name(), textutil.List(p.stranded)), nil
	}
	return fmt.Sprintf("Undid %s.", j.name()), nil
}

func (j *journal) name() string {
	return fmt.Sprintf("the interrupted '%s'", cmp.Or(j.Command, "olmcompat"))
}

func (j *journal) progress() (p progress, err error) {
	for _, c := range j.Changes {
		if !isRealFolder(c.staging) {
			p.stranded = append(p.stranded, shortPath(c.path))
			p.cannotFinish = true
			continue
		}
		var sums [3]string
		for i, path := range []string{c.path, c.oldFile, c.newFile} {
			if sums[i], err = checksum(path); err != nil {
				return p, OpenError(shortPath(path), err)
			}
		}
		now, staged := sums[0], checksums{Before: sums[1], After: sums[2]}
		// A rename takes the new file out of the staging folder, and its undoing takes the old one out.
		isInPlace := staged.After == "" && staged.Before == c.sums.Before
		switch {
		case c.sums.Before == c.sums.After: // there is nothing to undo or to finish
		case now == c.sums.Before:
			p.pending = append(p.pending, c)
			p.cannotFinish = p.cannotFinish || staged.After != c.sums.After
		case now == c.sums.After && isInPlace:
			p.made = append(p.made, c)
		case isInPlace && c.sums.After != "":
			p.builtOn = append(p.builtOn, shortPath(c.path))
		default:
			p.cannotFinish = true
		}
	}
	return p, nil
}
