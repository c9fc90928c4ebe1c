package notes

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"strings"
	"unicode"

	"notesmcp/notes/internal/index"
	"notesmcp/notes/internal/markdown"
)

// passageBytes bounds the text of one vector. In most scripts that is well
// under 512 tokens, which is all that many models and servers take.
const passageBytes = 1200

// A passageText is a section of a note, or part of a long one, as a reader sees it.
type passageText struct {
	title, heading string
	line           int    // of the first line of body
	body           []byte // line for line with the note
}

// input returns what the model is given.
func (p passageText) input() string {
	label := shorten(p.title, 80)
	if p.heading != "" && p.heading != p.title {
		label += " > " + shorten(p.heading, 80)
	}
	return strings.TrimSpace(label + "\n" + strings.Join(strings.Fields(string(p.body)), " "))
}

func (p passageText) key() uint64 {
	sum := sha256.Sum256([]byte(p.input()))
	return binary.LittleEndian.Uint64(sum[:])
}

// cutPassages cuts a note's decoded text at every heading, so that an edit to
// one section changes the passages of no other. Front matter is left out.
func cutPassages(note *index.Note, text []byte) (passages []passageText) {
	doc := markdown.Parse(note.Path, text)
	section := passageText{title: note.Title, line: 1}
	headings, line := doc.Headings, 0
	for _, block := range doc.Blocks {
		if len(headings) > 0 && block.Line >= headings[0].Line {
			// A heading with nothing under it is all that its section says.
			h := headings[0]
			passages, headings = section.appendParts(passages), headings[1:]
			section = passageText{title: note.Title, heading: h.Title, line: h.Line}
			if h.Title != "" && len(bytes.TrimSpace(text[h.BodyStart:h.End])) == 0 {
				passages = append(passages, section)
			}
		}
		if block.Kind == markdown.HeadingText {
			continue
		}
		if len(section.body) == 0 {
			section.line, line = block.Line, block.Line
		}
		section.body = append(append(section.body, bytes.Repeat([]byte("\n"), max(block.Line-line, 0))...), block.Text...)
		line = block.Line + bytes.Count(block.Text, []byte("\n"))
	}
	if passages = section.appendParts(passages); len(passages) == 0 && strings.TrimSpace(note.Title) != "" {
		return []passageText{{title: note.Title, line: 1}}
	}
	return passages
}

// appendParts appends the section in parts of about equal length.
func (p passageText) appendParts(passages []passageText) []passageText {
	for rest := bytes.TrimRightFunc(p.body, unicode.IsSpace); len(rest) > 0; {
		end := len(rest)
		if end > passageBytes {
			even := end / ((end + passageBytes - 1) / passageBytes)
			end = breakBefore(rest, min(even+even/4, passageBytes))
		}
		if p.body, rest = rest[:end], rest[end:]; len(bytes.TrimSpace(p.body)) > 0 {
			passages = append(passages, p)
		}
		p.line += bytes.Count(p.body, []byte("\n"))
	}
	return passages
}

// breakBefore returns the best place to cut text in the last half of its first
// limit bytes: after a paragraph, else a sentence, a line, a word or a character.
func breakBefore(text []byte, limit int) int {
	if len(text) <= limit {
		return len(text)
	}
	for _, mark := range []string{"\n\n", ".\n", ". ", "。", "\n", " "} {
		if i := bytes.LastIndex(text[limit/2:limit], []byte(mark)); i >= 0 {
			return limit/2 + i + len(mark)
		}
	}
	return index.LeadIn(text[:limit+1], 0, limit, 3)
}
