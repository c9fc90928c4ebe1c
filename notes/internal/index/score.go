package index

import (
	"cmp"
	"sort"
	"strings"

	"notesmcp/notes/internal/words"
)

// tally is what a search has gathered about one note.
type tally struct {
	score  float32
	count  float32 // of the word being scored, its forms weighted
	met    uint16  // words and phrases that a search for all of them needs
	exact  uint16  // see Hit.Exact
	fields field   // of the word being scored
	listed bool    // in scratch.scored
}

// scoreWords adds each word's score to the notes that hold it, and returns how
// many words a search for all of them needs.
//
// Words that most notes hold are most of the work and weigh next to nothing. If
// the others are sure to find enough notes, they count only for nearness.
func (s *Search) scoreWords(all, filtered bool) (needed int) {
	var common []*word
	for _, w := range s.query.words {
		if w.stop && !all {
			continue
		}
		w.forms = s.forms(w.term)
		if !w.stop && w.kind == words.Word {
			s.addCompounds(w)
		}
		if holders := w.mostHolders(); !all && holders > max(s.x.live/2, manyHolders) {
			w.idf = w.weight * s.idf(holders)
			common = append(common, w)
			continue
		}
		s.gather(w)
		if len(s.holders) == 0 && w.kind == words.Word && !w.stop {
			w.forms = s.guess(w)
			s.gather(w)
		}
		if len(s.holders) == 0 && w.kind != words.Part && (w.kind != words.Pair || all) {
			s.Missing = append(s.Missing, w.text)
		}
		if !w.stop {
			w.idf = w.weight * s.idf(len(s.holders)) * s.topicality()
		}
		if w.needed {
			needed++
		}
		s.score(w)
	}
	if filtered || len(s.scored) < MaxHits {
		for _, w := range common {
			s.gather(w)
			s.score(w)
		}
	}
	return needed
}

// mostHolders returns how many notes hold the commonest form of w. A form of only
// some languages says nothing: "and" stands for Andes in German notes alone.
func (w *word) mostHolders() (most int) {
	holders := map[string]int{} // a term has a form in each part
	for _, f := range w.forms {
		if f.notes == words.All {
			holders[f.term] += len(f.entries)
			most = max(most, holders[f.term])
		}
	}
	return most
}

// gather counts the forms of w in each note, and lists the notes in s.holders.
func (s *Search) gather(w *word) {
	// A fixed order, so that rounding does not depend on how segments fell.
	sort.SliceStable(w.forms, func(i, j int) bool {
		a, b := w.forms[i], w.forms[j]
		return cmp.Or(strings.Compare(a.term, b.term), cmp.Compare(a.weight, b.weight)) < 0
	})
	holders, tallies := s.holders[:0], s.tallies
	for _, f := range w.forms {
		for _, e := range f.entries {
			if f.notes != words.All && !s.counts(f, e.note) {
				continue
			}
			t := &tallies[e.note]
			if t.count == 0 {
				holders = append(holders, e.note)
			}
			t.count += f.weight * float32(e.head>>fieldBits)
			t.fields |= field(e.head) & (1<<fieldBits - 1)
		}
	}
	s.holders = holders
}

// topicality weighs the word just gathered by how it is used. A note repeats
// the words that it is about, and uses "possible" or "found" once in passing.
func (s *Search) topicality() float32 {
	const usual, prior = 0.4, 10 // a rare word is taken to be like the usual one
	repeated := 0
	for _, note := range s.holders {
		if s.tallies[note].count > 1 {
			repeated++
		}
	}
	share := (float32(repeated) + prior*usual) / (float32(len(s.holders)) + prior)
	return 1 + topicalWeight*(share-usual)
}

// counts reports whether f matches in the language of note.
func (s *Search) counts(f form, note uint32) bool {
	p, id := s.locate(note)
	return f.notes&p.facts[id].languages != 0
}

// score turns the gathered counts into BM25, plus a fixed share for each field.
func (s *Search) score(w *word) {
	var bonus [1 << fieldBits]float32
	for fields := range bonus {
		for f, weight := range [...]float32{titleWeight, headingWeight, folderWeight} {
			bonus[fields] += float32(fields>>f&1) * weight
		}
	}
	perWord := saturation * lengthWeight * float32(s.x.live) / float32(max(s.x.length, 1))
	for _, note := range s.holders {
		p, id := s.locate(note)
		t := s.tally(note)
		damping := saturation*(1-lengthWeight) + perWord*float32(p.facts[id].length)
		t.score += w.idf * (t.count*(saturation+1)/(t.count+damping) + bonus[t.fields&(1<<fieldBits-1)])
		t.count, t.fields = 0, 0
		if w.needed {
			t.met++
		}
	}
}

func (s *Search) tally(note uint32) *tally {
	t := &s.tallies[note]
	if !t.listed {
		t.listed = true
		s.scored = append(s.scored, note)
	}
	return t
}

// scorePhrases rewards the notes that hold each phrase, and returns how many
// phrases a search for all of them needs.
func (s *Search) scorePhrases() (needed int) {
	for _, p := range s.query.phrases {
		if p.kind == hyphenated {
			continue // nearness rewards it, however it is spelt
		}
		s.findPhrase(p)
		if p.kind == quoted {
			needed++
		}
		if len(p.found) == 0 {
			s.Missing = append(s.Missing, p.text)
		}
		for note := range p.found {
			t := s.tally(note)
			t.score += phraseWeight * p.idf
			switch {
			case p.kind == quoted:
				t.met++
				t.exact += quotedRank
			case s.isSubject(p):
				t.exact++
			}
		}
	}
	return needed
}

// quotedRank puts a quoted phrase ahead of the identifiers of a short query.
const quotedRank = 16

// isSubject reports whether the query is about identifier p, rather than a
// long question that mentions it.
func (s *Search) isSubject(p *phrase) bool {
	others := 0
	for _, w := range s.query.words {
		if !w.stop && w.kind == words.Word && !p.holds(w) {
			others++
		}
	}
	return others <= subjectWords
}
