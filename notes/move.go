package notes

import (
	"context"
	"path"
	"path/filepath"
	"strings"

	"notesmcp/notes/internal/folder"
	"notesmcp/notes/internal/history"
)

// A Move gives a note a new path.
type Move struct {
	Path string
	// NewPath is from the top of the notebook. Without an extension the note
	// keeps its own, and after a last slash its whole name.
	NewPath string
	DryRun  bool
}

// Moved is the result of a move.
type Moved struct {
	Path    string   `json:"path"`
	Updated []string `json:"updated"` // the notes whose links were rewritten
	Outcome
}

// Move moves a note and rewrites the links to and in it, all as one change.
// It never overwrites.
func (nb *Notebook) Move(ctx context.Context, m Move) (Moved, error) {
	var moved Moved
	var err error
	moved.Outcome, err = nb.write(ctx, m.DryRun, func() (p history.Plan, _ error) {
		n, err := nb.fetch(ctx, m.Path, toWrite)
		if err != nil {
			return p, err
		}
		step, err := nb.removal(n)
		if err != nil {
			return p, err
		}
		if step.To, err = nb.destination(ctx, step.From, m.NewPath); err != nil {
			return p, err
		}
		moved = Moved{Path: step.To}
		if step.To == step.From {
			return p, nil
		}
		if err := nb.checkNoSymlinkTo(ctx, n, step.From); err != nil {
			return p, err
		}
		step.After = step.Before
		p = history.Plan{Action: "move"}
		relinks, err := nb.planLinks(ctx, step.From, step.To)
		if err != nil {
			return p, err
		}
		for _, r := range relinks {
			// A note with several names is rewritten once, as its real self.
			if !nb.isReal(r.path) {
				continue
			}
			if r.path == step.From {
				step.Before, step.After, r.path = r.before, r.after, step.To
			} else {
				p.Steps = append(p.Steps, history.Step{From: r.path, To: r.path, Before: r.before, After: r.after})
			}
			moved.Updated = append(moved.Updated, r.path)
		}
		p.Steps = append(p.Steps, keepTarget(step)...)
		return p, nil
	})
	if err != nil {
		return Moved{}, err
	}
	moved.Updated = moved.bounded(moved.Updated)
	return moved, nil
}

// destination returns the free path that arg means for the note at from.
func (nb *Notebook) destination(ctx context.Context, from, arg string) (string, error) {
	if arg = strings.TrimSpace(arg); arg == "" {
		return "", errorf(ErrInvalid, "new_path is empty; give the note's new path from the top of the notebook")
	}
	wanted, err := cleanPath(arg)
	if arg == "." || strings.HasSuffix(arg, "/") || strings.HasSuffix(arg, `\`) {
		wanted, err = pathIn(arg, path.Base(from))
	}
	if err != nil {
		return "", errorf(ErrInvalid, "%s is not a path in this notebook; give one from its top", quote(arg))
	}
	if !folder.IsNote(wanted) {
		if dir, ok := nb.realFolder(wanted); ok && nb.occupied(dir, "") && wanted != folder.TrimExtension(from) {
			return "", errorf(ErrAmbiguous, "%s is a folder; send %s to move the note into it, or %s to give it that name",
				quote(wanted), quote(wanted+"/"), quote(wanted+path.Ext(from)))
		}
		wanted += path.Ext(from)
	}
	to, err := nb.vacancy(wanted)
	if err != nil || to == from {
		return to, err
	}
	twin, err := nb.twin(ctx, to, from, folder.TrimExtension(path.Base(to)))
	if twin != "" {
		return "", errorf(ErrExists, "%s already exists, and a move never overwrites; choose another new_path", quote(twin))
	}
	return to, err
}

// checkNoSymlinkTo refuses to break a symlink to a note, or a link that
// reaches it through a symlinked folder.
func (nb *Notebook) checkNoSymlinkTo(ctx context.Context, n *loaded, real string) error {
	x, err := nb.fresh(ctx)
	if err != nil {
		return err
	}
	for other := range x.Under(".") {
		if other.Stamp != n.file.Stamp || other.ModTime != n.file.ModTime || other.Size != n.file.Size {
			continue
		}
		name, target, _ := nb.folder.Locate(other.Path)
		if target != real || other.Path == real {
			continue
		} else if name != real {
			return errorf(ErrInvalid, "%s is a symlink to %s, and would break; delete it first", quote(name), quote(real))
		}
		for _, link := range linksTo(newResolver(x), x, other) {
			if nb.isReal(link.Path) {
				return errorf(ErrInvalid, "line %d of %s links to this note as %s, through a symlinked folder; point it at %s first",
					link.Line, quote(link.Path), quote(other.Path), quote(real))
			}
		}
	}
	return nil
}

// isReal reports whether a note's path has no symlink in it.
func (nb *Notebook) isReal(note string) bool {
	_, target, _ := nb.folder.Locate(note)
	return target == note
}

// keepTarget returns the steps of a move. A relative symlink that changes
// folders is made anew, so that it still leads to its note.
func keepTarget(move history.Step) []history.Step {
	if move.Target == "" || path.Dir(move.From) == path.Dir(move.To) || filepath.IsAbs(string(move.Before)) {
		return []history.Step{move}
	}
	link, _ := filepath.Rel(path.Dir(move.To), move.Target) // both are relative to the folder
	return []history.Step{
		{To: move.To, After: []byte(filepath.ToSlash(link)), Target: move.Target},
		{From: move.From, Before: move.Before, Target: move.Target},
	}
}
