package notes

import (
	"context"
	"iter"
	"slices"
	"time"

	"notesmcp/notes/internal/index"
	"notesmcp/notes/internal/markdown"
	"notesmcp/notes/internal/vectors"
)

// An embeddedNote is the passages of one version of a note.
type embeddedNote struct {
	path     string
	bytes    int64
	checksum uint32
	note     *index.Note // in meaning.index; nil if that holds another version
	passages []passage   // as cutPassages numbers them
}

type passage struct {
	key     uint64 // see passageText.key
	vector  vectors.Vector
	refused bool // by the model, in this run
}

func (p *passage) waiting() bool { return p.vector.IsZero() && !p.refused }

func (e *embeddedNote) is(note *index.Note) bool {
	return note != nil && note.Size == e.bytes && note.Checksum == e.checksum
}

func (e *embeddedNote) hasVector() bool {
	return slices.ContainsFunc(e.passages, func(p passage) bool { return !p.vector.IsZero() })
}

// sync makes the passages those of x. Text that was embedded before keeps its
// vector, in whatever note it is now. When ctx ends no more notes are read.
func (m *meaning) sync(ctx context.Context, x *index.Index) {
	old := m.notes
	if m.index == nil {
		old = slices.Collect(m.readCache())
		// A file that is in use must not grow so old that it is pruned.
		m.file.dirty = len(old) > 0 && time.Since(m.file.seen.ModTime()) > 30*24*time.Hour
	}
	next := make([]*embeddedNote, 0, x.Len())
	var cut []*embeddedNote
	rest := old
	drop := func() {
		m.file.dirty = m.file.dirty || rest[0].hasVector()
		rest = rest[1:]
	}
	for _, note := range x.Notes() {
		for len(rest) > 0 && rest[0].path < note.Path {
			drop()
		}
		known := len(rest) > 0 && rest[0].path == note.Path
		if (!known || !rest[0].is(note)) && ctx.Err() == nil {
			if text, ok := m.read(note); ok {
				e := &embeddedNote{path: note.Path, bytes: note.Size, checksum: note.Checksum}
				texts := cutPassages(note, text)
				e.passages = make([]passage, len(texts))
				for i, p := range texts {
					e.passages[i].key = p.key()
				}
				next, cut = append(next, e), append(cut, e)
				continue
			}
		}
		// If it has changed yet again, its old vectors wait for the next index.
		if known {
			next, rest = append(next, rest[0]), rest[1:]
		}
	}
	for len(rest) > 0 {
		drop()
	}
	if reuse(cut, slices.Values(old)) {
		m.file.dirty = true
	}
	m.update(func() {
		m.index, m.notes = x, next
		for _, e := range next {
			if e.note = x.Note(e.path); !e.is(e.note) {
				e.note = nil
			}
		}
		m.recount()
	})
}

// read returns the text of a note, if that is still served and is as indexed.
func (m *meaning) read(note *index.Note) (text []byte, ok bool) {
	raw, _, err := m.nb.folder.Read(note.Path, nil)
	if err != nil || !note.Holds(raw) {
		return nil, false
	}
	text, _ = markdown.Decode(raw)
	return text, true
}

// reuse gives the passages of notes that lack a vector that of the same text in others.
func reuse(notes []*embeddedNote, others iter.Seq[*embeddedNote]) (found bool) {
	lacking := map[uint64][]*passage{}
	for _, e := range notes {
		for i := range e.passages {
			if p := &e.passages[i]; p.vector.IsZero() {
				lacking[p.key] = append(lacking[p.key], p)
			}
		}
	}
	for other := range others {
		if len(lacking) == 0 {
			break
		}
		for _, source := range other.passages {
			if !source.vector.IsZero() {
				for _, p := range lacking[source.key] {
					*p, found = source, true
				}
				delete(lacking, source.key)
			}
		}
	}
	return found
}

// recount is for a change, under the lock, to many passages at once.
func (m *meaning) recount() {
	m.status = Embedding{Failure: m.status.Failure}
	for _, e := range m.notes {
		for i := 0; e.note != nil && i < len(e.passages); i++ {
			m.status.Passages++
			if p := &e.passages[i]; p.refused {
				m.status.Refused++
			} else if !p.waiting() {
				m.status.Embedded++
			}
		}
	}
	m.idle, m.sender.unvisited = false, len(m.notes)
	if m.status.waiting() == 0 {
		m.rest()
	}
}

// rest records, under the lock, that there is nothing to send.
func (m *meaning) rest() {
	m.idle, m.status.Failure, m.sender.failures = true, nil, 0
	m.sender.lastCut, m.sender.lastTexts = nil, nil
}
