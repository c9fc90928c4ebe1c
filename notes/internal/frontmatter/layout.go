package frontmatter

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"
	"go.yaml.in/yaml/v3"
)

// span is a range of bytes between the fences.
type span struct{ start, end int }

func (s span) of(source []byte) string { return string(source[s.start:s.end]) }

// entry says where one key and its value are written.
type entry struct {
	path     []string // the key; in TOML, after those of its tables
	table    int      // how much of path the TOML header above it gives; all of it for the header itself
	lines    span
	afterKey int  // just past the colon or the equals sign
	value    span // without a comment that follows it; empty for YAML's "key:"
	list     *list
}

func (e entry) isHeader() bool { return e.table == len(e.path) }

// list says where the items of a value are written.
type list struct {
	style listStyle
	items []span
}

// add appends an item. The one before, if it is text over several lines, was
// taken to run on to the next key.
func (l *list) add(item span, source []byte) {
	if n := len(l.items); n > 0 && l.items[n-1].end > item.start {
		last := &l.items[n-1]
		last.end = last.start + len(bytes.TrimRight(source[last.start:max(last.start, item.start)], " \t\r\n,-"))
	}
	l.items = append(l.items, item)
}

type listStyle uint8

const (
	inBrackets listStyle = iota // [a, b]
	onLines                     // - a
	inText                      // a, b
)

// entries lays out source, which is valid.
func (f Format) entries(source []byte) ([]entry, error) {
	switch f {
	case TOML:
		return tomlEntries(source), nil
	case Logseq:
		return pageEntries(source), nil
	default:
		return yamlEntries(source)
	}
}

func tomlEntries(source []byte) (entries []entry) {
	var p unstable.Parser
	var table []string
	rawSpan := func(n *unstable.Node) span { return span{int(n.Raw.Offset), int(n.Raw.Offset + n.Raw.Length)} }
	for p.Reset(source); p.NextExpression(); {
		node := p.Expression()
		if node.Kind != unstable.KeyValue {
			table = nil
		}
		e := entry{path: slices.Clone(table), table: len(table)}
		var key span
		for it := node.Key(); it.Next(); {
			e.path, key = append(e.path, string(it.Node().Data)), rawSpan(it.Node())
		}
		if node.Kind != unstable.KeyValue {
			table, e.table, e.value = e.path, len(e.path), span{key.end, key.end}
		} else {
			e.afterKey = skipBlanks(source, key.end) + len("=")
			e.value = span{skipBlanks(source, e.afterKey), rawSpan(node).end}
			if node.Value().Kind == unstable.Array {
				e.list = &list{style: inBrackets}
				for it := node.Value().Children(); it.Next(); {
					e.list.items = append(e.list.items, rawSpan(it.Node()))
				}
			}
		}
		e.lines = wholeLines(source, span{key.start, e.value.end})
		entries = append(entries, e)
	}
	return entries
}

var (
	yamlBreak    = regexp.MustCompile(`\r\n|[\r\n\x{85}\x{2028}\x{2029}]`)
	singleQuoted = regexp.MustCompile(`\A'(?:[^']|'')*'`)
	doubleQuoted = regexp.MustCompile(`\A"(?:[^"\\]|\\(?s:.))*"`)
	flowEnd      = regexp.MustCompile(`\A(?:[\s,]|#.*)*[\]}]`)
)

// yamlLayout finds the bytes of YAML nodes, which know only where they start.
type yamlLayout struct {
	source               []byte
	lines                []int // where each line starts
	line, column, offset int   // the last position found, to count characters on from
}

