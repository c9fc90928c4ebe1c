package markdown

import (
	"bytes"
	"net/url"
	"strings"

	"github.com/yuin/goldmark/v2/util"
)

// bracket is a "[" or "![" that may open a link.
type bracket struct {
	src, out         int32 // where its "[" is in src, and where it begins in out
	delimiters, tags int32 // how many came before it
	image            bool
}

// maxOpenBrackets is how many may wait to be closed before they are taken for text.
const maxOpenBrackets = 1000

// definition is a line such as "[label]: target".
type definition struct {
	link   Link // with no Target if it leads to a URL
	isUsed bool
}

// openBracket reads the "[" at open, or the "![" at i.
func (s *scanner) openBracket(i, open int) int {
	if end := s.wikiEnd(open); end > 0 {
		if _, _, after := s.inlineTarget(end); after == 0 { // [[1]](url) is an ordinary link
			s.out = append(s.out, s.wikiLink(open+2, end-2)...)
			return end
		}
	}
	if len(s.brackets) == maxOpenBrackets {
		s.brackets, s.linkedBelow = s.brackets[:0], 0
	}
	s.brackets = append(s.brackets, bracket{int32(open), int32(len(s.out)), int32(len(s.delimiters)), int32(len(s.tags)), open > i})
	return s.literal(i, open+1)
}

func (s *scanner) closeBracket(i int) int {
	top := len(s.brackets) - 1
	if top < 0 {
		return s.literal(i, i+1)
	}
	b := s.brackets[top]
	nested := top < s.linkedBelow && !b.image
	s.brackets, s.linkedBelow = s.brackets[:top], min(s.linkedBelow, top)
	if nested {
		return s.literal(i, i+1)
	}
	start, stop, end := s.inlineTarget(i + 1)
	if end > 0 {
		s.addLink(s.pathLink(start, stop))
	} else if end = s.reference(int(b.src), i); end == 0 {
		return s.literal(i, i+1)
	}
	s.matchEmphasis(int(b.delimiters))
	s.tags = s.tags[:b.tags] // [see #anchor](url) names a place
	switch {
	case !b.image:
		s.erase(int(b.out), len("["))
		s.linkedBelow = top
	case s.heading && !bytes.Contains(s.out[b.out:], newline):
		s.out = s.out[:b.out]
	default:
		s.erase(int(b.out), len("!["))
	}
	return s.skip(i, end)
}

// inlineTarget reads `(target "title")` at i. If there is none, end is 0.
func (s *scanner) inlineTarget(i int) (start, stop, end int) {
	if s.at(i) != '(' || s.budget < 0 {
		return 0, 0, 0
	}
	first := skipSpace(s.src, i+1)
	if stop := s.wikiEnd(first); stop > 0 && s.at(stop) == ')' { // Logseq's [text]([[Two words]])
		return first, stop, stop + 1
	}
	start, stop, end, ok := s.destination(first)
	if ok {
		if title := skipSpace(s.src, end); title > end {
			end = skipSpace(s.src, s.titleEnd(title))
		}
		if s.at(end) == ')' {
			return start, stop, end + 1
		}
	}
	s.giveUp(i, end)
	return 0, 0, 0
}

// destination reads a link's target at i, which lies in src[start:stop] and
// ends at end: they differ when it stands in angle brackets.
func (s *scanner) destination(i int) (start, stop, end int, ok bool) {
	angled, depth := s.at(i) == '<', 0
	if start = i; angled {
		start++
	}
	for end = start; end < len(s.src); end++ {
		switch c := s.src[end]; {
		case escapes(s.src, end):
			end++
		case angled && (c == '>' || c == '<' || c == '\n'):
			return start, end, end + 1, c == '>'
		case angled:
		case c <= ' ' || c == ')' && depth == 0:
			return start, end, end, depth == 0
		case c == '(':
			depth++
		case c == ')':
			depth--
		}
	}
	return start, end, end, !angled && depth == 0
}

// titleEnd passes the link title at i, if there is one.
func (s *scanner) titleEnd(i int) int {
	opener := s.at(i)
	closer := opener
	if opener == '(' {
		closer = ')'
	} else if opener != '"' && opener != '\'' {
		return i
	}
	return max(i, s.enclosed(i, len(s.src), closer))
}

// labelEnd returns the end of the "[label]" at i, or 0.
func (s *scanner) labelEnd(i int) int {
	const longest = 999
	if s.at(i) != '[' {
		return 0
	}
	return s.enclosed(i, min(len(s.src), i+longest+2), ']')
}

