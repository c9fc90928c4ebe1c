package frontmatter

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"
)

type edit func(text []byte) ([]byte, error)

func add(tags ...string) edit  { return func(t []byte) ([]byte, error) { return AddTags(t, tags) } }
func drop(tags ...string) edit { return func(t []byte) ([]byte, error) { return RemoveTags(t, tags) } }
func set(tags ...string) edit  { return func(t []byte) ([]byte, error) { return SetTags(t, tags) } }
func title(s string) edit      { return func(t []byte) ([]byte, error) { return SetString(t, "title", s) } }
func merge(lines string) edit  { return func(t []byte) ([]byte, error) { return Merge(t, lines) } }
func remove(key string) edit   { return func(t []byte) ([]byte, error) { return Remove(t, key) } }

func inYAML(lines string) string { return "---\n" + lines + "\n---\nBody\n" }
func inTOML(lines string) string { return "+++\n" + lines + "\n+++\nBody\n" }

var editTests = []struct {
	before string
	edit   edit
	after  string
}{
	{
		inYAML("zip: 01234\ndue: 2031-02-03 # soon\nmood: 🌱\ntags: [é🌱, a] # why\nlast:   'x'"), add("b"),
		inYAML("zip: 01234\ndue: 2031-02-03 # soon\nmood: 🌱\ntags: [é🌱, a, b] # why\nlast:   'x'"),
	},
	{"Body\n", add("a", "no"), "---\ntags:\n  - a\n  - \"no\"\n---\nBody\n"},
	{"---\n---\n", add("a"), "---\ntags:\n  - a\n---\n"},
	{inYAML("Tags:\n- a # first\n# next\nb: 1"), add("A", "c"), inYAML("Tags:\n- a # first\n- c\n# next\nb: 1")},
	{inYAML("tags: # none\nb: 1"), add("a"), inYAML("tags: # none\n  - a\nb: 1")},
	{inYAML("tags:\n  -\nb: 1"), add("a"), inYAML("tags:\n  -\n  - a\nb: 1")},
	{inYAML("tags: []"), add("a", "2031"), inYAML(`tags: [a, "2031"]`)},
	{inYAML("tags: ''"), add("a"), inYAML("tags: [a]")},
	{inYAML("tags: null"), add("a"), inYAML("tags: [a]")},
	{inYAML("tags: a"), add("b"), inYAML("tags: [a, b]")},
	{inYAML("tags: a, b"), add("c"), inYAML("tags: a, b, c")},
	{inYAML(`tags: "#a #b"`), add("c"), inYAML(`tags: "#a #b #c"`)},
	{inYAML("tags: ['a','b']"), add("c"), inYAML("tags: ['a','b','c']")},
	{inYAML("tags: [\n  a # one\n]"), add("b"), inYAML("tags: [\n  a, # one\n  b\n]")},
	{inYAML("by: [me]"), add("a"), inYAML("by: [me]\ntags: [a]")},
	{inYAML("  by:\n  - me"), add("a"), inYAML("  by:\n  - me\n  tags:\n  - a")},
	{inYAML("made: {{date}}\ntags:\n  - a"), add("b"), inYAML("made: {{date}}\ntags:\n  - a\n  - b")},
	{inYAML("text: |+\n  # kept\n"), add("a"), inYAML("text: |+\n  # kept\n\ntags:\n  - a")},
	{inYAML("tags: [a\n  b, c]"), add("d"), inYAML("tags: [a\n  b, c, d]")},
	{inYAML("tags:\n  - a\n    b\n  - c"), drop("a b"), inYAML("tags:\n  - c")},
	{inTOML("a = 1\n\n[extra]\ntags = 2"), add("a"), inTOML("a = 1\ntags = [\"a\"]\n\n[extra]\ntags = 2")},
	{inTOML("tags = [\n    'a',\n]"), add("b"), inTOML("tags = [\n    'a',\n    'b',\n]")},
	{"type:: [[Book]]\n\n- text", add("a", "b"), "type:: [[Book]]\ntags:: a, b\n\n- text"},
	{"type:: book", add("a"), "type:: book\ntags:: a"},
	{"tags:: [[two words]]\n", add("a"), "tags:: [[two words]], a\n"},

	{inYAML("tags: [a, b, c]"), drop("A"), inYAML("tags: [b, c]")},
	{inYAML("tags: [a, b, c]"), drop("b", "c"), inYAML("tags: [a]")},
	{inYAML("tags: [a, b,]"), drop("a", "b"), inYAML("tags: []")},
	{inYAML("tags:\n  - '#a'\n  # why\n  - b\ntag: a # too"), drop("a"), inYAML("tags:\n  # why\n  - b\ntag:  # too")},
	{inYAML("tags: a, b c, d"), drop("b c"), inYAML("tags: a, d")},
	{inYAML("tags: [a]"), drop("z"), inYAML("tags: [a]")},
	{inTOML("tags = [\n  \"a\",\n  \"b\",\n]"), drop("a"), inTOML("tags = [\n  \"b\",\n]")},
	{"Body", drop("a"), "Body"},
	{inYAML("tags: ['a', 'b']"), set("B", "c"), inYAML("tags: ['b', 'c']")},

	{inYAML("Title:  Old # name\nb: 1"), title("New"), inYAML("Title:  New # name\nb: 1")},
	{inYAML("title: 'Old'"), title("It's"), inYAML("title: 'It''s'")},
	{inYAML("title:"), title("Why: now?"), inYAML(`title: "Why: now?"`)},
	{inYAML("title: >\n  Old\n  # one\n\n# next\nb: 1"), title("1.10"), inYAML("title: \"1.10\"\n\n# next\nb: 1")},
	{inYAML("title: Old\n  and long\nb: 1"), title("a\n---\nb: \\"), inYAML(`title: "a\u000A---\u000Ab: \\"` + "\nb: 1")},
	{inYAML("a: \"x\u2028y\"\ntitle: Old"), title("New"), inYAML("a: \"x\u2028y\"\ntitle: New")},
	{inTOML("title='Old' # name"), title("It's"), inTOML(`title="It's" # name`)},
	{"title:: Old\n- text", title("New: one"), "title:: New: one\n- text"},

	{inYAML("a: 1 # one\nb: 2"), merge("a: 01234\nc: [x]"), inYAML("a: 01234 # one\nb: 2\nc: [x]")},
	{inYAML("a: 1 # one\nb: 2"), merge("---\nA:\n  - x\n---"), inYAML("a: # one\n  - x\nb: 2")},
	{inYAML("a:\n  - x\n# two\nb: 2"), merge("  a: 1\n  b: 2"), inYAML("a: 1\n# two\nb: 2")},
	{inYAML("a: 'x'"), merge("a: x"), inYAML("a: 'x'")},
	{inYAML("a: 1"), merge("a:"), inYAML("a:")},
	{"Body", merge("a: |\n  x"), "---\na: |\n  x\n---\nBody"},
	{inTOML("a = 1\n[t]\nx = 1\ny = 2"), merge("b = 2\n[t]\nx = 3\nz = 4\n[u]\nk = 5"), inTOML("a = 1\nb = 2\n[t]\nx = 3\ny = 2\nz = 4\n\n[u]\nk = 5")},
	{inTOML("[t]\nx = 1"), merge("t.x = 2\nt.y = 3"), inTOML("[t]\nx = 2\ny = 3")},
	{inTOML("[t]\nx = 1"), merge("t = {y = 2}"), inTOML("t = {y = 2}")},
	{"a:: 1\n- text", merge("a: 2\nb: [x, y]"), "a:: 2\nb:: x, y\n- text"},

	{inYAML("a:\n  - x\n  - y\n\n# two\nb: 2"), remove("A"), inYAML("\n# two\nb: 2")},
	{inYAML("a: {x: [1],\n  y: 2\n  }\nb: 2"), remove("a"), inYAML("b: 2")},
	{inYAML("a: 1"), remove("z"), inYAML("a: 1")},
	{inTOML("a = [\n 1,\n]\nb = 2"), remove("a"), inTOML("b = 2")},
	{inTOML("a = 1\n[t]\nx = 1\ny = 2"), remove("t"), inTOML("a = 1")},
	{inTOML("[t]\nx = 1\ny = 2"), remove("t.x"), inTOML("[t]\ny = 2")},
	{"a:: 1\nb:: 2\n- text", remove("a"), "b:: 2\n- text"},
}

