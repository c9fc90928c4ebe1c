package markdown

import (
	"slices"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
)

// leaf is a block that holds text. It is a tenth of the size of goldmark's
// nodes for it, which are let go as the parse goes on: a note of 10 MB can have
// millions.
type leaf struct {
	kind       Kind
	level      uint8 // of a heading
	underlined bool
	from, to   int32 // its lines, in leaves.lines
}

// span is a line of a block in the body, without the markers of its containers.
type span struct{ start, end int32 }

// leaves holds the leaves of a note in source order.
type leaves struct {
	all      []leaf
	lines    []span
	headings int
}

// collect moves the finished leaves under parent out of the tree. While blocks
// are open, it leaves them, and the one just before an open block that is still
// empty, which goldmark looks at.
func (l *leaves) collect(parent ast.Node, open []parser.Block) {
	isOpen := func(n ast.Node) bool {
		return n == nil || slices.ContainsFunc(open, func(b parser.Block) bool { return b.Node == n })
	}
	for node := parent.FirstChild(); node != nil; {
		next := node.NextSibling()
		if len(open) > 0 && (isOpen(node) || isOpen(next) && (next == nil || !next.HasChildren())) {
			l.collect(node, open)
			return
		}
		switch node := node.(type) {
		case *ast.Paragraph:
			l.add(leaf{kind: Prose}, node.Source())
		case *ast.HTMLBlock:
			l.add(leaf{kind: Prose}, node.Value.Segments())
		case *ast.CodeBlock:
			l.add(leaf{kind: Code}, node.Value.Segments())
		case *ast.Heading:
			lines := node.Source()
			if len(lines) == 0 {
				lines = []text.Segment{text.NewSegment(node.Pos(), node.Pos())}
			}
			l.add(leaf{kind: HeadingText, level: uint8(node.Level), underlined: node.HeadingKind == ast.HeadingKindSetext}, lines)
			l.headings++
		default:
			l.collect(node, nil)
		}
		if len(open) > 0 {
			parent.RemoveChild(node)
		}
		node = next
	}
}

func (l *leaves) add(leaf leaf, lines []text.Segment) {
	if len(lines) > 0 {
		leaf.from = int32(len(l.lines))
		l.lines = appendSpans(l.lines, lines)
		leaf.to = int32(len(l.lines))
		l.all = append(l.all, leaf)
	}
}

func appendSpans(spans []span, lines []text.Segment) []span {
	for _, line := range lines {
		spans = append(spans, span{int32(line.Start), int32(line.Stop)})
	}
	return spans
}
