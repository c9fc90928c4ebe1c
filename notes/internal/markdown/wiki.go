package markdown

import (
	"bytes"
	"strconv"
	"strings"

	"notesmcp/notes/internal/frontmatter"
)

// wikiEnd returns the end of the [[wiki link]] at i, or 0.
func (s *scanner) wikiEnd(i int) int {
	if !s.has(i, "[[") || i < s.codeEnd {
		return 0
	}
	end := i + 2 + bytes.IndexAny(s.src[i+2:], "[]\n")
	if end < i+2 || !s.has(end, "]]") || skipBlanks(s.src, i+2) == end {
		return 0
	}
	return end + 2
}

// wikiLink records the link whose inside is src[start:stop], and returns what a reader sees of it.
func (s *scanner) wikiLink(start, stop int) []byte {
	const vault = "dendron://" // then the vault's name, a slash and the note's
	shown := s.src[start:stop]
	if bar := bytes.IndexByte(shown, '|'); bar >= 0 {
		left, right := bytes.TrimSuffix(shown[:bar], []byte(`\`)), shown[bar+1:] // a table escapes the bar
		dotted := bytes.Contains(right, []byte(".")) && !bytes.Contains(right, []byte(" "))
		if s.dendron || s.excerpt && dotted || bytes.HasPrefix(bytes.TrimSpace(right), []byte(vault)) {
			start, shown = stop-len(right), left
		} else {
			stop, shown = start+len(left), right
		}
	}
	start = skipBlanks(s.src[:stop], start)
	if slash := bytes.IndexByte(s.src[min(start+len(vault), stop):stop], '/'); slash >= 0 && s.has(start, vault) {
		start += len(vault) + slash + 1
	}
	name, _, _ := bytes.Cut(s.src[start:stop], []byte("#"))
	if name = bytes.TrimRight(name, " \t"); !s.excerpt && !bytes.Contains(name, []byte("://")) {
		at := s.base + start
		s.addLink(Link{Kind: Wiki, Target: string(name), Line: at, Start: at, End: at + len(name)})
	}
	if shown = bytes.TrimSpace(shown); len(shown) == 0 || bytes.HasPrefix(shown, []byte(vault)) {
		return s.src[start:stop]
	}
	return shown
}

// frontMatterLinks records the links in the values of properties. It finds them
// in the source, for their offsets, and keeps those that a value holds too, so
// that a comment or TOML's [[table]] is no link.
func (s *scanner) frontMatterLinks(text []byte, front frontmatter.Block) {
	fenced := text[:front.BodyStart]
	if !bytes.Contains(fenced, []byte("]]")) && !bytes.Contains(fenced, []byte("](")) {
		return
	}
	s.scanValue(map[string]any(front.Properties), front.Format)
	held := map[string]bool{}
	for _, link := range s.links {
		held[link.Target] = true
	}
	s.links = s.links[:0]
	for i := front.Start; i < front.End; i = lineEnd(text, i) {
		s.scan(text[i:lineEnd(text, i)], i)
	}
	kept := s.links[:0]
	for _, link := range s.links {
		unquoted, _ := strconv.Unquote(`"` + link.Target + `"`)
		for _, link.Target = range []string{link.Target, strings.ReplaceAll(link.Target, "''", "'"), unquoted} {
			if held[link.Target] || front.Err != nil {
				kept = append(kept, link)
				break
			}
		}
	}
	s.links, s.tags, s.out = kept, s.tags[:0], s.out[:0]
}

func (s *scanner) scanValue(value any, format frontmatter.Format) {
	switch value := value.(type) {
	case string:
		s.scan([]byte(value), 0)
	case map[string]any:
		for _, item := range value {
			s.scanValue(item, format)
		}
	case []any:
		for _, item := range value {
			// To YAML, [[Pantry]] without quotes is a list in a list.
			if inner, ok := item.([]any); ok && format == frontmatter.YAML && len(value) == 1 && len(inner) == 1 {
				if name, ok := inner[0].(string); ok {
					item = "[[" + name + "]]"
				}
			}
			s.scanValue(item, format)
		}
	}
}
