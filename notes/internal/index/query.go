package index

import (
	"slices"
	"strings"
	"unicode"

	"notesmcp/notes/internal/words"
)

// query is a search text as the ranking sees it.
type query struct {
	words   []*word // each term once, in order
	phrases []*phrase
}

// word is one term of a query, and what the index holds for it.
type word struct {
	term     string
	text     string // as typed
	kind     words.Kind
	position int
	weight   float32
	stop     bool // it says nothing about the subject
	needed   bool // by a search for all words

	forms []form
	idf   float32 // with the weight; 0 if no note holds the word
}

// phrase is a run of terms that must stand as typed.
type phrase struct {
	text  string
	terms []placedTerm
	kind  phraseKind

	found map[uint32][]uint32 // where it starts, in each note that holds it
	idf   float32
}

func (p *phrase) holds(w *word) bool {
	return slices.ContainsFunc(p.terms, func(t placedTerm) bool { return t.term == words.Bare(w.term) })
}

type phraseKind uint8

const (
	hyphenated phraseKind = iota // or otherwise written without spaces: well-known
	identifier                   // INV-204, cmd/serve
	quoted
)

type placedTerm struct {
	term   string
	offset uint32
}

type token struct {
	term       string
	kind       words.Kind
	position   int
	start, end int
}

func tokenize(text string) []token {
	var tokens []token
	position := -1
	new(words.Scanner).Scan([]byte(text), func(term []byte, kind words.Kind, start, end int) {
		if kind.Advances() {
			position++
		}
		tokens = append(tokens, token{string(term), kind, position, start, end})
	})
	return tokens
}

func (x *Index) parseQuery(text string) *query {
	q := &query{}
	tokens := tokenize(text)
	q.addWords(text, tokens, x.stopLanguages(tokens))
	for _, span := range quotedSpans(text) {
		q.addPhrase(text, slices.DeleteFunc(slices.Clone(tokens), func(t token) bool {
			return t.start < span[0] || t.end > span[1]
		}), quoted)
	}
	q.addCompounds(text, tokens)
	return q
}

func (x *Index) stopLanguages(tokens []token) words.Languages {
	var inQuery words.Tally
	for _, t := range tokens {
		inQuery.Add(words.StopIn(t.term), 1)
	}
	return words.Evident(&x.languages, x.live, &inQuery)
}

func (q *query) addWords(text string, tokens []token, stopLanguages words.Languages) {
	seen := map[string]*word{}
	shouting := text == strings.ToUpper(text)
	for i, t := range tokens {
		if t.kind == words.Joint {
			continue
		}
		w := &word{term: t.term, text: text[t.start:t.end], kind: t.kind, position: t.position, weight: 1, needed: true}
		// In "the IT budget" and "vitamin A" the capitals make it a name.
		named := !shouting && w.text != "I" && (i > 0 || len(w.text) > 1) && !strings.ContainsFunc(w.text, unicode.IsLower) &&
			strings.ContainsFunc(w.text, unicode.IsUpper)
		w.stop = !named && words.StopIn(t.term)&stopLanguages != 0
		switch t.kind {
		case words.Part:
			w.weight, w.needed = partWeight, false
		case words.Char:
			w.weight = charWeight
		case words.Pair:
			w.weight = pairWeight
		}
		if earlier := seen[t.term]; earlier != nil {
			earlier.stop, earlier.needed = earlier.stop && w.stop, earlier.needed || w.needed
			earlier.weight += w.weight // a long question repeats its subject
			continue
		}
		seen[t.term] = w
		q.words = append(q.words, w)
	}
	if !slices.ContainsFunc(q.words, func(w *word) bool { return !w.stop }) {
		for _, w := range q.words {
			w.stop = false
		}
	}
}

// quotedSpans returns the byte ranges between pairs of double quotes, straight
// or as an editor curls them. A lone quote is text.
func quotedSpans(text string) (spans [][2]int) {
	open := -1
	for i, r := range text {
		switch {
		case !strings.ContainsRune(`"“”„«»`, r):
		case open < 0:
			open = i
		default:
			spans, open = append(spans, [2]int{open, i}), -1
		}
	}
	return spans
}

// addCompounds adds each run of words that joints tie together as a phrase.
func (q *query) addCompounds(text string, tokens []token) {
	joined := map[int]bool{}
	for _, t := range tokens {
		if t.kind == words.Joint {
			joined[t.position] = true
		}
	}
	for from := 0; from < len(tokens); {
		to := from + 1
		for to < len(tokens) && (!tokens[to].kind.Advances() || joined[tokens[to].position]) {
			to++
		}
		if run := tokens[from:to]; joined[run[len(run)-1].position] {
			kind := hyphenated
			if len(run) == len(tokens) || looksLikeIdentifier(run) {
				kind = identifier
			}
			q.addPhrase(text, run, kind)
		}
		from = to
	}
}

// looksLikeIdentifier tells INV-204 and max_retry_count from well-known and e.g.
func looksLikeIdentifier(run []token) bool {
	return slices.ContainsFunc(run, func(t token) bool {
		return t.term == "_" || strings.ContainsFunc(t.term, unicode.IsDigit)
	}) || !slices.ContainsFunc(run, func(t token) bool {
		return t.term == "-" || t.kind == words.Word && (len(t.term) == 1 || words.StopIn(t.term)&words.English != 0)
	})
}

func (q *query) addPhrase(text string, tokens []token, kind phraseKind) {
	if len(tokens) == 0 {
		return
	}
	p := &phrase{kind: kind}
	end := 0
	for _, t := range tokens {
		end = max(end, t.end)
		if t.kind != words.Part && (t.kind.Advances() || t.position > tokens[0].position) {
			p.terms = append(p.terms, placedTerm{words.Bare(t.term), uint32(t.position - tokens[0].position)})
		}
	}
	p.text = text[tokens[0].start:end]
	if len(p.terms) > 0 && !slices.ContainsFunc(q.phrases, func(other *phrase) bool { return slices.Equal(other.terms, p.terms) }) {
		q.phrases = append(q.phrases, p)
	}
}
