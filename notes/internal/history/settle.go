package history

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
)

// Pending returns the ids of the changes that are being applied, or were when
// their process died.
func (s Store) Pending() ([]string, error) {
	ids, err := s.List(pendingDir)
	return slices.DeleteFunc(ids, func(id string) bool { return !validID(id) }), err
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

// forget removes the record of a change that did not happen.
func (s Store) forget(id string) error {
	for _, name := range []string{changeDir(id), path.Join(pendingDir, id)} {
		if err := s.Discard(name); err != nil {
			return err
		}
	}
	return nil
}
