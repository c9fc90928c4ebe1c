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
	e.remove(path)
	if table := tableAt(e.want, path[:len(path)-1]); table != nil {
		delete(table, path[len(path)-1])
	}
	return e.finish()
}

// editor gathers the splices of one edit, and the properties they should give.
type editor struct {
	Block
	text    []byte
	source  []byte // between the fences, which is what offsets are into
	entries []entry
	edits   []splice.Edit
	want    Properties
}

func newEditor(text []byte) (*editor, error) {
	e := &editor{Block: Parse(text), text: text, want: Properties{}}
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
	if i := slices.IndexFunc(e.entries, func(old entry) bool { return slices.Equal(old.path, path) }); i >= 0 {
		return e.entries[i], true
	}
	return entry{}, false
}

// replace puts text, whose lines end in "\n", in place of s.
func (e *editor) replace(s span, text string) {
	e.edits = append(e.edits, splice.Edit{Start: e.Start + s.start, End: e.Start + s.end, Text: text})
}

func (e *editor) insert(at int, text string) { e.replace(span{at, at}, text) }

// remove takes out the entries at and under path.
func (e *editor) remove(path []string) {
	for _, old := range e.entries {
		if hasPrefix(old.path, path) {
			e.replace(old.lines, "")
		}
	}
}

// setValue replaces a value by one that fits on the key's line.
func (e *editor) setValue(old entry, value string) {
	if old.value.start == old.afterKey && old.value.end == old.afterKey || strings.Contains(span{old.afterKey, old.value.start}.of(e.source), "\n") {
		e.replace(span{old.afterKey, old.value.end}, " "+value)
	} else {
		e.replace(old.value, value)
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
