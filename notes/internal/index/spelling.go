package index

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"notesmcp/notes/internal/words"
)

// maxGuesses bounds the searches through the vocabulary for one query.
const maxGuesses = 8

// guess returns the forms of the word that w, which no note holds, most likely
// misspells: the nearest, and of those the most common.
func (s *Search) guess(w *word) []form {
	typed := []rune(words.Bare(w.term))
	if len(typed) < 4 || slices.ContainsFunc(typed, unicode.IsDigit) || len(s.Missing)+len(s.Corrected) >= maxGuesses {
		return nil
	}
	var near map[string]int
	for edits := 1; len(near) == 0 && edits <= min(2, len(typed)/4); edits++ {
		near = s.within(typed, edits)
	}
	if len(near) == 0 {
		return s.split(w)
	}
	best := slices.MaxFunc(slices.Collect(maps.Keys(near)), func(a, b string) int {
		return cmp.Or(near[a]-near[b], strings.Compare(b, a))
	})
	s.Corrected = append(s.Corrected, Correction{w.text, words.Spelling(best)})
	w.weight *= guessWeight
	return s.forms(best)
}

// within returns the terms that are at most so many edits from typed, each with
// the number of notes that hold it. People seldom miss the first letter, so it
// must be the first or, swapped, the second that they typed.
func (s *Search) within(typed []rune, edits int) map[string]int {
	near := map[string]int{}
	var candidate []rune
	for part, p := range s.x.parts {
		for _, first := range slices.Compact(slices.Clone(typed[:2])) {
			for term, end := p.seek(string(first)), p.seek(string(first+1)); term < end; term++ {
				bare := words.Bare(p.key(term))
				if extra := utf8.RuneCountInString(bare) - len(typed); extra < -edits || extra > edits {
					continue
				}
				candidate = candidate[:0]
				for _, r := range bare {
					candidate = append(candidate, r)
				}
				if !withinEdits(typed, candidate, edits) {
					continue
				}
				if notes := len(s.load(part, term).entries); notes > 0 {
					near[p.key(term)] += notes
				}
			}
		}
	}
	return near
}

// withinEdits reports whether at most so many insertions, deletions, changes
// and swaps of neighbours turn a into b.
func withinEdits(a, b []rune, edits int) bool {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if len(a) == 0 || len(b) == 0 {
		return len(a)+len(b) <= edits
	}
	if edits--; edits < 0 {
		return false
	}
	return withinEdits(a[1:], b[1:], edits) || withinEdits(a[1:], b, edits) || withinEdits(a, b[1:], edits) ||
		len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] && withinEdits(a[2:], b[2:], edits)
}
