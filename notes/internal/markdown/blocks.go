package markdown

import (
	"bytes"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// blockParser runs goldmark's block pass alone.
type blockParser struct {
	parsers map[bool]parser.Parser // by whether they read MDX
	define  func(lines []byte, offset int) int
	joined  []byte
	leaves
	attempts int // to open a block, since the leaves were last collected
}

// parse finds the leaves. It gives define each paragraph that may
// open with link definitions, and drops as many bytes as define has read.
func (b *blockParser) parse(body []byte, mdx bool, define func(lines []byte, offset int) int) {
	if b.parsers == nil {
		b.parsers = map[bool]parser.Parser{}
	}
	if b.parsers[mdx] == nil {
		b.parsers[mdx] = parser.New(
			parser.WithDefaultParsers(false),
			parser.WithBlockParsers(b.rules(mdx)...),
			parser.WithParagraphTransformers(util.Prioritized[parser.ParagraphTransformer](b, 0)),
			parser.WithInlineParsers(util.Prioritized[parser.InlineParser](skipInline{}, 0)),
		)
	}
	b.define, b.leaves = define, leaves{all: b.all[:0], lines: b.lines[:0]}
	b.collect(b.parsers[mdx].Parse(body), nil)
}

// rules returns CommonMark's kinds of block, or MDX's, in order of precedence.
func (b *blockParser) rules(mdx bool) []util.PrioritizedValue[parser.BlockParser] {
	rules := []parser.BlockParser{
		parser.NewSetextHeadingParser(),
		parser.NewThematicBreakParser(),
		shallow{parser.NewListParser()},
		parser.NewListItemParser(),
		shallow{parser.NewBlockquoteParser()},
	}
	if mdx {
		// MDX has neither indented code nor HTML blocks: what stands inside a
		// component is Markdown, however far it is indented.
		fence := &mdxFence{BlockParser: parser.NewFencedCodeBlockParser()}
		rules = append(rules, indented{parser.NewATXHeadingParser()}, indented{fence}, indented{parser.NewParagraphParser()})
	} else {
		rules = append(rules, parser.NewATXHeadingParser(), parser.NewCodeBlockParser(),
			parser.NewFencedCodeBlockParser(), parser.NewHTMLBlockParser(), parser.NewParagraphParser())
	}
	prioritized := make([]util.PrioritizedValue[parser.BlockParser], len(rules))
	for i, rule := range rules {
		prioritized[i] = util.Prioritized[parser.BlockParser](collecting{rule, b}, i)
	}
	return prioritized
}

// Transform takes link definitions off the start of a paragraph. It must happen
// in the block pass, as a paragraph of nothing else cannot become a heading.
func (b *blockParser) Transform(paragraph *ast.Paragraph, reader text.Reader, _ parser.Context) {
	lines, body := paragraph.Source(), reader.Source()
	if len(lines) == 0 || !bytes.HasPrefix(body[lines[0].Start:], []byte("[")) {
		return
	}
	end := lines[0].Start + b.define(b.join(body, appendSpans(nil, lines)), lines[0].Start)
	for len(lines) > 0 && lines[0].Start < end {
		lines = lines[1:]
	}
	if paragraph.SetSource(lines); len(lines) == 0 {
		paragraph.Parent().RemoveChild(paragraph)
	}
}

// join returns a block's lines as one piece, valid until the next call. The
// quote markers between them turn into spaces, so that offsets stay true.
func (b *blockParser) join(body []byte, lines []span) []byte {
	start := lines[0].start
	source, copied := body[start:lines[len(lines)-1].end], false
	for i := 1; i < len(lines); i++ {
		for at := lines[i-1].end; at < lines[i].start; at++ {
			if body[at] != '>' {
				continue
			}
			if !copied {
				b.joined = append(b.joined[:0], source...)
				source, copied = b.joined, true
			}
			source[at-start] = ' '
		}
	}
	return source
}

// skipInline ends goldmark's inline pass at the first character of each block.
type skipInline struct{}

// Trigger lists all punctuation; to goldmark, the space stands for any other first character.
func (skipInline) Trigger() []byte { return []byte(" !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~") }

func (skipInline) Parse(block ast.Node, reader text.Reader, _ parser.Context) ast.Node {
	for range block.(ast.BlockNode).Source() {
		reader.AdvanceLine()
	}
	return parser.Nil
}

// collecting collects the leaves now and then, so that the tree stays small.
type collecting struct {
	parser.BlockParser
	b *blockParser
}

func (c collecting) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	const every = 4096
	if c.b.attempts++; c.b.attempts >= every {
		root := parent
		for root.Parent() != nil {
			root = root.Parent()
		}
		c.b.attempts = 0
		c.b.collect(root, append([]parser.Block{{Node: root}}, pc.OpenedBlocks()...))
	}
	return c.BlockParser.Open(parent, reader, pc)
}

// maxNesting bounds the open quotes, lists and list items, since each line
// costs a step for each of them. Deeper markers are text.
const maxNesting = 64

// shallow keeps a container within maxNesting.
type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		depth++
	}
	if depth > maxNesting {
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, reader, pc)
}

// indented lets a block open at any indentation.
type indented struct{ parser.BlockParser }

func (indented) CanAcceptIndentedLine() bool { return true }

// mdxFence lets a code fence close at any indentation, and open after the marker
// of a list item that is indented too far for goldmark to see.
type mdxFence struct {
	parser.BlockParser
	fence []byte // the marks that opened the current block
}

func (*mdxFence) Trigger() []byte { return []byte("`~-+*0123456789") }

func (f *mdxFence) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	rest := bytes.TrimLeft(line, " \t-+*0123456789.)")
	if !bytes.HasPrefix(rest, []byte("```")) && !bytes.HasPrefix(rest, []byte("~~~")) {
		return nil, parser.NoChildren
	}
	f.fence = rest[:runEnd(rest, 0)]
	defer pc.SetBlockOffset(pc.BlockOffset())
	pc.SetBlockOffset(len(line) - len(rest))
	return f.BlockParser.Open(parent, reader, pc)
}

func (f *mdxFence) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	line, _ := reader.PeekLine()
	if line = bytes.TrimSpace(line); bytes.HasPrefix(line, f.fence) && runEnd(line, 0) == len(line) {
		reader.AdvanceToEOL()
		return parser.Close
	}
	return f.BlockParser.Continue(node, reader, pc)
}
