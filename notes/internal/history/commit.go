package history

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"sync"
	"sync/atomic"
	"time"

	"notesmcp/notes/internal/disk"
	"notesmcp/notes/internal/folder"
)

var (
	// ErrReadOnly says that a note's mode forbids changing it.
	ErrReadOnly = errors.New("the file is read-only")
	// ErrHalfDone says that a change failed and could not be taken back.
	ErrHalfDone = errors.New("the change will be finished or undone at the next write or start")
)

// A Plan is a change that has not been made.
type Plan struct {
	Action string
	Undoes *Change
	// No two steps share a path, and one that moves a note comes last.
	Steps []Step
}

// A Step is what a plan does to one note.
type Step struct {
	From, To      string // no From creates the note, and no To deletes it
	Before, After []byte
	Mode          fs.FileMode // for a note that is created; 0 is the usual one
	// Target is set for a symlink, to the note that it leads to. Before and
	// After are then the text of the link.
	Target string
}

// Paths returns the note's paths before and after, each once.
func (st Step) Paths() []string { return distinct(st.From, st.To) }

// A NoteError is a failure that concerns one note.
type NoteError struct {
	Path string
	Err  error
}

func (e *NoteError) Error() string { return e.Path + ": " + e.Err.Error() }
func (e *NoteError) Unwrap() error { return e.Err }

// Check returns the record that p would have, or an error if the files are not
// as p expects.
func (s Store) Check(p Plan) (*Change, error) {
	c := &Change{Format: format, Action: p.Action}
	if p.Undoes != nil {
		c.Undoes = p.Undoes.ID
	}
	for i, st := range p.Steps {
		n := Note{From: st.From, To: st.To, Target: st.Target}
		if st.From != "" {
			n.Before = Digest(st.Before)
		}
		if st.To != "" {
			n.After = Digest(st.After)
			c.Folders = append(c.Folders, s.Missing(path.Dir(st.To))...)
		}
		from, to, err := s.look(n)
		switch {
		case err != nil:
		case st.From != "" && (from == nil || !bytes.Equal(from.Data, st.Before)), st.To != st.From && to != nil:
			err = disk.ErrChanged
		case st.From != "" && n.Before != n.After && from.Mode&0o200 == 0:
			err = ErrReadOnly
		}
		if err != nil {
			return nil, &NoteError{cmp.Or(st.From, st.To), err}
		}
		if st.From != "" && n.Before != n.After {
			n.Copy, n.Mode = copyName(i), fmt.Sprintf("%04o", from.Mode.Perm())
		}
		c.Notes = append(c.Notes, n)
	}
	return c, nil
}

// look returns what is now at the two paths of n.
func (s Store) look(n Note) (from, to *disk.File, err error) {
	read := func(name, other string) (*disk.File, error) {
		if name == "" {
			return nil, nil
		}
		if shadow, err := s.Shadows(name, other); shadow || err != nil {
			return nil, err
		}
		return s.ReadStart(name, folder.MaxSize+1) // enough to tell it from any note
	}
	if from, err = read(n.From, n.To); err != nil || n.To == n.From {
		return from, from, err
	}
	to, err = read(n.To, n.From)
	return from, to, err
}

