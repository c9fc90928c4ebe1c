package index

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"strings"
)

// The cache file holds one segment:
//
//	magic      names the format; change it whenever terms, records or postings would differ
//	header     the size of the catalog (8 bytes) and its CRC-32C (4), little-endian
//	catalog    varints, and strings that follow their length:
//	             the number of notes, then each note's record (see note.go)
//	             all keys as one string
//	             the number of keys, then for each its length and the length of its postings
//	             the number of stems, then for each its hash, less the one before, and its term
//	             the postings of the marked keys, as one string
//	postings   for each key, a checksum (4 bytes) and its list (see postings.go)
//
// The catalog is loaded and checked at once. The postings, which are most of
// the file, stay there, and a list is checked whenever a search reads it.
const (
	magic      = "notes-mcp index 2\n"
	headerSize = len(magic) + 8 + 4
)

// Write writes the live notes as a cache file.
func (x *Index) Write(w io.Writer) error {
	var s *segment
	if len(x.parts) == 1 && x.parts[0].dead == nil && x.parts[0].rest == nil {
		s = x.parts[0].segment
	} else if merged, err := merge(x.parts); err == nil {
		s = merged
	} else {
		return err
	}
	// The catalog is encoded twice so that it never has to be whole in memory.
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	size, _ := s.writeCatalog(sum)
	header := binary.LittleEndian.AppendUint64([]byte(magic), size)
	if _, err := w.Write(binary.LittleEndian.AppendUint32(header, sum.Sum32())); err != nil {
		return err
	}
	if _, err := s.writeCatalog(w); err != nil {
		return err
	}
	for _, b := range s.resident {
		if _, err := w.Write(b.data); err != nil {
			return err
		}
	}
	return nil
}

func (s *segment) writeCatalog(w io.Writer) (size uint64, err error) {
	out := bufio.NewWriterSize(w, 64<<10)
	number := func(n uint64) {
		written, _ := out.Write(binary.AppendUvarint(out.AvailableBuffer(), n))
		size += uint64(written)
	}
	text := func(text string) {
		number(uint64(len(text)))
		written, _ := out.WriteString(text)
		size += uint64(written)
	}
	number(uint64(len(s.notes)))
	for i := range s.notes {
		text(s.notes[i].record)
	}
	text(s.keys)
	number(uint64(len(s.keyEnds)))
	var marked uint64
	for term := range s.keyEnds {
		start, end := s.listRange(term)
		number(uint64(len(s.key(term))))
		number(end - start)
		if s.key(term) < firstTerm {
			marked = end
		}
	}
	number(uint64(len(s.stems)))
	var hash uint64
	for _, e := range s.stems {
		number(e.hash - hash)
		number(uint64(e.term))
		hash = e.hash
	}
	number(marked)
	for _, b := range s.resident {
		if b.start < marked {
			_, _ = out.Write(b.data[:min(b.end, marked)-b.start])
		}
	}
	size += marked
	return size, out.Flush() // it keeps the first error
}

// Open returns the index in a cache file of the given size. The file must stay
// open for as long as the index, or one derived from it, is in use.
func Open(file io.ReaderAt, size int64) (*Index, error) {
	header := make([]byte, headerSize)
	if _, err := file.ReadAt(header, 0); err != nil || string(header[:len(magic)]) != magic {
		return nil, fmt.Errorf("%w: it is not in this format", ErrDamaged)
	}
	catalogSize := binary.LittleEndian.Uint64(header[len(magic):])
	if catalogSize == 0 || catalogSize > uint64(min(size-int64(headerSize), math.MaxInt)) {
		return nil, fmt.Errorf("%w: it is cut short", ErrDamaged)
	}
	var catalog strings.Builder
	catalog.Grow(int(catalogSize))
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	_, err := io.Copy(io.MultiWriter(&catalog, sum), io.NewSectionReader(file, int64(headerSize), int64(catalogSize)))
	if err != nil || sum.Sum32() != binary.LittleEndian.Uint32(header[len(magic)+8:]) {
		return nil, fmt.Errorf("%w: its checksum is wrong", ErrDamaged)
	}
	postings := int64(headerSize) + int64(catalogSize)
	s := readCatalog(&reader{catalog.String()})
	if int64(s.size()) != size-postings {
		return nil, fmt.Errorf("%w: it is cut short", ErrDamaged)
	}
	s.rest = io.NewSectionReader(file, postings, size-postings)
	x := &Index{parts: []part{{segment: s, alive: len(s.notes)}}}
	for _, f := range s.facts {
		x.count(f, 1)
	}
	return x, nil
}

func readCatalog(r *reader) *segment {
	s := &segment{notes: make([]Note, r.count())}
	s.facts = make([]facts, len(s.notes))
	for i := range s.notes {
		s.notes[i], s.facts[i] = decodeNote(r.text())
	}
	s.sortPaths()
	s.keys = r.text()
	s.keyEnds = make([]uint32, r.count())
	s.listEnds = make([]uint64, len(s.keyEnds))
	var keyEnd, listEnd, hash uint64
	for term := range s.keyEnds {
		keyEnd += r.number()
		listEnd += r.number()
		s.keyEnds[term], s.listEnds[term] = uint32(keyEnd), listEnd
	}
	s.stems = make([]stemEntry, r.count())
	for i := range s.stems {
		hash += r.number()
		s.stems[i] = stemEntry{hash, uint32(r.number())}
	}
	marked := []byte(r.text())
	s.resident = []block{{0, uint64(len(marked)), marked}}
	return s
}
