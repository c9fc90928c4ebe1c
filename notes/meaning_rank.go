package notes

import (
	"math"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"notesmcp/notes/internal/index"
	"notesmcp/notes/internal/vectors"
)

// A neighbour is a note with a passage near to the query.
type neighbour struct {
	note    *index.Note
	passage int // its nearest
	cosine  float32
	// lead is how far its cosine stands above the mean of all notes, in standard
	// deviations. Unlike a cosine, that means the same for every model.
	lead float64
}

// scan returns, under the lock, the nearest notes, nearest first.
func (m *meaning) scan(query *vectors.Query, x *index.Index, keep func(*index.Note) bool) (nearest []neighbour) {
	floor := float32(0) // a note that points away from the query is not near
	var count, sum, squares float64
	for _, e := range m.notes {
		best := neighbour{note: e.note, cosine: -2}
		if x != m.index {
			best.note = x.Note(e.path)
		}
		if !e.is(best.note) || keep != nil && !keep(best.note) {
			continue
		}
		for i := range e.passages {
			if v := &e.passages[i].vector; !v.IsZero() {
				if cosine := query.Cosine(v, max(floor, best.cosine)); cosine > best.cosine {
					best.cosine, best.passage = cosine, i
				}
			}
		}
		if best.cosine == -2 {
			continue
		}
		count, sum, squares = count+1, sum+float64(best.cosine), squares+float64(best.cosine*best.cosine)
		if best.cosine > floor {
			at := sort.Search(len(nearest), func(i int) bool { return nearest[i].cosine < best.cosine })
			if nearest = slices.Insert(nearest, at, best); len(nearest) > index.MaxHits {
				nearest, floor = nearest[:index.MaxHits], nearest[index.MaxHits-1].cosine
			}
		}
	}
	mean := sum / count
	deviation := math.Sqrt(max(squares/count-mean*mean, 1e-6))
	for i := range nearest {
		nearest[i].lead = (float64(nearest[i].cosine) - mean) / deviation
	}
	return nearest
}

// A fusedHit is a note found by its words, its meaning or both.
type fusedHit struct {
	index.Hit
	byMeaning bool // more than by words
	passage   int
}

// leadWeight is what a standard deviation of lead adds to a keyword score.
const leadWeight = 2

// fuse adds to each note's keyword score what its meaning is worth. Scores are
// added, not ranks, so that each side counts for as much as it is sure: rare
// words outweigh a vague likeness, and a model that tells no note from another
// changes little.
func fuse(search *index.Search, nearest []neighbour, text string) []fusedHit {
	hits := make([]fusedHit, len(search.Hits))
	for i, hit := range search.Hits {
		hits[i].Hit = hit
	}
	if len(nearest) == 0 {
		return hits
	}
	if len(hits) > 0 && namesIdentifier(search, text) {
		hits[0].Exact++
	}
	// Notes beyond the nearest get nothing, so the last of those gets nothing too.
	base := 0.0
	if len(nearest) == index.MaxHits {
		base = max(nearest[len(nearest)-1].lead, 0)
	}
	for _, n := range nearest {
		worth := leadWeight * max(n.lead-base, 0)
		if i := slices.IndexFunc(hits, func(h fusedHit) bool { return h.Note == n.note }); i >= 0 {
			hits[i].byMeaning, hits[i].passage = worth > hits[i].Score && hits[i].Exact == 0, n.passage
			hits[i].Score += worth
		} else if n.lead-base >= (nearest[0].lead-base)/2 {
			hits = append(hits, fusedHit{index.Hit{Note: n.note, Score: max(worth, 0.01)}, true, n.passage})
		}
	}
	slices.SortFunc(hits, func(a, b fusedHit) int { return a.Compare(b.Hit) })
	return hits
}

// namesIdentifier reports whether a short query names something like E1234 or
// parseURL that a note holds. The index counts only those of several words as exact.
func namesIdentifier(search *index.Search, text string) bool {
	const shortQuery = 4
	words := strings.Fields(text)
	return len(words) <= shortQuery && slices.ContainsFunc(words, func(word string) bool {
		word = strings.TrimFunc(word, unicode.IsPunct)
		_, first := utf8.DecodeRuneInString(word)
		odd := strings.ContainsFunc(word, unicode.IsDigit) || strings.ContainsFunc(word[first:], unicode.IsUpper)
		return odd && !slices.Contains(search.Missing, word) &&
			!slices.ContainsFunc(search.Corrected, func(c index.Correction) bool { return c.Typed == word })
	})
}

// passageOf shows the passage by which a note was found.
func passageOf(search *index.Search, hit fusedHit, text []byte, room int) []index.Passage {
	passages := cutPassages(hit.Note, text)
	if hit.passage >= len(passages) || len(passages[hit.passage].body) == 0 && passages[hit.passage].heading == "" {
		return nil
	}
	p := passages[hit.passage]
	if len(p.body) == 0 {
		p.body = []byte(p.heading)
	}
	shown := search.Excerpt(p.body, room)
	shown.Line, shown.Heading = shown.Line+p.line, shorten(p.heading, 120)
	return []index.Passage{shown}
}
