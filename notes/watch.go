package notes

import (
	"context"
	"maps"
	"slices"
	"time"

	"notesmcp/notes/internal/index"
)

// Changes is what happened to the notes since the last report.
type Changes struct {
	Updated     []string // the paths of notes that were added, changed or removed
	ListChanged bool     // some were added, removed or given another title
}

// watcher collects changes for one call of Watch, under Notebook.mu.
type watcher struct {
	updated     map[string]bool
	listChanged bool
	pending     chan struct{}
}

func (w *watcher) wake() {
	select {
	case w.pending <- struct{}{}:
	default:
	}
}

// Watch calls report whenever notes change, until ctx ends or the notebook is
// closed. The first call is empty, and says that no later change will be
// missed. A burst of changes, or those that happen while report runs, come as one.
func (nb *Notebook) Watch(ctx context.Context, report func(Changes)) {
	const (
		burst        = 30 * time.Millisecond // a save is several events
		pollInterval = 400 * time.Millisecond
	)
	if nb.total.Load() == nb.done.Load() {
		// What changed before this call is not news. A build is not waited for.
		soon, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
		_, _ = nb.fresh(soon)
		cancel()
	}
	w := &watcher{updated: map[string]bool{}, pending: make(chan struct{}, 1)}
	nb.mu.Lock()
	nb.watchers[w] = true
	nb.mu.Unlock()
	defer func() {
		nb.mu.Lock()
		defer nb.mu.Unlock()
		delete(nb.watchers, w)
		// The folder wakes only one watcher, and that may have been this one.
		for other := range nb.watchers {
			other.wake()
			break
		}
	}()
	report(Changes{})
	for ctx.Err() == nil && nb.life.Err() == nil {
		began := time.Now()
		_, err := nb.fresh(ctx)
		took := time.Since(began)
		if changes := nb.takeChanges(w); len(changes.Updated) > 0 {
			report(changes)
		}
		wake := nb.folder.Wake()
		var poll <-chan time.Time
		if wake == nil || err != nil {
			poll = time.After(min(max(pollInterval, 4*took), 10*time.Second))
		}
		select {
		case <-wake:
			time.Sleep(burst)
		case <-poll:
		case <-w.pending:
		case <-ctx.Done():
		case <-nb.life.Done():
		}
	}
}

func (nb *Notebook) takeChanges(w *watcher) Changes {
	nb.mu.Lock()
	defer nb.mu.Unlock()
	changes := Changes{Updated: slices.Sorted(maps.Keys(w.updated)), ListChanged: w.listChanged}
	clear(w.updated)
	w.listChanged = false
	return changes
}

// noteChanges tells the watchers and the cache what a refresh did to before.
func (nb *Notebook) noteChanges(before *index.Index, d difference) {
	after := nb.index.Load()
	nb.mu.Lock()
	defer nb.mu.Unlock()
	tell := func(path string, listChanged bool) {
		for w := range nb.watchers {
			w.updated[path], w.listChanged = true, w.listChanged || listChanged
			w.wake()
		}
	}
	first, removed := nb.refresher.completed == 0, 0
	for _, path := range d.outdated {
		if after.Note(path) == nil {
			removed++
			if !first {
				tell(path, true)
			}
		}
	}
	nb.cache.count(len(d.files), removed)
	if len(nb.watchers) == 0 {
		return
	}
	for _, f := range d.files {
		was, is := before.Note(f.Path), after.Note(f.Path)
		if is == nil || first && is.Changed < nb.opened.UnixNano() {
			continue
		}
		if was == nil || was.Checksum != is.Checksum {
			tell(f.Path, was == nil || was.Title != is.Title)
		}
	}
}
