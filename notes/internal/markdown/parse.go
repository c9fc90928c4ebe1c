package markdown

import (
	"bytes"
	"slices"
	"sort"
	"strings"

	"notesmcp/notes/internal/fold"
	"notesmcp/notes/internal/frontmatter"
)

// Parse reads a note's decoded text. Its path helps to tell its dialect, such as MDX.
func Parse(name string, text []byte) *Doc { return new(Parser).Parse(name, text) }

// A Parser reuses its memory from note to note. The zero value is ready.
type Parser struct {
	doc Doc
	scanner
	blocks blockParser
	body   []byte // the text from BodyStart on, which goldmark's offsets are into
	lines  lineCounter
}

// Parse is like the function Parse, but the Doc and its slices are valid only
// until the next call. Its strings may be kept.
func (p *Parser) Parse(name string, text []byte) *Doc {
	front := frontmatter.Parse(text)
	p.doc = Doc{Front: front, BodyStart: front.BodyStart, Headings: p.doc.Headings[:0], Blocks: p.doc.Blocks[:0]}
	d := &p.doc
	p.body, p.lines = text[d.BodyStart:], lineCounter{text: text}
	p.reset(len(text))
	p.mdx = strings.HasSuffix(strings.ToLower(name), ".mdx")
	p.dendron = isDendron(front.Properties)

	p.frontMatterLinks(text, front)
	p.blocks.parse(p.body, p.mdx, func(lines []byte, offset int) int {
		return p.define(lines, d.BodyStart+offset)
	})
	d.Blocks, d.Headings = slices.Grow(d.Blocks, len(p.blocks.all)), slices.Grow(d.Headings, p.blocks.headings)
	for _, l := range p.blocks.all {
		p.addBlock(l, p.blocks.lines[l.from:l.to])
	}
	p.addUnusedDefinitions()
	p.closeSections(text)

	d.Links = p.links
	sort.SliceStable(d.Links, func(i, j int) bool { return d.Links[i].Line < d.Links[j].Line })
	for i := range d.Links {
		d.Links[i].Line = p.lines.at(d.Links[i].Line) // it held an offset until now
	}
	properties := d.Front.Properties
	d.Tags = fold.Unique(append(properties.Tags(), p.tags...))
	d.Aliases = properties.Aliases()
	d.Title = properties.Title()
	if d.Title != "" && isLogseq(name, front) {
		d.Aliases = append(d.Aliases, d.Title)
	}
	for i := 0; d.Title == "" && i < len(d.Headings); i++ {
		if h := d.Headings[i]; h.Level == 1 && h.Title != "" {
			d.Title, d.TitleLine = h.Title, h.Line
		}
	}
	return d
}

// addBlock adds a leaf to the blocks, and to the headings if it is one.
func (p *Parser) addBlock(l leaf, lines []span) {
	first, last := lines[0], lines[len(lines)-1]
	b := Block{Kind: l.kind}
	b.Start, b.End = p.wholeLines(int(first.start), int(max(last.start, last.end-1)))
	b.Line = p.lines.at(b.Start)
	from := len(p.out)
	if l.kind == Code {
		for _, line := range lines {
			p.out = append(append(p.out, bytes.TrimRight(p.body[line.start:line.end], "\r\n")...), '\n')
		}
		p.out = p.out[:len(p.out)-1]
	} else if source := p.blocks.join(p.body, lines); !p.mdx || l.kind == HeadingText || !isModuleCode(source) {
		p.heading = l.kind == HeadingText
		p.scan(source, p.doc.BodyStart+int(first.start))
	}
	b.Text = p.out[from:len(p.out):len(p.out)]
	if l.kind == HeadingText {
		h := Heading{Level: int(l.level), Title: strings.Join(strings.Fields(string(b.Text)), " "), Line: b.Line, Start: b.Start, BodyStart: b.End}
		if l.underlined {
			h.BodyStart = lineEnd(p.lines.text, b.End)
		}
		p.doc.Headings = append(p.doc.Headings, h)
	}
	if len(bytes.TrimSpace(b.Text)) > 0 || l.kind == HeadingText {
		p.doc.Blocks = append(p.doc.Blocks, b)
	}
}

// closeSections ends each section at the next heading that is not below it.
func (p *Parser) closeSections(text []byte) {
	if len(p.doc.Headings) == 0 {
		return
	}
	var next [7]Heading // by level, the heading that ends a section of that level
	for level := range next {
		next[level] = Heading{Start: len(text), Line: p.lines.at(len(text)-1) + 1}
	}
	for i := len(p.doc.Headings) - 1; i >= 0; i-- {
		h := &p.doc.Headings[i]
		h.End, h.EndLine = next[h.Level].Start, next[h.Level].Line-1
		for level := h.Level; level < len(next); level++ {
			next[level] = *h
		}
	}
}

// wholeLines returns the lines of the text that hold two offsets of the body.
func (p *Parser) wholeLines(first, last int) (start, end int) {
	start = bytes.LastIndexByte(p.body[:first], '\n') + 1
	return p.doc.BodyStart + start, p.doc.BodyStart + lineEnd(p.body, last)
}

// lineEnd returns where the line after offset i begins.
func lineEnd(text []byte, i int) int {
	if n := bytes.IndexByte(text[i:], '\n'); n >= 0 {
		return i + n + 1
	}
	return len(text)
}

// lineCounter numbers lines at a cost that is linear when offsets come in order.
type lineCounter struct {
	text           []byte
	offset, breaks int
}

func (c *lineCounter) at(offset int) int {
	if offset < c.offset {
		c.offset, c.breaks = 0, 0
	}
	c.breaks += bytes.Count(c.text[c.offset:offset], newline)
	c.offset = offset
	return c.breaks + 1
}

var newline = []byte("\n")
