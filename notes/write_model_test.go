package notes

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"notesmcp/notes/internal/markdown"
)

// A model is what a notebook should hold. Its notes have distinct names, are
// made of whole lines, and link to each other as [[name]].
type model struct {
	*desk
	notes   tree
	past    []tree // before each of changes
	changes []string
	serial  int
	random  *rand.Rand
}

var modelWord = regexp.MustCompile(`w\d+\.`)

func (m *model) unused(prefix string) string {
	m.serial++
	return fmt.Sprint(prefix, m.serial)
}

func (m *model) oneOf(choices ...string) string { return choices[m.random.IntN(len(choices))] }

func (m *model) anyNote() string { return m.oneOf(slices.Sorted(maps.Keys(m.notes))...) }

func wikiLink(note string) string { return "[[" + strings.TrimSuffix(path.Base(note), ".md") + "]]" }

// apply makes a write, after which the note at path should hold text, or be
// gone if that is empty.
func (m *model) apply(args any, path, text string) {
	m.past, m.changes = append(m.past, maps.Clone(m.notes)), append(m.changes, m.do(args).Change)
	if m.notes[path] = text; text == "" {
		delete(m.notes, path)
	}
}

func (m *model) undo() {
	last := len(m.changes) - 1
	m.do(Undo{Change: m.changes[last]})
	m.notes, m.past, m.changes = m.past[last], m.past[:last], m.changes[:last]
}

// step makes one random write.
func (m *model) step() {
	word, name := m.unused("w")+".", m.unused("note")
	newPath := path.Join(m.oneOf("", "x", "x/y z"), name+".md")
	if len(m.notes) == 0 || m.random.IntN(6) == 0 {
		m.apply(Addition{Title: name, Body: word, Folder: path.Dir(newPath)}, newPath, "---\ntitle: "+name+"\n---\n"+word+"\n")
		return
	}
	note := m.anyNote()
	text, line, eol := m.notes[note], word+" "+wikiLink(m.anyNote()), "\n"
	if strings.Contains(text, "\r") {
		eol = "\r\n"
	}
	bodyStart := strings.LastIndex(text, "---") + len("---"+eol)
	switch m.oneOf("append", "prepend", "text", "body", "move", "move", "delete", "undo", "restart") {
	case "append":
		m.apply(appending(note, line), note, text+line+eol)
	case "prepend":
		m.apply(Edit{Path: note, Operation: Prepend, Text: line}, note, text[:bodyStart]+line+eol+text[bodyStart:])
	case "text":
		old := m.oneOf(modelWord.FindAllString(text, -1)...)
		m.apply(Edit{Path: note, Operation: ReplaceText, OldText: old, Text: word}, note, strings.Replace(text, old, word, 1))
	case "body":
		read, err := m.Get(m.ctx, note)
		m.ok(err)
		m.apply(Update{Path: note, Body: line, Version: read.Version}, note, text[:bodyStart]+line+eol)
	case "move":
		m.apply(Move{Path: note, NewPath: newPath}, newPath, text)
		delete(m.notes, note)
		for linker, text := range m.notes {
			m.notes[linker] = strings.ReplaceAll(text, wikiLink(note), wikiLink(newPath))
		}
	case "delete":
		m.apply(Deletion{Path: note}, note, "")
	case "undo":
		if len(m.changes) > 0 {
			m.undo()
		}
	case "restart":
		m.ok(m.Close())
		m.desk = m.reopen(Options{Write: true})
	}
}

func TestRandomWritesMatchAModelAndUndo(t *testing.T) {
	original := tree{
		"a.md":   "---\ntitle: A # kept\n---\nw01. [[b]]\n",
		"x/b.md": "\uFEFF---\r\nzip: 01234\r\n---\r\nw02. [[a]] [[b]]\r\n",
	}
	for seed := range sized(4, 200) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := &model{desk: newDesk(t, original), notes: maps.Clone(original), random: rand.New(rand.NewPCG(uint64(seed), 0))}
			for range 40 {
				m.step()
				m.expect(m.notes)
			}
			for len(m.changes) > 0 {
				m.undo()
			}
			m.expect(original)
		})
	}
}

// Whatever a note holds, a section written back changes nothing, and added
// text removes nothing.
func FuzzEdits(f *testing.F) {
	f.Add("---\na: 1\n---\r\n# A\r\n\n> B\n> -\n\t- ## C\n```\n# D", "## x\r\n\n")
	f.Add("title:: T\n\n- # A\n  ", "---")
	f.Fuzz(func(t *testing.T, text, added string) {
		if !utf8.ValidString(text + " " + added) {
			return
		}
		n := &loaded{path: "a.md", text: []byte(text), doc: markdown.Parse("a.md", []byte(text))}
		for i, h := range n.doc.Headings {
			at := section{h.Start, h.BodyStart, h.End, i}
			if got := replaceSection(n, at, text[h.Start:h.End]).text; got != text {
				t.Errorf("section %d written back gave %q", i, got)
			}
			if got := replaceSection(n, at, added).text; !strings.HasPrefix(got, text[:h.Start]) || !strings.HasSuffix(got, text[h.End:]) {
				t.Errorf("replacing section %d gave %q", i, got)
			}
		}
		if r, err := replaceBody(n, text[n.doc.BodyStart:]); err != nil || r.text != text {
			t.Errorf("the body written back gave %q, %v", r.text, err)
		}
		for _, operation := range []Operation{Append, Prepend} {
			r, err := Edit{Operation: operation, Text: added}.apply(n)
			same := 0
			for same < min(len(text), len(r.text)) && text[same] == r.text[same] {
				same++
			}
			if err == nil && !strings.HasSuffix(r.text[same:], text[same:]) {
				t.Errorf("%s gave %q", operation, r.text)
			}
		}
	})
}
