package folder

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
)

// ErrUnavailable means that nothing can be served: the folder is gone, or what
// it hides is not known.
var ErrUnavailable = errors.New("the notes folder is unavailable")

// Options configure [Open].
type Options struct {
	Exclude []string // gitignore patterns that hide more
	Create  bool     // a missing folder is empty until the first write makes it
	NoWatch bool     // always compare, as systems without inotify do
}

// A Folder is a folder of notes. It is safe for concurrent use.
type Folder struct {
	dir     string // absolute; "" for an fs.FS
	key     string
	create  bool
	exclude patterns
	watcher *watcher // nil if there is none

	view atomic.Pointer[view]

	mu       sync.Mutex // guards the rest, and the replacing of view
	reported *view      // the view that Changes last spoke of
	closed   bool
}

// A view is the folder's directory and rule at one moment. It never changes.
type view struct {
	fsys   fs.FS      // nil while the folder has yet to be made
	dir    *directory // nil then too, and for an fs.FS
	rule   rule
	ignore []byte // the .notesignore that rule was made from
}

// A directory is an open folder on disk. One that has been replaced is left
// for the garbage collector to close, since a read may still be using it.
type directory struct {
	path string
	root *os.Root
	file *os.File // the same directory, for system calls that os.Root lacks
	info fs.FileInfo
}

// Open opens the folder dir.
func Open(dir string, o Options) (*Folder, error) {
	if dir == "" {
		return nil, fmt.Errorf("%w: its name is empty", ErrUnavailable)
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	f := &Folder{dir: dir, create: o.Create}
	if err := f.start(&view{}, o.Exclude); err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	if real, err := filepath.EvalSymlinks(dir); err == nil {
		dir = real
	}
	f.key = strings.Join(append([]string{dir}, o.Exclude...), "\x00")
	if !o.NoWatch {
		f.watcher = newWatcher()
	}
	return f, nil
}

// OpenFS opens the notes in fsys for reading. Symbolic links in it are not
// followed, since nothing would keep them inside.
func OpenFS(fsys fs.FS, exclude []string) (*Folder, error) {
	f := &Folder{}
	if err := f.start(&view{fsys: fsys}, exclude); err != nil {
		return nil, err
	}
	return f, nil
}

func (f *Folder) start(first *view, exclude []string) (err error) {
	if f.exclude, err = parsePatterns(exclude); err != nil {
		return fmt.Errorf("exclusions: %w", err)
	}
	first.rule.exclude = f.exclude
	f.view.Store(first)
	return f.Refresh()
}

// Close releases the folder and its watcher.
func (f *Folder) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return nil
	}
	f.closed = true
	f.watcher.close()
	if dir := f.view.Load().dir; dir != nil {
		return errors.Join(dir.file.Close(), dir.root.Close())
	}
	return nil
}

// Key identifies the real folder and its exclusions, to name a cache by. It is
// empty for an fs.FS.
func (f *Folder) Key() string { return f.key }

// Exists reports whether the folder is there. Only one opened with Create can
// be served without.
func (f *Folder) Exists() bool { return f.Refresh() == nil && f.view.Load().fsys != nil }

// Root returns the open folder for writing, with no rule applied: see Locate.
// It first makes a folder that was opened with Create. The caller must not
// close it.
func (f *Folder) Root() (*os.Root, error) {
	if f.dir == "" {
		return nil, errors.New("notes in an fs.FS cannot be written")
	}
	if f.create {
		if err := os.MkdirAll(f.dir, 0o700); err != nil {
			return nil, fmt.Errorf("%w: it cannot be made: %w", ErrUnavailable, bare(err))
		}
	}
	if err := f.Refresh(); err != nil {
		return nil, err
	}
	dir := f.view.Load().dir
	if dir == nil {
		return nil, fmt.Errorf("%w: it was deleted", ErrUnavailable)
	}
	return dir.root, nil
}

// Refresh makes later calls see the directory that now has the folder's name,
// and its present .notesignore. After an error nothing may be served.
func (f *Folder) Refresh() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.refresh()
}

func (f *Folder) refresh() error {
	next, err := f.look(f.view.Load())
	if err != nil {
		f.reported = nil
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	f.view.Store(next)
	return nil
}

// look returns the present view, which is old itself if nothing differs.
func (f *Folder) look(old *view) (*view, error) {
	if f.closed {
		return nil, errors.New("it has been closed")
	}
	next := *old
	if f.dir != "" {
		dir, err := f.reopen(old.dir)
		if err != nil {
			return nil, err
		}
		if dir != old.dir {
			next.dir, next.fsys = dir, nil
			if dir != nil {
				next.fsys = dir.root.FS()
			}
		}
	}
	var err error
	if next.ignore, err = next.readIgnoreFile(); err != nil {
		return nil, fmt.Errorf("%s cannot be read (%s), so nothing is served", IgnoreFile, Reason(err))
	}
	if next.dir == old.dir && bytes.Equal(next.ignore, old.ignore) {
		return old, nil
	}
	if next.rule.ignore, err = parseIgnoreFile(next.ignore); err != nil {
		return nil, fmt.Errorf("%s: %w; nothing is served until it is mended", IgnoreFile, err)
	}
	return &next, nil
}

// reopen returns the directory that has the folder's name: old if it still
// does, and nil if the folder has yet to be made.
func (f *Folder) reopen(old *directory) (*directory, error) {
	info, err := os.Stat(f.dir)
	switch {
	case errors.Is(err, fs.ErrNotExist) && f.create:
		return nil, nil
	case errors.Is(err, fs.ErrNotExist) && old != nil:
		return nil, errors.New("it was moved or deleted, or its drive is unplugged")
	case errors.Is(err, fs.ErrNotExist):
		return nil, errors.New("it does not exist")
	case err != nil:
		return nil, bare(err)
	case !info.IsDir():
		return nil, errors.New("it is a file, not a folder")
	case old != nil && os.SameFile(info, old.info):
		return old, nil
	case old != nil && !sameDevice(info, old.info):
		// A drive that goes away leaves its empty mount point behind.
		if entries, _ := os.ReadDir(f.dir); len(entries) == 0 {
			return nil, errors.New("its drive is unplugged")
		}
	}
	dir := &directory{path: f.dir}
	if dir.root, err = os.OpenRoot(f.dir); err != nil {
		return nil, bare(err)
	}
	if dir.file, err = dir.root.Open("."); err == nil {
		dir.info, err = dir.file.Stat()
	}
	if err != nil {
		dir.root.Close()
		return nil, bare(err)
	}
	return dir, nil
}

// Changes refreshes the folder and returns the paths, of files or folders,
// that must be scanned again. They are sorted, and none lies under another.
// Every change finished before the call is covered. Changes and Scan are for
// one caller, who must scan each path before calling Changes again.
func (f *Folder) Changes() ([]string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.refresh(); err != nil {
		return nil, err
	}
	v := f.view.Load()
	paths, exact := f.watcher.drain(v)
	if v != f.reported || !exact {
		f.reported = v
		return []string{"."}, nil
	}
	return paths, nil
}

// Wake returns a channel that receives when Changes may have news. While it
// returns nil, changes can be found only by polling; so ask anew for each wait.
func (f *Folder) Wake() <-chan struct{} { return f.watcher.wakeups() }

// bare strips from err the name of the file, which may be an absolute path.
func bare(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// Reason says why a file could not be read, without naming it.
func Reason(err error) string { return bare(err).Error() }
