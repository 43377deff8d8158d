package plan

import "iter"

// lists stores linked lists, and gives equal lists the same ID. That lets a list be part of a map key. The ID 0 is
// the empty list, and the zero value is ready for use.
type lists[T comparable] struct {
	entries []listEntry[T]
	ids     map[listEntry[T]]int32
}

type listEntry[T comparable] struct {
	first T
	rest  int32
}

// push returns the list that has an item before those of another list.
func (l *lists[T]) push(list int32, item T) int32 {
	if l.ids == nil {
		l.ids = map[listEntry[T]]int32{}
	}
	return cached(l.ids, listEntry[T]{item, list}, func(entry listEntry[T]) int32 {
		l.entries = append(l.entries, entry)
		return int32(len(l.entries))
	})
}

// all yields the items of a list, starting with the one that was pushed last.
func (l *lists[T]) all(list int32) iter.Seq[T] {
	return func(yield func(T) bool) {
		for list != 0 && yield(l.entries[list-1].first) {
			list = l.entries[list-1].rest
		}
	}
}

func (l *lists[T]) contains(list int32, item T) bool {
	for ; list != 0; list = l.entries[list-1].rest {
		if l.entries[list-1].first == item {
			return true
		}
	}
	return false
}
