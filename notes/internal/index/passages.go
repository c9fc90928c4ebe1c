package index

import (
	"bytes"
	"cmp"
	"slices"
	"sort"

	"notesmcp/notes/internal/markdown"
)

// Passage is a piece of a note, as a reader sees it.
type Passage struct {
	Line    int    // where Text starts
	Heading string // the nearest above
	Text    string
	Marks   [][2]int // the byte ranges of Text that match
}

// Passages returns the pieces of a hit's text that best answer the query, best
// first, in about room characters. The text must be the one that was indexed.
func (s *Search) Passages(hit Hit, text []byte, room int) []Passage {
	const leastRoom, mostPassages, runnerUpShare = 150, 3, 0.55
	s.chunks = hit.Note.appendLayout(s.chunks[:0])
	var passages []Passage
	var shown []int
	ranked := s.rankChunks(hit.number)
	for i, c := range ranked {
		if len(passages) == mostPassages || i > 0 && (room < leastRoom || c.score < ranked[0].score*runnerUpShare) {
			break
		}
		if slices.Contains(shown, c.number) {
			continue
		}
		// A close runner-up is left some room.
		share := room
		if i == 0 && len(ranked) > 1 && room >= 4*leastRoom && ranked[1].score >= c.score*runnerUpShare {
			share = room * 2 / 3
		}
		last := s.withSequel(c.number, share, shown)
		passage, used := s.excerpt(render(text, s.chunks[c.number:last+1]), share)
		if used == 0 || len(passages) > 0 && (passage.Text == hit.Note.Title || passage.Text == passages[0].Heading) {
			continue // it would say nothing new
		}
		passage.Line += s.chunks[c.number].line
		passage.Heading = headingOver(text, s.chunks[:c.number+1])
		passages, shown, room = append(passages, passage), append(shown, c.number, last), room-used
	}
	return passages
}

// Excerpt returns about room characters of any text that a reader sees, with the
// query's words marked. Its Line counts from 0.
func (s *Search) Excerpt(text []byte, room int) Passage {
	passage, _ := s.excerpt(text, room)
	return passage
}

// HeadingAt returns the nearest heading at or above a line of the note's text.
func (n *Note) HeadingAt(text []byte, line int) string {
	chunks := n.appendLayout(nil)
	return headingOver(text, chunks[:chunkAt(chunks, line)+1])
}

// chunkAt returns the last chunk that starts at or before line, or -1.
func chunkAt(chunks []chunk, line int) int {
	return sort.Search(len(chunks), func(i int) bool { return chunks[i].line > line }) - 1
}

type scoredChunk struct {
	number int
	score  float32
}

// rankChunks returns the best few of s.chunks. If none holds a word of the
// query, the note was found by its name, and its opening stands for it.
func (s *Search) rankChunks(note uint32) []scoredChunk {
	places := s.placesIn(note)
	weights := s.weightsIn(places)
	counts, inHeading := make([]int32, len(weights)), make([]int32, len(weights))
	var ranked []scoredChunk
	for number, c := range s.chunks {
		end := uint32(1<<32 - 1)
		if number+1 < len(s.chunks) {
			end = s.chunks[number+1].position
		}
		if c.kind == markdown.HeadingText {
			clear(inHeading)
		}
		if len(places) == 0 || places[0].position() >= end {
			continue
		}
		for len(places) > 0 && places[0].position() < c.position {
			places = places[1:]
		}
		n := sort.Search(len(places), func(i int) bool { return places[i].position() >= end })
		if n == 0 {
			continue
		}
		clear(counts)
		score := s.phrasesWithin(note, c.position, end) + neighbourWeight*s.neighbours(places[:n])
		for _, p := range places[:n] {
			score += weights[p.word()] * repeatGain(counts[p.word()])
			counts[p.word()]++
		}
		score += sentenceWeight * s.bestWindow(places[:n], sentenceWords)
		for w, weight := range weights {
			if counts[w] == 0 && inHeading[w] > 0 {
				score += weight / 2
			}
		}
		if c.kind == markdown.HeadingText {
			copy(inHeading, counts)
		}
		if c.kind == markdown.HeadingText || c.kind == frontMatter {
			score *= 0.6 // a match in the text says more
		}
		ranked, places = append(ranked, scoredChunk{number, score}), places[n:]
	}
	if len(ranked) == 0 && len(s.chunks) > 0 {
		opening := slices.IndexFunc(s.chunks, func(c chunk) bool { return c.kind == markdown.Prose || c.kind == markdown.Code })
		return []scoredChunk{{number: max(opening, 0)}}
	}
	sort.Slice(ranked, func(i, j int) bool {
		return cmp.Or(cmp.Compare(ranked[j].score, ranked[i].score), ranked[i].number-ranked[j].number) < 0
	})
	return ranked[:min(len(ranked), 6)]
}

// weightsIn weighs the query's words within one note. One that runs all
// through it is its subject, and says little about where the answer is.
func (s *Search) weightsIn(places []place) []float32 {
	weights := make([]float32, len(s.query.words))
	for _, p := range places {
		weights[p.word()]++
	}
	for i, w := range s.query.words {
		weights[i] = w.idf * (1 - 0.6*weights[i]/(weights[i]+float32(len(s.chunks))/2+2))
	}
	return weights
}

// phrasesWithin scores the phrases that start in a range of positions, well
// above their words.
func (s *Search) phrasesWithin(note, from, to uint32) (score float32) {
	for _, p := range s.query.phrases {
		starts := p.found[note]
		if i, _ := slices.BinarySearch(starts, from); i < len(starts) && starts[i] < to {
			score += 3 * p.idf * float32(p.kind)
		}
	}
	return score
}

// withSequel returns the last chunk to show with a given one. What follows a
// heading, a question or a "these are:" is often the answer.
func (s *Search) withSequel(number, room int, shown []int) int {
	c := s.chunks[number]
	if next := number + 1; next < len(s.chunks) && c.kind != frontMatter && !slices.Contains(shown, next) &&
		s.chunks[next].kind != markdown.HeadingText && (c.kind == markdown.HeadingText || c.end-c.start < room/2) {
		return next
	}
	return number
}

// render returns what a reader sees of some chunks in a row, line for line.
func render(text []byte, chunks []chunk) []byte {
	var seen []byte
	line := chunks[0].line
	for _, c := range chunks {
		lines := text[c.start:c.end]
		if c.kind == markdown.Prose || c.kind == markdown.HeadingText {
			lines = markdown.Plain(lines)
		}
		if len(chunks) == 1 {
			return lines
		}
		seen = append(append(seen, bytes.Repeat([]byte("\n"), max(c.line-line, 0))...), lines...)
		line = c.line + bytes.Count(lines, []byte("\n"))
	}
	return seen
}

// headingOver returns the text of the last heading among chunks.
func headingOver(text []byte, chunks []chunk) string {
	const longest = 120
	for i := len(chunks) - 1; i >= 0; i-- {
		if chunks[i].kind == markdown.HeadingText {
			seen := render(text, chunks[i:i+1])
			heading, _ := Cut(seen, 0, len(seen), nil, longest)
			return heading.Text
		}
	}
	return ""
}
