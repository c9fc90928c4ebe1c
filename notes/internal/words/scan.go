// Package words cuts text into the terms that search compares, and knows
// enough about languages to stem them and to tell stop words.
//
// Notes and queries go through the same [Scanner], so whatever it ignores
// (case, Unicode form, width) is ignored on both sides.
package words

import (
	"unicode"
	"unicode/utf8"
)

// Kind says what a token is. A Word or a Char takes the next position in the
// text; the other kinds share the position of the token before them.
type Kind uint8

// The kinds of token.
const (
	Word  Kind = iota // letters and digits, in a script that spaces its words
	Char              // one character of a script that does not, such as Han or Thai
	Pair              // a Char together with the one before it
	Part              // a piece of a camelCase Word
	Joint             // the sign that ties a Word to the one before it, as in INV-204
)

// Advances reports whether a token of this kind takes a position of its own.
func (k Kind) Advances() bool { return k <= Char }

// maxWord is where a word is cut, in bytes: beyond it lie hashes and base64.
const maxWord = 64

// Scanner cuts text into tokens. The zero value is ready; it is not safe for
// concurrent use.
type Scanner struct {
	short [maxWord]byte     // the term of a word in ASCII
	term  []byte            // of any other
	known map[string]string // the terms of recent words beyond ASCII
}

// Visit receives a token: its term, valid only during the call, and its byte
// range in the text.
type Visit func(term []byte, kind Kind, start, end int)

// Scan calls visit for each token of text, in order.
func (s *Scanner) Scan(text []byte, visit Visit) {
	wordEnd := -2
	for i := 0; i < len(text); {
		if c := text[i]; c < utf8.RuneSelf {
			if asciiLower[c] == 0 {
				i++
				continue
			}
		} else if r, size := utf8.DecodeRune(text[i:]); unspaced(r) {
			i = s.scanChars(text, i, visit)
			continue
		} else if !unicode.IsLetter(r) && !unicode.IsNumber(r) {
			if isEmoji(r) {
				visit(text[i:i+size], Word, i, i+size)
			}
			i += size
			continue
		}
		start := i
		i = s.scanWord(text, start, visit)
		if wordEnd == start-1 && IsJoint(text[wordEnd]) {
			visit(text[wordEnd:start], Joint, wordEnd, start)
		}
		wordEnd = i
	}
}

// scanWord visits the word at start and its parts, and returns its end.
func (s *Scanner) scanWord(text []byte, start int, visit Visit) int {
	size, capitals := 0, byte(0)
	for _, c := range text[start:] {
		lower := asciiLower[c]
		if lower == 0 {
			break
		}
		if size > 0 {
			capitals |= lower ^ c
		}
		if size < maxWord {
			s.short[size] = lower
		}
		size++
	}
	term, end := s.short[:min(size, maxWord)], start+size
	if end < len(text) && text[end] >= utf8.RuneSelf {
		if wider := endOfWord(text, end); wider > end {
			s.term = s.appendTerm(s.term[:0], text[start:min(wider, start+2*maxWord)])
			visit(s.term, Word, start, wider)
			return wider
		}
	}
	if end == start+1 && term[0] >= 'a' {
		signs := languageSigns(text[end:])
		term, end = append(term, text[end:end+signs]...), end+signs
	}
	visit(term, Word, start, end)
	if capitals != 0 && size <= maxWord {
		visitParts(text[start:end], term, start, visit)
	}
	return end
}

// languageSigns counts the signs that make C# and C++ other words than C.
func languageSigns(rest []byte) int {
	switch {
	case len(rest) >= 2 && rest[0] == '+' && rest[1] == '+':
		return 2
	case len(rest) >= 1 && rest[0] == '#' && (len(rest) == 1 || asciiLower[rest[1]] < 'a'):
		return 1
	}
	return 0
}

// visitParts visits max, retry and count in maxRetryCount, and http and
// server in HTTPServer.
func visitParts(word, term []byte, offset int, visit Visit) {
	isUpper := func(i int) bool { return word[i] != term[i] }
	isLower := func(i int) bool { return i < len(word) && word[i] >= 'a' }
	from := 0
	for i := 1; i <= len(word); i++ {
		if i == len(word) && from > 0 || i < len(word) && isUpper(i) && (isLower(i-1) || isLower(i+1) && isLower(i+2)) {
			if i-from > 1 {
				visit(term[from:i], Part, offset+from, offset+i)
			}
			from = i
		}
	}
}

// scanChars visits a run of unspaced script, and returns its end. With no
// dictionary to find the words, every pair of neighbours stands in for one.
func (s *Scanner) scanChars(text []byte, start int, visit Visit) int {
	s.term = s.term[:0]
	previous := -1
	for start < len(text) {
		r, size := utf8.DecodeRune(text[start:])
		if !unspaced(r) {
			break
		}
		end, split := endOfChar(text, start+size), len(s.term)
		s.term = appendChar(s.term, text[start:min(end, start+maxWord)], r)
		visit(s.term[split:], Char, start, end)
		if previous >= 0 {
			visit(s.term, Pair, previous, end)
		}
		s.term = append(s.term[:0], s.term[split:]...)
		previous, start = start, end
	}
	return start
}

func endOfWord(text []byte, i int) int {
	for i < len(text) {
		r, size := utf8.DecodeRune(text[i:])
		if unspaced(r) || !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r) && !isInvisible(r) {
			break
		}
		i += size
	}
	return i
}

// endOfChar takes in what belongs to the character before i: marks, and the
// letters of a decomposed Hangul syllable.
func endOfChar(text []byte, i int) int {
	for i < len(text) {
		r, size := utf8.DecodeRune(text[i:])
		if isHan(r) || !unicode.IsMark(r) && (r < 0x1160 || r > 0x11FF) && r != 'ﾞ' && r != 'ﾟ' {
			break
		}
		i += size
	}
	return i
}

func isHan(r rune) bool { return r >= 0x4E00 && r <= 0x9FFF }

// unspaced reports whether r is a letter of a script that is searched by
// characters. Korean has spaces, but glues its particles to its words.
func unspaced(r rune) bool {
	return isHan(r) || r >= 0x0E00 && unicode.IsLetter(r) && (r == 'ー' || r == 'ｰ' || unicode.In(r,
		unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Han,
		unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

func isEmoji(r rune) bool { return r >= 0x1F300 && r <= 0x1FAFF || r >= 0x2600 && r <= 0x27BF }

// isInvisible reports the soft hyphen and the joiners that stand inside words.
func isInvisible(r rune) bool { return r == 0xAD || r == 0x200C || r == 0x200D }

// IsJoint reports whether c, between two words, makes them one identifier.
func IsJoint(c byte) bool {
	return c == '-' || c == '_' || c == '.' || c == '/' || c == ':' || c == '@'
}

// asciiLower maps an ASCII letter or digit to its lower case, and any other
// byte to 0.
var asciiLower = func() (table [256]byte) {
	for c := byte('0'); c <= '9'; c++ {
		table[c] = c
	}
	for c := byte('a'); c <= 'z'; c++ {
		table[c], table[c-'a'+'A'] = c, c
	}
	return table
}()
