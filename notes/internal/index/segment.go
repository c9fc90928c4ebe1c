package index

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"hash/fnv"
	"io"
	"iter"
	"slices"
	"sort"
	"strings"

	"notesmcp/notes/internal/words"
)

// ErrDamaged means that the cache file behind an index no longer holds what
// was written. The index must be built again.
var ErrDamaged = errors.New("the index cache is damaged")

// Keys that are not words start with a mark that sorts before every term.
const (
	nameMark  = "\x01"
	linkMark  = "\x02"
	firstTerm = "\x03"
)

// segment indexes a fixed set of notes, numbered from 0.
type segment struct {
	notes  []Note
	facts  []facts  // beside notes, and dense, because scoring reads them for every posting
	byPath []uint32 // note numbers

	keys     string   // all keys, sorted, end to end
	keyEnds  []uint32 // where each ends in keys
	listEnds []uint64 // where each key's postings end
	stems    []stemEntry

	resident []block     // the postings that are in memory: all, or only those of marked keys
	rest     io.ReaderAt // the cache file's postings, for the others
}

type facts struct {
	length      uint32 // in words
	titleLength uint32
	languages   words.Languages
}

// stemEntry leads from a stem to one of its terms.
type stemEntry struct {
	hash uint64
	term uint32
}

func hashStem(stem words.Stem) uint64 {
	h := fnv.New64a()
	h.Write(binary.LittleEndian.AppendUint32([]byte(stem.Text), uint32(stem.Language)))
	return h.Sum64()
}

func (s *segment) size() int {
	if len(s.listEnds) == 0 {
		return 0
	}
	return int(s.listEnds[len(s.listEnds)-1])
}

func (s *segment) key(term int) string {
	if term == 0 {
		return s.keys[:s.keyEnds[0]]
	}
	return s.keys[s.keyEnds[term-1]:s.keyEnds[term]]
}

// seek returns the number of the first key at or after key.
func (s *segment) seek(key string) int {
	return sort.Search(len(s.keyEnds), func(i int) bool { return s.key(i) >= key })
}

func (s *segment) find(key string) (int, bool) {
	term := s.seek(key)
	return term, term < len(s.keyEnds) && s.key(term) == key
}

// spellings yields the terms that are bare, or bare with accents.
func (s *segment) spellings(bare string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for term := s.seek(bare); term < len(s.keyEnds) && words.Bare(s.key(term)) == bare && yield(term); {
			term++
		}
	}
}

// inflections yields the terms that have stem.
func (s *segment) inflections(stem words.Stem) iter.Seq[int] {
	return func(yield func(int) bool) {
		hash := hashStem(stem)
		at, _ := slices.BinarySearchFunc(s.stems, hash, func(e stemEntry, hash uint64) int { return cmp.Compare(e.hash, hash) })
		for at < len(s.stems) && s.stems[at].hash == hash && yield(int(s.stems[at].term)) {
			at++
		}
	}
}

func (s *segment) listRange(term int) (start, end uint64) {
	if term > 0 {
		start = s.listEnds[term-1]
	}
	return start, s.listEnds[term]
}

// blockAt returns the number of the first block that ends after offset.
func (s *segment) blockAt(offset uint64) int {
	return sort.Search(len(s.resident), func(i int) bool { return s.resident[i].end > offset })
}

// inMemory returns a list with its checksum, or nil if it is in the cache file.
func (s *segment) inMemory(start, end uint64) []byte {
	i := s.blockAt(start)
	if i == len(s.resident) {
		return nil
	}
	b := &s.resident[i]
	return b.data[start-b.start : end-b.start]
}

const checksumSize = 4

func checksum(data []byte) uint32 {
	return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli))
}

// list returns a term's postings. Those that come from the cache file are read
// into memory from alloc, and checked each time: the file may rot while open.
func (s *segment) list(term int, alloc func(size int) []byte) ([]byte, error) {
	start, end := s.listRange(term)
	if list := s.inMemory(start, end); list != nil {
		return list[checksumSize:], nil
	}
	list := alloc(int(end - start))
	if _, err := s.rest.ReadAt(list, int64(start)); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	if binary.LittleEndian.Uint32(list) != listChecksum(list[checksumSize:], start) {
		return nil, ErrDamaged
	}
	return list[checksumSize:], nil
}

// listChecksum includes the list's place, so that a sound list does not pass
// for another.
func listChecksum(postings []byte, start uint64) uint32 {
	return checksum(postings) ^ uint32(start)
}

func (s *segment) sortPaths() {
	s.byPath = make([]uint32, len(s.notes))
	for i := range s.byPath {
		s.byPath[i] = uint32(i)
	}
	slices.SortFunc(s.byPath, func(a, b uint32) int { return strings.Compare(s.notes[a].Path, s.notes[b].Path) })
}
