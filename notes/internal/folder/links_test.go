//go:build linux || darwin

package folder

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
)

func symlinks(t *testing.T, dir string, targets map[string]string) {
	for name, target := range targets {
		must(t, os.Symlink(target, filepath.Join(dir, name)))
	}
}

func TestALinkCountsAsItsTarget(t *testing.T) {
	dir := tree(t, "a/n.md", "a/only.md", "b/m.md", ".hidden/h.md", "secrets.md", "key.txt", "../out/o.md")
	write(t, dir, IgnoreFile, "/a/only.md\n")
	symlinks(t, dir, map[string]string{
		"relative.md": "a/n.md", "absolute.md": filepath.Join(dir, "a/n.md"), "chain.md": "relative.md",
		"a/to-b": "../b", "b/to-a": "../a", "a/up": "..", ".dot.md": "a/n.md",
		"to-hidden.md": ".hidden/h.md", "to-secrets.md": "secrets.md", "to-text.md": "key.txt", "to-excluded.md": "a/only.md",
		"to-outside.md": "../out/o.md", "dangling.md": "missing.md", "loop.md": "loop.md", "out": "../out", "hid": ".hidden",
	})
	f := open(t, dir, Options{})
	wantServed(t, f,
		[]string{"a/n.md", "b/m.md", "relative.md", "absolute.md", "chain.md", "a/to-b/m.md", "b/to-a/n.md"},
		[]string{
			".dot.md", "to-hidden.md", "to-secrets.md", "to-text.md", "to-excluded.md", "to-outside.md", "dangling.md", "loop.md",
			"out/o.md", "out/missing.md", "hid/h.md", "hid/missing.md", "b/to-a/only.md", "a/up/b/m.md", "a/to-b/to-a/n.md",
		})
	if _, skipped := scanned(t, f, "."); !slices.Contains(skipped, "dangling.md") || !slices.Contains(skipped, "loop.md") {
		t.Errorf("skipped = %q", skipped)
	}
	for path, want := range map[string][2]string{
		"chain.md":          {"chain.md", "a/n.md"},
		"a/to-b/new/new.md": {"b/new/new.md", "b/new/new.md"},
	} {
		if name, target, err := f.Locate(path); [2]string{name, target} != want || err != nil {
			t.Errorf("Locate(%q) = %q, %q, %v", path, name, target, err)
		}
	}

	fromFS, err := OpenFS(os.DirFS(dir), nil)
	must(t, err)
	wantServed(t, fromFS, []string{"a/n.md", "b/m.md"}, []string{"to-outside.md", "out/o.md"})
}

func TestOddFilesAreSkipped(t *testing.T) {
	dir := tree(t, "good.md", "folder.md/in.md")
	must(t, syscall.Mkfifo(filepath.Join(dir, "fifo.md"), 0o644))
	symlinks(t, dir, map[string]string{"to-fifo.md": "fifo.md"})
	want := []string{"fifo.md", "folder.md", "to-fifo.md"}
	if os.WriteFile(filepath.Join(dir, "z\xe9.md"), nil, 0o644) == nil {
		want = append(want, "z\xe9.md")
	}
	fromFS, err := OpenFS(os.DirFS(dir), nil)
	must(t, err)
	for _, f := range []*Folder{open(t, dir, Options{}), fromFS} {
		if served, skipped := scanned(t, f, "."); len(served) != 2 || !slices.Equal(skipped, want) {
			t.Errorf("served %q, skipped %q", served, skipped)
		}
		for _, path := range want {
			if _, _, err := f.Read(path, nil); !errors.Is(err, ErrNotRegular) && !errors.Is(err, ErrNotServed) {
				t.Errorf("Read(%q) = %v", path, err)
			}
		}
	}
}

func TestAnIgnoreFileThatCannotBeRead(t *testing.T) {
	dangling, fifo := tree(t), tree(t)
	symlinks(t, dangling, map[string]string{IgnoreFile: "missing"})
	must(t, syscall.Mkfifo(filepath.Join(fifo, IgnoreFile), 0o644))
	for _, dir := range []string{dangling, fifo} {
		if _, err := Open(dir, Options{}); !errors.Is(err, ErrUnavailable) {
			t.Errorf("Open = %v", err)
		}
	}
}

func TestPermissionIsDeniedAndRestored(t *testing.T) {
	if os.Getuid() == 0 {
		t.Skip("root may read anything")
	}
	dir := tree(t, "a.md", "shut/b.md")
	must(t, os.Chmod(filepath.Join(dir, "a.md"), 0))
	must(t, os.Chmod(filepath.Join(dir, "shut"), 0))
	m := newMirror(t, open(t, dir, Options{}))
	if _, skipped := scanned(t, m.Folder, "."); len(m.notes) != 0 || !slices.Equal(skipped, []string{"shut"}) {
		t.Errorf("read %q, skipped %q", m.notes, skipped)
	}
	must(t, os.Chmod(filepath.Join(dir, "a.md"), 0o644))
	must(t, os.Chmod(filepath.Join(dir, "shut"), 0o755))
	if m.update(t); len(m.notes) != 2 {
		t.Errorf("notes = %q", m.notes)
	}
}

func TestAnEditThroughAnotherName(t *testing.T) {
	dir := tree(t, "a/target.md", "late.md", "../outside.md")
	symlinks(t, dir, map[string]string{"soft.md": "a/target.md", "b": "a"})
	must(t, os.Link(filepath.Join(dir, "../outside.md"), filepath.Join(dir, "hard.md")))
	m := newMirror(t, open(t, dir, Options{}))
	must(t, os.Link(filepath.Join(dir, "late.md"), filepath.Join(dir, "twin.md")))
	for _, c := range [][2]string{{"twin.md", "late.md"}, {"a/target.md", "soft.md"}, {"soft.md", "b/target.md"}, {"../outside.md", "hard.md"}} {
		write(t, dir, c[0], "written to "+c[0])
		if m.update(t); m.notes[c[1]] != "written to "+c[0] {
			t.Errorf("after a write to %s, %s holds %q", c[0], c[1], m.notes[c[1]])
		}
	}
}

func TestTheFolderVanishesAndIsReplaced(t *testing.T) {
	dir := tree(t, "old.md")
	m := newMirror(t, open(t, dir, Options{}))
	for _, remove := range []func() error{
		func() error { return os.Rename(dir, dir+"-moved") },
		func() error { return os.RemoveAll(dir) },
	} {
		must(t, remove())
		if _, err := m.Changes(); !errors.Is(err, ErrUnavailable) {
			t.Errorf("Changes = %v", err)
		}
		for _, text := range []string{"first", "second"} {
			write(t, dir, "new.md", text)
			if m.update(t); len(m.notes) != 1 || m.notes["new.md"] != text {
				t.Errorf("notes = %q", m.notes)
			}
		}
	}
}
