package links

import (
	"bytes"
	"fmt"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"notesmcp/notes/internal/frontmatter"
	"notesmcp/notes/internal/markdown"
)

// spell returns the bytes that make link, which stands in text, read as target.
func spell(target string, link markdown.Link, front frontmatter.Block, text []byte) string {
	if link.Kind != markdown.Wiki {
		return encode(target, string(text[link.Start:link.End]), text[link.Start-1] == '<')
	}
	if link.Start >= front.BodyStart || !strings.ContainsAny(target, `'"\`) {
		return target
	}
	switch openQuote(text[bytes.LastIndexByte(text[:link.Start], '\n')+1 : link.Start]) {
	case '\'':
		return strings.ReplaceAll(target, `'`, `''`)
	case '"':
		return strings.NewReplacer(`"`, `\"`, `\`, `\\`).Replace(target)
	}
	return target
}

// encode writes a path as a link's destination. The parts that it shares with
// the old one stay as they were written.
func encode(target, old string, inAngles bool) string {
	written, escapesAll := map[string]string{}, false
	for part := range strings.SplitSeq(old, "/") {
		if decoded, err := url.PathUnescape(part); err == nil && !strings.ContainsAny(part, `\&:`) {
			written[decoded] = part
			escapesAll = escapesAll || isASCII(part) && !isASCII(decoded)
		}
	}
	parts := strings.Split(target, "/")
	for i, part := range parts {
		if parts[i] = written[part]; parts[i] != "" && strings.Count(parts[i], "(") == strings.Count(parts[i], ")") {
			continue
		}
		var b strings.Builder
		for _, r := range part {
			if r == ' ' && inAngles || !strings.ContainsRune(" \"#%&'()*:<>?[\\]^`{|}", r) && !unicode.IsControl(r) && (r < utf8.RuneSelf || !escapesAll) {
				b.WriteRune(r)
				continue
			}
			for _, c := range []byte(string(r)) {
				fmt.Fprintf(&b, "%%%02X", c)
			}
		}
		parts[i] = b.String()
	}
	return strings.Join(parts, "/")
}

func isASCII(s string) bool { return len(s) == utf8.RuneCountInString(s) }

// openQuote returns the quote that is open at the end of the start of a line of front matter, or 0.
func openQuote(line []byte) (quote byte) {
	mayOpen := true
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case quote == '"' && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case mayOpen && (c == '"' || c == '\''):
			quote = c
		case c != ' ':
			mayOpen = strings.IndexByte(":=-[{,", c) >= 0
		}
	}
	return quote
}
