package notes

import (
	"slices"
	"strings"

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
	} else if len(paths) == 0 {
		paths = nb.takeRetries()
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
	if nb.refresher.completed == 0 && nb.life.Err() == nil {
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
		d.files, d.skips, d.err = nb.folder.Scan(nb.life, paths[0])
		return d
	}
	for _, path := range paths {
		files, skips, err := nb.folder.Scan(nb.life, path)
		if err != nil {
			return difference{err: err}
		}
		d.files, d.skips = append(d.files, files...), append(d.skips, skips...)
	}
	folder.SortByPath(d.files)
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
