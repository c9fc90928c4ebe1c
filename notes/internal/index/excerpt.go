package index

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"

	"notesmcp/notes/internal/words"
)

// mark is a match in a text.
type mark struct {
	start, end int
	word       int  // of the query, or -1 for a stop word in a phrase
	shown      bool // single characters of a longer CJK query are not
}

// marksIn finds the query's words in text.
func (s *Search) marksIn(text []byte) (marks []mark) {
	if s.wordOf == nil {
		s.wordOf = s.query.matchingTerms()
	}
	hasPairs := slices.ContainsFunc(s.query.words, func(w *word) bool { return w.kind == words.Pair && w.idf > 0 })
	s.scanner.Scan(text, func(term []byte, kind words.Kind, start, end int) {
		w, ok := s.wordOf[string(term)]
		if !ok {
			return
		}
		follows := len(marks) > 0 && start-marks[len(marks)-1].end <= 1
		if w >= 0 || follows {
			marks = append(marks, mark{start, end, w, kind != words.Char || !hasPairs})
		}
	})
	return marks
}

// matchingTerms maps each term that matches to its word's number.
func (q *query) matchingTerms() map[string]int {
	wordOf := map[string]int{}
	for i, w := range slices.Backward(q.words) {
		if w.stop && slices.ContainsFunc(q.phrases, func(p *phrase) bool { return p.kind == quoted && p.holds(w) }) {
			wordOf[w.term] = -1
		}
		for _, f := range w.forms {
			if w.idf > 0 {
				wordOf[f.term] = i
			}
		}
	}
	return wordOf
}

// excerpt cuts from text the sentence that best matches, with as much around
// it as fits in room characters, and returns how many it took. Its Line counts
// from 0.
func (s *Search) excerpt(text []byte, room int) (Passage, int) {
	marks := s.marksIn(text)
	starts := sentenceStarts(text)
	var best []mark
	var bestScore float32
	sentence := 0
	for i, rest := 0, marks; len(rest) > 0; i++ {
		n := 0
		for n < len(rest) && (i+1 == len(starts) || rest[n].start < starts[i+1]) {
			n++
		}
		if densest, score := s.densest(rest[:n], room); score > bestScore {
			best, bestScore, sentence = densest, score, i
		}
		rest = rest[n:]
	}
	from, end := starts[sentence], len(text)
	if sentence+1 < len(starts) {
		end = starts[sentence+1]
	}
	if len(best) > 0 && utf8.RuneCount(text[from:best[len(best)-1].end]) > room {
		from = LeadIn(text, from, best[0].start, room/5)
	}
	// Earlier sentences of the same line come too if they fit, beside what follows.
	spare := room - utf8.RuneCount(text[from:end])
	spare -= min(spare*2/3, utf8.RuneCount(text[end:min(len(text), end+4*room)]))
	for ; sentence > 0 && from == starts[sentence]; sentence-- {
		earlier := text[starts[sentence-1]:from]
		if spare -= utf8.RuneCount(earlier); spare < 0 || bytes.IndexByte(earlier, '\n') >= 0 {
			break
		}
		from = starts[sentence-1]
	}
	passage, used := Cut(text, from, len(text), shownRanges(text, marks), room)
	if !slices.Contains(starts, from) {
		passage = passage.Continued()
	}
	return passage, used
}

// densest returns the run of marks within about room bytes that has the most
// weight of different words, and that weight.
func (s *Search) densest(marks []mark, room int) (best []mark, bestScore float32) {
	if len(marks) == 0 {
		return nil, 0
	}
	counts := zeros(&s.counters, len(s.query.words))
	var score float32
	first := 0
	for i, m := range marks {
		for ; first < i && m.end-marks[first].start > room*4/5; first++ {
			if w := marks[first].word; w >= 0 {
				counts[w]--
				score -= s.query.words[w].idf * repeatGain(counts[w])
			}
		}
		if m.word >= 0 {
			score += s.query.words[m.word].idf * repeatGain(counts[m.word])
			counts[m.word]++
		}
		if score > bestScore*1.0001 {
			best, bestScore = marks[first:i+1], score
		}
	}
	return best, bestScore
}

// shownRanges joins marks that overlap, touch, or have only a joint between.
func shownRanges(text []byte, marks []mark) (ranges [][2]int) {
	for _, m := range marks {
		last := len(ranges) - 1
		switch {
		case !m.shown:
		case last >= 0 && (m.start <= ranges[last][1] || m.start == ranges[last][1]+1 && words.IsJoint(text[m.start-1])):
			ranges[last][1] = max(ranges[last][1], m.end)
		default:
			ranges = append(ranges, [2]int{m.start, m.end})
		}
	}
	return ranges
}

// sentenceStarts returns the offsets at which sentences start, 0 first. A line
// end is one too, unless it looks like the wrapping of a long sentence.
func sentenceStarts(text []byte) []int {
	const wrapped = 60
	starts, line := []int{0}, 0
	for i := 0; i+1 < len(text); i++ {
		switch c := text[i]; {
		case c == '\n':
			next, _ := utf8.DecodeRune(text[i+1:])
			if i-line < wrapped || !unicode.IsLower(next) {
				starts = append(starts, i+1)
			}
			line = i + 1
		case c == ' ' && i > 2 && (text[i-1] == '.' || text[i-1] == '?' || text[i-1] == '!'):
			// Not after an initial, nor before a small letter: "J. Smith", "e.g. this".
			if next, _ := utf8.DecodeRune(text[i+1:]); text[i-3] != ' ' && !unicode.IsLower(next) {
				starts = append(starts, i+1)
			}
		case c >= 0xE3 && (bytes.HasPrefix(text[i:], []byte("。")) || bytes.HasPrefix(text[i:], []byte("？")) || bytes.HasPrefix(text[i:], []byte("！"))):
			starts = append(starts, i+len("。"))
		}
	}
	return starts
}
