package frontmatter

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"notesmcp/notes/internal/splice"
)

var (
	errUnsafe  = errors.New("the front matter is written in a way that this edit could damage, so nothing was changed; edit its text instead")
	errOneLine = errors.New("this page has key:: value properties, each of which must fit on one line")
)

// SetString sets key, in whatever case the note spells it, to s, which stays
// text whatever it holds. Like all the edits, it takes a note's whole text and
// returns the new one, and adds a YAML block if the note has no front matter.
func SetString(text []byte, key, s string) ([]byte, error) {
	e, err := newEditor(text)
	if err != nil {
		return nil, err
	}
	if e.Format == Logseq && strings.ContainsAny(s, "\r\n") {
		return nil, errOneLine
	}
	key = e.spelling(key)
	if old, ok := e.find(key); !ok {
		e.add(e.Format.key(key) + " " + e.Format.quote(s, "", false))
	} else if e.Properties[key] != any(s) {
		e.setValue(old, e.Format.quote(s, old.value.of(e.source), false))
	}
	e.want[key] = s
	return e.finish()
}

// Remove takes out key and its value. In TOML it may be a table or a dotted key.
func Remove(text []byte, key string) ([]byte, error) {
	e, err := newEditor(text)
	if err != nil {
		return nil, err
	}
	path := []string{e.spelling(key)}
	if _, ok := e.Properties[path[0]]; !ok && e.Format == TOML {
		path = strings.Split(key, ".")
	}
	for _, old := range e.entries {
		if hasPrefix(old.path, path) {
			e.replace(old.lines, "")
		}
	}
	if table := tableAt(e.want, path[:len(path)-1]); table != nil {
		delete(table, path[len(path)-1])
	}
	return e.finish()
}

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
		case exists:
			e.merge(old, n, source)
		case n.table > 0 && !hasTable:
			newTables = append(newTables, written)
		default:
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

// editor gathers the splices of one edit, and the properties they should give.
type editor struct {
	Block
	text    []byte
	source  []byte // between the fences, which is what offsets are into
	entries []entry
	byPath  map[string]int
	edits   []splice.Edit
	want    Properties
}

func newEditor(text []byte) (*editor, error) {
	e := &editor{Block: Parse(text), text: text, want: Properties{}, byPath: map[string]int{}}
	if e.Err != nil {
		return nil, fmt.Errorf("%w; properties cannot be edited until that is fixed in the note's text", e.Err)
	}
	if e.Format == "" {
		e.Format = YAML
	}
	maps.Copy(e.want, Parse(text).Properties) // a copy all the way down
	e.source = text[e.Start:e.End]
	var err error
	e.entries, err = e.Format.entries(e.source)
	for i, entry := range e.entries {
		e.byPath[strings.Join(entry.path, "\x00")] = i
	}
	return e, err
}

// spelling returns key as the note writes it.
func (e *editor) spelling(key string) string {
	if _, ok := e.Properties[key]; ok {
		return key
	}
	return append(e.Properties.keys(key), key)[0]
}

func (e *editor) find(path ...string) (entry, bool) {
	if i, ok := e.byPath[strings.Join(path, "\x00")]; ok {
		return e.entries[i], true
	}
	return entry{}, false
}

// replace puts text, whose lines end in "\n", in place of s.
func (e *editor) replace(s span, text string) {
	e.edits = append(e.edits, splice.Edit{Start: e.Start + s.start, End: e.Start + s.end, Text: text})
}

func (e *editor) insert(at int, text string) { e.replace(span{at, at}, text) }

// setValue replaces a value by one that fits on the key's line.
func (e *editor) setValue(old entry, value string) {
	if old.value.start == old.afterKey && old.value.end == old.afterKey || strings.Contains(span{old.afterKey, old.value.start}.of(e.source), "\n") {
		e.replace(span{old.afterKey, old.value.end}, " "+value)
	} else {
		e.replace(old.value, value)
	}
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

// add writes lines after the last top-level key.
func (e *editor) add(lines string) { e.addUnder(nil, 0, lines, "") }

// addUnder adds the entry at path. It is written as lines under a header of
// depth parts; under a deeper header that the note has, its key is shortened.
func (e *editor) addUnder(path []string, depth int, lines, value string) {
	for deeper := len(path) - 1; deeper > depth; deeper-- {
		if header, ok := e.find(path[:deeper]...); ok && header.isHeader() {
			depth, lines = deeper, e.Format.key(path[deeper:]...)+value
		}
	}
	at := len(e.source)
	if e.Format == TOML {
		at = 0
		for _, old := range e.entries {
			if old.table == depth && hasPrefix(old.path, path[:depth]) {
				at = old.lines.end
			}
		}
	}
	if lines = e.indent("\n" + lines); at > 0 && e.source[at-1] != '\n' { // a Logseq page without a last newline
		e.insert(at, lines)
	} else {
		e.insert(at, lines[1:]+"\n")
	}
}

// indent shifts the lines of YAML after the first as far as the note's own keys.
func (e *editor) indent(lines string) string {
	if e.Format != YAML || len(e.entries) == 0 {
		return lines
	}
	start := e.entries[0].lines.start
	return strings.ReplaceAll(lines, "\n", "\n"+span{start, skipBlanks(e.source, start)}.of(e.source))
}

// finish makes the splices, and checks that the note reads back with the
// properties that were wanted and the body that it had.
func (e *editor) finish() ([]byte, error) {
	text, _, err := e.finishExcept()
	return text, err
}

// finishExcept leaves the check of some keys to the caller.
func (e *editor) finishExcept(keys ...string) ([]byte, Properties, error) {
	if len(e.edits) == 0 {
		return e.text, e.Properties, nil
	}
	if e.End == 0 {
		e.edits = slices.Insert(e.edits, 0, splice.Edit{Text: "---\n"})
		e.insert(0, "---\n")
	}
	if i := bytes.IndexByte(e.text, '\n'); i > 0 && e.text[i-1] == '\r' {
		for i := range e.edits {
			e.edits[i].Text = strings.ReplaceAll(e.edits[i].Text, "\n", "\r\n")
		}
	}
	text := splice.Apply(e.text, e.edits)
	after := Parse(text)
	got := Properties{}
	maps.Copy(got, after.Properties)
	for _, key := range keys {
		delete(got, key)
		delete(e.want, key)
	}
	if errors.Is(after.Err, errTooLarge) {
		return nil, nil, fmt.Errorf("the front matter would be too large: %w", errTooLarge)
	}
	bodyStays := bytes.Equal(text[max(after.End, after.BodyStart):], e.text[max(e.End, e.BodyStart):])
	if after.Err != nil || !bodyStays || !reflect.DeepEqual(got, e.want) {
		return nil, nil, errUnsafe
	}
	return text, after.Properties, nil
}

// tableAt returns the table at path, making any that are missing, or nil if a
// value of another kind is in the way.
func tableAt(table map[string]any, path []string) map[string]any {
	for _, key := range path {
		if _, ok := table[key]; !ok && table != nil {
			table[key] = map[string]any{}
		}
		table, _ = table[key].(map[string]any)
	}
	return table
}

func hasPrefix(path, prefix []string) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}
