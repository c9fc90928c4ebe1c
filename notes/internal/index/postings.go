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

// cursor walks the postings of one key. Each is a run of varints:
//
//	note, less the note before    count<<3 | fields    bytes of positions    positions, each less the one before
type cursor struct {
	list []byte
	at   int

	note     uint32
	head     uint32 // count and fields
	from, to int    // the posting after its note number, in list
}

func (c *cursor) next() bool {
	if c.to >= len(c.list) {
		return false
	}
	var step, size uint32
	step, c.from = varint(c.list, c.to)
	c.head, c.at = varint(c.list, c.from)
	size, c.at = varint(c.list, c.at)
	c.note += step
	c.to = c.at + int(size)
	return true
}

// appendEntries decodes a list as far as its positions, numbering its notes
// from base. A search spends most of its time here, so the usual posting, whose
// three numbers are a byte each, is taken in one read.
func appendEntries(entries []entry, list []byte, base uint32) []entry {
	for at, note := 0, base; at < len(list); {
		if at+4 <= len(list) {
			if small := binary.LittleEndian.Uint32(list[at:]); small&0x808080 == 0 {
				note += small & 0xff
				entries = append(entries, entry{note, small >> 8 & 0xff, uint32(at + 1)})
				at += 3 + int(small>>16&0xff)
				continue
			}
		}
		c := cursor{list: list, to: at, note: note}
		c.next()
		entries, at, note = append(entries, entry{c.note, c.head, uint32(c.from)}), c.to, c.note
	}
	return entries
}

// appendPositions decodes a posting, given from just after its note number.
func appendPositions(positions []uint32, posting []byte) []uint32 {
	_, at := varint(posting, 0)
	size, at := varint(posting, at)
	var position, step uint32
	for end := at + int(size); at < end; {
		step, at = varint(posting, at)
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
