package index

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"notesmcp/notes/internal/words"
)

// merge joins the live notes of parts into one segment in memory, and gives it
// what a batch lacks: checksums, stems and the order of paths.
func merge(parts []part) (*segment, error) {
	m := merger{out: &segment{}}
	size, notes := 0, 0
	for _, p := range parts {
		size += p.size() + len(p.keyEnds) // a list's first note number may grow
		notes += p.alive
	}
	m.out.resident = make([]byte, 0, size)
	m.out.notes = make([]Note, 0, notes)
	m.out.facts = make([]facts, 0, notes)
	sources := make([]source, len(parts))
	for i := range parts {
		sources[i] = m.adopt(&parts[i])
	}
	for {
		sources = slices.DeleteFunc(sources, func(s source) bool { return s.term == len(s.keyEnds) })
		if len(sources) == 0 {
			break
		}
		if err := m.mergeLeastKey(sources); err != nil {
			return nil, err
		}
	}
	m.out.keys = m.keys.String()
	m.out.sortPaths()
	slices.SortFunc(m.out.stems, func(a, b stemEntry) int {
		return cmp.Or(cmp.Compare(a.hash, b.hash), cmp.Compare(a.term, b.term))
	})
	return m.out, nil
}

type merger struct {
	out    *segment
	keys   strings.Builder
	buffer []byte
}

// source is a part being merged.
type source struct {
	*part
	numbers []uint32 // its notes' numbers in the new segment
	term    int      // the next to merge
}

func (m *merger) adopt(p *part) source {
	s := source{part: p, numbers: make([]uint32, len(p.notes))}
	for id := range p.notes {
		if !p.isDead(uint32(id)) {
			s.numbers[id] = uint32(len(m.out.notes))
			m.out.notes = append(m.out.notes, p.notes[id])
			m.out.facts = append(m.out.facts, p.facts[id])
		}
	}
	return s
}

func (m *merger) mergeLeastKey(sources []source) error {
	key := sources[0].key(sources[0].term)
	for i := range sources {
		key = min(key, sources[i].key(sources[i].term))
	}
	out := m.out
	start := len(out.resident)
	lists := append(out.resident, make([]byte, checksumSize)...)
	var last uint32
	var languages words.Languages
	for i := range sources {
		s := &sources[i]
		if s.key(s.term) != key {
			continue
		}
		list, err := s.list(s.term, m.alloc)
		if err != nil {
			return err
		}
		s.term++
		for c := newCursor(list); c.next(); {
			if !s.isDead(c.note) {
				lists = append(appendVarint(lists, s.numbers[c.note]-last), list[c.from:c.to]...)
				last = s.numbers[c.note]
				languages |= s.facts[c.note].languages
			}
		}
	}
	if len(lists) == start+checksumSize {
		return nil // only dead notes held it
	}
	binary.LittleEndian.PutUint32(lists[start:], listChecksum(lists[start+checksumSize:], uint64(start)))
	if key >= firstTerm {
		for stem := range words.Stems(key, languages) {
			out.stems = append(out.stems, stemEntry{hashStem(stem), uint32(len(out.keyEnds))})
			for _, edge := range edges(stem, shortestPart+3) {
				out.stems = append(out.stems, stemEntry{hashStem(edge), uint32(len(out.keyEnds))})
			}
		}
	}
	m.keys.WriteString(key)
	out.resident = lists
	out.keyEnds = append(out.keyEnds, uint32(m.keys.Len()))
	out.listEnds = append(out.listEnds, uint64(len(lists)))
	return nil
}

func (m *merger) alloc(size int) []byte {
	m.buffer = slices.Grow(m.buffer[:0], size)[:size]
	return m.buffer
}
