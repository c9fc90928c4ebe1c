package notes_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/fstest"
	"time"

	"pgregory.net/rapid"

	"notesmcp/notes"
)

// shelf is a folder on disk that a test edits behind a notebook's back.
type shelf struct {
	t          failer
	dir, cache string
}

func newShelf(t *testing.T) shelf {
	return shelf{t, t.TempDir(), filepath.Join(t.TempDir(), "cache")}
}

func (s shelf) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatalf("%v", err)
	}
}

func (s shelf) path(name string) string { return filepath.Join(s.dir, name) }

func (s shelf) put(name, text string) {
	s.check(os.MkdirAll(filepath.Dir(s.path(name)), 0o755))
	s.check(os.WriteFile(s.path(name), []byte(text), 0o644))
}

func (s shelf) open(noWatch bool) *notes.Notebook {
	nb, err := notes.Open(s.dir, notes.Options{CacheDir: s.cache, NoWatch: noWatch})
	s.check(err)
	return nb
}

func (s shelf) expect(nb *notes.Notebook, query, paths string) {
	s.t.Helper()
	if got := hitPaths(mustSearch(s.t, nb, notes.Query{Text: query})); got != paths {
		s.t.Fatalf("%q finds %q, want %q", query, got, paths)
	}
}

// run is a whole life of a server that is asked one thing.
func (s shelf) run(query, paths string) {
	s.t.Helper()
	nb := s.open(true)
	s.expect(nb, query, paths)
	s.check(nb.Close())
}

func (s shelf) cacheFile() string {
	names, _ := filepath.Glob(filepath.Join(s.cache, "*"))
	if len(names) != 1 {
		s.t.Fatalf("the cache holds %q, want one file", names)
	}
	return names[0]
}

func watchedAndNot(t *testing.T, test func(s shelf, nb *notes.Notebook)) {
	for _, noWatch := range []bool{false, true} {
		t.Run(fmt.Sprintf("NoWatch=%v", noWatch), func(t *testing.T) {
			s := newShelf(t)
			nb := s.open(noWatch)
			defer nb.Close()
			test(s, nb)
		})
	}
}

func TestAnEditShowsInTheNextSearch(t *testing.T) {
	watchedAndNot(t, func(s shelf, nb *notes.Notebook) {
		for round := range 1000 {
			word := fmt.Sprintf("w%04d", round) // always the same size
			if round%5 == 4 {
				s.put(".draft", word)
				s.check(os.Rename(s.path(".draft"), s.path("a.md")))
			} else {
				s.put("a.md", word)
			}
			if round%2 == 0 {
				s.check(os.Chtimes(s.path("a.md"), time.Time{}, time.Unix(1e9, 0)))
			}
			s.expect(nb, word, "a.md")
		}
		s.expect(nb, "w0998", "")
	})
}

func TestMovedHiddenAndLostFolders(t *testing.T) {
	watchedAndNot(t, func(s shelf, nb *notes.Notebook) {
		s.put("old/deep/a.md", "pebble")
		s.expect(nb, "pebble", "old/deep/a.md")
		s.check(os.Rename(s.path("old"), s.path("new")))
		s.expect(nb, "pebble", "new/deep/a.md")
		s.put(".notesignore", "new\n")
		if found := mustSearch(s.t, nb, notes.Query{Text: "pebbel"}); len(found.Hits) > 0 || strings.Contains(found.Notice, "pebble") {
			s.t.Fatalf("a hidden note shows: %+v", found)
		}
		s.check(os.Remove(s.path(".notesignore")))
		if runtime.GOOS == "windows" {
			return // an open folder cannot be renamed
		}
		s.check(os.Rename(s.dir, s.dir+"-away"))
		if _, err := nb.Search(context.Background(), notes.Query{Text: "pebble"}); !errors.Is(err, notes.ErrUnavailable) {
			s.t.Fatalf("with the folder gone: %v", err)
		}
		s.check(os.Rename(s.dir+"-away", s.dir))
		s.expect(nb, "pebble", "new/deep/a.md")
	})
}

