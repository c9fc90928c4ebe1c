package notes

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"

	"notesmcp/notes/internal/folder"
	"notesmcp/notes/internal/markdown"
)

// A desk is a writable notebook, with direct access to its files.
type desk struct {
	*Notebook
	t   testing.TB
	dir string
	ctx context.Context
}

// tree maps paths to contents; a symlink's is "-> " and its text.
type tree map[string]string

func newDesk(t testing.TB, files tree) *desk {
	return openDesk(t, t.TempDir(), files, Options{Write: true})
}

func openDesk(t testing.TB, dir string, files tree, o Options) *desk {
	t.Helper()
	d := &desk{t: t, dir: dir, ctx: t.Context()}
	for name, text := range files {
		d.save(name, text)
	}
	var err error
	d.Notebook, err = Open(dir, o)
	d.ok(err)
	t.Cleanup(func() { d.Close() })
	d.writer.intercept = func(op string, run func() error) error {
		if op == "sync" { // it would only slow the tests
			return nil
		}
		return run()
	}
	return d
}

func (d *desk) reopen(o Options) *desk { return openDesk(d.t, d.dir, nil, o) }

func (d *desk) ok(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

// save writes a file as another program would.
func (d *desk) save(name, text string) {
	d.t.Helper()
	name = filepath.Join(d.dir, name)
	d.ok(os.MkdirAll(filepath.Dir(name), 0o777))
	if link, ok := strings.CutPrefix(text, "-> "); ok {
		d.ok(os.Symlink(link, name))
	} else {
		d.ok(os.WriteFile(name, []byte(text), 0o666))
	}
}

// all returns every file, history included.
func (d *desk) all() tree { return d.allBut("") }

func (d *desk) files() tree { return d.allBut(".notes-mcp") }

func (d *desk) allBut(dir string) tree {
	d.t.Helper()
	files, fsys := tree{}, os.DirFS(d.dir)
	d.ok(fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		if name == dir {
			return fs.SkipDir
		} else if err != nil || entry.IsDir() {
			return err
		}
		if entry.Type() == fs.ModeSymlink {
			link, err := fs.ReadLink(fsys, name)
			files[name] = "-> " + filepath.ToSlash(link)
			return err
		}
		data, err := fs.ReadFile(fsys, name)
		files[name] = string(data)
		return err
	}))
	return files
}

func (d *desk) expect(want tree) {
	d.t.Helper()
	got := d.files()
	for _, name := range slices.Concat(slices.Collect(maps.Keys(got)), slices.Collect(maps.Keys(want))) {
		text, exists := got[name]
		if wanted, should := want[name]; text != wanted || exists != should {
			d.t.Fatalf("%s (exists: %v, should: %v)\n got %.2000q\nwant %.2000q", name, exists, should, text, wanted)
		}
	}
}

// try makes the write that args describes.
func (d *desk) try(args any) (Outcome, error) {
	switch args := args.(type) {
	case Addition:
		w, err := d.Add(d.ctx, args)
		return w.Outcome, err
	case Update:
		w, err := d.Update(d.ctx, args)
		return w.Outcome, err
	case Edit:
		w, err := d.Edit(d.ctx, args)
		return w.Outcome, err
	case Move:
		w, err := d.Move(d.ctx, args)
		return w.Outcome, err
	case Deletion:
		w, err := d.Delete(d.ctx, args)
		return w.Outcome, err
	}
	w, err := d.Undo(d.ctx, args.(Undo))
	return w.Outcome, err
}

func (d *desk) do(args any) Outcome {
	d.t.Helper()
	o, err := d.try(args)
	if err != nil {
		d.t.Fatalf("%+v: %v", args, err)
	}
	return o
}

// refuses checks that a write fails, says why, and changes no byte.
func (d *desk) refuses(args any, kind error, words string) {
	d.t.Helper()
	before := d.all()
	_, err := d.try(args)
	if e, ok := errors.AsType[*Error](err); !ok || !errors.Is(e.Kind, kind) || !strings.Contains(e.Message, words) || strings.Contains(e.Message, d.dir) {
		d.t.Fatalf("%.300v\n got %v\nwant %q, with %q", args, err, kind, words)
	}
	if !maps.Equal(d.all(), before) {
		d.t.Fatalf("%.300v was refused, but changed the folder", args)
	}
}

