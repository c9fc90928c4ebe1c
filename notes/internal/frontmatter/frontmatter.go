// Package frontmatter reads and edits the properties at the top of a note:
// YAML between "---" lines, TOML between "+++" lines, or the "key:: value"
// lines of a Logseq page.
//
// Reading keeps what the user wrote: 01234 and 2031-02-03 stay text. Editing
// never writes the block anew, since a round trip through a library changes
// comments and quoting. It splices the bytes of one key, then reads the result
// back and refuses unless that key alone has changed.
package frontmatter

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
)

// Format is the language of a block of front matter.
type Format string

// The formats. A note without front matter has the format "".
const (
	YAML Format = "YAML"
	TOML Format = "TOML"
	// Logseq is "key:: value" lines without fences. They are part of the body too.
	Logseq Format = "Logseq"
)

// maxSize bounds what is handed to the YAML and TOML parsers, which need a
// hundred times the memory of their input.
const maxSize = 256 << 10

// maxMessage bounds a parser's message, which may quote a key of any length.
const maxMessage = 200

// maxDepth bounds the nesting of values, so that they fit in a JSON reply.
const maxDepth = 32

var (
	errTooLarge = errors.New("the limit is 256 KiB")
	errTooDeep  = fmt.Errorf("values are nested more than %d deep", maxDepth)
)

func errRepeated(key string) error { return fmt.Errorf("the key %.40q appears twice", key) }

// Block is a note's front matter.
type Block struct {
	Format     Format
	Start, End int // the lines between the fences
	BodyStart  int // just past the closing fence; 0 if there is none
	Properties Properties
	Err        error // why the block cannot be read; it then has no properties
}

// Parse reads the front matter that text opens with, if any.
func Parse(text []byte) Block {
	b := parseBlock(text)
	// Properties that a slip has put out of place would be lost without a word.
	switch rest := bytes.TrimLeft(text, " \t\r\n"); {
	case len(rest) < len(text) && Opens(rest):
		b.Err = errors.New("blank space stands before the front matter, which must start on line 1, so it is read as text")
	case b.Format != "" && b.Start == b.End && Opens(text[b.End:]):
		b.Err = errors.New("line 2 closes the front matter, so the properties below it are read as text")
	}
	return b
}

// Opens reports whether text opens with properties between fences.
func Opens(text []byte) bool {
	b := parseBlock(text)
	return b.BodyStart > 0 && len(b.Properties) > 0
}

func parseBlock(text []byte) Block {
	opening, start := line(text, 0)
	var b Block
	switch string(opening) {
	case "---":
		b.Format = YAML
	case "+++":
		b.Format = TOML
	default:
		return parsePage(text)
	}
	b.Start = start
	for b.End = start; ; b.End = b.BodyStart {
		if b.End == len(text) {
			return Block{Err: fmt.Errorf("the %s on line 1 is never closed, so it is not front matter", opening)}
		}
		var l []byte
		l, b.BodyStart = line(text, b.End)
		if bytes.Equal(l, opening) || b.Format == YAML && string(l) == "..." {
			break
		}
	}
	source := text[b.Start:b.End]
	b.Properties, b.Err = b.Format.parse(source, 2)
	if b.Format == YAML && len(b.Properties) == 0 && isProse(source, b.Err) {
		return Block{Err: errors.New("the --- on line 1 is followed by text, not by key: value lines, so it is a rule and not front matter")}
	}
	if b.Err != nil {
		b.Err = fmt.Errorf("the front matter is not valid %s: %w", b.Format, b.Err)
	}
	return b
}

// parse reads the lines between the fences. Errors number them from firstLine.
func (f Format) parse(source []byte, firstLine int) (Properties, error) {
	if len(source) > maxSize {
		return nil, errTooLarge
	}
	if bytes.Contains(source, []byte("\u00A0")) {
		if at := noBreakSpace.FindIndex(source); at != nil {
			return nil, fmt.Errorf("line %d: a no-break space follows the key, where a plain space is needed", firstLine+bytes.Count(source[:at[1]], []byte("\n")))
		}
	}
	if f == TOML {
		return parseTOML(source, firstLine)
	}
	return parseYAML(source, firstLine)
}

// noBreakSpace finds what a paste from a web page leaves, and YAML may take for part of a longer key.
var noBreakSpace = regexp.MustCompile(`(?m)^[\w-]+(:| ?=)\x{A0}`)

var keyLine = regexp.MustCompile(`\A(\s*#.*\n)*\s*["']?[\pL\pN_][\pL\pN_ .-]*["']?:`)

// isProse tells the text between two rules from YAML that is broken or holds
// only comments. Prose belongs to the body.
func isProse(source []byte, err error) bool {
	if err != nil {
		return !keyLine.Match(source)
	}
	first, _ := line(source, 0)
	return len(first) == 0 && bytes.Contains(source, []byte("#")) // a heading, which YAML takes for a comment
}

// line returns the line at start without trailing space, and where the next begins.
func line(text []byte, start int) (content []byte, next int) {
	next = len(text)
	if i := bytes.IndexByte(text[start:], '\n'); i >= 0 {
		next = start + i + 1
	}
	return bytes.TrimRight(text[start:next], " \t\r\n"), next
}
