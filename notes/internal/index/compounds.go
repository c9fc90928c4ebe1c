package index

import (
	"strings"

	"notesmcp/notes/internal/words"
)

// German, Dutch, the Nordic languages and Hungarian write compound nouns as one
// word, and a search for Gestein should find Sedimentgestein. So the stem table
// also leads to their long words from the first and last letters of the stem.

// shortestPart is the fewest bytes of a word that may be part of a compound.
const shortestPart = 5

// edges returns the two ends of a stem, as keys for the stem table, if it is in
// a language with compounds and has at least size bytes.
func edges(stem words.Stem, size int) []words.Stem {
	if len(stem.Text) < size || stem.Language.Compounding() == 0 {
		return nil
	}
	head, tail := stem, stem
	head.Text, tail.Text = stem.Text[:shortestPart]+"-", "-"+stem.Text[len(stem.Text)-shortestPart:]
	return []words.Stem{head, tail}
}

// addCompounds adds to w's forms the longer words that start or end with it.
func (s *Search) addCompounds(w *word) {
	matched := map[*postings]words.Languages{}
	for _, f := range w.forms {
		matched[f.postings] |= f.notes
	}
	for stem := range words.Stems(w.term, s.languages.Compounding()) {
		for _, edge := range edges(stem, shortestPart) {
			for part, p := range s.x.parts {
				for term := range p.inflections(edge) {
					if !strings.Contains(words.Bare(p.key(term)), stem.Text) {
						continue
					}
					if list := s.load(part, term); matched[list]&stem.Language == 0 {
						matched[list] |= stem.Language
						w.forms = append(w.forms, form{list, compoundWeight, stem.Language})
					}
				}
			}
		}
	}
}

// split returns the forms of the longest words that a compound starts and ends
// with, for a compound that no note holds whole.
func (s *Search) split(w *word) (forms []form) {
	languages, bare := s.languages.Compounding(), words.Bare(w.term)
	if languages == 0 {
		return nil
	}
	var head, tail []form
	for size := len(bare) - 3; size >= shortestPart-1; size-- {
		if len(head) == 0 {
			head = s.forms(bare[:size])
		}
		if len(tail) == 0 {
			tail = s.forms(bare[len(bare)-size:])
		}
	}
	w.weight *= guessWeight
	for _, f := range append(head, tail...) {
		f.notes &= languages
		forms = append(forms, f)
	}
	return forms
}
