package notes

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"path"
	"slices"
	"time"

	"notesmcp/notes/internal/folder"
	"notesmcp/notes/internal/history"
)

// A Change is one write in a notebook's history.
type Change struct {
	ID     string    `json:"change"`
	Time   time.Time `json:"time"`
	Action string    `json:"action"` // add, update, edit, move, delete or undo
	Paths  []string  `json:"paths"`  // for a move the old, the new, then the notes that link there
	Undoes string    `json:"undoes,omitempty"`
}

// History lists the changes to the note at path, or with no path to all notes,
// newest first. A limit of 0 is none.
func (nb *Notebook) History(ctx context.Context, path string, limit int) ([]Change, error) {
	if err := nb.folder.Refresh(); err != nil {
		return nil, explain(err)
	}
	list := []Change{}
	store, ok := nb.history()
	if !ok {
		return list, nil
	}
	if path != "" {
		var err error
		if path, err = nb.pastPath(ctx, store, path, nb.shows); err != nil {
			return nil, err
		}
	}
	for c, err := range nb.shownChanges(store, path) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if list = append(list, Change{c.ID, c.Time, c.Action, pathsOf(c), c.Undoes}); len(list) == limit {
			break
		}
	}
	return list, nil
}

// Purge erases a note's old copies from history, and returns their number. The
// note may since have been deleted or hidden.
func (nb *Notebook) Purge(ctx context.Context, path string) (copies int, err error) {
	if err := cmp.Or(nb.checkWritable(), explain(nb.folder.Refresh())); err != nil {
		return 0, err
	}
	store, ok := nb.history()
	if !ok || !store.Exists() {
		return 0, nil
	}
	if path, err = nb.pastPath(ctx, store, path, func(*history.Change) bool { return true }); err != nil {
		return 0, err
	}
	if len(nb.options.WriteIn) > 0 {
		if err := nb.permit(path); err != nil {
			return 0, err
		}
	}
	store, unlock, err := nb.lock(ctx)
	if err != nil {
		return 0, err
	}
	defer unlock()
	if copies, err = store.Purge(path); err != nil {
		return 0, errorf(ErrUnwritten, "not all copies could be erased: %s", folder.Reason(err))
	}
	return copies, nil
}

// shownChanges yields the changes to the note at a path, or to any, that show
// nothing hidden.
func (nb *Notebook) shownChanges(store history.Store, note string) iter.Seq2[*history.Change, error] {
	return func(yield func(*history.Change, error) bool) {
		for c, err := range store.Changes(note) {
			wanted := err != nil || nb.shows(c) && (note == "" || slices.Contains(pathsOf(c), note))
			if wanted && !yield(c, unreadHistory(err)) {
				return
			}
		}
	}
}

// pastPath returns the path that arg means, among some changes in history. The
// note need not be there any more.
func (nb *Notebook) pastPath(ctx context.Context, store history.Store, arg string, among func(*history.Change) bool) (string, error) {
	wanted, err := cleanPath(arg)
	if err != nil {
		return "", err
	}
	var byPath, byName []string
	for c, err := range store.Changes(wanted) {
		if err != nil {
			return "", unreadHistory(err)
		} else if !among(c) {
			continue
		}
		for _, note := range pathsOf(c) {
			if note == wanted {
				return note, nil
			} else if folder.TrimExtension(note) == wanted {
				byPath = append(byPath, note)
			} else if folder.TrimExtension(path.Base(note)) == arg {
				byName = append(byName, note)
			}
		}
	}
	found := byPath
	if found == nil {
		note, err := nb.resolve(ctx, arg, toWrite)
		if err == nil {
			_, note, err = nb.folder.Locate(note)
			return note, explain(err)
		} else if !errors.Is(err, ErrNotFound) {
			return "", err
		}
		found = byName
	}
	slices.Sort(found)
	if found = slices.Compact(found); len(found) > 1 {
		return "", errorf(ErrAmbiguous, "%s could be %s; send one of those paths", quote(arg), quoteSome(found, 10))
	}
	return append(found, wanted)[0], nil
}

// shows reports whether all that c tells of is served.
func (nb *Notebook) shows(c *history.Change) bool {
	return !slices.ContainsFunc(c.Notes, func(n history.Note) bool {
		return slices.ContainsFunc([]string{n.From, n.To, n.Target}, func(p string) bool { return p != "" && !nb.folder.Serves(p) })
	})
}

func pathsOf(c *history.Change) (paths []string) {
	for _, n := range mainFirst(c.Notes) {
		paths = append(paths, n.Paths()...)
	}
	return paths
}

func unreadHistory(err error) error {
	if err == nil {
		return nil
	}
	return errorf(ErrUnreadable, "the history in .notes-mcp cannot be read: %s", folder.Reason(err))
}
