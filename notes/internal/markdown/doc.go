// Package markdown is the one reading of a note that searching, reading and
// writing share: its title, headings, tags and links, and the text that a
// reader sees.
//
// It works in two passes. goldmark finds the blocks (blocks.go), which decides
// what is a heading and what is code. A scanner then goes once over the prose
// of each block (inline.go). It follows CommonMark's inline rules, but builds
// no tree: it writes the reader's text as it goes, and records tags and the
// very bytes that a move must rewrite in each link, wiki links included.
//
// Offsets are into the decoded text, and lines count from 1.
package markdown

import "notesmcp/notes/internal/frontmatter"

// Doc is a parsed note.
type Doc struct {
	Title     string // the front matter's, else the first level-1 heading's, else ""
	TitleLine int    // the line of the heading that gave the title, else 0
	Front     frontmatter.Block
	BodyStart int
	Headings  []Heading
	Tags      []string // from properties, then prose; without "#"; each once, as first spelled
	Aliases   []string
	Links     []Link // in source order; attachments too, but no URLs
	Blocks    []Block
}

// Heading is a heading and the section that it opens, subsections included.
type Heading struct {
	Level         int
	Title         string // as plain text
	Line, EndLine int    // the section's first and last line
	Start, End    int    // the section's bytes, from the start of the heading's line
	BodyStart     int    // just past the heading's line, or its underline
}

// Kind is the kind of a Block.
type Kind uint8

// The kinds of block. Tables and HTML are Prose.
const (
	Prose Kind = iota
	HeadingText
	Code
)

// Block is a paragraph, a heading's text, a table, HTML, or the lines of a code
// block between its fences.
type Block struct {
	Kind       Kind
	Line       int
	Start, End int // whole source lines
	// Text is what a reader sees: no markup, escapes, entities, HTML tags or link
	// targets. Its line k comes from source line Line+k.
	Text []byte
}

// LinkKind says how a link names its target.
type LinkKind uint8

// The kinds of link.
const (
	Wiki       LinkKind = iota // [[name]] and ![[name]]: a name, or a path
	Path                       // [text](path), a reference link, href and src: a relative URL
	Definition                 // a "[label]: path" line that no reference link uses
)

// Link is a link to a file.
type Link struct {
	Kind   LinkKind
	Target string // decoded, without its alias or anchor
	Line   int
	// Start and End hold the target as written. For a reference link they are
	// in its definition, so several links may share them.
	Start, End int
}
