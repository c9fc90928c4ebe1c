package frontmatter

import (
	"bytes"
	"regexp"
	"strings"
)

var (
	pageProperty = regexp.MustCompile(`\A([\pL\pN_./-]+)::(?:[ \t]+|\z)`)
	// A value that is a list holds [[pages]], which may have commas, #tags and plain names.
	pageItem = regexp.MustCompile(`#?\[\[[^\[\]]*\]\]|#[^\s,]+|[^\s,]+(?:[ \t]+[^\s,#\[][^\s,]*)*`)
	pageList = regexp.MustCompile(`\A(?:#?\[\[[^\]]*\]\][, \t]*)+\z`)
)

// parsePage reads the "key:: value" lines that a Logseq page opens with.
func parsePage(text []byte) Block {
	if first, _ := line(text, 0); !bytes.Contains(first, []byte("::")) {
		return Block{}
	}
	entries := pageEntries(text[:min(len(text), maxSize)])
	if len(entries) == 0 {
		return Block{}
	}
	b := Block{Format: Logseq, End: entries[len(entries)-1].lines.end, Properties: Properties{}}
	for _, e := range entries {
		var value any
		if e.list != nil {
			items := make([]any, len(e.list.items))
			for i, item := range e.list.items {
				items[i] = item.of(text)
			}
			value = items
		} else if e.value.end > e.value.start {
			value = e.value.of(text)
		}
		b.Properties[e.path[0]] = value
	}
	return b
}

func pageEntries(source []byte) (entries []entry) {
	for start := 0; ; {
		l, next := line(source, start)
		m := pageProperty.FindSubmatch(l)
		if m == nil {
			return entries
		}
		key := string(m[1])
		e := entry{path: []string{key}, lines: span{start, next}, afterKey: start + len(key+"::"), value: span{start + len(m[0]), start + len(l)}}
		if strings.EqualFold(key, "tags") || strings.EqualFold(key, "alias") || pageList.Match(l[len(m[0]):]) {
			e.list = &list{style: inText, items: findSpans(pageItem, source, e.value)}
		}
		entries, start = append(entries, e), next
	}
}

// pageLines writes YAML properties as a Logseq page has them.
func pageLines(lines []byte) ([]byte, error) {
	if first, _ := line(lines, 0); pageProperty.Match(first) {
		return lines, nil
	}
	properties, err := parseYAML(lines, 1)
	if err != nil {
		return nil, err
	}
	var out []byte
	last := ""
	for key, value := range properties.All() {
		if key == last && out != nil {
			out = append(out[:len(out)-1], ", "+value+"\n"...)
		} else {
			out = append(out, key+":: "+value+"\n"...)
		}
		if last = key; strings.ContainsAny(key+value, "\r\n") {
			return nil, errOneLine
		}
	}
	return out, nil
}