// Commit records p and applies it, and returns the id of the change. On an
// error no note has changed, unless it is ErrHalfDone. The caller holds the
// lock.
func (s Store) Commit(p Plan) (id string, err error) {
	c, err := s.Check(p)
	if err != nil {
		return "", err
	}
	c.Time = s.Now().UTC().Truncate(time.Millisecond)
	for !s.Lacks(changeDir(idAt(c.Time))) {
		if _, err := s.Root.Lstat(changeDir(idAt(c.Time))); err != nil {
			return "", err
		}
		c.Time = c.Time.Add(time.Millisecond)
	}
	c.ID = idAt(c.Time)

	if err := s.record(c, p); err != nil {
		return "", errors.Join(err, s.forget(c.ID))
	}
	touched := make([]bool, len(p.Steps))
	apply := func(i int) error {
		st := p.Steps[i]
		err := s.apply(st, tempName(c, i))
		// A note that someone else changed is left to them, even if they
		// did just what this step would have done.
		touched[i] = !errors.Is(err, disk.ErrChanged) || c.Notes[i].moves()
		if err != nil {
			return &NoteError{cmp.Or(st.From, st.To), err}
		}
		return nil
	}
	last := len(p.Steps) - 1
	if err = each(last, apply); err == nil {
		err = apply(last)
	}
	if err != nil {
		if s.rollBack(c, touched) != nil {
			err = errors.Join(err, ErrHalfDone)
		}
		return "", err
	}
	if p.Undoes != nil {
		s.Prune(p.Undoes.Folders)
	}
	_ = s.Discard(path.Join(pendingDir, c.ID)) // the change stands; Settle would see that
	return c.ID, nil
}

// record makes c and the old bytes durable, before any note is touched.
func (s Store) record(c *Change, p Plan) error {
	if err := s.Append(path.Join(pendingDir, c.ID), nil); err != nil {
		return err
	}
	if err := s.Sync(pendingDir); err != nil {
		return err
	}
	dir := changeDir(c.ID)
	if err := errors.Join(s.Mkdir(path.Join(dayDir(c.ID), "by-name"), 0o700), s.Mkdir(dir, 0o700)); err != nil {
		return err
	}
	err := each(len(c.Notes), func(i int) error {
		n := c.Notes[i]
		for _, name := range n.Paths() {
			// The line end comes first, to close a line that a crash cut.
			if err := s.Append(shortcut(dayDir(c.ID), name), []byte("\n"+c.ID)); err != nil {
				return err
			}
		}
		if n.Copy == "" {
			return nil
		}
		return s.WritePrivate(path.Join(dir, n.Copy), p.Steps[i].Before)
	})
	if err != nil {
		return err
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // people search these files for a path
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(c); err != nil {
		return err
	}
	if err := s.WritePrivate(path.Join(dir, "change.json"), text.Bytes()); err != nil {
		return err
	}
	return s.Sync(dir)
}

func (s Store) apply(st Step, temp string) error {
	if st.To == "" {
		return s.Remove(st.From, temp, st.Before)
	}
	if err := s.Mkdir(path.Dir(st.To), 0o777); err != nil {
		return err
	}
	if st.From == "" {
		file := disk.File{Data: st.After, Mode: st.Mode}
		if st.Target != "" {
			file.Mode = fs.ModeSymlink
		}
		return s.Create(st.To, temp, file)
	}
	if !bytes.Equal(st.Before, st.After) {
		if err := s.Replace(st.From, temp, st.Before, st.After); err != nil {
			return err
		}
	}
	if st.From != st.To {
		return s.Rename(st.From, st.To)
	}
	return nil
}

func (n Note) moves() bool { return n.From != "" && n.To != "" && n.From != n.To }

// tempName is beside the note, so that a rename never crosses a mount, and
// follows from the record, so that it can be cleared up after a crash.
func tempName(c *Change, i int) string {
	return path.Join(path.Dir(cmp.Or(c.Notes[i].From, c.Notes[i].To)), fmt.Sprintf(".notes-mcp-%s-%d", c.ID, i+1))
}

// each calls f for 0 to n-1, until one fails. Many are run side by side, since
// a disk flushes several files in the time of one.
func each(n int, f func(i int) error) error {
	const mostWorkers, leastWork = 32, 8
	var next atomic.Int64
	var workers sync.WaitGroup
	errs := make([]error, min(mostWorkers, 1+n/leastWork))
	for w := range errs {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
				if errs[w] = f(int(i)); errs[w] != nil {
					next.Store(int64(n))
				}
			}
		})
	}
	workers.Wait()
	return cmp.Or(errs...)
}