func appending(path, text string) Edit { return Edit{Path: path, Operation: Append, Text: text} }

func needsUnix(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symlinks and modes")
	}
}

// asRead stands in a table for the version that a read gives just before.
const asRead = "as read"

// aimed points a table's edit or update at a.md.
func (d *desk) aimed(args any) any {
	if u, ok := args.(Update); ok {
		if u.Path = "a.md"; u.Version == asRead {
			note, err := d.Get(d.ctx, u.Path)
			d.ok(err)
			u.Version = note.Version
		}
		return u
	}
	e := args.(Edit)
	if e.Path = "a.md"; e.Version == asRead {
		section, err := d.Section(d.ctx, e.Path, e.Heading)
		d.ok(err)
		e.Version = section.Version
	}
	return e
}

func TestOnlyTheBytesAskedForChange(t *testing.T) {
	const sections = "# T\n\n## A\n\none\n\n### Sub\n\n## B\ntwo\n"
	replacing := func(heading, text string) Edit {
		return Edit{Operation: ReplaceSection, Heading: heading, Text: text, Version: asRead}
	}
	for name, c := range map[string]struct {
		before string
		args   any
		after  string
	}{
		"append":                  {"a\n", appending("", "b"), "a\nb\n"},
		"append, no last newline": {"a\nb", appending("", "c\nd"), "a\nb\nc\nd\n"},
		"append, only a block":    {"---\na: 1\n---", appending("", "b"), "---\na: 1\n---\nb\n"},
		"append to a section":     {sections, Edit{Operation: Append, Heading: "a", Text: "x"}, "# T\n\n## A\n\none\n\n### Sub\nx\n\n## B\ntwo\n"},
		"append to a bare one":    {"a\n## A", Edit{Operation: Append, Heading: "A", Text: "x"}, "a\n## A\nx\n"},
		"prepend":                 {"---\na: 1\n---\nb\n", Edit{Operation: Prepend, Text: "x"}, "---\na: 1\n---\nx\nb\n"},
		"prepend, Logseq":         {"title:: T\ntags:: a\n\n- b\n", Edit{Operation: Prepend, Text: "- x"}, "title:: T\ntags:: a\n\n- x\n- b\n"},
		"prepend to a section":    {"A\n=\n\n- b\n", Edit{Operation: Prepend, Heading: "A", Text: "- a"}, "A\n=\n\n- a\n- b\n"},
		"replace literally":       {"a\nb\nc\n", Edit{Operation: ReplaceText, OldText: "a\nb", Text: "$$x$$\n$1"}, "$$x$$\n$1\nc\n"},
		"replace with nothing":    {"a b\n", Edit{Operation: ReplaceText, OldText: " b"}, "a\n"},
		"replace in a section":    {"# A\nx\n# B\nx\n", Edit{Operation: ReplaceText, Heading: "B", OldText: "x", Text: "y"}, "# A\nx\n# B\ny\n"},
		"mend front matter":       {"---\nt: a: b\n---\n", Edit{Operation: ReplaceText, OldText: "a: b", Text: "'a: b'"}, "---\nt: 'a: b'\n---\n"},
		"section as read":         {sections, replacing("A", "## A\n\none\n\n### Sub\n\n"), sections},
		"section, trimmed":        {sections, replacing("A", "one\n\n### Sub"), sections},
		"section without heading": {sections, replacing("A", "new"), "# T\n\n## A\n\nnew\n\n## B\ntwo\n"},
		"section with heading":    {sections, replacing("A", "\n## A\nnew"), "# T\n\n## A\nnew\n\n## B\ntwo\n"},
		"section renamed":         {sections, replacing("B", "## Bee\n"), "# T\n\n## A\n\none\n\n### Sub\n\n## Bee\n"},
		"section, a subsection":   {"## A\nx\n", replacing("A", "### C\ny"), "## A\n### C\ny\n"},
		"section in a list":       {"- a\n\t- ## A\n\t  x\n", replacing("A", "\t- ## A\n\t  y\n"), "- a\n\t- ## A\n\t  y\n"},
		"add a tag": {
			"---\nzip: 01234 # home 🏠\ndue: 2031-02-03\ntags: [a]\n---\nx\n", Update{AddTags: []string{"#b"}},
			"---\nzip: 01234 # home 🏠\ndue: 2031-02-03\ntags: [a, b]\n---\nx\n",
		},
		"tags as read":    {"---\ntags: [a]\n---\n#b\n", Update{Tags: []string{"a", "b"}}, "---\ntags: [a]\n---\n#b\n"},
		"set tags":        {"---\ntags: [a, b]\n---\n", Update{Tags: []string{"b", "c"}}, "---\ntags: [b, c]\n---\n"},
		"remove a tag":    {"+++\ntags = [\"a\", \"b\"]\n+++\n", Update{RemoveTags: []string{"#A"}}, "+++\ntags = [\"b\"]\n+++\n"},
		"empty values":    {"---\ntags: [a]\n---\nx\n", Update{Tags: []string{""}, Properties: " "}, "---\ntags: [a]\n---\nx\n"},
		"properties":      {"---\na: 1\nb: 2\n---\n", Update{Properties: "c: 007", RemoveProperties: []string{"a"}}, "---\nb: 2\nc: 007\n---\n"},
		"title, property": {"---\ntitle: Old\n---\n# Old\n", Update{Title: "New"}, "---\ntitle: New\n---\n# Old\n"},
		"title, heading":  {"x\n\n# Old #\n", Update{Title: "New"}, "x\n\n# New #\n"},
		"title, markup":   {"# Old\n", Update{Title: "a *b*"}, "---\ntitle: a *b*\n---\n# Old\n"},
		"body":            {"---\ntitle: T\n---\nold\n", Update{Body: "new", Version: asRead}, "---\ntitle: T\n---\nnew\n"},
		"body and title":  {"# T\nold\n", Update{Body: "new", Title: "U", Version: asRead}, "# U\n\nnew\n"},
		"body keeps it":   {"# T\nold\n", Update{Body: "new\n# End\n", Version: asRead}, "# T\n\nnew\n# End\n"},
		"body, Logseq":    {"title:: T\n\n- a\n", Update{Body: "- b", Version: asRead}, "title:: T\n\n- b\n"},
		"title as read":   {"x\n", Update{Title: "a"}, "x\n"},
		"body retitles":   {"# T\nold\n", Update{Body: "# U\nnew\n", Version: asRead}, "# U\nnew\n"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, nil)
			for _, enc := range []markdown.Encoding{markdown.UTF8, markdown.UTF8BOM, markdown.UTF16LE, markdown.UTF16BE} {
				for _, eol := range []string{"\n", "\r\n"} {
					saved := func(text string) string {
						raw, err := enc.Encode([]byte(strings.ReplaceAll(text, "\n", eol)))
						d.ok(err)
						return string(raw)
					}
					d.save("a.md", saved(c.before))
					o := d.do(d.aimed(c.args))
					d.expect(tree{"a.md": saved(c.after)})
					if c.before != c.after {
						d.do(Undo{Change: o.Change})
						d.expect(tree{"a.md": saved(c.before)})
					} else if o.Change != "" || !strings.Contains(o.Notice, "Nothing changed") {
						t.Errorf("got %+v", o)
					}
				}
			}
		})
	}
}

