package index

import "encoding/binary"

// field says where in a note a term stands, beyond its body. They are bits.
type field uint8

const (
	inTitle   field = 1 << iota // or the file name, an alias or a tag
	inHeading                   // below the title
	inFolder                    // the name of a folder above the note
	fieldBits = iota
)

// A key's list is all varints. Scoring reads only the postings, so the positions
// stand apart:
//
//	the bytes of the postings
//	postings    for each note: its number less the one before, count<<3 | fields, the bytes of its positions
//	positions   for each note: each position less the one before; none for a marked key

// cursor walks a list.
type cursor struct {
	list    []byte
	at, end int // of the postings

	note     uint32
	head     uint32 // count and fields
	from, to int    // the note's positions, in list
}

func newCursor(list []byte) cursor {
	size, at := varint(list, 0)
	end := at + int(size)
	return cursor{list: list, at: at, end: end, to: end}
}

func (c *cursor) next() bool {
	if c.at >= c.end {
		return false
	}
	var step, size uint32
	step, c.at = varint(c.list, c.at)
	c.head, c.at = varint(c.list, c.at)
	size, c.at = varint(c.list, c.at)
	c.note, c.from, c.to = c.note+step, c.to, c.to+int(size)
	return true
}

// appendEntries decodes the rest of the postings. A search spends much of its
// time here, so the usual posting, whose numbers are a byte each, is taken in one read.
func (c cursor) appendEntries(entries []entry) []entry {
	for more := true; more; {
		postings, note, to := c.list[c.at:c.end], c.note, uint32(c.to)
		for len(postings) >= 4 && binary.LittleEndian.Uint32(postings)&0x808080 == 0 {
			note += uint32(postings[0])
			entries = append(entries, entry{note, uint32(postings[1]), to})
			to, postings = to+uint32(postings[2]), postings[3:]
		}
		c.at, c.note, c.to = c.end-len(postings), note, int(to)
		if more = c.next(); more {
			entries = append(entries, entry{c.note, c.head, uint32(c.from)})
		}
	}
	return entries
}

// appendPositions decodes the positions of an entry of list.
func (e entry) appendPositions(positions []uint32, list []byte) []uint32 {
	var position, step uint32
	at := int(e.from)
	for range e.head >> fieldBits {
		step, at = varint(list, at)
		position += step
		positions = append(positions, position)
	}
	return positions
}

// varint is binary.Uvarint without the checks, so that it is inlined: lists
// are ours, or have passed their checksum.
func varint(data []byte, at int) (uint32, int) {
	var value uint32
	for shift := uint(0); ; shift += 7 {
		b := data[at]
		at++
		value |= uint32(b&0x7f) << (shift & 31)
		if b < 0x80 {
			return value, at
		}
	}
}

func appendVarint(data []byte, value uint32) []byte {
	return binary.AppendUvarint(data, uint64(value))
}
