package notes

import (
	"context"
	"io/fs"
	"log/slog"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"notesmcp/notes/internal/folder"
	"notesmcp/notes/internal/index"
)

// Options configure a [Notebook]. The zero value reads, and keeps no cache.
type Options struct {
	Exclude  []string     // gitignore patterns that hide more
	CacheDir string       // where the index is kept between runs; none if empty
	Write    bool         // allow changes anywhere in the folder
	WriteIn  []string     // allow them in these subfolders only
	Create   bool         // a missing folder is empty, and the first write makes it
	NoWatch  bool         // find changes by comparing sizes and times, even where a watcher is exact
	Logger   *slog.Logger // for failures that no call reports; none if nil
	Embedder Embedder     // to find by meaning too; it is given the text of every note that is served
}

// A Notebook is an open folder of notes. It is safe for concurrent use.
type Notebook struct {
	folder  *folder.Folder
	options Options
	opened  time.Time

	life  context.Context // ends with Close
	close context.CancelFunc

	turn        gate // held by whoever brings the index up to date
	starter     *time.Timer
	refresher   refresher // belongs to the holder of turn
	begun       atomic.Uint64
	index       atomic.Pointer[index.Index]
	done, total atomic.Int64 // notes read and to read, in the refresh under way

	// This work keeps a core busy and takes memory in proportion to a note: more of it
	// at once would end no sooner, and dozens of calls on a large note would take gigabytes.
	loading  gate // reading and parsing one note
	scanning gate // a literal search, which uses every core

	cache   cache
	writer  writer
	meaning *meaning // nil without an Embedder

	mu       sync.Mutex
	skips    map[string]string // path to reason
	retries  []string          // skips whose cause may pass
	watchers map[*watcher]bool
}

// Open opens the folder dir. It returns at once, and indexes in the background.
func Open(dir string, o Options) (*Notebook, error) {
	f, err := folder.Open(dir, folder.Options{Exclude: o.Exclude, Create: o.Create, NoWatch: o.NoWatch})
	if err != nil {
		return nil, explain(err)
	}
	nb := newNotebook(f, o)
	if err := nb.startWriting(); err != nil {
		f.Close()
		return nil, err
	}
	nb.start()
	return nb, nil
}

// OpenFS opens the notes in fsys, for reading only and with no cache.
func OpenFS(fsys fs.FS, o Options) (*Notebook, error) {
	f, err := folder.OpenFS(fsys, o.Exclude)
	if err != nil {
		return nil, explain(err)
	}
	o.CacheDir, o.Write, o.WriteIn = "", false, nil
	nb := newNotebook(f, o)
	nb.start()
	return nb, nil
}

func newNotebook(f *folder.Folder, o Options) *Notebook {
	if o.Logger == nil {
		o.Logger = slog.New(slog.DiscardHandler)
	}
	nb := &Notebook{
		folder: f, options: o, opened: time.Now(), turn: make(gate, 1),
		loading: make(gate, max(4, runtime.GOMAXPROCS(0))), scanning: make(gate, 2),
		skips: map[string]string{}, watchers: map[*watcher]bool{},
	}
	nb.life, nb.close = context.WithCancel(context.Background())
	nb.index.Store(new(index.Index))
	return nb
}

// start has the first refresh begin shortly, unless a call comes sooner. It takes
// every processor, which would hold up a server's handshake. If it fails, the
// first call meets the same failure and reports it.
func (nb *Notebook) start() {
	nb.meaning = startMeaning(nb)
	nb.starter = time.AfterFunc(20*time.Millisecond, func() {
		_ = nb.withTurn(nb.life, func() {
			if nb.begun.Load() > 0 || nb.life.Err() != nil {
				return
			}
			if paths, err := nb.changes(); err == nil {
				_ = nb.refresh(paths)
			}
		})
	})
}

// Close stops the work in the background, saves the index if it was used, and
// releases the folder. Later calls fail with [ErrUnavailable].
func (nb *Notebook) Close() error {
	nb.starter.Stop()
	nb.closeMeaning()
	nb.close()
	defer nb.writer.pause()()
	nb.turn <- struct{}{}
	defer nb.turn.leave()
	nb.closeCache()
	return nb.folder.Close()
}