func TestBadWritesAreRefused(t *testing.T) {
	needsUnix(t)
	d := openDesk(t, t.TempDir(), tree{
		"Trip B.md": "---\na: 1\n---\n# A\nx\nx\n# B\ny\n", "wish-list.md": "", "Plans.markdown": "", "plain.md": "text\n",
		"broken.md": "---\nt: a: b\n---\n", "latin.md": "caf\xe9\n", "sub/only.md": "",
		".obsidian/x.md": "", "private/p.md": "", "leak.md": "-> private/p.md", "door": "-> .obsidian", "folder.md/x.md": "",
	}, Options{Write: true, Exclude: []string{"private"}})
	section, err := d.Section(d.ctx, "Trip B", "A")
	d.ok(err)
	for _, c := range []struct {
		args  any
		kind  error
		words string
	}{
		{Addition{Title: " "}, ErrInvalid, "empty"},
		{Addition{Title: "a\nb: c"}, ErrInvalid, "line break"},
		{Addition{Title: strings.Repeat("é", 201)}, ErrInvalid, "200"},
		{Addition{Title: "???"}, ErrInvalid, "file name"},
		{Addition{Title: "secrets"}, ErrInvalid, "hidden"},
		{Addition{Title: "x", Tags: []string{"two words"}}, ErrInvalid, "two words"},
		{Addition{Title: "x", Body: strings.Repeat("é", 200_001)}, ErrInvalid, "200000"},
		{Addition{Title: "x", Body: "\xff"}, ErrInvalid, "UTF-8"},
		{Addition{Title: "x", Folder: "../up"}, ErrInvalid, "../up"},
		{Addition{Title: "x", Folder: "/tmp"}, ErrInvalid, "/tmp"},
		{Addition{Title: "p", Folder: "private"}, ErrInvalid, "hidden"},
		{Addition{Title: "y", Folder: "door"}, ErrInvalid, "hidden"},
		{Addition{Title: "x", Folder: ".notes-mcp"}, ErrInvalid, "hidden"},
		{Addition{Title: "x", Folder: "plain.md"}, ErrUnwritten, "plain.md"},
		{Addition{Title: "Wish List!"}, ErrExists, "wish-list.md"},
		{Addition{Title: "trip b"}, ErrExists, "Trip B.md"},
		{Addition{Title: "Plans"}, ErrExists, "Plans.markdown"},
		{appending("Trip C", "x"), ErrNotFound, "Trip B.md"},
		{appending("Plain", ""), ErrInvalid, "empty"},
		{appending("latin.md", "x"), ErrUnwritten, "UTF-8"},
		{appending("leak.md", "x"), ErrNotFound, "leak.md"},
		{appending("private/p.md", "x"), ErrNotFound, "not served"},
		{Edit{Path: "plain", Operation: "insert", Text: "x"}, ErrInvalid, "replace_section"},
		{Edit{Path: "plain", Operation: Append, Text: "x", OldText: "y"}, ErrInvalid, "old_text"},
		{Edit{Path: "plain", Operation: Append, Text: "x", Version: "0"}, ErrStale, "changed"},
		{Edit{Path: "plain", Operation: Prepend, Text: "---\na: 1\n---"}, ErrInvalid, "front matter"},
		{Edit{Path: "plain", Operation: ReplaceText}, ErrInvalid, "old_text"},
		{Edit{Path: "plain", Operation: ReplaceText, OldText: "Text"}, ErrNotFound, "exactly"},
		{Edit{Path: "Trip B", Operation: ReplaceText, OldText: "x"}, ErrAmbiguous, "5, 6"},
		{Edit{Path: "Trip B", Operation: ReplaceText, OldText: "1", Text: "b: c"}, ErrInvalid, "break the front matter"},
		{Edit{Path: "Trip B", Operation: ReplaceSection, Text: "x"}, ErrInvalid, "heading"},
		{Edit{Path: "Trip B", Operation: ReplaceSection, Heading: "A", Text: "x"}, ErrInvalid, "read_section"},
		{Edit{Path: "Trip B", Operation: ReplaceSection, Heading: "B", Text: "x", Version: section.Version}, ErrStale, "read_section"},
		{Update{Path: "Trip B", Body: "x"}, ErrInvalid, "get_note"},
		{Update{Path: "Trip B", Body: section.Text, Version: section.Version}, ErrStale, "get_note"},
		{Update{Path: "broken", AddTags: []string{"a"}}, ErrInvalid, "front matter"},
		{Move{Path: "plain", NewPath: ""}, ErrInvalid, "new_path"},
		{Move{Path: "plain", NewPath: "trip b"}, ErrExists, "Trip B.md"},
		{Move{Path: "plain", NewPath: "sub/.."}, ErrInvalid, "sub/.."},
		{Move{Path: "plain", NewPath: "sub"}, ErrAmbiguous, "sub/"},
		{Move{Path: "plain", NewPath: "folder.md"}, ErrUnreadable, "folder.md"},
		{Move{Path: "plain", NewPath: "../plain.md"}, ErrInvalid, "../plain.md"},
		{Move{Path: "plain", NewPath: "private/p.md"}, ErrInvalid, "hidden"},
		{Move{Path: "plain", NewPath: "private/absent.md"}, ErrInvalid, "hidden"},
		{Move{Path: "plain", NewPath: "a\nb"}, ErrInvalid, "one line"},
		{Deletion{Path: "only.md"}, ErrNotFound, "sub/only.md"},
		{Deletion{Path: ".obsidian/x.md"}, ErrNotFound, "not served"},
		{Move{Path: "plain", NewPath: strings.Repeat("a/", 499) + "b"}, ErrInvalid, "1000 bytes"},
		{Addition{Title: "a", Folder: strings.Repeat("a/", 6000)}, ErrInvalid, "1000 bytes"},
		{Addition{Title: "a", Tags: make([]string, 1001)}, ErrInvalid, "limit is 1000"},
		{Update{Path: "plain", Tags: make([]string, 1001)}, ErrInvalid, "limit is 1000"},
		{Update{Path: "plain", AddTags: make([]string, 1001)}, ErrInvalid, "limit is 1000"},
		{Update{Path: "plain", RemoveTags: make([]string, 1001)}, ErrInvalid, "limit is 1000"},
		{Update{Path: "plain", RemoveProperties: make([]string, 101)}, ErrInvalid, "limit is 100"},
		{Undo{}, ErrInvalid, "change"},
		{Undo{Change: "../../x"}, ErrNotFound, "no change"},
		{Undo{Path: "plain"}, ErrNotFound, "no change"},
	} {
		d.refuses(c.args, c.kind, c.words)
	}
}

