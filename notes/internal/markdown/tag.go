package markdown

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// tag reads #tag and Logseq's #[[two words]]. Tags stay in the reader's text.
func (s *scanner) tag(i int) int {
	if s.has(i, "#+BEGIN_SRC") || s.has(i, "#+BEGIN_EXAMPLE") || s.has(i, "#+BEGIN_QUERY") { // Logseq's code
		s.startCode(i, "#+END_")
	}
	before, _ := utf8.DecodeLastRune(bytes.TrimRight(s.src[:i], "*_~="))
	opens := before == utf8.RuneError || unicode.IsSpace(before) || before == '|' ||
		before >= utf8.RuneSelf && unicode.IsPunct(before) // text without spaces: ，#标签
	if !opens || i < s.codeEnd {
		return s.literal(i, i+1)
	}
	if end := s.wikiEnd(i + 1); end > 0 {
		if name := bytes.TrimSpace(s.src[i+3 : end-2]); len(name) <= maxTagBytes {
			s.tags = append(s.tags, string(name))
		}
	} else if name := tagAt(s.src[i+1:], s.dendron); len(name) > 0 {
		s.tags = append(s.tags, string(name))
		return s.literal(i, i+1+len(name))
	}
	return s.literal(i, i+1)
}

// The longest tag, in characters and in bytes of any script.
const (
	maxTag      = 100
	maxTagBytes = maxTag * utf8.UTFMax
)

// CleanTag returns a tag that a user gave without its "#", or says why it is no tag.
func CleanTag(given string) (string, error) {
	tag := strings.TrimPrefix(strings.TrimSpace(given), "#")
	if n := utf8.RuneCountInString(tag); n > maxTag {
		return "", fmt.Errorf("a tag has %d characters; the limit is %d", n, maxTag)
	}
	// Digits alone are no tag in prose, nor is v1.2, but both are common in a list.
	if nested := strings.ReplaceAll(tag, ".", "/"); strings.Contains("/"+nested+"/", "//") || strings.ContainsFunc(nested, func(r rune) bool { return !inTag(r) }) {
		return "", fmt.Errorf("%q is not a tag: use letters, digits, _ and -, with / to nest, as in home/garden-shed", tag)
	}
	return tag, nil
}

// tagAt returns the tag that text begins with: letters, digits, emoji, "_", "-"
// and "/", of which at least one is a letter or an emoji. Dendron nests its
// tags with dots.
func tagAt(text []byte, withDots bool) []byte {
	end, named := 0, false
	for end < len(text) {
		r, size := utf8.DecodeRune(text[end:])
		if !inTag(r) && (r != '.' || !withDots || end == 0) {
			break
		}
		end, named = end+size, named || namesTag(r)
	}
	if !named || end > maxTagBytes || text[0] == '/' {
		return nil
	}
	return bytes.TrimRight(text[:end], "/_.")
}

func namesTag(r rune) bool {
	return unicode.IsLetter(r) || r > unicode.MaxLatin1 && r != utf8.RuneError && unicode.In(r, unicode.So, unicode.Sk)
}

func inTag(r rune) bool {
	const joiners = "\u200C\u200D" // within Persian words and emoji
	return namesTag(r) || unicode.IsNumber(r) || unicode.IsMark(r) || strings.ContainsRune("_-/"+joiners, r)
}
