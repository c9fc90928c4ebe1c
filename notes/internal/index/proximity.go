package index

import "slices"

// place is a position in a note and the query word that stands there, packed
// so that places sort by position.
type place uint64

func (p place) position() uint32 { return uint32(p >> 32) }
func (p place) word() int        { return int(uint32(p)) }

// placesIn returns where the query's words stand in note, in order. The result
// is valid until the next call.
func (s *Search) placesIn(note uint32) []place {
	s.places = s.places[:0]
	for i, w := range s.query.words {
		if w.idf == 0 {
			continue
		}
		s.positions = s.positions[:0]
		for _, f := range w.forms {
			if s.counts(f, note) {
				s.positions = f.appendPositions(s.positions, note)
			}
		}
		for _, position := range s.positions {
			s.places = append(s.places, place(position)<<32|place(i))
		}
	}
	slices.Sort(s.places)
	return s.places
}

// proximity scores how close together the query's words stand in note.
func (s *Search) proximity(note uint32) float32 {
	places := s.placesIn(note)
	return sentenceWeight*s.bestWindow(places, sentenceWords) +
		passageWeight*s.bestWindow(places, passageWords) +
		neighbourWeight*s.neighbours(places) + s.titleShare(note, places)
}

// repeatGain is what a word's first, second… occurrence in a window adds.
func repeatGain(earlier int32) float32 {
	return repeatGains[min(earlier, 3)&3]
}

var repeatGains = [4]float32{1, repeatWeight, repeatWeight / 2, 0}

// bestWindow returns the most weight of query words within width words.
func (s *Search) bestWindow(places []place, width uint32) float32 {
	counts := zeros(&s.counters, len(s.query.words))
	var sum, best float64
	first := 0
	for _, p := range places {
		for ; p.position()-places[first].position() >= width; first++ {
			w := places[first].word()
			counts[w]--
			sum -= float64(s.query.words[w].idf * repeatGain(counts[w]))
		}
		sum += float64(s.query.words[p.word()].idf * repeatGain(counts[p.word()]))
		counts[p.word()]++
		best = max(best, sum)
	}
	return float32(best)
}

// neighbours scores the words that follow one another as they do in the query.
func (s *Search) neighbours(places []place) float32 {
	q := s.query.words
	counts, lighter := zeros(&s.counters, len(q)), zeros(&s.gains, len(q))
	for i, p := range places {
		w := q[p.word()]
		for j := i - 1; j >= 0 && p.position()-places[j].position() <= neighbourReach; j-- {
			before := q[places[j].word()]
			apart, asked := int(p.position()-places[j].position()), w.position-before.position
			if apart > 0 && apart <= asked && asked <= neighbourReach {
				counts[p.word()]++
				lighter[p.word()] = max(lighter[p.word()], min(w.idf, before.idf))
				break
			}
		}
	}
	var sum float32
	for i, count := range counts {
		sum += lighter[i] * 2 * float32(count) / float32(count+1)
	}
	return sum
}

// titleShare rewards a title that says little beyond the query's words, and
// most one that is the query: whoever types a note's name wants that note.
func (s *Search) titleShare(note uint32, places []place) float32 {
	p, id := s.locate(note)
	length := p.facts[id].titleLength
	var weight float32
	matched, titled, last := 0, 0, uint32(0)
	for _, at := range places {
		if at.position() > length {
			break
		}
		weight, titled = weight+s.query.words[at.word()].idf, titled+1
		if at.position() != last {
			matched, last = matched+1, at.position()
		}
	}
	if matched == int(length) && s.query.holdsOnly(places[:titled]) {
		return titleNameWeight * weight
	}
	return titleShareWeight * weight * float32(matched) / float32(max(length, 1))
}

// holdsOnly reports whether every word that counts in q stands at one of places.
func (q *query) holdsOnly(places []place) bool {
	for i, w := range q.words {
		if w.idf > 0 && !slices.ContainsFunc(places, func(p place) bool { return p.word() == i }) {
			return false
		}
	}
	return true
}
