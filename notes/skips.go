package notes

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"syscall"

	"notesmcp/notes/internal/folder"
)

// skip records why the note at path could not be indexed. A failure of the
// system, such as running out of descriptors, may pass with no event to say so.
func (nb *Notebook) skip(path string, cause error) {
	if errors.Is(cause, fs.ErrNotExist) {
		return
	}
	nb.mu.Lock()
	defer nb.mu.Unlock()
	nb.skips[path] = folder.Reason(cause)
	if _, system := errors.AsType[syscall.Errno](cause); system && !errors.Is(cause, fs.ErrPermission) {
		nb.retries = append(nb.retries, path)
	}
}

// takeRetries returns the notes to try again, sorted.
func (nb *Notebook) takeRetries() []string {
	nb.mu.Lock()
	defer nb.mu.Unlock()
	paths := nb.retries
	nb.retries = nil
	slices.Sort(paths)
	return slices.Compact(paths)
}

// replaceSkips forgets what was skipped at or under paths, and adds skips.
func (nb *Notebook) replaceSkips(paths []string, skips []folder.Skip) {
	nb.mu.Lock()
	defer nb.mu.Unlock()
	maps.DeleteFunc(nb.skips, func(name, _ string) bool {
		for ; ; name = path.Dir(name) {
			if _, found := slices.BinarySearch(paths, name); found || name == "." {
				return found
			}
		}
	})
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
