package index

import "notesmcp/notes/internal/markdown"

// chunk is some whole lines of one kind: a heading, or about a paragraph. A
// note's chunks lead from the positions of its words back to its bytes, so that
// a snippet is cut without parsing the note again.
type chunk struct {
	kind       markdown.Kind
	position   uint32 // of its first word, at the least
	line       int
	start, end int
}

const (
	shortChunk = 24  // words; the next block of its kind joins a shorter one
	longChunk  = 160 // words; the next line starts a new one
)

func encodeLayout(r *record, chunks []chunk) {
	var last chunk
	for _, c := range chunks {
		r.number(uint64(c.line-last.line)<<2 | uint64(c.kind))
		r.number(uint64(c.position - last.position))
		r.number(uint64(c.start - last.end))
		r.number(uint64(c.end - c.start))
		last = c
	}
}

func (n *Note) appendLayout(chunks []chunk) []chunk {
	var c chunk
	for r := n.section(layoutSection); r.rest != ""; {
		lineAndKind := r.number()
		c.kind, c.line = markdown.Kind(lineAndKind&3), c.line+int(lineAndKind>>2)
		c.position += uint32(r.number())
		c.start = c.end + int(r.number())
		c.end = c.start + int(r.number())
		chunks = append(chunks, c)
	}
	return chunks
}
