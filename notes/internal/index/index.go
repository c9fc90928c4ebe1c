// Package index is the inverted index of a notebook, and the ranking on top of it.
//
// An [Index] never changes. [Index.Add] and [Index.Remove] return a new one
// that shares its segments with the old, so a search needs no lock and an edit
// costs what the note costs. Replaced notes stay in their segment, marked dead,
// until segments are merged; every statistic leaves them out, so that results
// do not depend on the edits that led to a state.
package index

import (
	"iter"
	"slices"
	"strings"
	"sync"

	"notesmcp/notes/internal/words"
)

// Index is a snapshot of a set of notes. The zero value is empty.
type Index struct {
	parts     []part
	live      int
	length    int         // of all live notes, in words
	languages words.Tally // live notes in each language

	sortOnce sync.Once
	sorted   []*Note
}

// part is a segment as one snapshot sees it.
type part struct {
	*segment
	dead    []uint64 // a bit for each note; nil if all live
	alive   int
	isBatch bool // no snapshot sees it yet
}

func (p *part) isDead(note uint32) bool {
	return p.dead != nil && p.dead[note/64]&(1<<(note%64)) != 0
}

// Len returns the number of notes.
func (x *Index) Len() int { return x.live }

// Note returns the note at path, or nil.
func (x *Index) Note(path string) *Note {
	for p, id := range x.withPrefix(path, true) {
		return &p.notes[id]
	}
	return nil
}

// Under yields the note at path, or those in the folder at path, in no
// particular order. The path "." stands for all.
func (x *Index) Under(path string) iter.Seq[*Note] {
	return func(yield func(*Note) bool) {
		prefix := path + "/"
		if path == "." {
			prefix = ""
		} else if n := x.Note(path); n != nil && !yield(n) {
			return
		}
		for p, id := range x.withPrefix(prefix, false) {
			if !yield(&p.notes[id]) {
				return
			}
		}
	}
}

// withPrefix yields the live notes whose path starts with prefix, or is it.
func (x *Index) withPrefix(prefix string, exact bool) iter.Seq2[*part, uint32] {
	return func(yield func(*part, uint32) bool) {
		for i := range x.parts {
			p := &x.parts[i]
			at, _ := slices.BinarySearchFunc(p.byPath, prefix, func(id uint32, prefix string) int {
				return strings.Compare(p.notes[id].Path, prefix)
			})
			for _, id := range p.byPath[at:] {
				path := p.notes[id].Path
				if !strings.HasPrefix(path, prefix) || exact && path != prefix {
					break
				}
				if !p.isDead(id) && !yield(p, id) {
					return
				}
			}
		}
	}
}

// Notes returns all notes by path. The caller must not change the slice.
func (x *Index) Notes() []*Note {
	x.sortOnce.Do(func() {
		x.sorted = sortByPath(slices.AppendSeq(make([]*Note, 0, x.live), x.Under(".")))
	})
	return x.sorted
}

// Named returns, by path, the notes that have key among their links.Keys.
func (x *Index) Named(key string) []*Note { return x.holding(nameMark + key) }

// Linking returns, by path, the notes that have a link with this links.Key.
func (x *Index) Linking(key string) []*Note { return x.holding(linkMark + key) }

func (x *Index) holding(key string) []*Note {
	var notes []*Note
	for i := range x.parts {
		p := &x.parts[i]
		if term, ok := p.find(key); ok {
			for c := newCursor(p.inMemory(p.listRange(term))[checksumSize:]); c.next(); {
				if !p.isDead(c.note) {
					notes = append(notes, &p.notes[c.note])
				}
			}
		}
	}
	return sortByPath(notes)
}

func sortByPath(notes []*Note) []*Note {
	slices.SortFunc(notes, func(a, b *Note) int { return strings.Compare(a.Path, b.Path) })
	return notes
}

// Remove returns the index without the notes at paths.
func (x *Index) Remove(paths []string) *Index {
	next := &Index{parts: slices.Clone(x.parts), live: x.live, length: x.length, languages: x.languages}
	copied := map[*segment]bool{}
	for _, path := range paths {
		for p, id := range next.withPrefix(path, true) {
			if !copied[p.segment] {
				dead := make([]uint64, (len(p.notes)+63)/64)
				copy(dead, p.dead)
				p.dead, copied[p.segment] = dead, true
			}
			p.dead[id/64] |= 1 << (id % 64)
			p.alive--
			next.count(p.facts[id], -1)
		}
	}
	next.parts = slices.DeleteFunc(next.parts, func(p part) bool { return p.alive == 0 })
	return next
}

// Add returns the index with the notes of batches, whose paths it must not
// hold yet. It uses the batches up.
func (x *Index) Add(batches []*Batch) (*Index, error) {
	next := x.Remove(nil)
	var merging []part
	size := 0
	for _, b := range batches {
		merging = append(merging, part{segment: b.segment, alive: len(b.notes), isBatch: true})
		for _, f := range b.facts {
			next.count(f, 1)
		}
		size += b.size()
	}
	if size == 0 {
		return next, nil
	}
	// Absorbing segments of about the same size keeps their number, and the
	// times that any note is copied, logarithmic.
	keep := len(next.parts)
	for keep > 0 && next.parts[keep-1].size() <= 2*size {
		keep--
		size += next.parts[keep].size()
	}
	merged, err := merge(slices.Concat(next.parts[keep:], merging))
	if err != nil {
		return nil, err
	}
	next.parts = append(slices.Clip(next.parts[:keep]), part{segment: merged, alive: len(merged.notes)})
	return next, nil
}

func (x *Index) count(f facts, n int) {
	x.live += n
	x.length += n * int(f.length)
	x.languages.Add(f.languages, n)
}
