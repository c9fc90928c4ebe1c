package notes

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"notesmcp/notes/internal/history"
)

// An Undo names a change to take back: by its id, or as the latest to a note
// that has not been taken back yet.
type Undo struct {
	Change string
	Path   string
	DryRun bool
}

// Undone is the result of an undo, which is a change too.
type Undone struct {
	Restored []string `json:"restored"`
	Outcome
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
