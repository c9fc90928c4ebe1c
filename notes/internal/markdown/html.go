package markdown

import (
	"bytes"

	"github.com/yuin/goldmark/v2/util"
)

// angleBracket reads an autolink, an HTML tag or comment, or a JSX tag.
func (s *scanner) angleBracket(i int) int {
	if end := s.autolinkEnd(i); end > 0 {
		s.literal(i+1, end-1)
		return end
	}
	end := 0
	switch {
	case s.has(i, "<!--"):
		end = s.find(i+2, "-->")
	case s.has(i, "<?"):
		end = s.find(i+2, "?>")
	case s.has(i, "<![CDATA["):
		end = s.find(i, "]]>")
	case s.has(i, "<!") && isLetter(s.at(i+2)):
		end = s.find(i, ">")
	default:
		end = s.htmlTag(i)
	}
	if end == 0 {
		return s.literal(i, i+1)
	}
	return s.skip(i, end)
}

// autolinkEnd returns the end of the <https://example.com> or <me@example.com> at i, or 0.
func (s *scanner) autolinkEnd(i int) int {
	end := i + 1
	for s.at(end) > ' ' && s.src[end] != '<' && s.src[end] != '>' {
		end++
	}
	address := s.src[i+1 : end]
	isEmail := bytes.IndexByte(address, '@') > 0 && !bytes.ContainsAny(address, `\"`)
	if s.at(end) != '>' || schemeEnd(address) <= len("c:") && !isEmail {
		return 0
	}
	return end + 1
}

// htmlTag returns the end of the tag at i, or 0. It records the links in its attributes.
func (s *scanner) htmlTag(i int) int {
	start := i + 1
	if s.at(start) == '/' {
		start++
	}
	if !isLetter(s.at(start)) || s.budget < 0 {
		return 0
	}
	end := s.nameEnd(start, "-")
	name, links, shown := s.src[start:end], len(s.links), len(s.out)
	component := (s.mdx || s.excerpt) && !s.heading && 'A' <= name[0] && name[0] <= 'Z'
	for start == i+1 {
		next := s.attributeEnd(end, component)
		if next == 0 {
			break
		}
		end = next
	}
	if end = skipSpace(s.src, end); s.at(end) == '/' {
		end++
	}
	if s.at(end) != '>' {
		s.links, s.out = s.links[:links], s.out[:shown]
		s.giveUp(i, end)
		return 0
	}
	switch string(name) {
	case "script", "style":
		if start == i+1 {
			return max(end+1, s.find(end, "</"+string(name)+">"))
		}
	case "pre", "code":
		if start == i+1 {
			s.startCode(end, "</"+string(name)+">")
		}
	case "br", "hr", "p", "div", "li", "td", "th", "tr", "dt", "dd", "summary", "h1", "h2", "h3", "h4", "h5", "h6":
		if i > 0 {
			s.partWords()
		}
	}
	return end + 1
}

func (s *scanner) partWords() {
	if n := len(s.out); n > 0 && !util.IsSpace(s.out[n-1]) {
		s.out = append(s.out, ' ')
	}
}

// attributeEnd returns the end of the attribute that follows space at i, or 0.
// The caption of a component, as in <Card title="Tips">, is text.
func (s *scanner) attributeEnd(i int, component bool) int {
	start := skipSpace(s.src, i)
	if c := s.at(start); start == i || !isLetter(c) && c != '_' && c != ':' {
		return 0
	}
	end := s.nameEnd(start, "_.:-")
	equals := skipSpace(s.src, end)
	if s.at(equals) != '=' {
		return end
	}
	name, value := s.src[start:end], skipSpace(s.src, equals+1)
	switch quote := s.at(value); {
	case quote == '"' || quote == '\'':
		end = s.find(value+1, string(rune(quote)))
		if end == 0 {
			return 0
		}
		switch string(name) {
		case "href", "src":
			s.addLink(s.pathLink(value+1, end-1))
		case "title", "label", "description":
			if component {
				s.partWords()
				s.out = append(s.out, bytes.Join(bytes.Fields(s.src[value+1:end-1]), []byte(" "))...)
				s.partWords()
			}
		}
		return end
	case quote == '{' && (s.mdx || s.excerpt):
		return s.expressionEnd(value)
	}
	n := bytes.IndexAny(s.src[value:], " \t\r\n\"'=<>`")
	if n <= 0 {
		return 0
	}
	return value + n
}

// nameEnd passes letters, digits and the bytes of more.
func (s *scanner) nameEnd(i int, more string) int {
	for util.IsAlphaNumeric(s.at(i)) || bytes.IndexByte([]byte(more), s.at(i)) >= 0 {
		i++
	}
	return i
}

// expressionEnd returns the end of JSX's {expression} at i, or 0.
func (s *scanner) expressionEnd(i int) int {
	depth := 0
	for end := i; end < len(s.src); end++ {
		switch s.src[end] {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return end + 1
			}
		}
	}
	s.giveUp(i, len(s.src))
	return 0
}
