package words

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A term is a word in lower case without its accents. If it had any, a NUL and
// the accented spelling follow: "pinata\x00piñata". Spellings of one word thus
// sort together, and the stemmers still get the accents that they depend on.

// Bare returns the term without accents.
func Bare(term string) string {
	bare, _, _ := strings.Cut(term, "\x00")
	return bare
}

// Spelling returns the term as it was written, in lower case.
func Spelling(term string) string {
	return term[strings.IndexByte(term, 0)+1:]
}

const maxKnown = 1 << 15

func (s *Scanner) appendTerm(dst, word []byte) []byte {
	term, ok := s.known[string(word)]
	if !ok {
		if s.known == nil || len(s.known) >= maxKnown {
			s.known = map[string]string{}
		}
		spelling := strings.Map(lowerVisible, norm.NFKC.String(string(word)))
		if term = unaccent(spelling); term != spelling {
			term += "\x00" + spelling
		}
		s.known[string(word)] = term
	}
	return append(dst, term...)
}

func appendChar(dst, char []byte, first rune) []byte {
	if isHan(first) {
		return utf8.AppendRune(dst, first) // less any variation selector
	}
	return append(dst, norm.NFKC.Bytes(char)...)
}

func lowerVisible(r rune) rune {
	if isInvisible(r) {
		return -1
	}
	return unicode.ToLower(r)
}

// unaccent drops the marks that writers leave out at will: Latin, Greek and
// Cyrillic accents, and Hebrew and Arabic vowel points. In Indic scripts the
// marks are the vowels, and stay.
func unaccent(word string) string {
	var bare strings.Builder
	for _, r := range norm.NFD.String(word) {
		if plain, ok := plainLetters[r]; ok {
			bare.WriteString(plain)
		} else if r >= 0x0700 || !unicode.Is(unicode.Mn, r) {
			bare.WriteRune(r)
		}
	}
	return norm.NFC.String(bare.String())
}

// plainLetters covers the letters that Unicode does not decompose.
var plainLetters = map[rune]string{
	'ß': "ss", 'æ': "ae", 'œ': "oe", 'ø': "o", 'ł': "l", 'đ': "d", 'ð': "d", 'þ': "th", 'ı': "i", 'ς': "σ",
}