func TestANoteCannotOutgrowTheLimit(t *testing.T) {
	d := newDesk(t, tree{"big.md": strings.Repeat(" ", folder.MaxSize-3) + "\n"})
	d.do(Edit{Path: "big.md", Operation: Append, Text: "x", DryRun: true})
	d.refuses(appending("big.md", "xx"), ErrInvalid, "10 MB")
	d.save("big.md", strings.Repeat(" ", folder.MaxSize+1))
	d.refuses(Addition{Title: "big"}, ErrExists, "big.md")
}

// To run this on Linux, point TMPDIR at an exFAT disk.
func TestOnADiskThatIgnoresCase(t *testing.T) {
	files := tree{"todo.md": "", "Work/a.md": "[t](../todo.md)"}
	d := newDesk(t, files)
	if _, err := os.Stat(filepath.Join(d.dir, "TODO.md")); err != nil {
		t.Skip("this disk tells cases apart")
	}
	d.do(Move{Path: "todo.md", NewPath: "Todo.md"})
	if _, ok := d.files()["Todo.md"]; !ok {
		t.Errorf("the folder is %q", d.files())
	}
	d.do(Undo{Path: "Todo.md"})
	d.expect(files)
	if w, err := d.reopen(Options{WriteIn: []string{"work"}}).Add(d.ctx, Addition{Title: "b", Folder: "WORK"}); w.Path != "Work/b.md" {
		t.Errorf("got %+v, %v", w, err)
	}
}

