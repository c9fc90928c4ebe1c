package folder

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"notesmcp/notes/internal/fold"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, dir, name, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
	must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
}

// tree makes a folder in which each named file holds its own name.
func tree(t testing.TB, names ...string) string {
	dir := filepath.Join(t.TempDir(), "notes")
	must(t, os.Mkdir(dir, 0o755))
	for _, name := range names {
		write(t, dir, name, name)
	}
	return dir
}

func open(t testing.TB, dir string, o Options) *Folder {
	t.Helper()
	f, err := Open(dir, o)
	must(t, err)
	t.Cleanup(func() { f.Close() })
	return f
}

func scanned(t testing.TB, f *Folder, path string) (served, skipped []string) {
	t.Helper()
	files, skips, err := f.Scan(context.Background(), path)
	must(t, err)
	for _, file := range files {
		served = append(served, file.Path)
	}
	for _, skip := range skips {
		skipped = append(skipped, skip.Path)
	}
	return served, skipped
}

// wantServed checks that every way into f agrees on which paths are served.
func wantServed(t *testing.T, f *Folder, served, refused []string) {
	t.Helper()
	if got, _ := scanned(t, f, "."); !slices.Equal(got, slices.Sorted(slices.Values(served))) {
		t.Errorf("Scan = %q, want %q", got, served)
	}
	for _, path := range slices.Concat(served, refused) {
		var want error
		if slices.Contains(refused, path) {
			want = ErrNotServed
		}
		_, _, readErr := f.Read(path, nil)
		_, findErr := f.Find(path)
		_, _, locateErr := f.Locate(path)
		if !errors.Is(readErr, want) || !errors.Is(findErr, want) || !errors.Is(locateErr, want) {
			t.Errorf("%q: Read, Find, Locate = %v, %v, %v; want %v", path, readErr, findErr, locateErr, want)
		}
		if got, _ := scanned(t, f, path); slices.Contains(got, path) != (want == nil) {
			t.Errorf("Scan(%q) = %q", path, got)
		}
	}
}

func TestWhatIsServed(t *testing.T) {
	served := []string{"a.md", "a/b.MD", "a-b.markdown", "a b.md", "c.mdx", "🌱.md", "my secrets.md", "secretsauce.md", "x.md/in.md"}
	hidden := []string{
		".hidden.md", ".GIT/x.md", "a/.obsidian/x.md", "Node_Modules/x.md", "a/__pycache__/x.md", "plain.txt",
		"Secrets.md", "a/secrets.old.md", "SECRETS/x.md", "c/ſecrets.md", "\u200c.git/x.md",
	}
	dir := tree(t, slices.Concat(served, hidden, []string{"../outside.md"})...)
	refused := append(hidden, "../outside.md", "../missing.md", ".missing.md", "a/../.GIT/x.md", filepath.Join(dir, "a.md"), "", "a\x00.md")
	wantServed(t, open(t, dir, Options{}), served, refused)

	fromFS, err := OpenFS(os.DirFS(dir), nil)
	must(t, err)
	wantServed(t, fromFS, served, refused)
}

func TestWindowsAliases(t *testing.T) {
	for name, want := range map[string]bool{
		"x.md.": true, "x.md:s": true, "x.md ": true, "secrets./x.md": true, `a\.git\x.md`: true, "a.b/x y.md": false,
	} {
		if windowsAlias(name) != want {
			t.Errorf("windowsAlias(%q) = %v", name, !want)
		}
	}
}

func TestSizeLimit(t *testing.T) {
	dir := tree(t, "fits.md", "over.md")
	must(t, os.Truncate(filepath.Join(dir, "fits.md"), MaxSize))
	must(t, os.Truncate(filepath.Join(dir, "over.md"), MaxSize+1))
	f := open(t, dir, Options{})
	if served, skipped := scanned(t, f, "."); !slices.Equal(served, []string{"fits.md"}) || !slices.Equal(skipped, []string{"over.md"}) {
		t.Errorf("served %q, skipped %q", served, skipped)
	}
	if data, _, err := f.Read("fits.md", nil); err != nil || len(data) != MaxSize {
		t.Errorf("read %d bytes, %v", len(data), err)
	}
	if _, _, err := f.Read("over.md", nil); !errors.Is(err, ErrTooLarge) {
		t.Errorf("err = %v", err)
	}
}

