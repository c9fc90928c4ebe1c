package notes_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"notesmcp/notes"
)

// A lasting is a folder and a cache that outlive the notebooks opened on them.
type lasting struct {
	t          *testing.T
	dir, cache string
	model      *thesaurus
}

func newLasting(t *testing.T, files texts) *lasting {
	s := &lasting{t, t.TempDir(), filepath.Join(t.TempDir(), "cache"), new(thesaurus)}
	for name, text := range files {
		s.put(name, text)
	}
	return s
}

func (s *lasting) check(err error) {
	if s.t.Helper(); err != nil {
		s.t.Fatal(err)
	}
}

func (s *lasting) put(name, text string) {
	s.check(os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o666))
}

func (s *lasting) open() *notes.Notebook {
	nb, err := notes.Open(s.dir, notes.Options{CacheDir: s.cache, Embedder: s.model})
	s.check(err)
	s.t.Cleanup(func() { nb.Close() })
	return nb
}

// run embeds what a restart finds to embed, which should be want.
func (s *lasting) run(want ...string) {
	s.t.Helper()
	nb := s.open()
	s.check(errors.Join(nb.Embed(s.t.Context(), nil), nb.Close()))
	wantSent(s.t, s.model, want...)
}

func (s *lasting) cached() (name string, content []byte) {
	names, _ := filepath.Glob(filepath.Join(s.cache, "*.vectors"))
	if len(names) != 1 {
		s.t.Fatalf("the cache holds %q", names)
	}
	content, err := os.ReadFile(names[0])
	s.check(err)
	return names[0], content
}

func TestOnlyNewTextIsEmbedded(t *testing.T) {
	s := newLasting(t, texts{"a.md": "# A\none\n## B\ntwo\n## C\nthree\n"})
	s.run("A\none", "A > B\ntwo", "A > C\nthree")
	s.run()
	s.put("a.md", "---\ntags: x\n---\n# A\n\n*one*\n## B\ntwo\nmore\n## C\nthree\n")
	s.run("A > B\ntwo more")
	s.check(os.Rename(filepath.Join(s.dir, "a.md"), filepath.Join(s.dir, "b.md")))
	s.run()
	s.run()
	s.model.name = "another"
	s.run("A\none", "A > B\ntwo more", "A > C\nthree")
	s.model.name = ""
	s.run()
}

func TestEmbeddingResumes(t *testing.T) {
	s := newLasting(t, texts{"a.md": strings.Repeat("word ", 5000)})
	nb, stalled, batches := s.open(), make(chan int), 0
	s.model.fail(func(ctx context.Context, texts []string, _ bool) error {
		if batches++; batches == 2 {
			stalled <- len(texts)
			<-ctx.Done()
		}
		return ctx.Err()
	})
	go nb.Embed(t.Context(), nil) //nolint:errcheck // Close ends it
	lost := <-stalled
	s.check(nb.Close())
	kept := len(s.model.take()) - lost

	total := 0
	s.check(s.open().Embed(t.Context(), func(_, n int) { total = n }))
	if again := len(s.model.take()); kept == 0 || again != total-kept {
		t.Errorf("%d of %d were done, and then %d", kept, total, again)
	}
}

func TestServersShareTheirVectors(t *testing.T) {
	s := newLasting(t, texts{"a.md": "one", "b.md": "two"})
	early := s.open()
	_, err := early.Doctor(t.Context(), nil)
	s.check(err)
	s.run("a\none", "b\ntwo")
	s.check(early.Embed(t.Context(), nil))
	wantSent(t, s.model)
}

func TestTheCacheKeepsNothingOfNotesThatWent(t *testing.T) {
	s := newLasting(t, texts{"kept.md": "one"})
	s.run("kept\none")
	name, alone := s.cached()
	if info, err := os.Stat(name); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("%v, %v", info, err)
	}
	s.put("hidden.md", "two")
	s.put("deleted.md", "three")
	nb := s.open()
	s.check(nb.Embed(t.Context(), nil))
	s.put(".notesignore", "hidden.md")
	s.check(errors.Join(os.Remove(filepath.Join(s.dir, "deleted.md")), nb.Close()))
	if _, content := s.cached(); !bytes.Equal(content, alone) {
		t.Errorf("the cache holds %q", content)
	}
}

func TestANoteHiddenBetweenTriesIsNotSentAgain(t *testing.T) {
	s := newLasting(t, texts{"a.md": "one", "b.md": "two"})
	s.model.fail(func(context.Context, []string, bool) error {
		s.model.fail(nil)
		s.model.take()
		return errors.Join(os.WriteFile(filepath.Join(s.dir, ".notesignore"), []byte("b.md"), 0o666), &notes.EmbedError{TooLarge: true})
	})
	s.run("a\none")
}

func TestOldVectorsInUseAreNotPruned(t *testing.T) {
	s := newLasting(t, texts{"a.md": "one"})
	s.run("a\none")
	name, _ := s.cached()
	s.check(os.Chtimes(name, time.Time{}, time.Now().AddDate(-1, 0, 0)))
	s.put("b.md", "two") // so that the index is saved, which prunes
	nb := s.open()
	_, err := nb.Doctor(t.Context(), nil)
	s.check(errors.Join(err, nb.Close()))
	s.run("b\ntwo")
}

func TestADamagedCacheCostsOnlyWork(t *testing.T) {
	s := newLasting(t, texts{"a.md": "cost", "b.md": "dog"})
	s.run("a\ncost", "b\ndog")
	name, good := s.cached()
	for at := 0; at < len(good); at += 13 {
		flipped := bytes.Clone(good)
		flipped[at] ^= 0x80
		for _, bad := range [][]byte{flipped, good[:at]} {
			s.check(os.WriteFile(name, bad, 0o600))
			nb := s.open()
			s.check(errors.Join(nb.Embed(t.Context(), nil), nb.Close()))
			if _, mended := s.cached(); !bytes.Equal(mended, good) {
				t.Fatalf("damage at %d was not mended", at)
			}
		}
	}
}
