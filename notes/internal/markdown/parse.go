package markdown

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/text"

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
	root := p.blocks.parse(p.body, p.mdx, func(lines []byte, offset int) int {
		return p.define(lines, d.BodyStart+offset)
	})
	p.walk(root)
	p.addUnusedDefinitions()
	p.closeSections(text)

	d.Links = p.links
	slices.SortStableFunc(d.Links, func(a, b Link) int { return cmp.Compare(a.Line, b.Line) })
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

// walk adds the leaf blocks under parent.
func (p *Parser) walk(parent ast.Node) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Paragraph:
			p.addBlock(Prose, node.Source())
		case *ast.Heading:
			p.addHeading(node)
		case *ast.CodeBlock:
			p.addBlock(Code, node.Value.Segments())
		case *ast.HTMLBlock:
			p.addBlock(Prose, node.Value.Segments())
		default:
			p.walk(node)
		}
	}
}

// addBlock adds the block made of lines, and returns its text.
func (p *Parser) addBlock(kind Kind, lines []text.Segment) []byte {
	if len(lines) == 0 {
		return nil
	}
	first, last := lines[0], lines[len(lines)-1]
	b := Block{Kind: kind}
	b.Start, b.End = p.wholeLines(first.Start, max(last.Start, last.Stop-1))
	b.Line = p.lines.at(b.Start)
	from := len(p.out)
	if kind == Code {
		for _, l := range lines {
			p.out = append(append(p.out, bytes.TrimRight(p.body[l.Start:l.Stop], "\r\n")...), '\n')
		}
		p.out = p.out[:len(p.out)-1]
	} else if source := p.blocks.join(p.body, lines); !p.mdx || !isModuleCode(source) {
		p.heading = kind == HeadingText
		p.scan(source, p.doc.BodyStart+first.Start)
	}
	b.Text = p.out[from:len(p.out):len(p.out)]
	if len(bytes.TrimSpace(b.Text)) > 0 || kind == HeadingText {
		p.doc.Blocks = append(p.doc.Blocks, b)
	}
	return b.Text
}

func (p *Parser) addHeading(node *ast.Heading) {
	first, last := node.Pos(), node.Pos()
	lines := node.Source()
	if len(lines) > 0 {
		first, last = lines[0].Start, lines[len(lines)-1].Start
	}
	h := Heading{Level: node.Level}
	h.Start, h.BodyStart = p.wholeLines(first, last)
	if node.HeadingKind == ast.HeadingKindSetext {
		h.BodyStart = lineEnd(p.lines.text, h.BodyStart)
	}
	h.Line = p.lines.at(h.Start)
	h.Title = strings.Join(strings.Fields(string(p.addBlock(HeadingText, lines))), " ")
	p.doc.Headings = append(p.doc.Headings, h)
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
