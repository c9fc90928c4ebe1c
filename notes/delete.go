package notes

import (
	"context"
	"fmt"

	"notesmcp/notes/internal/disk"
	"notesmcp/notes/internal/history"
)

// A Deletion names a note to delete.
type Deletion struct {
	Path string
	// Digest, if set, is that of a dry run. The note is deleted only if it
	// still has the same bytes, so that a user's consent covers no others.
	Digest string
	DryRun bool
}

// Deleted is the result of deleting a note.
type Deleted struct {
	Path   string `json:"path"`
	Digest string `json:"-"` // of the note's bytes
	Outcome
}

// Delete removes a note, and keeps a copy in history. Of a symlink it removes
// only the link.
func (nb *Notebook) Delete(ctx context.Context, d Deletion) (Deleted, error) {
	var deleted Deleted
	var err error
	deleted.Outcome, err = nb.write(ctx, d.DryRun, func() (p history.Plan, _ error) {
		n, err := nb.fetch(ctx, d.Path, toWrite)
		if err != nil {
			return p, err
		}
		deleted.Path, deleted.Digest = n.path, history.Digest(n.raw)
		if d.Digest != "" && d.Digest != deleted.Digest {
			return p, errorf(ErrStale, "%s has changed since its deletion was agreed, and was kept; read it and ask again", quote(n.path))
		}
		step, err := nb.removal(n)
		return history.Plan{Action: "delete", Steps: []history.Step{step}}, err
	})
	if err != nil {
		return Deleted{}, err
	}
	if !d.DryRun {
		deleted.addNotice(fmt.Sprintf("A copy stays in history for %d days, and undo_change brings it back.", history.KeptDays))
	}
	return deleted, nil
}

// removal returns the step that takes n from where it is.
func (nb *Notebook) removal(n *loaded) (history.Step, error) {
	name, target, err := nb.folder.Locate(n.path)
	if err != nil {
		return history.Step{}, pathError(n.path, err)
	}
	if name == target {
		return history.Step{From: name, Before: n.raw}, nil
	}
	store, err := nb.makeHistory()
	if err != nil {
		return history.Step{}, err
	}
	link, err := store.Read(name)
	if err == nil && link == nil {
		err = disk.ErrChanged
	}
	if err != nil {
		return history.Step{}, unwritten(&history.NoteError{Path: name, Err: err})
	}
	return history.Step{From: name, Before: link.Data, Target: target}, nil
}