func TestWatchReportsChanges(t *testing.T) {
	watchedAndNot(t, func(s shelf, nb *notes.Notebook) {
		s.put("a.md", "one")
		s.expect(nb, "one", "a.md")
		ctx, stop := context.WithCancel(context.Background())
		defer stop()
		reports := make(chan notes.Changes, 8)
		go nb.Watch(ctx, func(c notes.Changes) { reports <- c })
		next := func(want notes.Changes) {
			if got := <-reports; !reflect.DeepEqual(got, want) {
				s.t.Fatalf("heard %+v, want %+v", got, want)
			}
		}
		next(notes.Changes{})
		s.put(".draft", "two")
		s.check(os.Rename(s.path(".draft"), s.path("a.md")))
		next(notes.Changes{Updated: []string{"a.md"}})
		s.check(os.Remove(s.path("a.md")))
		next(notes.Changes{Updated: []string{"a.md"}, ListChanged: true})
	})
}

func TestTheCacheIsPrivateAndForgets(t *testing.T) {
	s := newShelf(t)
	s.put("a.md", "pebble")
	s.put("b.md", "hunter2")
	s.check(s.open(false).Close())
	if _, err := os.Stat(s.cache); err == nil {
		t.Fatal("a notebook that was never used wrote a cache")
	}
	s.run("hunter2", "b.md")
	for _, name := range []string{s.cache, s.cacheFile()} {
		if info, err := os.Stat(name); err != nil || info.Mode()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s is not private: %v, %v", name, info, err)
		}
	}
	s.put(".notesignore", "b.md")
	s.run("hunter2", "")
	if data, _ := os.ReadFile(s.cacheFile()); bytes.Contains(data, []byte("hunter2")) || !bytes.Contains(data, []byte("pebble")) {
		t.Error("the cache should hold what is served, and only that")
	}
}

// settled fills a shelf with notes that are old enough to be trusted from the
// cache, and returns the cache file.
func settled(t *testing.T) (shelf, []byte) {
	s := newShelf(t)
	s.put("a.md", "pebble beach")
	s.put("b.md", "[[a]] rock")
	time.Sleep(100 * time.Millisecond)
	s.run("pebble", "a.md")
	data, err := os.ReadFile(s.cacheFile())
	s.check(err)
	return s, data
}

func TestADamagedCacheCostsOnlyARebuild(t *testing.T) {
	s, good := settled(t)
	for at := range good {
		flipped := bytes.Clone(good)
		flipped[at] ^= 1 << (at % 8)
		for _, bad := range [][]byte{flipped, good[:at]} {
			s.check(os.WriteFile(s.cacheFile(), bad, 0o600))
			s.run("pebble beach rock", "a.md b.md")
		}
	}
}

func TestACacheThatRotsWhileOpen(t *testing.T) {
	s, good := settled(t)
	for _, bad := range [][]byte{nil, make([]byte, len(good))} {
		nb := s.open(false)
		s.expect(nb, "rock", "b.md")
		s.check(os.WriteFile(s.cacheFile(), bad, 0o600))
		s.expect(nb, "pebble", "a.md")
		s.check(nb.Close())
	}
}

func TestACacheThatCannotBeWritten(t *testing.T) {
	s := newShelf(t)
	s.put("a.md", "pebble")
	s.check(os.WriteFile(s.cache, nil, 0o400))
	s.run("pebble", "a.md")
}

func TestServersShareACache(t *testing.T) {
	s := newShelf(t)
	s.put("a.md", "pebble")
	var servers sync.WaitGroup
	for i := range 8 {
		servers.Go(func() {
			for round := range 10 {
				name := fmt.Sprintf("s%dr%d", i, round)
				s.put(name+".md", name+"x")
				s.run(name+"x", name+".md")
			}
		})
	}
	servers.Wait()
	s.run("pebble", "a.md")
	s.cacheFile()
}

