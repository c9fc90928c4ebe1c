package frontmatter

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// maxMerged bounds a Merge, in which each key is compared with all that the note has.
const maxMerged = 1000

// Merge sets each key in lines, which are in the front matter's own format, as
// it is written there. The other keys of a TOML table stay.
func Merge(text []byte, lines string) ([]byte, error) {
	e, err := newEditor(text)
	if err != nil {
		return nil, err
	}
	source, given, err := e.Format.parseGiven(lines)
	if err != nil {
		return nil, err
	}
	entries, err := e.Format.entries(source)
	if err != nil {
		return nil, err
	}
	if len(entries) > maxMerged {
		return nil, fmt.Errorf("%d properties at once are over the limit of %d", len(entries), maxMerged)
	}
	var newTables []string
	for _, n := range entries {
		last := len(n.path) - 1
		from := tableAt(given, n.path[:last])
		value := from[n.path[last]]
		n.path[0] = e.spelling(n.path[0])
		to := tableAt(e.want, n.path[:last])
		if from == nil || to == nil {
			return nil, fmt.Errorf("%s cannot be set, since it is inside a value that is not a table", strings.Join(n.path, "."))
		}
		written := strings.TrimRight(n.lines.of(source), "\n")
		old, exists := e.find(n.path...)
		_, hasTable := e.find(n.path[:n.table]...)
		switch {
		case n.isHeader():
			if !exists {
				newTables = append(newTables, "", written)
			}
			tableAt(e.want, n.path)
			continue
		case exists && reflect.DeepEqual(to[n.path[last]], value):
		case exists && !old.isHeader():
			e.merge(old, n, source)
		case n.table > 0 && !hasTable:
			newTables = append(newTables, written)
		default:
			e.remove(n.path) // a TOML table that the value replaces
			e.addUnder(n.path, n.table, written, span{n.afterKey, n.value.end}.of(source))
		}
		to[n.path[last]] = value
	}
	if newTables != nil {
		e.replace(span{len(e.source), len(e.source)}, strings.Join(newTables, "\n")+"\n")
	}
	return e.finish()
}

// parseGiven reads lines as a user sends them: perhaps indented, or with their fences.
func (f Format) parseGiven(lines string) (source []byte, given Properties, err error) {
	lines = strings.Trim(strings.ReplaceAll(lines, "\r\n", "\n"), "\n") + "\n"
	indent := lines[:skipBlanks([]byte(lines), 0)]
	source = []byte(strings.ReplaceAll("\n"+lines, "\n"+indent, "\n")[1:])
	if b := Parse(source); b.BodyStart == len(source) {
		source = source[b.Start:b.End]
	}
	if f == Logseq {
		source, err = pageLines(source)
		if b := parsePage(source); err == nil && b.End == len(source) {
			return source, b.Properties, nil
		}
		return nil, nil, errors.Join(errOneLine, err)
	}
	if b := Parse(slices.Concat([]byte("---\n"), source, []byte("---\n"))); f == YAML && b.BodyStart > 0 && b.End < len("---\n")+len(source) {
		return nil, nil, errors.New("a --- line would end the front matter; send only key: value lines")
	}
	if given, err = f.parse(source, 1); err != nil {
		return nil, nil, fmt.Errorf("the properties must be lines of %s, such as %s \"done\": %w", f, f.key("status"), err)
	}
	return source, given, nil
}

// merge gives old the value of n, an entry of source.
func (e *editor) merge(old, n entry, source []byte) {
	rest := strings.TrimRight(span{n.afterKey, n.lines.end}.of(source), " \t\n")
	oldEnd := old.lines.start + len(strings.TrimRight(old.lines.of(e.source), "\r\n"))
	comment := span{min(old.value.end, oldEnd), oldEnd}.of(e.source)
	first, more, _ := strings.Cut(rest, "\n")
	switch {
	case more == "" && strings.TrimSpace(rest) == n.value.of(source) && rest != "":
		e.setValue(old, n.value.of(source))
	case first == "" && more != "": // a comment beside the old value stays beside the key
		e.replace(span{old.afterKey, oldEnd}, comment+e.indent(rest))
	default:
		e.replace(span{old.afterKey, oldEnd}, e.indent(rest))
	}
}
