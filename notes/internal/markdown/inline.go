package markdown

import (
	"bytes"
	"slices"

	"github.com/yuin/goldmark/v2/util"
)

// scanner turns the prose of blocks into the reader's text, and collects their
// tags and links. Its methods that take an offset i into src read the construct
// that may begin there, and return the offset to go on from.
type scanner struct {
	mdx, dendron bool // the note's dialect
	heading      bool // the block is a heading, where an image's description is not text
	excerpt      bool // the note's dialect and definitions are unknown

	src     []byte
	base    int // the offset of src in the note
	budget  int // see giveUp
	codeEnd int // up to here src is inside <pre> or <code>, where there are no tags or wiki links

	out         []byte
	erasing     bool // out holds erased bytes
	delimiters  []delimiter
	brackets    []bracket
	linkedBelow int // brackets below this index hold a link, so cannot open one

	definitions map[string]*definition
	repeatable  int    // how many more bytes of targets the uses of definitions may repeat
	links       []Link // Line holds the link's offset until the parse ends
	tags        []string
}

// erased overwrites a byte of out that turned out to be markup. UTF-8 never holds it.
const erased = 0xFF

var special = [256]bool{
	'\n': true, '\r': true, '\\': true, '&': true, '`': true, '<': true, '{': true, '#': true,
	'*': true, '_': true, '~': true, '=': true, '!': true, '[': true, ']': true,
}

// reset prepares for a note of the given size.
func (s *scanner) reset(size int) {
	s.out, s.links, s.tags = slices.Grow(s.out[:0], size), s.links[:0], s.tags[:0]
	s.definitions, s.repeatable, s.heading = nil, 4*size+4096, false
}

// scan appends to out the reader's text of src, which stands at base in the note.
func (s *scanner) scan(src []byte, base int) {
	s.begin(bytes.TrimRight(src, " \t\r\n"), base)
	src = s.src
	from := len(s.out)
	for i := skipBlanks(src, 0); i < len(src); {
		plain := i
		for i < len(src) && !special[src[i]] {
			i++
		}
		s.out = append(s.out, src[plain:i]...)
		if i < len(src) {
			i = s.markup(i)
		}
	}
	s.matchEmphasis(0)
	if s.erasing {
		s.out = s.out[:from+len(removeErased(s.out[from:]))]
	}
}

func (s *scanner) begin(src []byte, base int) {
	s.src, s.base, s.budget = src, base, 16*len(src)+1024
	s.brackets, s.linkedBelow, s.codeEnd, s.erasing = s.brackets[:0], 0, 0, false
}

func (s *scanner) markup(i int) int {
	switch s.src[i] {
	case '\r':
		if s.at(i+1) == '\n' {
			return i + 1
		}
	case '\n':
		s.out = append(s.out, '\n')
		return skipBlanks(s.src, i+1)
	case '\\':
		if next := s.at(i + 1); next == '\n' || next == '\r' {
			return i + 1
		} else if util.IsPunct(next) {
			i++
		}
	case '&':
		if text, end := entity(s.src, i); end > i {
			s.out = append(s.out, text...)
			return end
		}
	case '`':
		return s.codeSpan(i)
	case '<':
		return s.angleBracket(i)
	case '{':
		if s.mdx && s.has(i, "{/*") {
			if end := s.find(i, "*/}"); end > 0 {
				return s.skip(i, end)
			}
		}
	case '#':
		return s.tag(i)
	case '*', '_', '~', '=':
		return s.delimiterRun(i)
	case '!':
		if s.at(i+1) == '[' {
			return s.openBracket(i, i+1)
		}
	case '[':
		return s.openBracket(i, i)
	case ']':
		return s.closeBracket(i)
	}
	return s.literal(i, i+1)
}

// at returns the byte at i, or 0 past the end.
func (s *scanner) at(i int) byte {
	if i < len(s.src) {
		return s.src[i]
	}
	return 0
}

func (s *scanner) has(i int, prefix string) bool {
	return len(s.src)-i >= len(prefix) && string(s.src[i:i+len(prefix)]) == prefix
}

// literal writes src[i:end] as it is.
func (s *scanner) literal(i, end int) int {
	s.out = append(s.out, s.src[i:end]...)
	return end
}

// skip writes only the line breaks of src[i:end].
func (s *scanner) skip(i, end int) int {
	for range bytes.Count(s.src[i:end], newline) {
		s.out = append(s.out, '\n')
	}
	return end
}

// giveUp records that a search ahead read src[i:end] in vain. Once a block has
// wasted its budget no more searches start, which keeps the scan linear on a
// megabyte of "<!--" or "[a](".
func (s *scanner) giveUp(i, end int) { s.budget -= end - i }

// find returns the offset just past the next closer, or 0.
func (s *scanner) find(i int, closer string) int {
	if s.budget < 0 {
		return 0
	}
	if n := bytes.Index(s.src[i:], []byte(closer)); n >= 0 {
		return i + n + len(closer)
	}
	s.giveUp(i, len(s.src))
	return 0
}

// startCode takes what lies between i and closer for code.
func (s *scanner) startCode(i int, closer string) {
	if i >= s.codeEnd {
		s.codeEnd = s.find(i, closer)
	}
}

func (s *scanner) erase(at, n int) {
	s.erasing = true
	for i := range n {
		s.out[at+i] = erased
	}
}

func removeErased(text []byte) []byte {
	kept := text[:0]
	for {
		i := bytes.IndexByte(text, erased)
		if i < 0 {
			return append(kept, text...)
		}
		kept, text = append(kept, text[:i]...), text[i+1:]
	}
}

func (s *scanner) codeSpan(i int) int {
	open := runEnd(s.src, i)
	for end := open; ; {
		closer := s.find(end, "`") - 1
		if closer < 0 {
			s.giveUp(open, end)
			return s.literal(i, open)
		}
		if end = runEnd(s.src, closer); end-closer != open-i {
			continue
		}
		code := s.src[open:closer]
		if len(bytes.TrimSpace(code)) > 0 && code[0] == ' ' && code[len(code)-1] == ' ' {
			code = code[1 : len(code)-1]
		}
		for {
			line, rest, more := bytes.Cut(code, newline)
			s.out = append(s.out, bytes.TrimSuffix(line, []byte("\r"))...)
			if !more {
				return end
			}
			s.out, code = append(s.out, '\n'), rest[skipBlanks(rest, 0):]
		}
	}
}

// runEnd returns the end of the run of the byte at i.
func runEnd(src []byte, i int) int {
	end := i
	for end < len(src) && src[end] == src[i] {
		end++
	}
	return end
}

// skipBlanks passes spaces and tabs.
func skipBlanks(src []byte, i int) int {
	for i < len(src) && (src[i] == ' ' || src[i] == '\t') {
		i++
	}
	return i
}

// skipSpace passes line ends too.
func skipSpace(src []byte, i int) int {
	for i < len(src) && util.IsSpace(src[i]) {
		i++
	}
	return i
}