func TestTitlesMakePortableNames(t *testing.T) {
	d := newDesk(t, nil)
	for title, path := range map[string]string{
		"In/Out": "In-Out.md", "Plan 2.0": "Plan 2.0.md", "Why: now?": "Why now.md", "CON": "Note CON.md", "nul.txt": "Note nul.txt.md",
		".hidden": "hidden.md", "../up": "up.md", "C": "C.md", "C#": "C#.md", "C++": "C++.md", "null": "null.md", "007": "007.md",
		"README.md": "README.md", `"a" # [b]`: "a # b.md", "etc.": "etc.md", "🌱": "🌱.md", "two  spaces": "two spaces.md",
		strings.Repeat("本", 200): strings.Repeat("本", 50) + ".md",
	} {
		w, err := d.Add(d.ctx, Addition{Title: title, Body: "---\nbody: true\n---\n", Tags: []string{"#a"}})
		d.ok(err)
		note, err := d.Get(d.ctx, w.Path)
		d.ok(err)
		if w.Path != path || note.Title != title || len(note.Properties) != 2 || note.Version != w.Version || note.Tags[0] != "a" {
			t.Errorf("%q became %+v", title, note)
		}
	}
}

func TestVersionsCoverOnlyWhatWasSeen(t *testing.T) {
	d := newDesk(t, tree{"a.md": "## A\nx\n\n## B\ny\n"})
	e := d.aimed(Edit{Operation: ReplaceSection, Heading: "A", Version: asRead}).(Edit)
	for _, e.Text = range []string{"one", "two", "# A\nnow above B"} {
		w, err := d.Edit(d.ctx, e)
		d.ok(err)
		e.Version = w.Version
	}
	appended, err := d.Edit(d.ctx, appending("a.md", "z"))
	if d.ok(err); e.Version != "" || appended.Version != "" {
		t.Errorf("versions %q and %q stand for text that was never seen", e.Version, appended.Version)
	}

	u := d.aimed(Update{Body: "new", Version: asRead})
	d.save("a.md", d.files()["a.md"]+"the owner's line\n")
	d.refuses(u, ErrStale, "changed")
}

