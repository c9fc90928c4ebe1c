package notes

import (
	"cmp"
	"slices"
)

// A top keeps in order the first few of the items added. Of equal items, the
// earlier added comes first.
type top[T any] struct {
	limit   int
	compare func(a, b T) int
	items   []T
}

func (t *top[T]) add(item T) {
	if len(t.items) == t.limit {
		if t.compare(item, t.items[t.limit-1]) >= 0 {
			return
		}
		t.items = t.items[:t.limit-1]
	}
	at, _ := slices.BinarySearchFunc(t.items, item, func(kept, item T) int { return cmp.Or(t.compare(kept, item), -1) })
	t.items = slices.Insert(t.items, at, item)
}
