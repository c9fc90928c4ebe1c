package dispatch

import (
	"cmp"
	"slices"
	"strconv"
	"sync"
)

// A registry holds named things in the order in which they were added.
type registry[T any] struct {
	mu     sync.RWMutex
	names  []string
	byName map[string]T
}

// put adds item, or replaces the one of that name.
func (r *registry[T]) put(name string, item T) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byName == nil {
		r.byName = map[string]T{}
	}
	if _, ok := r.byName[name]; !ok {
		r.names = append(r.names, name)
	}
	r.byName[name] = item
}

func (r *registry[T]) remove(name string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.Index(r.names, name)
	if i >= 0 {
		r.names = slices.Delete(r.names, i, i+1)
		delete(r.byName, name)
	}
	return i >= 0
}

func (r *registry[T]) get(name string) T {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.byName[name]
}

func (r *registry[T]) all() []T {
	r.mu.RLock()
	defer r.mu.RUnlock()
	items := make([]T, len(r.names))
	for i, name := range r.names {
		items[i] = r.byName[name]
	}
	return items
}

// used reports whether anything was ever added: a capability that clients were
// told of must not go away.
func (r *registry[T]) used() bool {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.byName != nil
}

// page returns the part of items that cursor points to, and the next cursor.
func page[T any](s *Server, items []T, cursor string) ([]T, string, error) {
	size := s.PageSize
	if size <= 0 {
		size = 200
	}
	start, err := strconv.Atoi(cmp.Or(cursor, "0"))
	if err != nil || start < 0 || start > len(items) || start%size != 0 {
		return nil, "", badCursor()
	}
	if len(items)-start <= size {
		return items[start:], "", nil
	}
	return items[start : start+size], strconv.Itoa(start + size), nil
}
