package markdown

import (
	"bytes"

	"github.com/yuin/goldmark/v2/util"
)

// Plain returns what a reader sees of some whole lines of prose cut from a
// note, line for line. It looks at nothing else, so it is quick enough for
// snippets, and takes [text][label] for a link without seeing its definition.
func Plain(lines []byte) []byte {
	s := scanner{excerpt: true, out: make([]byte, 0, len(lines))}
	paragraph := make([]byte, 0, len(lines))
	flush := func() {
		s.scan(paragraph, 0)
		for range bytes.Count(paragraph[len(s.src):], newline) {
			s.out = append(s.out, '\n')
		}
		paragraph = paragraph[:0]
	}
	for line := range bytes.Lines(lines) {
		content, opens, heading := withoutMarkers(bytes.TrimRight(line, " \t\r\n"))
		if opens || len(content) == 0 || s.heading {
			flush()
		}
		s.heading = heading
		if paragraph = append(paragraph, content...); line[len(line)-1] == '\n' {
			paragraph = append(paragraph, '\n')
		}
	}
	flush()
	return s.out
}

// withoutMarkers takes the markers of quotes, lists and headings off a line,
// and empties a rule or an underline. It reports whether the line opens a block,
// and whether that is a heading.
func withoutMarkers(line []byte) (content []byte, opens, heading bool) {
	if len(bytes.Trim(line, "-=*_|:> \t")) == 0 {
		return nil, true, false
	}
	for {
		line = line[skipBlanks(line, 0):]
		end := 0
		for end < len(line) && util.IsNumeric(line[end]) {
			end++
		}
		switch {
		case end == len(line):
			return line, opens, false
		case line[0] == '>':
			line = line[1:]
			continue
		case line[0] == '#':
			end = runEnd(line, 0)
		case end > 0 && (line[end] == '.' || line[end] == ')'), line[0] == '-', line[0] == '+', line[0] == '*':
			end++
		default:
			return line, opens, false
		}
		if end < len(line) && skipBlanks(line, end) == end {
			return line, opens, false
		}
		if line[0] == '#' {
			if open := bytes.TrimRight(line[end:], "#"); bytes.HasSuffix(open, []byte(" ")) {
				return bytes.TrimSpace(open), true, true
			}
			return bytes.TrimSpace(line[end:]), true, true
		}
		line, opens = line[end:], true
	}
}
