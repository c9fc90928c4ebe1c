package notes

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"path"
	"slices"
	"strings"
	"time"

	"notesmcp/notes/internal/folder"
	"notesmcp/notes/internal/history"
)

// An Undo names a change to take back: by its id, or as the latest to a note
// that has not been taken back yet.
type Undo struct {
	Change string `json:"change,omitempty"`
	Path   string `json:"path,omitempty"`
	DryRun bool   `json:"dry_run,omitempty"`
}

// Undone is the result of an undo, which is a change too.
type Undone struct {
	Restored []string `json:"restored"`
	Outcome
}

// A Change is one write in a notebook's history.
type Change struct {
	ID     string    `json:"change"`
	Time   time.Time `json:"time"`
	Action string    `json:"action"` // add, update, edit, move, delete or undo
	Paths  []string  `json:"paths"`  // for a move the old, the new, then the notes that link there
	Undoes string    `json:"undoes,omitempty"`
}

// Undo takes back a change, byte for byte. If that would discard a later edit
// of any of its notes, it changes none.
func (nb *Notebook) Undo(ctx context.Context, u Undo) (Undone, error) {
	if u.Change == "" && u.Path == "" {
		return Undone{}, errorf(ErrInvalid, "give change, the id that a write returned, or path, to undo that note's latest change")
	}
	var undone Undone
	var p history.Plan
	var err error
	undone.Outcome, err = nb.write(ctx, u.DryRun, func() (_ history.Plan, err error) {
		p, err = nb.planUndo(ctx, u)
		return p, err
	})
	if err != nil {
		return Undone{}, err
	}
	for _, step := range mainFirst(p.Steps) {
		undone.Restored = append(undone.Restored, cmp.Or(step.To, step.From))
	}
	undone.Restored = undone.bounded(undone.Restored)
	return undone, nil
}

func (nb *Notebook) planUndo(ctx context.Context, u Undo) (p history.Plan, err error) {
	if err := nb.folder.Refresh(); err != nil {
		return p, explain(err)
	}
	store, ok := nb.history()
	if !ok {
		return p, errorf(ErrNotFound, "nothing has been written to this notebook, so there is nothing to undo")
	}
	var c *history.Change
	if u.Change != "" {
		c, err = nb.changeByID(store, strings.TrimSpace(u.Change))
	} else {
		c, err = nb.latestChange(ctx, store, u.Path)
	}
	if err != nil {
		return p, err
	}
	if err := nb.permitChange(c); err != nil {
		return p, err
	}
	p, err = store.Undo(c)
	if blocked, ok := errors.AsType[*history.InTheWayError](err); ok {
		return p, errorf(ErrStale, "change %s cannot be undone without discarding later changes to %s; undo those first, or edit instead. Nothing was changed",
			c.ID, quoteSome(blocked.Paths, 10))
	} else if errors.Is(err, history.ErrUndone) {
		return p, errorf(ErrStale, "change %s is already undone: its notes are as they were before it", c.ID)
	} else if err != nil {
		return p, unwritten(err)
	}
	return p, nil
}

func (nb *Notebook) changeByID(store history.Store, id string) (*history.Change, error) {
	c, err := store.Get(id)
	if errors.Is(err, history.ErrUnknown) || err == nil && !nb.shows(c) {
		return nil, errorf(ErrNotFound, "there is no change %s from the last %d days; give the id that a write returned, or a note's path", quote(id), history.KeptDays)
	}
	return c, unreadHistory(err)
}

// latestChange returns the newest change to a note that is neither an undo
// nor undone.
func (nb *Notebook) latestChange(ctx context.Context, store history.Store, arg string) (*history.Change, error) {
	note, err := nb.pastPath(ctx, store, arg, nb.shows)
	if err != nil {
		return nil, err
	}
	undone := map[string]bool{}
	for c, err := range nb.shownChanges(store, note) {
		switch {
		case err != nil:
			return nil, err
		case undone[c.ID]: // if it is an undo, then what it undid stands again
		case c.Undoes != "":
			undone[c.Undoes] = true
		default:
			return c, nil
		}
	}
	return nil, errorf(ErrNotFound, "%s has no change left to undo; history has only the writes made here in the last %d days", quote(note), history.KeptDays)
}

// History lists the changes to the note at path, or with no path to all notes,
// newest first. A limit of 0 is none.
func (nb *Notebook) History(ctx context.Context, path string, limit int) (_ []Change, err error) {
	if err := nb.folder.Refresh(); err != nil {
		return nil, explain(err)
	}
	list := []Change{}
	store, ok := nb.history()
	if !ok {
		return list, nil
	}
	if path != "" {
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
		note, err := nb.resolve(ctx, arg, false)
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

// permitChange checks that the notes of a recorded change may be written. The
// record is only a file in the folder, and may have come from anywhere.
func (nb *Notebook) permitChange(c *history.Change) error { return nb.permit(pathsOf(c)...) }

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