// enclosed returns the end of what the byte at i opens and closer closes, or 0.
func (s *scanner) enclosed(i, limit int, closer byte) int {
	end := i + 1
	for ; end < limit && s.budget >= 0; end++ {
		if escapes(s.src, end) {
			end++
		} else if s.src[end] == closer {
			return end + 1
		} else if s.src[end] == s.src[i] {
			break
		}
	}
	s.giveUp(i, end)
	return 0
}

// reference reads [text][label], [label][] or [label], whose first brackets
// are at open and i. It returns the end, or 0 if the label is not defined.
func (s *scanner) reference(open, i int) int {
	if s.definitions == nil && !s.excerpt {
		return 0
	}
	end := s.labelEnd(i + 1)
	if s.excerpt {
		if open > 0 && util.IsAlphaNumeric(s.src[open-1]) { // grid[1][2]
			return 0
		}
		return end
	}
	label := s.src[open+1 : i]
	if end > i+len("][]") {
		label = s.src[i+2 : end-1]
	} else if s.labelEnd(open) != i+1 {
		return 0
	}
	d := s.definitions[util.ToLinkReference(label)]
	if d == nil {
		return 0
	}
	if s.repeatable -= len(d.link.Target); !d.isUsed || s.repeatable >= 0 {
		link := d.link
		link.Line = s.base + open
		s.addLink(link)
	}
	d.isUsed, s.repeatable = true, max(s.repeatable, 0)
	return max(end, i+1)
}

// define reads the link definitions that a paragraph opens with, and returns their length.
func (s *scanner) define(src []byte, base int) (length int) {
	s.begin(src, base)
	for {
		open := skipBlanks(src, length)
		colon := s.labelEnd(open)
		if colon == 0 || s.at(colon) != ':' || src[open+1] == '^' { // [^1]: is a footnote
			return length
		}
		label := util.ToLinkReference(src[open+1 : colon-1])
		start, stop, end, ok := s.destination(skipSpace(src, colon+1))
		if !ok || end == start || label == "" {
			return length
		}
		next := s.nextLine(end)
		if title := skipSpace(src, end); title > end && s.titleEnd(title) > title {
			next = max(next, s.nextLine(s.titleEnd(title)))
		}
		if next == 0 {
			return length
		}
		length = next
		if s.definitions == nil {
			s.definitions = map[string]*definition{}
		}
		if link := s.pathLink(start, stop); s.definitions[label] == nil {
			s.definitions[label] = &definition{link: link}
		} else {
			link.Kind = Definition
			s.addLink(link)
		}
	}
}

// nextLine returns where the next line begins if the rest of this one is blank, else 0.
func (s *scanner) nextLine(i int) int {
	if i = skipBlanks(s.src, i); i == len(s.src) || s.src[i] == '\n' || s.has(i, "\r\n") {
		return lineEnd(s.src, i)
	}
	return 0
}

// addUnusedDefinitions lets a move keep them true as well. Foam writes one for each wiki link.
func (s *scanner) addUnusedDefinitions() {
	for _, d := range s.definitions {
		if !d.isUsed {
			d.link.Kind = Definition
			s.addLink(d.link)
		}
	}
}

func (s *scanner) addLink(link Link) {
	if link.Target != "" {
		s.links = append(s.links, link)
	}
}

// pathLink returns the link whose destination is src[start:stop]. It has no
// Target unless it names a file.
func (s *scanner) pathLink(start, stop int) Link {
	raw := s.src[start:stop]
	if s.wikiEnd(start) == stop && stop > start {
		s.wikiLink(start+2, stop-2)
		return Link{}
	}
	if s.excerpt || schemeEnd(raw) > 0 || s.has(start, "//") || s.has(start, "www.") || s.has(start, "((") { // ((id)) is a block of Logseq's
		return Link{}
	}
	for i := 0; i < len(raw); i++ {
		switch raw[i] {
		case '&':
			_, end := entity(raw, i)
			i = max(i, end-1)
		case '#', '?':
			raw = bytes.TrimSuffix(raw[:i], []byte(`\`))
		}
	}
	target := unescape(raw)
	if strings.Contains(target, "%") {
		if decoded, err := url.PathUnescape(target); err == nil { // else it is a name such as 10%.md
			target = decoded
		}
	}
	return Link{Kind: Path, Target: target, Line: s.base + start, Start: s.base + start, End: s.base + start + len(raw)}
}

// schemeEnd returns the length of the "https:" that text begins with, or 0.
func schemeEnd(text []byte) int {
	for i, c := range text {
		switch {
		case isLetter(c):
		case i > 0 && c == ':':
			return i + 1
		case i == 0 || !util.IsNumeric(c) && c != '+' && c != '.' && c != '-':
			return 0
		}
	}
	return 0
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
