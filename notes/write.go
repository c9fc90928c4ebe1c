package notes

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"
	"unicode/utf8"

	"notesmcp/notes/internal/disk"
	"notesmcp/notes/internal/history"
)

const (
	maxEditText  = 200_000 // characters
	lockPatience = time.Minute
	planAttempts = 3
)

// A writer is a notebook's state for writing.
type writer struct {
	turn      gate          // held from the wait for the lock to the end of the write; nil if read-only
	waiting   chan struct{} // see history.Store
	intercept func(op string, run func() error) error
}

// pause waits for the write under way, and holds back others until resume.
func (w *writer) pause() (resume func()) {
	if w.turn == nil {
		return func() {}
	}
	w.turn <- struct{}{}
	return w.turn.leave
}

// startWriting turns writing on if the options ask for it, and settles a
// change that a crash left half done. Unless there is one, it writes nothing.
func (nb *Notebook) startWriting() error {
	if !nb.options.Write && len(nb.options.WriteIn) == 0 {
		return nil
	}
	for _, dir := range nb.options.WriteIn {
		if _, ok := nb.realFolder(dir); !ok {
			return errorf(ErrInvalid, "%s cannot be written in: name a served subfolder, relative to the notes folder", quote(dir))
		}
	}
	nb.writer.turn, nb.writer.waiting = make(gate, 1), make(chan struct{}, 1)
	if store, ok := nb.history(); ok {
		if pending, _ := store.Pending(); len(pending) > 0 {
			// A living process that holds the lock settles it itself.
			ctx, cancel := context.WithTimeout(context.Background(), time.Second)
			defer cancel()
			if _, unlock, err := nb.lock(ctx); err == nil {
				unlock()
			}
		}
	}
	return nil
}

// write is the one way in which notes change. It calls plan, which reads the
// notes and says what they should become, and shows and commits the result.
// plan may be called again, if another program saves in the meantime.
func (nb *Notebook) write(ctx context.Context, dryRun bool, plan func() (history.Plan, error)) (Outcome, error) {
	if err := nb.checkWritable(); err != nil {
		return Outcome{}, err
	}
	// Taking the lock makes the history folder, so the first write is tried
	// out before: one that fails or changes nothing leaves no trace.
	if store, ok := nb.history(); dryRun || !ok || !store.Exists() {
		p, err := nb.permitted(plan)
		if err != nil {
			return Outcome{}, err
		}
		if ok {
			if _, err := store.Check(p); err != nil && (dryRun || !errors.Is(err, disk.ErrChanged)) {
				return Outcome{}, unwritten(err)
			}
		}
		if dryRun || len(p.Steps) == 0 {
			return outcome(p, ""), nil
		}
	}
	store, unlock, err := nb.lock(ctx)
	if err != nil {
		return Outcome{}, err
	}
	defer unlock()
	for attempt := 1; ; attempt++ {
		p, err := nb.permitted(plan)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return Outcome{}, err
		} else if len(p.Steps) == 0 {
			return outcome(p, ""), nil
		}
		id, err := store.Commit(p)
		if err == nil {
			return outcome(p, id), nil
		}
		if !errors.Is(err, disk.ErrChanged) || errors.Is(err, history.ErrHalfDone) || attempt == planAttempts {
			return Outcome{}, unwritten(err)
		}
	}
}

// history returns the folder's history, unless there is no folder on disk.
func (nb *Notebook) history() (_ history.Store, ok bool) {
	if !nb.folder.Exists() {
		return history.Store{}, false
	}
	store, err := nb.makeHistory()
	return store, err == nil
}

// makeHistory first makes a folder that was opened with Create.
func (nb *Notebook) makeHistory() (history.Store, error) {
	root, err := nb.folder.Root()
	return history.Store{Disk: disk.Disk{Root: root, Intercept: nb.writer.intercept}, Now: time.Now, Waiting: nb.writer.waiting}, explain(err)
}

// lock keeps out all other writers, and tidies up after them.
func (nb *Notebook) lock(ctx context.Context) (store history.Store, unlock func(), err error) {
	wait, cancel := context.WithTimeoutCause(ctx, lockPatience, errors.New("another write has held the folder for a minute"))
	defer cancel()
	defer context.AfterFunc(nb.life, cancel)()
	if nb.writer.turn.enter(wait) != nil {
		return store, nil, cmp.Or(ctx.Err(), unwritten(context.Cause(wait)))
	}
	var release func()
	if store, err = nb.makeHistory(); err == nil {
		release, err = store.Lock(wait)
	}
	if err != nil {
		nb.writer.turn.leave()
		return store, nil, cmp.Or(ctx.Err(), unwritten(err))
	}
	// What cannot be tidied now is tried again, and must not stop all writing.
	allowed := func(c *history.Change) bool { return nb.permitChange(c) == nil }
	if err := errors.Join(store.Settle(allowed), store.Expire()); err != nil {
		nb.options.Logger.Warn("history could not be tidied", "error", err)
	}
	return store, func() { release(); nb.writer.turn.leave() }, nil
}

// checkText checks an argument that goes into a note.
func checkText(name, text string) error {
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return errorf(ErrInvalid, "%s is not text: it holds a NUL or bytes that are not UTF-8", name)
	}
	if n := utf8.RuneCountInString(text); n > maxEditText {
		return errorf(ErrInvalid, "%s has %d characters and the limit is %d; send it in parts", name, n, maxEditText)
	}
	return nil
}
