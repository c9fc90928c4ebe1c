package index

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"notesmcp/notes/internal/words"
)

// Search is one query's view of an index. It ranks in two steps: every note
// that holds a word gets a score from counts alone (score.go), and the best of
// those another from where the words stand (proximity.go).
type Search struct {
	Hits      []Hit        // the best notes, best first
	Missing   []string     // words and phrases that no note holds
	Corrected []Correction // words that were taken for others
	Wordless  bool         // the query has only signs

	x         *Index
	query     *query
	bases     []uint32 // the number in the whole index of each part's first note
	languages words.Languages
	loaded    map[termAddress]*postings
	wordOf    map[string]int // see matchingTerms
	err       error
	*scratch
}

// Hit is a note that matches.
type Hit struct {
	Note  *Note
	Score float64
	// Exact counts the quoted phrases and identifiers of the query that the
	// note holds. More of them beat any score.
	Exact int

	number uint32
}

// Correction is a word that no note holds, and the one searched in its place.
type Correction struct{ Typed, Used string }

// MaxHits is the most notes that a search returns.
const MaxHits = 50

// Search ranks the notes that hold any word of text, or all its words and
// phrases, among those that keep accepts (all, if it is nil). The caller must
// close the result. The only error is [ErrDamaged].
func (x *Index) Search(text string, all bool, keep func(*Note) bool) (*Search, error) {
	s := &Search{x: x, query: x.parseQuery(text), languages: x.languages.AtLeast(1), loaded: map[termAddress]*postings{}}
	notes := 0
	for _, p := range x.parts {
		s.bases = append(s.bases, uint32(notes))
		notes += len(p.notes)
	}
	s.scratch, s.Wordless = newScratch(notes), len(s.query.words) == 0
	needed := s.scoreWords(all, keep != nil) + s.scorePhrases()
	if !all {
		needed = 0
	}
	s.Hits = s.best(needed, keep)
	for i := range min(len(s.Hits), reranked) {
		s.Hits[i].Score += float64(s.proximity(s.Hits[i].number))
	}
	sort.Slice(s.Hits, func(i, j int) bool { return s.Hits[i].Compare(s.Hits[j]) < 0 })
	if s.err != nil {
		s.Close()
		return nil, s.err
	}
	return s, nil
}

// Close ends the search. Its exported fields stay valid.
func (s *Search) Close() {
	s.release()
	s.scratch = nil
}

// Compare orders hits, best first.
func (a Hit) Compare(b Hit) int {
	if order := cmp.Or(b.Exact-a.Exact, cmp.Compare(b.Score, a.Score)); order != 0 {
		return order
	}
	return strings.Compare(a.Note.Path, b.Note.Path)
}

// locate returns the part that holds a note, and the note's number in it.
func (s *Search) locate(note uint32) (*part, uint32) {
	i := len(s.bases) - 1
	for s.bases[i] > note {
		i--
	}
	return &s.x.parts[i], note - s.bases[i]
}

// best returns the MaxHits best of the scored notes that meet so many needs.
func (s *Search) best(needs int, keep func(*Note) bool) []Hit {
	hits := make([]Hit, 0, MaxHits+1)
	var floor Hit
	for _, note := range s.scored {
		t := &s.tallies[note]
		if int(t.met) < needs || int(t.exact) < floor.Exact || int(t.exact) == floor.Exact && float64(t.score) < floor.Score {
			continue
		}
		p, id := s.locate(note)
		hit := Hit{Note: &p.notes[id], Score: float64(t.score), Exact: int(t.exact), number: note}
		if keep != nil && !keep(hit.Note) {
			continue
		}
		at, _ := slices.BinarySearchFunc(hits, hit, Hit.Compare)
		if hits = slices.Insert(hits, at, hit); len(hits) > MaxHits {
			hits = hits[:MaxHits]
			floor = hits[MaxHits-1]
		}
	}
	return hits
}