func TestAnyHistoryGivesTheResultsOfAFreshIndex(t *testing.T) {
	vocabulary := strings.Fields("the die und les shed sheds built building Haus Häuser Hausboot résumé resume INV-204 204 图书馆 C# #tag [[a]] \n\n")
	phrase := func(t *rapid.T, most int) string {
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom(vocabulary), 1, most).Draw(t, "words"), " ")
	}
	names := rapid.SampledFrom([]string{"a.md", "b.md", "c.md", "x/a.md", "x/shed.md", "x/y/d.md", "x-y.md"})
	base := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		dir, err := os.MkdirTemp(base, "")
		s := shelf{t, filepath.Join(dir, "notes"), filepath.Join(dir, "cache")}
		s.check(errors.Join(err, os.Mkdir(s.dir, 0o755)))
		s.put("big.md", strings.Repeat("filler words of a long note ", 200)) // keeps a segment unmerged
		nb := s.open(false)
		defer func() { nb.Close() }()
		t.Repeat(map[string]func(*rapid.T){
			"write":  func(t *rapid.T) { s.put(names.Draw(t, "name"), phrase(t, 12)) },
			"titled": func(t *rapid.T) { s.put(names.Draw(t, "name"), "# "+phrase(t, 2)+"\n\n"+phrase(t, 30)) },
			"delete": func(t *rapid.T) { s.check(os.RemoveAll(s.path(names.Draw(t, "name")))) },
			"move":   func(t *rapid.T) { _ = os.Rename(s.path("x"), s.path(rapid.StringMatching("[pq]").Draw(t, "to"))) },
			"hide":   func(t *rapid.T) { s.put(".notesignore", names.Draw(t, "name")) },
			"restart": func(t *rapid.T) {
				s.check(nb.Close())
				nb = s.open(rapid.Bool().Draw(t, "no watch"))
			},
			"": func(t *rapid.T) {
				fresh, err := notes.Open(s.dir, notes.Options{NoWatch: true})
				s.check(err)
				defer fresh.Close()
				query := phrase(t, 3) + rapid.SampledFrom([]string{"", " biulding", ` "the shed"`}).Draw(t, "more")
				for _, match := range []notes.Match{notes.Best, notes.All} {
					q := notes.Query{Text: query, Match: match}
					if got, want := mustSearch(t, nb, q), mustSearch(t, fresh, q); !reflect.DeepEqual(got, want) {
						t.Fatalf("%+v gives\n%+v\nbut a fresh index\n%+v", q, got, want)
					}
				}
			},
		})
	})
}

func TestANoteThatIsBeingEditedIsNeverMissing(t *testing.T) {
	watchedAndNot(t, func(s shelf, nb *notes.Notebook) {
		s.put("a.md", "first")
		edits, stop := context.WithCancel(context.Background())
		var readers sync.WaitGroup
		var misses atomic.Int64
		for range 8 {
			readers.Go(func() {
				for edits.Err() == nil {
					if list, err := nb.List(context.Background(), notes.ListQuery{}); err != nil || list.Total != 1 {
						misses.Add(1)
					}
				}
			})
		}
		for round := range 1000 {
			s.put("a.md", fmt.Sprint("round ", round))
		}
		stop()
		readers.Wait()
		if n := misses.Load(); n > 0 {
			s.t.Fatalf("%d listings lacked the note", n)
		}
	})
}

// crowded has run out of descriptors for as long as full is set.
type crowded struct {
	fs.FS
	full *atomic.Bool
}

func (c crowded) Open(name string) (fs.File, error) {
	if name == "a.md" && c.full.Load() {
		return nil, syscall.EMFILE
	}
	return c.FS.Open(name)
}

func TestANoteIsReadAgainAfterAFailureThatPasses(t *testing.T) {
	full := new(atomic.Bool)
	full.Store(true)
	nb, err := notes.OpenFS(crowded{fstest.MapFS{"a.md": {Data: []byte("pebble")}}, full}, notes.Options{})
	s := shelf{t: t}
	s.check(err)
	defer nb.Close()
	s.expect(nb, "pebble", "")
	full.Store(false)
	s.expect(nb, "pebble", "a.md")
}

func TestOnlyOurOwnOldCacheFilesArePruned(t *testing.T) {
	s := newShelf(t)
	s.check(os.MkdirAll(s.cache, 0o700))
	ours := "notes-" + strings.Repeat("0", 24)
	kept := map[string]bool{ours + ".index": false, ours + ".index.X.part": false, "notes-mine.index": true, "download.part": true}
	for name := range kept {
		s.check(os.WriteFile(filepath.Join(s.cache, name), nil, 0o600))
		s.check(os.Chtimes(filepath.Join(s.cache, name), time.Time{}, time.Now().AddDate(-1, 0, 0)))
	}
	s.put("a.md", "pebble")
	s.run("pebble", "a.md")
	for name, want := range kept {
		if _, err := os.Stat(filepath.Join(s.cache, name)); (err == nil) != want {
			t.Errorf("%s: kept should be %v, but: %v", name, want, err)
		}
	}
}