func TestReadOutlastsAStaleSize(t *testing.T) {
	for _, size := range []int64{0, 3, 10, 50} {
		data, _, err := readAll(strings.NewReader("0123456789"), status{File: File{Size: size}, regular: true}, make([]byte, size))
		if err != nil || string(data) != "0123456789" {
			t.Errorf("size %d: %q, %v", size, data, err)
		}
	}
}

func TestOpenNamesWhatIsWrong(t *testing.T) {
	dir := tree(t, "a.md")
	for name, want := range map[string]string{"missing": "missing: the notes folder is unavailable: it does not exist", "a.md": "not a folder"} {
		if _, err := Open(filepath.Join(dir, name), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Open(%s) = %v, want %q", name, err, want)
		}
	}
	if _, err := Open(dir, Options{Exclude: []string{"[a"}}); err == nil || !strings.Contains(err.Error(), `"[a"`) {
		t.Errorf("a malformed exclusion gave %v", err)
	}
}

func TestCreateWaitsForTheFirstWrite(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "deep", "notes")
	m := newMirror(t, open(t, dir, Options{Create: true}))
	if _, _, err := m.Read("a.md", nil); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("Read = %v", err)
	}
	if name, target, err := m.Locate("new/a.md"); name != "new/a.md" || target != name || err != nil {
		t.Errorf("Locate = %q, %q, %v", name, target, err)
	}
	if _, err := os.Stat(filepath.Dir(dir)); err == nil || m.Exists() {
		t.Fatal("reading made the folder")
	}
	root, err := m.Root()
	must(t, err)
	must(t, root.WriteFile("a.md", []byte("new"), 0o600))
	if m.update(t); m.notes["a.md"] != "new" || !m.Exists() {
		t.Errorf("notes = %q", m.notes)
	}
}

func TestKey(t *testing.T) {
	dir := tree(t)
	key := open(t, dir, Options{}).Key()
	if open(t, dir+"/../notes", Options{}).Key() != key {
		t.Error("one folder has two keys")
	}
	if open(t, dir, Options{Exclude: []string{"a"}}).Key() == key || open(t, tree(t), Options{}).Key() == key {
		t.Error("different notes share a key")
	}
}

// A foldingFS ignores case and Unicode form, as a Mac's disk does.
type foldingFS struct{ files fstest.MapFS }

func (f foldingFS) Open(name string) (fs.File, error) {
	for spelled := range f.files {
		if fold.String(spelled) == fold.String(name) {
			name = spelled
		}
	}
	return f.files.Open(name)
}

func TestFindGivesTheDisksSpelling(t *testing.T) {
	f, err := OpenFS(foldingFS{fstest.MapFS{"Work": {Mode: fs.ModeDir}, "Work/Cafe\u0301.md": {}}}, nil)
	must(t, err)
	if got, err := f.Find("work/CAFÉ.md"); got != "Work/Cafe\u0301.md" || err != nil {
		t.Errorf("Find = %q, %v", got, err)
	}
}

func TestSurvey(t *testing.T) {
	dir := tree(t, "a.md", "drafts/b.md", "secrets.md", "map.png")
	write(t, dir, IgnoreFile, "drafts/\n*.png\nprivat\n")
	survey, err := open(t, dir, Options{Exclude: []string{"tmp"}, NoWatch: true}).Survey()
	must(t, err)
	if want := []Skip{{"drafts", ".notesignore has drafts/"}, {"secrets.md", "it is named secrets"}}; !slices.Equal(survey.Hidden, want) {
		t.Errorf("Hidden = %q", survey.Hidden)
	}
	if !slices.Equal(survey.UnusedPatterns, []string{"privat", "tmp"}) || !strings.Contains(survey.Freshness, "compared") {
		t.Errorf("survey = %+v", survey)
	}
}
