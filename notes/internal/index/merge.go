package index

import (
	"errors"
	"runtime"
	"slices"
	"sort"
	"sync"

	"notesmcp/notes/internal/words"
)

// merge joins the live notes of parts into one segment in memory, and gives it
// what a batch lacks: stems and the order of paths. Each processor takes a range
// of the keys.
func merge(parts []part) (*segment, error) {
	out := &segment{}
	mergers := splitKeys(out.adopt(parts))
	writers, failures := make([]*listWriter, len(mergers)), make([]error, len(mergers))
	var running sync.WaitGroup
	for i, m := range mergers {
		writers[i] = &m.listWriter
		running.Go(func() { failures[i] = m.run() })
	}
	out.sortPaths()
	running.Wait()
	out.join(writers...)
	return out, errors.Join(failures...)
}

// source is a part, or a range of its keys, being merged.
type source struct {
	*part
	numbers   []uint32 // its notes' numbers in the new segment
	term, end int
	block     int // the first that lies wholly in the range, and is still held
}

// startAt leaves the keys before term, and the block that they may share with it, to another merger.
func (s *source) startAt(term int) {
	if s.term = term; term > 0 {
		s.block = s.blockAt(s.listEnds[term-1]-1) + 1
	}
}

// advance moves past a key. It lets go of a batch's blocks once they are read.
func (s *source) advance() {
	_, read := s.listRange(s.term)
	for s.term++; s.isBatch && s.block < len(s.resident) && s.resident[s.block].end <= read; s.block++ {
		s.resident[s.block].data = nil
	}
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
	listWriter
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
			sources[i].startAt(m.sources[i].end)
		}
		mergers = append(mergers, m)
	}
	return append(mergers, &merger{sources: sources})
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
	var languages words.Languages
	for _, s := range holders {
		list, err := s.list(s.term, m.alloc)
		if err != nil {
			return err
		}
		s.advance()
		c := newCursor(list)
		copied := c.to // the positions between two dead notes go in one piece
		for c.next() {
			if s.isDead(c.note) {
				m.positions, copied = append(m.positions, list[copied:c.from]...), c.to
				continue
			}
			m.addPosting(s.numbers[c.note], c.head, c.to-c.from)
			languages |= s.facts[c.note].languages
		}
		m.positions = append(m.positions, list[copied:]...)
	}
	if len(m.postings) == 0 {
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
	m.endList(key)
	return nil
}

func (m *merger) alloc(size int) []byte {
	m.buffer = slices.Grow(m.buffer[:0], size)[:size]
	return m.buffer
}
