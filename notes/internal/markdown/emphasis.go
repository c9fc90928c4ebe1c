package markdown

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// delimiter is a run of *, _, ~~ or == that may open or close emphasis.
type delimiter struct {
	at, left          int32 // what is not yet matched, in out
	previous          int32 // the nearest delimiter before it that is still in play, or -1
	mark, length      uint8 // length is the whole run's, modulo 3
	canOpen, canClose bool
}

const emphasisMarks = "*_~="

// delimiterRun applies CommonMark's rules on flanking.
func (s *scanner) delimiterRun(i int) int {
	mark, end := s.src[i], runEnd(s.src, i)
	if (mark == '~' || mark == '=') && end-i != 2 {
		return s.literal(i, end)
	}
	before, after := ' ', ' '
	if i > 0 {
		before, _ = utf8.DecodeLastRune(s.src[:i])
	}
	if end < len(s.src) {
		after, _ = utf8.DecodeRune(s.src[end:])
	}
	canOpen, canClose := flanks(before, after), flanks(after, before)
	if mark == '_' || mark == '=' { // not inside a word: snake_case, a==b
		canOpen, canClose = canOpen && (!canClose || isPunct(before)), canClose && (!canOpen || isPunct(after))
	}
	if canOpen || canClose {
		s.delimiters = append(s.delimiters, delimiter{
			at: int32(len(s.out)), left: int32(end - i), mark: mark, length: uint8((end - i) % 3), canOpen: canOpen, canClose: canClose,
		})
	}
	return s.literal(i, end)
}

// flanks reports whether a run between two characters clings to the inner one.
func flanks(outer, inner rune) bool {
	return !unicode.IsSpace(inner) && (!isPunct(inner) || unicode.IsSpace(outer) || isPunct(outer))
}

func isPunct(r rune) bool { return unicode.IsPunct(r) || unicode.IsSymbol(r) }

// matchEmphasis pairs the delimiters from index bottom on, erases those that
// pair, and forgets them all. It is the "process emphasis" of CommonMark.
func (s *scanner) matchEmphasis(bottom int) {
	runs := s.delimiters[bottom:]
	s.delimiters = s.delimiters[:bottom]
	var searched [len(emphasisMarks)][3][2]int32 // by kind of closer: no opener lies below this index
	top := int32(-1)
	for i := range runs {
		closer := &runs[i]
		floor := &searched[strings.IndexByte(emphasisMarks, closer.mark)][closer.length][0]
		if closer.canOpen {
			floor = &searched[strings.IndexByte(emphasisMarks, closer.mark)][closer.length][1]
		}
		for j := top; closer.canClose && closer.left > 0; j = runs[j].previous {
			if j < *floor {
				*floor = int32(i)
				break
			}
			if opener := &runs[j]; opener.pairsWith(closer) {
				n := min(opener.left, closer.left)
				s.erase(int(opener.at+opener.left-n), int(n))
				s.erase(int(closer.at), int(n))
				opener.left, closer.left, closer.at = opener.left-n, closer.left-n, closer.at+n
				if top = j; opener.left == 0 {
					top = opener.previous
				}
			}
		}
		if closer.canOpen && closer.left > 0 {
			closer.previous, top = top, int32(i)
		}
	}
}

func (d *delimiter) pairsWith(closer *delimiter) bool {
	ruleOfThree := (d.canClose || closer.canOpen) && d.length+closer.length == 3
	return d.mark == closer.mark && !ruleOfThree
}
