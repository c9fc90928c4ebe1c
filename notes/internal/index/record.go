package index

import "encoding/binary"

// record is a run of varints and of strings that follow their length.
type record []byte

func (r *record) number(n uint64) { *r = binary.AppendUvarint(*r, n) }

func (r *record) text(text string) {
	r.number(uint64(len(text)))
	*r = append(*r, text...)
}

func (r *record) texts(texts []string) {
	for _, text := range texts {
		r.text(text)
	}
}

// reader reads a record without copying. Past the end it gives zeros.
type reader struct{ rest string }

func (r *reader) number() (n uint64) {
	for shift := uint(0); r.rest != ""; shift += 7 {
		b := r.rest[0]
		r.rest = r.rest[1:]
		n |= uint64(b&0x7f) << shift
		if b < 0x80 {
			break
		}
	}
	return n
}

// count reads the number of things that follow, each of a byte or more.
func (r *reader) count() int {
	n := r.number()
	return int(min(n, uint64(len(r.rest))))
}

func (r *reader) text() string {
	size := r.count()
	text := r.rest[:size]
	r.rest = r.rest[size:]
	return text
}

// texts reads the rest as strings.
func (r reader) texts() (texts []string) {
	for r.rest != "" {
		texts = append(texts, r.text())
	}
	return texts
}
