package index

import (
	"cmp"
	"encoding/binary"
	"errors"
	"runtime"
	"slices"
	"sort"
	"sync"

	"notesmcp/notes/internal/words"
)

// merge joins the live notes of parts into one segment in memory, and gives it
// what a batch lacks: checksums, stems and the order of paths. Each processor
// takes a range of the keys, and writes into its own stretch of one buffer.
func merge(parts []part) (*segment, error) {
	out := &segment{}
	mergers := splitKeys(out.adopt(parts))
	size := 0
	for _, m := range mergers {
		size += m.room()
	}
	out.resident = make([]byte, 0, size)
	rest := out.resident
	failures := make([]error, len(mergers))
	var running sync.WaitGroup
	for i, m := range mergers {
		room := m.room()
		m.lists, rest = rest[:0:room], rest[room:room]
		running.Go(func() { failures[i] = m.run() })
	}
	out.sortPaths()
	running.Wait()
	out.join(mergers)
	return out, errors.Join(failures...)
}

// source is a part, or a range of its keys, being merged.
type source struct {
	*part
	numbers   []uint32 // its notes' numbers in the new segment
	term, end int
}

// adopt gives s the live notes of parts.
func (s *segment) adopt(parts []part) []source {
	notes := 0
	for _, p := range parts {
		notes += p.alive
	}
	s.notes, s.facts = make([]Note, 0, notes), make([]facts, 0, notes)
	sources := make([]source, len(parts))
	for i, p := range parts {
		sources[i] = source{part: &parts[i], numbers: make([]uint32, len(p.notes)), end: len(p.keyEnds)}
		for id := range p.notes {
			if !p.isDead(uint32(id)) {
				sources[i].numbers[id] = uint32(len(s.notes))
				s.notes, s.facts = append(s.notes, p.notes[id]), append(s.facts, p.facts[id])
			}
		}
	}
	return sources
}

// merger merges one range of keys.
type merger struct {
	sources []source
	buffer  []byte // for a list from the cache file

	keys     []byte
	lists    []byte
	keyEnds  []uint32
	listEnds []uint64
	stems    []stemEntry
}

// splitKeys cuts the keys where they divide the largest source evenly.
func splitKeys(sources []source) (mergers []*merger) {
	const worthAProcessor = 128 << 10 // bytes
	largest := &segment{}
	for _, s := range sources {
		if s.size() > largest.size() {
			largest = s.segment
		}
	}
	ranges := min(2*runtime.GOMAXPROCS(0), largest.size()/worthAProcessor)
	for r := 1; r < ranges; r++ {
		offset := uint64(largest.size() / ranges * r)
		cut := largest.key(sort.Search(len(largest.listEnds), func(i int) bool { return largest.listEnds[i] >= offset }))
		m := &merger{sources: slices.Clone(sources)}
		for i := range sources {
			m.sources[i].end = sources[i].seek(cut)
			sources[i].term = m.sources[i].end
		}
		mergers = append(mergers, m)
	}
	return append(mergers, &merger{sources: sources})
}

// room returns the most bytes that m's lists can take. Only the first note
// number of a source's list can grow.
func (m *merger) room() (size int) {
	for _, s := range m.sources {
		if s.term < s.end {
			start, _ := s.listRange(s.term)
			size += int(s.listEnds[s.end-1]-start) + (s.end-s.term)*(binary.MaxVarintLen32-1)
		}
	}
	return size
}

func (m *merger) run() error {
	var holders []*source
	for {
		var least string
		holders = holders[:0]
		for i := range m.sources {
			s := &m.sources[i]
			if s.term == s.end {
				continue
			}
			if key := s.key(s.term); len(holders) == 0 || key < least {
				least, holders = key, append(holders[:0], s)
			} else if key == least {
				holders = append(holders, s)
			}
		}
		if len(holders) == 0 {
			return nil
		}
		if err := m.mergeKey(least, holders); err != nil {
			return err
		}
	}
}

func (m *merger) mergeKey(key string, holders []*source) error {
	lists := append(m.lists, make([]byte, checksumSize)...)
	var last uint32
	var languages words.Languages
	for _, s := range holders {
		list, err := s.list(s.term, m.alloc)
		if err != nil {
			return err
		}
		s.term++
		// A posting whose distance from the one before stays the same is copied
		// with its neighbours, in one piece.
		copied, previous := 0, uint32(0)
		for c, start := (cursor{list: list}), 0; c.next(); start, previous = c.to, c.note {
			if s.isDead(c.note) {
				lists, copied = append(lists, list[copied:start]...), c.to
				continue
			}
			if step := s.numbers[c.note] - last; step != c.note-previous {
				lists, copied = appendVarint(append(lists, list[copied:start]...), step), c.from
			}
			last = s.numbers[c.note]
			languages |= s.facts[c.note].languages
		}
		lists = append(lists, list[copied:]...)
	}
	if len(lists) == len(m.lists)+checksumSize {
		return nil // only dead notes held it
	}
	if term := uint32(len(m.keyEnds)); key >= firstTerm {
		for stem := range words.Stems(key, languages) {
			m.stems = append(m.stems, stemEntry{hashStem(stem), term})
			for _, edge := range edges(stem, shortestPart+3) {
				m.stems = append(m.stems, stemEntry{hashStem(edge), term})
			}
		}
	}
	m.keys, m.lists = append(m.keys, key...), lists
	m.keyEnds, m.listEnds = append(m.keyEnds, uint32(len(m.keys))), append(m.listEnds, uint64(len(m.lists)))
	return nil
}

func (m *merger) alloc(size int) []byte {
	m.buffer = slices.Grow(m.buffer[:0], size)[:size]
	return m.buffer
}

// join puts the mergers' ranges end to end, and seals each list.
func (s *segment) join(mergers []*merger) {
	var keys []byte
	for _, m := range mergers {
		for _, e := range m.stems {
			s.stems = append(s.stems, stemEntry{e.hash, e.term + uint32(len(s.keyEnds))})
		}
		for i := range m.keyEnds {
			s.keyEnds = append(s.keyEnds, m.keyEnds[i]+uint32(len(keys)))
			s.listEnds = append(s.listEnds, m.listEnds[i]+uint64(len(s.resident)))
		}
		keys, s.resident = append(keys, m.keys...), append(s.resident, m.lists...)
	}
	s.keys = string(keys)
	for term := range s.keyEnds {
		start, end := s.listRange(term)
		binary.LittleEndian.PutUint32(s.resident[start:], listChecksum(s.resident[start+checksumSize:end], start))
	}
	slices.SortFunc(s.stems, func(a, b stemEntry) int { return cmp.Compare(a.hash, b.hash) })
}
