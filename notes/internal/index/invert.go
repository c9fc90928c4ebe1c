package index

import (
	"bytes"
	"slices"
	"strings"
)

// Batch is some notes on their way into an index.
type Batch struct{ *segment }

// inverter is the memory that Finish reuses.
type inverter struct {
	ends      []uint32
	sightings []sighting
	lists     []byte
	positions []byte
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

	var allKeys strings.Builder
	s.keyEnds, s.listEnds = make([]uint32, len(keys)), make([]uint64, len(keys))
	b.lists = b.lists[:0]
	from := uint32(0)
	for i, key := range order {
		b.appendList(b.sightings[from:b.ends[key]], keys[key] >= firstTerm)
		from = b.ends[key]
		allKeys.WriteString(keys[key])
		s.keyEnds[i], s.listEnds[i] = uint32(allKeys.Len()), uint64(len(b.lists))
	}
	s.keys, s.resident = allKeys.String(), bytes.Clone(b.lists)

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

// appendList encodes one key's postings, after room for the checksum that
// merging gives it.
func (v *inverter) appendList(sightings []sighting, withPositions bool) {
	lists, positions := append(v.lists, make([]byte, checksumSize)...), v.positions
	var lastNote uint32
	for len(sightings) > 0 {
		note := sightings[0].noteAndField >> fieldBits
		var count, fields, last uint32
		positions = positions[:0]
		for _, s := range sightings {
			if s.noteAndField>>fieldBits != note {
				break
			}
			count++
			fields |= s.noteAndField & (1<<fieldBits - 1)
			positions, last = appendVarint(positions, s.position-last), s.position
		}
		if !withPositions {
			positions = positions[:0]
		}
		lists = appendVarint(lists, note-lastNote)
		lists = appendVarint(lists, count<<fieldBits|fields)
		lists = append(appendVarint(lists, uint32(len(positions))), positions...)
		lastNote, sightings = note, sightings[count:]
	}
	v.lists, v.positions = lists, positions
}
