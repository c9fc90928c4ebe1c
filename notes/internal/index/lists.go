package index

import (
	"bytes"
	"encoding/binary"
	"sort"
	"strings"
)

// A block is some whole lists in a row. Blocks are small so that a merge can let
// go of its sources as it goes, and does not need their memory twice over.
type block struct {
	start, end uint64 // among all the lists of its segment
	data       []byte
}

const blockSize = 64 << 10

// listWriter writes a run of keys, in order, with their lists.
type listWriter struct {
	keys     []byte
	keyEnds  []uint32
	listEnds []uint64
	stems    []stemEntry
	blocks   []block
	pending  []byte // the next block
	size     uint64 // of blocks

	// The list being written.
	postings, positions []byte
	lastNote            uint32
}

// addPosting adds a note, whose positions take size bytes of w.positions.
func (w *listWriter) addPosting(note, head uint32, size int) {
	w.postings = appendVarint(appendVarint(appendVarint(w.postings, note-w.lastNote), head), uint32(size))
	w.lastNote = note
}

// endList gives the postings added to key, after room for their checksum.
func (w *listWriter) endList(key string) {
	w.pending = appendVarint(append(w.pending, make([]byte, checksumSize)...), uint32(len(w.postings)))
	w.pending = append(append(w.pending, w.postings...), w.positions...)
	w.postings, w.positions, w.lastNote = w.postings[:0], w.positions[:0], 0
	w.keys = append(w.keys, key...)
	w.keyEnds, w.listEnds = append(w.keyEnds, uint32(len(w.keys))), append(w.listEnds, w.size+uint64(len(w.pending)))
	if len(w.pending) >= blockSize {
		w.endBlock()
	}
}

func (w *listWriter) endBlock() {
	if len(w.pending) > 0 {
		end := w.size + uint64(len(w.pending))
		w.blocks = append(w.blocks, block{w.size, end, bytes.Clone(w.pending)})
		w.size, w.pending = end, w.pending[:0]
	}
}

// join gives s the writers' runs, end to end, and seals each list. It leaves the
// writers empty.
func (s *segment) join(writers ...*listWriter) {
	var keyBytes, terms, stems int
	for _, w := range writers {
		keyBytes, terms, stems = keyBytes+len(w.keys), terms+len(w.keyEnds), stems+len(w.stems)
	}
	var keys strings.Builder
	keys.Grow(keyBytes)
	s.keyEnds, s.listEnds, s.stems = make([]uint32, 0, terms), make([]uint64, 0, terms), make([]stemEntry, 0, stems)
	for _, w := range writers {
		w.endBlock()
		offset := uint64(s.size())
		for _, e := range w.stems {
			s.stems = append(s.stems, stemEntry{e.hash, e.term + uint32(len(s.keyEnds))})
		}
		for _, b := range w.blocks {
			s.resident = append(s.resident, block{b.start + offset, b.end + offset, b.data})
		}
		for i := range w.keyEnds {
			s.keyEnds, s.listEnds = append(s.keyEnds, w.keyEnds[i]+uint32(keys.Len())), append(s.listEnds, w.listEnds[i]+offset)
		}
		keys.Write(w.keys)
		w.keys, w.keyEnds, w.listEnds, w.stems, w.blocks, w.size = w.keys[:0], w.keyEnds[:0], w.listEnds[:0], nil, nil, 0
	}
	s.keys = keys.String()
	for term := range s.keyEnds {
		start, end := s.listRange(term)
		list := s.inMemory(start, end)
		binary.LittleEndian.PutUint32(list, listChecksum(list[checksumSize:], start))
	}
	sort.Slice(s.stems, func(i, j int) bool { return s.stems[i].hash < s.stems[j].hash })
}
