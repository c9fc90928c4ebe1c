package history

import (
	"errors"
	"fmt"
	"io/fs"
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
