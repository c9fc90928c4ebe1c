package history

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"

	"notesmcp/notes/internal/disk"
)

// ErrUndone says that every note is as it was before a change.
var ErrUndone = errors.New("already undone")

// An InTheWayError names the notes that are no longer as a change left them.
type InTheWayError struct{ Paths []string }

func (e *InTheWayError) Error() string { return fmt.Sprint("changed since: ", e.Paths) }

// holds reports whether file has the bytes with that digest; or, for no
// digest, that there is no file.
func holds(file *disk.File, digest string) bool {
	if file == nil {
		return digest == ""
	}
	return !file.Mode.IsDir() && Digest(file.Data) == digest
}

// Undo returns the plan that takes c back, if that discards no later edit.
func (s Store) Undo(c *Change) (Plan, error) {
	plan := Plan{Action: "undo", Undoes: c}
	var inTheWay []string
	undone := true
	for _, n := range c.Notes {
		from, to, err := s.look(n)
		if err != nil {
			return Plan{}, err
		}
		undone = undone && holds(from, n.Before) && (n.To == n.From || to == nil)
		if !holds(to, n.After) {
			inTheWay = append(inTheWay, n.To)
		}
		if n.From != n.To && from != nil {
			inTheWay = append(inTheWay, n.From)
		}
		if inTheWay == nil {
			st, err := s.inverse(c, n, to)
			if err != nil {
				return Plan{}, &NoteError{n.From, err}
			}
			plan.Steps = append(plan.Steps, st)
		}
	}
	if undone {
		return Plan{}, ErrUndone
	} else if inTheWay != nil {
		return Plan{}, &InTheWayError{inTheWay}
	}
	return plan, nil
}

// inverse returns the step that takes back n, given the file that it left.
func (s Store) inverse(c *Change, n Note, left *disk.File) (st Step, err error) {
	perm, _ := strconv.ParseUint(n.Mode, 8, 9)
	st = Step{From: n.To, To: n.From, Mode: fs.FileMode(perm), Target: n.Target}
	if left != nil {
		st.Before = left.Data
	}
	if n.Before == n.After {
		st.After = st.Before
	} else if n.From != "" {
		st.After, err = s.before(c, n)
	}
	return st, err
}

// Settle finishes or rolls back the pending changes. One that allowed refuses
// is left for a process that may touch its notes. The caller holds the lock.
func (s Store) Settle(allowed func(*Change) bool) error {
	ids, failures := s.Pending()
	for _, id := range slices.Backward(ids) {
		c, err := s.Get(id)
		if errors.Is(err, ErrUnknown) { // cut short while it was recorded
			err = s.forget(id)
		} else if err == nil && allowed(c) {
			err = s.settle(c)
		}
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("change %s: %w", id, err))
		}
	}
	return failures
}

func (s Store) settle(c *Change) error {
	last := c.Notes[len(c.Notes)-1]
	from, to, err := s.look(last)
	if err != nil {
		return err
	}
	// People may have edited since the crash. In doubt the change stands,
	// since that keeps the old copies.
	var waiting bool
	switch {
	case last.From == "":
		waiting = to == nil
	case last.moves():
		waiting = from != nil && (to == nil || holds(from, last.Before) || holds(from, last.After))
	default:
		waiting = holds(from, last.Before)
	}
	if waiting {
		return s.rollBack(c, slices.Repeat([]bool{true}, len(c.Notes)))
	}
	if err := s.Discard(tempName(c, len(c.Notes)-1)); err != nil {
		return err
	}
	return s.Discard(path.Join(pendingDir, c.ID))
}

// rollBack takes back what was applied to the notes that c may have touched,
// last step first, and forgets c. It can be interrupted and run again. A note
// that was edited since is left as it is.
func (s Store) rollBack(c *Change, touched []bool) error {
	for i, n := range slices.Backward(c.Notes) {
		if !touched[i] {
			continue
		}
		if err := s.revert(c, i); err != nil {
			return &NoteError{cmp.Or(n.From, n.To), err}
		}
	}
	s.Prune(c.Folders)
	return s.forget(c.ID)
}

func (s Store) revert(c *Change, i int) error {
	n, temp := c.Notes[i], tempName(c, i)
	if err := s.Discard(temp); err != nil {
		return err
	}
	from, to, err := s.look(n)
	if err != nil {
		return err
	}
	if n.moves() {
		if from == nil && holds(to, n.After) {
			if err := s.Rename(n.To, n.From); err != nil {
				return err
			}
			from = to
		}
		n.To, to = n.From, from // what remains is an edit in place
	}
	if !holds(to, n.After) || n.To == "" && from != nil {
		return nil
	}
	st, err := s.inverse(c, n, to)
	if errors.Is(err, ErrNoCopy) { // purged since: there is nothing to go back to
		return nil
	} else if err != nil {
		return err
	}
	return s.apply(st, temp)
}
