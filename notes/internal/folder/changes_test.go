package folder

import (
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
)

// A mirror follows a folder as an index does, by Changes and Scan alone.
type mirror struct {
	*Folder
	notes map[string]string
}

func newMirror(t testing.TB, f *Folder) *mirror {
	m := &mirror{f, map[string]string{}}
	m.update(t)
	return m
}

func (m *mirror) update(t testing.TB) (paths []string) {
	t.Helper()
	paths, err := m.Changes()
	must(t, err)
	for _, path := range paths {
		maps.DeleteFunc(m.notes, func(note, _ string) bool { return Under(note, path) })
		served, _ := scanned(t, m.Folder, path)
		for _, note := range served {
			if data, _, err := m.Read(note, nil); err == nil {
				m.notes[note] = string(data)
			}
		}
	}
	return paths
}

func TestChangesMissNothing(t *testing.T) {
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(from ...string) string { return from[random.IntN(len(from))] }
		dir := tree(t, "a/x.md", "a/b/x.md", "b/y.md")
		folder := func() string { return filepath.Join(dir, pick("a", "b", "a/b", "b/a", ".hidden", "../away")) }
		note := func() string { return filepath.Join(pick(dir, folder(), folder()), pick("x.md", "y.md", ".tmp")) }
		// Many steps fail, for want of a file or a folder, and change nothing.
		steps := []func() error{
			func() error { return os.WriteFile(note(), []byte{byte(random.Uint32())}, 0o644) },
			func() error { return os.WriteFile(note(), []byte{byte(random.Uint32())}, 0o644) },
			func() error { return os.MkdirAll(folder(), 0o755) },
			func() error { return os.Rename(note(), note()) },
			func() error { return os.Rename(folder(), folder()) },
			func() error { return os.RemoveAll(pick(note(), note(), folder())) },
			func() error { return os.Symlink(note(), note()) },
			func() error { return os.Symlink(folder(), filepath.Join(dir, pick("a", "b", "a/b"))) },
			func() error {
				return os.WriteFile(filepath.Join(dir, IgnoreFile), []byte(pick("", "", "", "", "b/")), 0o644)
			},
		}
		m := newMirror(t, open(t, dir, Options{}))
		for round := range 100 {
			for range 1 + random.IntN(4) {
				_ = steps[random.IntN(len(steps))]()
			}
			m.update(t)
			f, err := Open(dir, Options{NoWatch: true})
			must(t, err)
			want := newMirror(t, f).notes
			must(t, f.Close())
			if !maps.Equal(m.notes, want) {
				t.Fatalf("seed %d, round %d:\nfollowed %q\nin truth %q", seed, round, m.notes, want)
			}
		}
	}
}