func TestEditsChangeOnlyTheirKey(t *testing.T) {
	for _, test := range editTests {
		for _, end := range []string{"\n", "\r\n"} {
			before, want := strings.ReplaceAll(test.before, "\n", end), strings.ReplaceAll(test.after, "\n", end)
			if !strings.Contains(before, "\n") {
				want = test.after
			}
			if got, err := test.edit([]byte(before)); err != nil || string(got) != want {
				t.Errorf("%q\n got %q, %v\nwant %q", before, got, err, want)
			}
		}
	}
}

func TestUnsafeEditsAreRefused(t *testing.T) {
	for _, test := range []struct {
		text string
		edit edit
		want string
	}{
		{inYAML("title: Plan: phase two"), add("a"), "line 2"},
		{"---\nA rule, then text.\n", title("x"), "never closed"},
		{"---\nA rule, then text.\n\n---\n", remove("a"), "it is a rule"},
		{inYAML("{a: 1}"), add("a"), "braces"},
		{inYAML("tags: {a: 1}"), add("a"), "not a list"},
		{inYAML("tags: &t [a]\nsame: *t"), add("b"), "could damage"},
		{inYAML("a: &t 1\nsame: *t"), remove("a"), "could damage"},
		{inYAML("a: 1"), merge("b: 2\n---\nc: 3"), "would end the front matter"},
		{inYAML("a: 1"), merge("b: c: d"), "lines of YAML"},
		{inYAML("a: 1"), merge("just words"), "key: value"},
		{inYAML("a: 1"), title(strings.Repeat("x", maxSize)), "256 KiB"},
		{inTOML("a = 1"), merge(strings.Repeat("[[b]]\n", maxMerged+1)), "limit of 1000"},
		{inTOML("a = 1"), merge("b: 2"), "lines of TOML"},
		{inTOML("a = 1"), merge("a.b = 2"), "not a table"},
		{inTOML("a = 1"), merge("b = '''\n+++\n'''"), "could damage"},
		{"a:: 1\n", merge(`"": 1`), "one line"},
		{"a:: 1\n", title("x\nb:: 2"), "one line"},
	} {
		if got, err := test.edit([]byte(test.text)); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%.60q: got %.60q, %v; want an error with %q", test.text, got, err, test.want)
		}
	}
}

