package index

import (
	"slices"
	"strings"
)

// Batch is some notes on their way into an index.
type Batch struct{ *segment }

// inverter is the memory that Finish reuses.
type inverter struct {
	ends      []uint32
	sightings []sighting
	lists     listWriter
}

type sighting struct {
	noteAndField uint32
	position     uint32
}

// Finish returns the notes added since the last call.
func (b *Builder) Finish() *Batch {
	s := &segment{notes: make([]Note, len(b.noteEnds)), facts: make([]facts, len(b.noteEnds))}
	records, start := string(b.records), 0
	for i, end := range b.recordEnds {
		s.notes[i], s.facts[i] = decodeNote(records[start:end])
		start = end
	}

	keys := b.vocabulary.keys
	order := make([]uint32, len(keys))
	for i := range order {
		order[i] = uint32(i)
	}
	slices.SortFunc(order, func(a, b uint32) int { return strings.Compare(keys[a], keys[b]) })
	b.groupByKey(order)

	from := uint32(0)
	for _, key := range order {
		b.writeList(keys[key], b.sightings[from:b.ends[key]])
		from = b.ends[key]
	}
	s.join(&b.lists)

	b.vocabulary.reset()
	b.stream, b.noteEnds, b.records, b.recordEnds = b.stream[:0], b.noteEnds[:0], b.records[:0], b.recordEnds[:0]
	return &Batch{s}
}

// groupByKey is a counting sort of the stream into b.sightings, with the keys
// in the given order. It leaves in b.ends where each key's sightings end.
func (b *Builder) groupByKey(order []uint32) {
	ends := append(b.ends[:0], make([]uint32, len(order))...)
	for _, o := range b.stream {
		ends[o.key()]++
	}
	var sum uint32
	for _, key := range order {
		ends[key], sum = sum, sum+ends[key]
	}
	sightings := slices.Grow(b.sightings[:0], len(b.stream))[:len(b.stream)]
	start := 0
	for note, end := range b.noteEnds {
		var position uint32
		for _, o := range b.stream[start:end] {
			position += o.distance()
			sightings[ends[o.key()]] = sighting{uint32(note)<<fieldBits | uint32(o.field()), position}
			ends[o.key()]++
		}
		start = end
	}
	b.ends, b.sightings = ends, sightings
}

func (v *inverter) writeList(key string, sightings []sighting) {
	w := &v.lists
	for len(sightings) > 0 {
		note := sightings[0].noteAndField >> fieldBits
		var count, fields, last uint32
		positions := w.positions
		for _, s := range sightings {
			if s.noteAndField>>fieldBits != note {
				break
			}
			count++
			fields |= s.noteAndField & (1<<fieldBits - 1)
			positions, last = appendVarint(positions, s.position-last), s.position
		}
		if key < firstTerm {
			positions = positions[:0]
		}
		w.addPosting(note, count<<fieldBits|fields, len(positions)-len(w.positions))
		w.positions, sightings = positions, sightings[count:]
	}
	w.endList(key)
}
