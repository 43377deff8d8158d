package supportpage

import "slices"

// A tree finds a value by several numbers, and is stored in a [pool]. Each level is a list of [runs] for one of the
// numbers, whose values are the indexes of the next level. Neighbours mostly have the same value, and the pool stores
// equal branches once, so a tree is far smaller than the table that it stands for.

// runs gives a value for every number. It holds the first value, and then in turn each number at which the value
// changes and the new value.
type runs []int

// missing is the value of a number that a tree with gaps does not have.
const missing = -1

// set gives a value to a number that is higher than all so far. Those between keep the previous value.
func (r *runs) set(number, value int) {
	if len(*r) == 0 {
		*r = append(*r, value)
	} else if (*r)[len(*r)-1] != value {
		*r = append(*r, number, value)
	}
}

// addRuns returns missing if no number has a value.
func (p *pool) addRuns(r runs) int {
	if len(r) == 0 || len(r) == 1 && r[0] == missing {
		return missing
	}
	return p.list(r...)
}

// treeKey holds the numbers that lead to a value. A tree with fewer levels uses the first ones.
type treeKey [6]int32

func compareKeys(a, b treeKey) int { return slices.Compare(a[:], b[:]) }

// tree says how to store the values of some keys.
type tree struct {
	levels int
	// hasGaps makes every other key lead to [missing]. Otherwise it leads to the value of some neighbour.
	hasGaps bool
	value   func(treeKey) int
}

// addTree adds a tree for keys that are sorted, and returns the index of its first level.
func (p *pool) addTree(t tree, keys []treeKey) int { return p.addLevel(t, keys, 0) }

func (p *pool) addLevel(t tree, keys []treeKey, level int) int {
	if len(keys) == 0 {
		return missing
	}
	if level == t.levels {
		return t.value(keys[0])
	}
	var branches runs
	next := 0
	for len(keys) > 0 {
		number := keys[0][level]
		end := slices.IndexFunc(keys, func(key treeKey) bool { return key[level] != number })
		if end < 0 {
			end = len(keys)
		}
		if t.hasGaps && int(number) > next {
			branches.set(next, missing)
		}
		branches.set(int(number), p.addLevel(t, keys[:end], level+1))
		keys, next = keys[end:], int(number)+1
	}
	if t.hasGaps {
		branches.set(next, missing)
	}
	return p.addRuns(branches)
}
