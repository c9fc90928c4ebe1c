package index

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"notesmcp/notes/internal/words"
)

// postings is one term's list in one segment, decoded as far as its positions.
type postings struct {
	term    string
	list    []byte
	entries []entry // of live notes, in order
}

type entry struct {
	note uint32 // its number in the whole index
	head uint32 // count and fields
	from uint32 // its positions, in list
}

// form is a term that matches a word of the query.
type form struct {
	*postings
	weight float32
	notes  words.Languages // those in which it does
}

// appendPositions adds where the term stands in note.
func (p *postings) appendPositions(positions []uint32, note uint32) []uint32 {
	if len(p.entries) == 0 || note < p.entries[0].note || note > p.entries[len(p.entries)-1].note {
		return positions
	}
	low, high := 0, len(p.entries)-1
	for low < high {
		if middle := int(uint(low+high) / 2); p.entries[middle].note < note {
			low = middle + 1
		} else {
			high = middle
		}
	}
	if p.entries[low].note != note {
		return positions
	}
	return p.entries[low].appendPositions(positions, p.list)
}

type termAddress struct{ part, term int }

// load decodes a term's postings, once for each search. A failure to read them
// is kept in s.err, and they count as empty until the search looks there.
func (s *Search) load(part, term int) *postings {
	if p := s.loaded[termAddress{part, term}]; p != nil {
		return p
	}
	in, base := &s.x.parts[part], s.bases[part]
	list, err := in.list(term, s.bytes.take)
	if err != nil {
		s.err = cmp.Or(s.err, err)
		return new(postings)
	}
	c := newCursor(list)
	c.note = base
	room := (c.end - c.at) / 3 // a posting has three bytes or more
	entries := c.appendEntries(s.entries.take(room)[:0])
	if in.dead != nil {
		entries = slices.DeleteFunc(entries, func(e entry) bool { return in.isDead(e.note - base) })
	}
	s.entries.giveBack(room - len(entries))
	p := &postings{in.key(term), list, entries}
	s.loaded[termAddress{part, term}] = p
	return p
}

// forms returns the terms that match term: itself, and at less weight its
// spellings with other accents and its inflections in the language of each note.
func (s *Search) forms(term string) []form {
	var forms []form
	add := func(part, term int, weight float32, notes words.Languages) {
		p := s.load(part, term)
		if i := slices.IndexFunc(forms, func(f form) bool { return f.postings == p }); i >= 0 {
			forms[i].notes |= notes
		} else if len(p.entries) > 0 {
			forms = append(forms, form{p, weight, notes})
		}
	}
	bare := words.Bare(term)
	for part := range s.x.parts {
		for t := range s.x.parts[part].spellings(bare) {
			switch spelling := s.x.parts[part].key(t); {
			case spelling == term:
				add(part, t, 1, words.All)
			case spelling == bare || term == bare:
				add(part, t, inflectionWeight, words.All)
			default:
				add(part, t, otherAccentWeight, words.All)
			}
		}
	}
	for stem := range words.Stems(term, s.languages) {
		for part := range s.x.parts {
			for t := range s.x.parts[part].inflections(stem) {
				add(part, t, inflectionWeight, stem.Notes)
			}
			if stem.Language == words.English {
				continue
			}
			// Some stemmers cut a base form further than its inflections:
			// kertben gives kert, but kert gives ker.
			for t := range s.x.parts[part].inflections(words.Stem{Text: bare, Language: stem.Language}) {
				add(part, t, inflectionWeight, stem.Notes)
			}
			for t := range s.x.parts[part].spellings(stem.Text) {
				add(part, t, inflectionWeight, stem.Notes)
			}
		}
	}
	return forms
}

// findPhrase fills in where p stands.
func (s *Search) findPhrase(p *phrase) {
	p.found = map[uint32][]uint32{}
	for part := range s.x.parts {
		s.findPhraseIn(part, p)
	}
	p.idf = s.idf(len(p.found))
}

func (s *Search) findPhraseIn(part int, p *phrase) {
	type slot struct {
		offset    uint32
		spellings []*postings
		notes     int
	}
	slots := make([]slot, len(p.terms))
	for i, t := range p.terms {
		slots[i].offset = t.offset
		for term := range s.x.parts[part].spellings(t.term) {
			list := s.load(part, term)
			slots[i].spellings = append(slots[i].spellings, list)
			slots[i].notes += len(list.entries)
		}
		if slots[i].notes == 0 {
			return
		}
	}
	sort.SliceStable(slots, func(i, j int) bool { return slots[i].notes < slots[j].notes })
	startsAt := func(starts []uint32, in slot, note uint32) []uint32 {
		for _, list := range in.spellings {
			starts = list.appendPositions(starts, note)
		}
		starts = slices.DeleteFunc(starts, func(position uint32) bool { return position < in.offset })
		for i := range starts {
			starts[i] -= in.offset
		}
		if len(in.spellings) > 1 {
			slices.Sort(starts)
		}
		return starts
	}
	var starts, others []uint32
	for _, rarest := range slots[0].spellings {
		for _, e := range rarest.entries {
			starts = startsAt(starts[:0], slots[0], e.note)
			for i := 1; i < len(slots) && len(starts) > 0; i++ {
				others = startsAt(others[:0], slots[i], e.note)
				starts = intersect(starts, others)
			}
			if len(starts) > 0 {
				p.found[e.note] = slices.Clone(starts)
			}
		}
	}
}

// intersect keeps in a what is also in b. Both are sorted.
func intersect(a, b []uint32) []uint32 {
	kept := a[:0]
	for _, n := range a {
		for len(b) > 0 && b[0] < n {
			b = b[1:]
		}
		if len(b) > 0 && b[0] == n {
			kept = append(kept, n)
		}
	}
	return kept
}

// idf is the weight of a term that so many notes hold.
func (s *Search) idf(holders int) float32 {
	if holders == 0 {
		return 0
	}
	return float32(math.Log(1 + (float64(s.x.live-holders)+0.5)/(float64(holders)+0.5)))
}
