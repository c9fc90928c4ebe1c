package index

import (
	"sync"

	"notesmcp/notes/internal/words"
)

// scratch is the memory of one search, reused by the next: a question on a
// large folder touches a megabyte, which would keep the collector busy.
type scratch struct {
	bytes   arena[byte]
	entries arena[entry]
	tallies []tally  // by note number
	scored  []uint32 // the notes whose tally is not zero
	holders []uint32 // those that hold the word being scored

	positions []uint32
	places    []place
	counters  []int32   // by word of the query
	gains     []float32 // likewise
	chunks    []chunk
	scanner   words.Scanner
}

var scratchPool = sync.Pool{New: func() any {
	return &scratch{bytes: arena[byte]{largest: 4 << 20}, entries: arena[entry]{largest: 1 << 19}}
}}

func newScratch(notes int) *scratch {
	s := scratchPool.Get().(*scratch)
	if len(s.tallies) < notes {
		s.tallies = make([]tally, notes+notes/8)
	}
	return s
}

func (s *scratch) release() {
	for _, note := range s.scored {
		s.tallies[note] = tally{}
	}
	s.scored = s.scored[:0]
	s.bytes.used, s.entries.used = 0, 0
	scratchPool.Put(s)
}

// arena hands out pieces of one block, and grows to what searches need.
type arena[T any] struct {
	block   []T
	used    int
	largest int // the most that it grows to, unless one piece needs more
}

func (a *arena[T]) take(n int) []T {
	if a.used+n > len(a.block) {
		a.block, a.used = make([]T, max(n, min(2*(a.used+n), a.largest))), 0
	}
	a.used += n
	return a.block[a.used-n : a.used : a.used]
}

// giveBack returns the end of the last piece.
func (a *arena[T]) giveBack(n int) { a.used -= n }

// zeros returns n zeros, in the memory of *buffer if that has room.
func zeros[T any](buffer *[]T, n int) []T {
	*buffer = append((*buffer)[:0], make([]T, n)...)
	return *buffer
}
