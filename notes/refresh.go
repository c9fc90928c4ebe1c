package notes

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"notesmcp/notes/internal/folder"
	"notesmcp/notes/internal/index"
)

// refresher is the state of keeping the index true to the files.
type refresher struct {
	completed uint64 // the number, from Notebook.begun, of the last refresh that succeeded
	whole     bool   // the index took in all that the folder has reported
}

// changes returns the paths to look at again.
func (nb *Notebook) changes() ([]string, error) {
	nb.begun.Add(1)
	paths, err := nb.folder.Changes()
	if !nb.refresher.whole {
		paths = []string{"."}
	}
	return paths, err
}

// forget drops an index whose cache file has gone bad under it.
func (nb *Notebook) forget(cause error) {
	nb.options.Logger.Warn("rebuilding the index", "cause", cause)
	nb.index.Store(new(index.Index))
	nb.refresher = refresher{}
}

// refresh makes the index agree with the files at or under paths.
func (nb *Notebook) refresh(paths []string) error {
	nb.refresher.whole = false
	scanned := make(chan difference, 1)
	go func() { scanned <- nb.scan(paths) }()
	before := nb.index.Load()
	if nb.refresher.completed == 0 {
		before = nb.loadCache(before) // not shown to anyone until it has been compared
	}
	d := <-scanned
	if d.err != nil {
		return d.err
	}
	d.compare(before, paths)
	nb.replaceSkips(paths, d.skips)
	if len(d.outdated) > 0 || before != nb.index.Load() {
		nb.index.Store(before.Remove(d.outdated))
	}
	err := nb.indexFiles(d.files)
	nb.noteChanges(before, d)
	if err == nil {
		nb.refresher = refresher{completed: nb.begun.Load(), whole: true}
	}
	return err
}

// difference is what a refresh has to do.
type difference struct {
	files    []folder.File // to read, by path
	outdated []string      // to take out of the index: gone, or among files
	skips    []folder.Skip
	err      error
}

func (nb *Notebook) scan(paths []string) (d difference) {
	if len(paths) == 1 {
		d.files, d.skips, d.err = nb.folder.Scan(paths[0])
		return d
	}
	for _, path := range paths {
		files, skips, err := nb.folder.Scan(path)
		if err != nil {
			return difference{err: err}
		}
		d.files, d.skips = append(d.files, files...), append(d.skips, skips...)
	}
	slices.SortFunc(d.files, func(a, b folder.File) int { return strings.Compare(a.Path, b.Path) })
	return d
}

// compare leaves in d.files only those that x does not hold as they are.
func (d *difference) compare(x *index.Index, paths []string) {
	current := make([]bool, len(d.files))
	for _, path := range paths {
		next := 0
		for note := range x.Under(path) {
			i, found := next, next < len(d.files) && d.files[next].Path == note.Path
			if !found {
				i, found = slices.BinarySearchFunc(d.files, note.Path, func(f folder.File, path string) int { return strings.Compare(f.Path, path) })
			}
			next = i + 1
			// A file that the watcher named has changed, whatever its times say.
			if found && note.Path != path && note.File == d.files[i] && !note.Racy {
				current[i] = true
			} else {
				d.outdated = append(d.outdated, note.Path)
			}
		}
	}
	changed := d.files[:0]
	for i, f := range d.files {
		if !current[i] {
			changed = append(changed, f)
		}
	}
	d.files = changed
}

// isRacy reports whether f, read just after now, could be written again without
// its times changing. File systems stamp files from a coarse clock: a timer
// tick, or one or two whole seconds on the oldest.
func isRacy(f folder.File, now time.Time) bool {
	tick := 50 * time.Millisecond
	if f.Changed%int64(time.Second) == 0 {
		tick = 2 * time.Second
	}
	age := now.Sub(time.Unix(0, f.Changed))
	return age < tick && age > -time.Minute // a file server's clock may be ahead
}

const (
	batchBytes = 6 << 20 // of notes, for one worker at a time
	// roundTime is how often a long build shows what it has so far.
	roundTime = 8 * time.Second
)

// indexFiles adds files to the index, in parallel.
func (nb *Notebook) indexFiles(files []folder.File) error {
	nb.done.Store(0)
	nb.total.Store(int64(len(files)))
	for queue := splitBatches(files); len(queue) > 0; {
		batches := nb.buildRound(queue)
		queue = queue[len(batches):]
		if err := nb.life.Err(); err != nil {
			return err
		}
		x, err := nb.index.Load().Add(batches)
		if err != nil {
			return err
		}
		nb.index.Store(x)
	}
	return nil
}

func splitBatches(files []folder.File) (batches [][]folder.File) {
	const fileCost, smallest = 1 << 10, 256 << 10
	var total int64
	for _, f := range files {
		total += f.Size + fileCost
	}
	limit := min(max(total/int64(4*runtime.GOMAXPROCS(0)), smallest), batchBytes)
	for len(files) > 0 {
		n := 0
		for size := int64(0); n < len(files) && size < limit; n++ {
			size += files[n].Size + fileCost
		}
		batches, files = append(batches, files[:n]), files[n:]
	}
	return batches
}

// buildRound builds as much of the start of queue as fits in a round.
func (nb *Notebook) buildRound(queue [][]folder.File) []*index.Batch {
	const maxWorkers = 8 // each holds some 20 MB
	batches := make([]*index.Batch, len(queue))
	began, taken := time.Now(), 0
	var mu sync.Mutex
	take := func() (int, bool) {
		mu.Lock()
		defer mu.Unlock()
		if taken == len(queue) || taken > 0 && time.Since(began) > roundTime {
			return 0, false
		}
		taken++
		return taken - 1, true
	}
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), maxWorkers, len(queue)) {
		workers.Go(func() {
			var builder index.Builder
			for i, ok := take(); ok; i, ok = take() {
				batches[i] = nb.buildBatch(&builder, queue[i])
			}
		})
	}
	workers.Wait()
	return batches[:taken]
}

func (nb *Notebook) buildBatch(builder *index.Builder, files []folder.File) *index.Batch {
	var buffer []byte
	for _, listed := range files {
		if nb.life.Err() != nil {
			break
		}
		now := time.Now()
		raw, file, err := nb.folder.Read(listed.Path, buffer)
		if err == nil {
			builder.Add(file, raw, isRacy(file, now))
			buffer = raw
		} else if !errors.Is(err, fs.ErrNotExist) {
			nb.replaceSkips(nil, []folder.Skip{{Path: listed.Path, Reason: folder.Reason(err)}})
		}
		nb.done.Add(1)
	}
	return builder.Finish()
}

// replaceSkips forgets what was skipped at or under paths, and adds skips.
func (nb *Notebook) replaceSkips(paths []string, skips []folder.Skip) {
	nb.mu.Lock()
	defer nb.mu.Unlock()
	if len(paths) > 0 {
		maps.DeleteFunc(nb.skips, func(name, _ string) bool {
			for ; ; name = path.Dir(name) {
				if _, found := slices.BinarySearch(paths, name); found || name == "." {
					return found
				}
			}
		})
	}
	for _, skip := range skips {
		nb.skips[skip.Path] = skip.Reason
	}
}

// skipped returns, by path, what the last refresh could not serve.
func (nb *Notebook) skipped() []folder.Skip {
	nb.mu.Lock()
	defer nb.mu.Unlock()
	skips := make([]folder.Skip, 0, len(nb.skips))
	for _, name := range slices.Sorted(maps.Keys(nb.skips)) {
		skips = append(skips, folder.Skip{Path: name, Reason: nb.skips[name]})
	}
	return skips
}
