package notes

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
)

func (d *desk) actions(path string) string {
	d.t.Helper()
	changes, err := d.History(d.ctx, path, 0)
	d.ok(err)
	var lines []string
	for _, c := range changes {
		lines = append(lines, fmt.Sprint(c.Action, c.Paths))
	}
	return strings.Join(lines, " ")
}

func TestUndoByPathWalksBack(t *testing.T) {
	d := newDesk(t, tree{"x/a.md": "0\n", "y/a.md": ""})
	d.do(appending("x/a", "1"))
	d.do(appending("y/a", "other"))
	d.do(Move{Path: "x/a", NewPath: "x/b"})
	d.do(appending("b", "2"))
	d.do(Deletion{Path: "b"})

	d = d.reopen(Options{Write: true})
	d.do(Undo{Path: "b"})
	undo := d.do(Undo{Path: "notes://x/b"})
	d.expect(tree{"x/b.md": "0\n1\n", "y/a.md": "other\n"})
	d.do(Undo{Change: undo.Change})
	d.expect(tree{"x/b.md": "0\n1\n2\n", "y/a.md": "other\n"})
	d.do(Undo{Path: "x/b"})
	d.do(Undo{Path: "x/b.md"})
	d.refuses(Undo{Path: "a"}, ErrAmbiguous, "y/a.md")
	d.do(Undo{Path: "x/a.md"})
	d.expect(tree{"x/a.md": "0\n", "y/a.md": "other\n"})
	d.refuses(Undo{Path: "x/a.md"}, ErrNotFound, "no change left")
	if got := d.actions("x/a"); got != "undo[x/a.md] undo[x/b.md x/a.md] move[x/a.md x/b.md] edit[x/a.md]" {
		t.Errorf("history is %s", got)
	}
}

func TestUndoDiscardsNoLaterEdit(t *testing.T) {
	files := tree{"a.md": "", "p.md": "[[a]]", "q.md": "[[a]]"}
	d := newDesk(t, files)
	undo := Undo{Change: d.do(Move{Path: "a", NewPath: "b"}).Change}
	d.save("q.md", "[[b]] and more")
	d.save("a.md", "a new note")
	d.refuses(undo, ErrStale, `"q.md", "a.md"`)
	d.save("q.md", "[[b]]")
	d.ok(os.Remove(filepath.Join(d.dir, "a.md")))
	if undone, err := d.Undo(d.ctx, undo); err != nil || !slices.Equal(undone.Restored, []string{"a.md", "p.md", "q.md"}) {
		t.Errorf("got %+v, %v", undone, err)
	}
	d.expect(files)
	d.refuses(undo, ErrStale, "already undone")
}

func TestHistoryShowsNothingHidden(t *testing.T) {
	d := newDesk(t, tree{"a.md": "", "diary/d.md": "[[a]] password"})
	move := d.do(Move{Path: "a", NewPath: "b"})
	deletion := d.do(Deletion{Path: "d"})
	d.do(appending("b", "x"))
	d.save(".notesignore", "diary\n")
	if got := d.actions("") + d.actions("d") + d.actions("diary/d.md"); got != "edit[b.md]" {
		t.Errorf("history is %s", got)
	}
	d.refuses(Undo{Change: move.Change}, ErrNotFound, "there is no change")
	d.refuses(Undo{Change: deletion.Change, DryRun: true}, ErrNotFound, "there is no change")
	d.refuses(Undo{Path: "d"}, ErrNotFound, `"d" has no change`)

	if copies, err := d.Purge(d.ctx, "diary/d"); copies != 2 || err != nil {
		t.Errorf("purged %d copies: %v", copies, err)
	}
	for name, text := range d.all() {
		if strings.Contains(text, "password") {
			t.Errorf("%s is left", name)
		}
	}
}

func TestHistoryIsPrivate(t *testing.T) {
	needsUnix(t)
	d := newDesk(t, tree{"a.md": "a"})
	d.do(Deletion{Path: "a"})
	files := d.all()
	if files[".notes-mcp/.gitignore"] != "*\n" {
		t.Error("git would see it")
	}
	for _, name := range append(slices.Collect(maps.Keys(files)), ".notes-mcp") {
		if info, err := os.Stat(filepath.Join(d.dir, name)); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s: %v, %v", name, info.Mode(), err)
		}
	}
	d = newDesk(t, tree{"a.md": "a", "open/b.md": "", ".notes-mcp": "-> open"})
	d.refuses(Deletion{Path: "a"}, ErrUnwritten, "symlink")
}

func TestAHalfDoneMoveIsSettledAtTheNextStart(t *testing.T) {
	files := tree{"a.md": "", "sub/p.md": "[[a]]", "sub/q.md": "[[a]]"}
	d := newDesk(t, files)
	d.writer.intercept = func(_ string, run func() error) error {
		if d.files()["sub/p.md"] == "[[b]]" {
			return errors.New("the process is dead")
		}
		return run()
	}
	if _, err := d.try(Move{Path: "a", NewPath: "b"}); err == nil || !strings.Contains(err.Error(), "next write or start") {
		t.Fatal(err)
	}
	left := d.all()
	for _, o := range []Options{{}, {WriteIn: []string{"sub"}}, {Write: true, Exclude: []string{"p.md"}}} {
		if d.reopen(o).actions("") != "" || !maps.Equal(d.all(), left) {
			t.Errorf("with %+v it was settled or listed", o)
		}
	}
	d.reopen(Options{Write: true}).expect(files)
}

// The sample is what format 1 looks like on disk. It is never to be
// regenerated: every later version must pass this test as it stands.
func TestHistoryFormat1StaysReadable(t *testing.T) {
	needsUnix(t)
	sample, err := txtar.ParseFile("testdata/history-format-1.txtar")
	if err != nil {
		t.Fatal(err)
	}
	// Only its dates move, so that it has not expired.
	today := strings.NewReplacer("20270102", time.Now().UTC().AddDate(0, 0, -1).Format("20060102"))
	files := tree{}
	for _, f := range sample.Files {
		files[today.Replace(f.Name)] = today.Replace(strings.TrimSuffix(string(f.Data), "\n"))
	}
	d := openDesk(t, t.TempDir(), files, Options{Write: true})
	const want = "delete[link.md] undo[Shed.md] delete[Shed.md] move[Paint.md house/Colours.md Shed.md] edit[Shed.md] add[Paint.md]"
	if got := d.actions(""); got != want {
		t.Fatalf("history is %s", got)
	}
	for _, path := range []string{"link.md", "house/Colours.md", "Shed.md", "Paint.md"} {
		d.do(Undo{Path: path})
	}
	d.expect(tree{"Shed.md": "# Shed\n", "link.md": "-> Shed.md"})
}