// changedLines returns the lines of each text that lie between those they start and end with alike.
func changedLines(before, after []byte) (removed, added []string) {
	a, b := strings.SplitAfter(string(before), "\n"), strings.SplitAfter(string(after), "\n")
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return a, b
}

func TestEditsWorkOnRealNotes(t *testing.T) {
	data := os.Getenv("NOTES_TEST_DATA")
	if data == "" {
		t.Skip("NOTES_TEST_DATA is not set")
	}
	for _, set := range []string{"kepano", "foam-docs", "dendron", "logseq-docs", "rust-blog", "powershell-docs"} {
		folder, edited := os.DirFS(filepath.Join(data, set, "notes")), 0
		err := fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			text, err := fs.ReadFile(folder, path)
			text = bytes.TrimPrefix(text, []byte("\uFEFF"))
			b := Parse(text)
			if err != nil || b.Err != nil {
				return err
			}
			tagged, err := AddTags(text, []string{"new/tag"})
			if removed, added := changedLines(text, tagged); err != nil || len(removed) > 1 || len(added) > 4 {
				t.Errorf("%s/%s: adding a tag changes %.200q to %.200q: %v", set, path, removed, added, err)
			}
			edits := map[string]edit{"title": title("Why: now?"), "no tags": drop(b.Properties.Tags()...)}
			for key := range b.Properties {
				if edited%10 == 0 { // notes of one set have the same keys
					edits["remove "+key], edits["set "+key] = remove(key), merge(b.Format.key(key)+" 1")
				}
			}
			for name, edit := range edits {
				if _, err := edit(text); err != nil {
					t.Errorf("%s/%s: %s: %v", set, path, name, err)
				}
			}
			edited++
			return nil
		})
		if t.Logf("%s: %d notes", set, edited); err != nil || edited == 0 {
			t.Fatalf("%s: %d notes, %v", set, edited, err)
		}
	}
}

func FuzzEdit(f *testing.F) {
	for _, test := range editTests {
		f.Add([]byte(test.before), "a")
		f.Add([]byte(test.after), "b: [c]")
	}
	f.Fuzz(func(t *testing.T, text []byte, s string) {
		if !utf8.Valid(text) || !utf8.ValidString(s) {
			return
		}
		before := Parse(text)
		if _, err := json.Marshal(before.Properties); err != nil {
			t.Errorf("the properties are not JSON: %v", err)
		}
		for i, edit := range []edit{title(s), add(s), drop(s), set(s), remove(s), merge(s)} {
			edited, err := edit(text)
			if err != nil {
				continue
			}
			after := Parse(edited)
			if after.Err != nil || !bytes.HasSuffix(edited, text[max(before.End, before.BodyStart):]) {
				t.Errorf("edit %d gives %q: %v", i, edited, after.Err)
			}
			if again, err := edit(edited); i < 4 && err == nil && !bytes.Equal(again, edited) {
				t.Errorf("edit %d gives %q, and then %q", i, edited, again)
			}
		}
		for _, plain := range []string{"", inYAML("title: 'x'"), inTOML("title = 'x'")} {
			if edited, err := SetString([]byte(plain), "title", s); len(s) < 1000 && (err != nil || Parse(edited).Properties["title"] != any(s)) {
				t.Errorf("the title %q is written as %q: %v", s, edited, err)
			}
		}
	})
}