func yamlEntries(source []byte) ([]entry, error) {
	mapping, err := yamlMapping(source, 1)
	if mapping == nil {
		return nil, err
	}
	if mapping.Style&yaml.FlowStyle != 0 {
		return nil, errors.New("properties in { braces } cannot be edited; write one key: value on each line")
	}
	y := yamlLayout{source: source, lines: []int{0}}
	for _, at := range yamlBreak.FindAllIndex(source, -1) {
		y.lines = append(y.lines, at[1])
	}
	var entries []entry
	for i := 0; i < len(mapping.Content); i += 2 {
		key, value := mapping.Content[i], mapping.Content[i+1]
		limit := len(source)
		if i+2 < len(mapping.Content) {
			limit = y.lines[mapping.Content[i+2].Line-1]
		}
		name := y.span(key, limit)
		e := entry{path: []string{key.Value}, afterKey: min(skipBlanks(source, name.end)+len(":"), len(source))}
		if e.value = y.span(value, limit); e.value.end <= max(e.value.start, e.afterKey) {
			e.value = span{e.afterKey, e.afterKey}
		}
		if e.lines = wholeLines(source, span{name.start, e.value.end}); e.value.start < e.afterKey {
			return nil, errUnsafe
		}
		if value.Kind == yaml.SequenceNode {
			e.list = &list{style: onLines}
			if value.Style&yaml.FlowStyle != 0 {
				e.list.style = inBrackets
			}
			for _, item := range value.Content {
				e.list.add(y.span(item, limit), source)
			}
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// span returns the bytes of n, which end before limit.
func (y *yamlLayout) span(n *yaml.Node, limit int) span {
	start := y.start(n)
	limit = max(start, limit)
	rest := y.source[start:limit]
	switch {
	case n.Kind == yaml.AliasNode:
		return span{start, min(limit, start+len("*"+n.Value))}
	case n.Kind != yaml.ScalarNode:
		end := min(limit, start+1)
		if len(n.Content) > 0 {
			end = min(limit, y.span(n.Content[len(n.Content)-1], limit).end)
		}
		if n.Style&yaml.FlowStyle != 0 {
			end += len(flowEnd.Find(y.source[end:limit]))
		}
		return span{start, max(start, end)}
	case n.Style == 0 && n.Anchor == "" && bytes.HasPrefix(rest, []byte(n.Value)):
		return span{start, start + len(n.Value)}
	case n.Style == yaml.SingleQuotedStyle && n.Anchor == "":
		return span{start, start + len(singleQuoted.Find(rest))}
	case n.Style == yaml.DoubleQuotedStyle && n.Anchor == "":
		return span{start, start + len(doubleQuoted.Find(rest))}
	}
	// Text over several lines ends with the last line that is not blank or a
	// comment. After | or >, an indented # is text.
	end, isBlock := start, n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0
	for at := start; at < limit; {
		l, next := line(y.source[:limit], at)
		if indent := skipBlanks(l, 0); indent < len(l) && (l[indent] != '#' || isBlock && indent > 0) {
			end = at + len(l)
		}
		at = next
	}
	return span{start, end}
}

func (y *yamlLayout) start(n *yaml.Node) int {
	if n.Line != y.line || n.Column < y.column {
		y.line, y.column, y.offset = n.Line, 1, y.lines[min(n.Line, len(y.lines))-1]
	}
	for ; y.column < n.Column; y.column++ {
		_, size := utf8.DecodeRune(y.source[y.offset:])
		y.offset += size
	}
	return y.offset
}

// wholeLines widens s to the lines that it touches.
func wholeLines(source []byte, s span) span {
	_, end := line(source, s.end)
	return span{bytes.LastIndexByte(source[:s.start], '\n') + 1, end}
}

func skipBlanks(source []byte, i int) int {
	return len(source) - len(bytes.TrimLeft(source[i:], " \t"))
}

// findSpans returns the matches of pattern within a span.
func findSpans(pattern *regexp.Regexp, source []byte, within span) (spans []span) {
	for _, at := range pattern.FindAllIndex(source[within.start:within.end], -1) {
		spans = append(spans, span{within.start + at[0], within.start + at[1]})
	}
	return spans
}
