package notes

import (
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"notesmcp/notes/internal/index"
)

// A fusedHit is a note found by its words, its meaning or both.
type fusedHit struct {
	index.Hit
	byWords float64 // its part of the score
	passage int     // the nearest
}

// byMeaning reports whether the hit owes more to its meaning than to its words.
func (h fusedHit) byMeaning() bool { return h.Exact == 0 && h.Score > 2*h.byWords }

const (
	leadWeight = 2 // what a standard deviation of lead adds to a keyword score
	placeEvery = 3 // see reservePlaces
)

// fuse adds to each note's keyword score what its meaning is worth. Scores are
// added, not ranks, so that each side counts for as much as it is sure: rare
// words outweigh a vague likeness, and a model that tells no note from another
// changes little.
func fuse(x *index.Index, search *index.Search, nearest []neighbour, text string) ([]fusedHit, error) {
	hits := make([]fusedHit, len(search.Hits))
	for i, hit := range search.Hits {
		hits[i] = fusedHit{Hit: hit, byWords: hit.Score}
	}
	if len(nearest) == 0 {
		return hits, nil
	}
	if err := pinIdentifiers(x, hits, text); err != nil {
		return nil, err
	}
	// Notes beyond the nearest get nothing, so the last of those gets nothing too.
	base := 0.0
	if len(nearest) == index.MaxHits {
		base = max(nearest[len(nearest)-1].lead, 0)
	}
	for _, n := range nearest {
		worth := leadWeight * max(n.lead-base, 0)
		if i := placeOf(hits, n.note); i >= 0 {
			hits[i].Score, hits[i].passage = hits[i].Score+worth, n.passage
		} else if n.outstanding || n.lead-base >= (nearest[0].lead-base)/2 {
			hits = append(hits, fusedHit{Hit: index.Hit{Note: n.note, Score: max(worth, 0.01)}, passage: n.passage})
		}
	}
	sort.Slice(hits, func(i, j int) bool { return hits[i].Compare(hits[j].Hit) < 0 })
	reservePlaces(hits, nearest)
	return hits, nil
}

func placeOf(hits []fusedHit, note *index.Note) int {
	return slices.IndexFunc(hits, func(h fusedHit) bool { return h.Note == note })
}

// reservePlaces lifts the outstanding neighbours to every third place after the
// exact hits, at worst. In a large folder many notes hold some word of any query,
// and by score alone they would bury one that says it all in other words.
func reservePlaces(hits []fusedHit, nearest []neighbour) {
	place := slices.IndexFunc(hits, func(h fusedHit) bool { return h.Exact == 0 })
	if place < 0 {
		return
	}
	place = max(place, placeEvery-1)
	for _, n := range nearest {
		if !n.outstanding {
			return
		}
		if i := placeOf(hits, n.note); i > place {
			lifted := hits[i]
			lifted.Score = hits[place].Score
			copy(hits[place+1:], hits[place:i])
			hits[place] = lifted
		}
		place += placeEvery
	}
}

// pinIdentifiers makes exact the leading hits that hold a rare word of a short
// query such as E1234 or parseURL, which a model can hardly tell from E1235. The
// index does so only for identifiers of several words.
func pinIdentifiers(x *index.Index, hits []fusedHit, text string) error {
	const shortQuery = 4
	words := strings.Fields(text)
	if len(words) > shortQuery {
		return nil
	}
	holds := map[*index.Note]bool{}
	for _, word := range words {
		word = strings.TrimFunc(word, unicode.IsPunct)
		_, first := utf8.DecodeRuneInString(word)
		if !strings.ContainsFunc(word, unicode.IsDigit) && !strings.ContainsFunc(word[first:], unicode.IsUpper) {
			continue
		}
		holders, err := x.Search(word, true, nil)
		if err != nil {
			return err
		}
		holders.Close()
		if len(holders.Corrected) == 0 && len(holders.Hits) < index.MaxHits {
			for _, hit := range holders.Hits {
				holds[hit.Note] = true
			}
		}
	}
	for i := 0; i < len(hits) && (hits[i].Exact > 0 || holds[hits[i].Note]); i++ {
		hits[i].Exact++
	}
	return nil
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
