package notes_test

import (
	"io/fs"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"testing/synctest"

	"notesmcp/notes"
)

// A heldFS counts the opens of a.md once it is holding, and keeps them waiting.
type heldFS struct {
	fstest.MapFS
	holding atomic.Bool
	held    atomic.Int32
	release chan struct{}
}

func (h *heldFS) Open(name string) (fs.File, error) {
	if name == "a.md" && h.holding.Load() {
		h.held.Add(1)
		<-h.release
	}
	return h.MapFS.Open(name)
}

// Each call holds the note several times over, and the note may have 10 MB.
func TestOnlySomeCallsHoldANoteAtOnce(t *testing.T) {
	for name, call := range map[string]func(*testing.T, *notes.Notebook) error{
		"outline": func(t *testing.T, nb *notes.Notebook) error {
			_, err := nb.Outline(t.Context(), "a.md", "")
			return err
		},
		"literal search": func(t *testing.T, nb *notes.Notebook) error {
			_, err := nb.Search(t.Context(), notes.Query{Text: "shed", Match: notes.Literal})
			return err
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			fsys := &heldFS{MapFS: fstest.MapFS{"a.md": {Data: []byte("# The shed")}}, release: make(chan struct{})}
			nb, err := notes.OpenFS(fsys, notes.Options{})
			if err != nil {
				t.Fatal(err)
			}
			defer nb.Close()
			synctest.Wait() // for the index
			fsys.holding.Store(true)
			most := max(4, runtime.GOMAXPROCS(0))
			var calls sync.WaitGroup
			for range 3 * most {
				calls.Go(func() {
					if err := call(t, nb); err != nil {
						t.Error(err)
					}
				})
			}
			synctest.Wait()
			if held := int(fsys.held.Load()); held < 1 || held > most {
				t.Errorf("%s: %d calls read the note at once, want 1 to %d", name, held, most)
			}
			close(fsys.release)
			calls.Wait()
		})
	}
}