func TestASaveDuringAWriteIsKept(t *testing.T) {
	d := newDesk(t, tree{"a.md": "a\n"})
	saveDuringNextWrite := func(text string) {
		d.writer.intercept = func(op string, run func() error) error {
			if op == "write" && text != "" {
				d.save("a.md", text)
				text = ""
			}
			return run()
		}
	}
	saveDuringNextWrite("a\nb\n")
	d.do(appending("a.md", "c"))
	d.expect(tree{"a.md": "a\nb\nc\n"})

	saveDuringNextWrite("saved\n")
	if _, err := d.try(d.aimed(Update{Body: "new", Version: asRead})); !errors.Is(err, ErrStale) {
		t.Error(err)
	}
	d.expect(tree{"a.md": "saved\n"})
}

func TestTagsLeftInProseAreNamed(t *testing.T) {
	d := newDesk(t, tree{"a.md": "#old #kept\n"})
	if o := d.do(Update{Path: "a", RemoveTags: []string{"old"}}); !strings.Contains(o.Notice, `"old"`) || strings.Contains(o.Notice, "kept") {
		t.Errorf("got %+v", o)
	}
}

func TestDryRunsAndNoOpsLeaveNoTrace(t *testing.T) {
	files := tree{"a.md": "a\n", "b.md": "[[a]]\n"}
	d := newDesk(t, files)
	for _, c := range []struct {
		args any
		diff string
	}{
		{Addition{Title: "c", Body: "c", Folder: "new", DryRun: true}, "--- /dev/null\n+++ new/c.md\n@@ -0,0 +1,4 @@\n+---\n+title: c\n+---\n+c\n"},
		{Edit{Path: "a", Operation: Append, Text: "b", DryRun: true}, "--- a.md\n+++ a.md\n@@ -1 +1,2 @@\n a\n+b\n"},
		{Move{Path: "a", NewPath: "c", DryRun: true}, "rename from a.md\nrename to c.md\n--- b.md\n+++ b.md\n@@ -1 +1 @@\n-[[a]]\n+[[c]]\n"},
		{Deletion{Path: "a", DryRun: true}, "--- a.md\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n"},
		{Move{Path: "a", NewPath: "a"}, ""},
		{Update{Path: "a"}, ""},
	} {
		if o := d.do(c.args); o.Diff != c.diff || o.Change != "" || o.Notice == "" {
			t.Errorf("%+v gave %+v", c.args, o)
		}
	}
	if entries, _ := os.ReadDir(d.dir); len(entries) != 2 || !maps.Equal(d.all(), files) {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestResultsAreBounded(t *testing.T) {
	files := tree{"a.md": ""}
	for i := range 60 {
		files[strings.Repeat("x", i+1)+".md"] = "[[a]]\n"
	}
	d := newDesk(t, files)
	moved, err := d.Move(d.ctx, Move{Path: "a", NewPath: "b"})
	if d.ok(err); len(moved.Diff) > maxDiff || len(moved.Updated) != 50 || !strings.Contains(moved.Notice, "cut") || !strings.Contains(moved.Notice, "of 60") {
		t.Errorf("got %+v", moved)
	}
}

func TestDeleteIsBoundToTheBytesAgreed(t *testing.T) {
	d := newDesk(t, tree{"a.md": "old"})
	asked, err := d.Delete(d.ctx, Deletion{Path: "a", DryRun: true})
	d.ok(err)
	d.save("a.md", "new")
	d.refuses(Deletion{Path: "a", Digest: asked.Digest}, ErrStale, "ask again")
	d.save("a.md", "old")
	if o := d.do(Deletion{Path: "a", Digest: asked.Digest}); !strings.Contains(o.Notice, "history") {
		t.Errorf("got %+v", o)
	}
	d.expect(tree{})
}

func TestMoveDestinations(t *testing.T) {
	files := tree{"sub/todo.mdx": "[up](../latin.md)\n", "latin.md": "caf\xe9 [t](sub/todo.mdx)\r\n"}
	d := newDesk(t, files)
	for newPath, want := range map[string][2]string{
		"sub/Todo.mdx": {"sub/Todo.mdx", "../"}, "a/b/": {"a/b/todo.mdx", "../../"}, "/": {"todo.mdx", ""},
		"v2.0 ": {"v2.0.mdx", ""}, `notes://sub/x.md`: {"sub/x.md", "../"},
	} {
		o := d.do(Move{Path: "todo", NewPath: newPath})
		d.expect(tree{want[0]: "[up](" + want[1] + "latin.md)\n", "latin.md": "caf\xe9 [t](" + want[0] + ")\r\n"})
		d.do(Undo{Change: o.Change})
		d.expect(files)
	}
	if _, err := os.Stat(filepath.Join(d.dir, "a")); err == nil {
		t.Error("a folder made by an undone move is left")
	}
}

func TestSymlinksAndModesStay(t *testing.T) {
	needsUnix(t)
	files := tree{"real/a.md": "[[b]]\n", "link.md": "-> real/a.md", "alias": "-> real", "b.md": ""}
	d := newDesk(t, files)
	note := filepath.Join(d.dir, "real/a.md")
	d.ok(os.Chmod(note, 0o660))
	for _, c := range []struct {
		args    any
		changed tree
		gone    string
	}{
		{appending("link.md", "x"), tree{"real/a.md": "[[b]]\nx\n"}, ""},
		{appending("alias/a.md", "x"), tree{"real/a.md": "[[b]]\nx\n"}, ""},
		{Move{Path: "b", NewPath: "c"}, tree{"real/a.md": "[[c]]\n", "c.md": ""}, "b.md"},
		{Move{Path: "link", NewPath: "other"}, tree{"other.md": "-> real/a.md"}, "link.md"},
		{Move{Path: "link", NewPath: "x/"}, tree{"x/link.md": "-> ../real/a.md"}, "link.md"},
		{Deletion{Path: "link"}, nil, "link.md"},
		{Deletion{Path: "real/a"}, nil, "real/a.md"},
	} {
		want := maps.Clone(files)
		maps.Copy(want, c.changed)
		delete(want, c.gone)
		o := d.do(c.args)
		d.expect(want)
		d.do(Undo{Change: o.Change})
		d.expect(files)
		if info, err := os.Stat(note); err != nil || info.Mode() != 0o660 {
			t.Fatalf("after %+v: %v, %v", c.args, info.Mode(), err)
		}
	}
	d.refuses(Move{Path: "real/a", NewPath: "z"}, ErrInvalid, `"link.md" is a symlink`)
	d.save("real/z.md", "")
	d.save("c.md", "[z](alias/z.md)")
	d.refuses(Move{Path: "real/z", NewPath: "y"}, ErrInvalid, "symlinked folder")
	d.ok(os.Chmod(note, 0o440))
	d.refuses(appending("link.md", "x"), ErrReadOnly, "read-only")
	d.refuses(Move{Path: "b", NewPath: "e"}, ErrReadOnly, "real/a.md")
}

func TestWriteIn(t *testing.T) {
	needsUnix(t)
	all := newDesk(t, tree{"inbox/a.md": "", "inbox2/b.md": "[[a]]", "inbox/link.md": "-> ../inbox2/b.md", "inbox/door": "-> ../inbox2"})
	outside := all.do(appending("inbox2/b.md", "x"))
	d := all.reopen(Options{WriteIn: []string{"./inbox/"}})
	for _, args := range []any{
		appending("inbox2/b.md", "x"), appending("inbox/link.md", "x"), Deletion{Path: "inbox/door/b.md"},
		Addition{Title: "c", Folder: "inbox/door"}, Addition{Title: "c", Folder: "inbox/.."},
		Move{Path: "inbox/a", NewPath: "a"}, Move{Path: "inbox/a", NewPath: "inbox/c"},
		Undo{Change: outside.Change}, Undo{Path: "inbox2/b.md"},
	} {
		d.refuses(args, ErrReadOnly, "only in")
	}
	if _, err := d.Purge(d.ctx, "inbox2/b.md"); !errors.Is(err, ErrReadOnly) {
		t.Errorf("purging outside: %v", err)
	}
	if w, err := d.Add(d.ctx, Addition{Title: "c"}); err != nil || w.Path != "inbox/c.md" {
		t.Errorf("got %+v, %v", w, err)
	}
	for _, dir := range []string{"", "..", ".git", d.dir} {
		if _, err := Open(d.dir, Options{WriteIn: []string{dir}}); !errors.Is(err, ErrInvalid) {
			t.Errorf("writing in %q: %v", dir, err)
		}
	}
}

func TestWritingIsOffUnlessAskedFor(t *testing.T) {
	d := openDesk(t, t.TempDir(), tree{"a.md": ""}, Options{})
	d.refuses(appending("a", "x"), ErrReadOnly, "read-only")
	nb, err := OpenFS(fstest.MapFS{"a.md": {}}, Options{Write: true})
	d.ok(err)
	defer nb.Close()
	if _, err := nb.Delete(d.ctx, Deletion{Path: "a"}); !errors.Is(err, ErrReadOnly) {
		t.Error(err)
	}
	if changes, err := nb.History(d.ctx, "", 0); len(changes) > 0 || err != nil {
		t.Error(changes, err)
	}
}

func TestTheFirstWriteMakesTheNotebook(t *testing.T) {
	o := Options{Write: true, Create: true}
	d := openDesk(t, filepath.Join(t.TempDir(), "new", "notes"), nil, o)
	d.do(Addition{Title: "Database", DryRun: true})
	for _, args := range []any{appending("a", "x"), Undo{Path: "a"}} {
		if _, err := d.try(args); !errors.Is(err, ErrNotFound) {
			t.Error(err)
		}
	}
	if _, err := os.Stat(filepath.Dir(d.dir)); err == nil {
		t.Fatal("made before anything was written")
	}
	d.do(Addition{Title: "Database", Body: "We chose SQLite because it needs no server."})
	for _, d := range []*desk{d, d.reopen(o)} {
		if found, err := d.Search(d.ctx, Query{Text: "why did we pick SQLite?"}); err != nil || len(found.Hits) != 1 {
			t.Errorf("got %+v, %v", found, err)
		}
	}
}

func TestAFullDiskChangesNothing(t *testing.T) {
	files := tree{"a.md": "[b](b.md)", "b.md": "[[a]]", "c.md": "[[a]]"}
	d := newDesk(t, files)
	for full := 1; ; full++ {
		writes := 0
		d.writer.intercept = func(op string, run func() error) error {
			if op == "write" {
				if writes++; writes == full {
					return &fs.PathError{Op: op, Path: d.dir, Err: syscall.ENOSPC}
				}
			}
			return run()
		}
		_, err := d.try(Move{Path: "a", NewPath: "sub/z"})
		if writes < full {
			d.ok(err)
			return
		}
		if !errors.Is(err, ErrUnwritten) || !strings.Contains(err.Error(), "disk is full") {
			t.Fatalf("write %d: %v", full, err)
		}
		d.expect(files)
	}
}
