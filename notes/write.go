package notes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
	"unicode/utf8"

	"notesmcp/notes/internal/disk"
	"notesmcp/notes/internal/folder"
	"notesmcp/notes/internal/history"
	"notesmcp/notes/internal/markdown"
	"notesmcp/notes/internal/textedit"
)

// The kinds of [Error] that only writing has.
var (
	ErrReadOnly  = errors.New("writing is not allowed there")
	ErrExists    = errors.New("the note already exists")
	ErrStale     = errors.New("the note is not as the caller last saw it")
	ErrUnwritten = errors.New("the files could not be written")
)

const (
	maxEditText  = 200_000 // characters
	maxDiff      = 4000    // bytes
	maxPathsTold = 50
	lockPatience = time.Minute
	planAttempts = 3
)

// An Outcome is what every write reports.
type Outcome struct {
	Diff   string `json:"diff"`
	Change string `json:"change,omitempty"` // for Undo; none if nothing was written
	Notice string `json:"notice,omitempty"`
}

func (o *Outcome) note(notice string) { o.Notice = joinNotices(o.Notice, notice) }

// bounded returns the first of paths, and says so if there are more.
func (o *Outcome) bounded(paths []string) []string {
	if len(paths) > maxPathsTold {
		o.note(fmt.Sprintf("Only the first %d of %d notes are listed.", maxPathsTold, len(paths)))
	}
	return append([]string{}, paths[:min(len(paths), maxPathsTold)]...)
}

// A writer is a notebook's state for writing.
type writer struct {
	turn      chan struct{} // held by the one goroutine that may wait for the lock; nil if read-only
	intercept func(op string, run func() error) error
}

// pause waits for the write under way, and holds back others until resume.
func (w *writer) pause() (resume func()) {
	if w.turn == nil {
		return func() {}
	}
	w.turn <- struct{}{}
	return func() { <-w.turn }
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
	nb.writer.turn = make(chan struct{}, 1)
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

func (nb *Notebook) checkWritable() error {
	if nb.writer.turn == nil {
		return errorf(ErrReadOnly, "this notebook is read-only")
	}
	return nil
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
	return history.Store{Disk: disk.Disk{Root: root, Intercept: nb.writer.intercept}, Now: time.Now}, explain(err)
}

// lock keeps out all other writers, and tidies up after them.
func (nb *Notebook) lock(ctx context.Context) (store history.Store, unlock func(), err error) {
	wait, cancel := context.WithTimeoutCause(ctx, lockPatience, errors.New("another write has held the folder for a minute"))
	defer cancel()
	defer context.AfterFunc(nb.life, cancel)()
	select {
	case nb.writer.turn <- struct{}{}:
	case <-wait.Done():
		return store, nil, cmp.Or(ctx.Err(), unwritten(context.Cause(wait)))
	}
	var release func()
	if store, err = nb.makeHistory(); err == nil {
		release, err = store.Lock(wait)
	}
	if err != nil {
		<-nb.writer.turn
		return store, nil, cmp.Or(ctx.Err(), unwritten(err))
	}
	// What cannot be tidied now is tried again, and must not stop all writing.
	allowed := func(c *history.Change) bool { return nb.permitChange(c) == nil }
	if err := errors.Join(store.Settle(allowed), store.Expire()); err != nil {
		nb.options.Logger.Warn("history could not be tidied", "error", err)
	}
	return store, func() { release(); <-nb.writer.turn }, nil
}

// permitted returns the steps of a plan that change something, if all of it is
// allowed.
func (nb *Notebook) permitted(plan func() (history.Plan, error)) (history.Plan, error) {
	p, err := plan()
	if err != nil {
		return p, err
	}
	for _, step := range p.Steps {
		if err := nb.permit(step.Paths()...); err != nil {
			return p, err
		}
		if len(step.After) > folder.MaxSize {
			return p, errorf(ErrInvalid, "%s would pass the limit of 10 MB for a note; start a new one", quote(step.To))
		}
	}
	p.Steps = slices.DeleteFunc(p.Steps, func(s history.Step) bool { return s.From == s.To && slices.Equal(s.Before, s.After) })
	return p, nil
}

// permit checks that the notes at paths are served and may be written.
func (nb *Notebook) permit(paths ...string) error {
	for _, note := range paths {
		name, _, err := nb.folder.Locate(note)
		if err != nil {
			return pathError(note, err)
		}
		inside := func(dir string) bool {
			dir, ok := nb.realFolder(dir)
			return ok && folder.Under(name, dir)
		}
		if dirs := nb.options.WriteIn; len(dirs) > 0 && !slices.ContainsFunc(dirs, inside) {
			return errorf(ErrReadOnly, "this would change %s, but writing is allowed only in %s", quote(name), quoteSome(dirs, 10))
		}
	}
	return nil
}

// realFolder returns dir as the index would name it, if notes in it are served.
func (nb *Notebook) realFolder(dir string) (_ string, ok bool) {
	name, _, err := nb.folder.Locate(path.Join(filepath.ToSlash(dir), "any note.md"))
	return nb.spelling(path.Dir(name)), dir != "" && err == nil
}

// spelling returns dir in the letter case that it has on the disk.
func (nb *Notebook) spelling(dir string) string {
	if store, ok := nb.history(); ok {
		return store.Spelling(dir)
	}
	return dir
}

// unwritten explains why the files were not written.
func unwritten(err error) error {
	if _, explained := errors.AsType[*Error](err); explained {
		return err
	}
	what, state, cause := "the history in .notes-mcp", "Nothing was changed", err
	if failed, ok := errors.AsType[*history.NoteError](err); ok {
		what, cause = quote(failed.Path), failed.Err
	}
	if errors.Is(err, history.ErrHalfDone) {
		state = "The change will be finished or undone at the next write or start"
	}
	kind := ErrUnwritten
	reason, _, _ := strings.Cut(folder.Reason(cause), "\n")
	switch {
	case errors.Is(err, disk.ErrChanged):
		kind, reason = ErrStale, "another program is writing to it; read it again and retry"
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		reason = "the disk is full; ask the user to free some space"
	case errors.Is(err, history.ErrReadOnly), errors.Is(err, fs.ErrPermission):
		kind, reason = ErrReadOnly, reason+"; only the user can change that"
	}
	return errorf(kind, "%s cannot be written: %s. %s", what, reason, state)
}

// outcome reports a plan, and the id of its change if it was committed.
func outcome(p history.Plan, id string) Outcome {
	o := Outcome{Change: id}
	for _, step := range mainFirst(p.Steps) {
		before, _ := markdown.Decode(step.Before)
		after, _ := markdown.Decode(step.After)
		o.Diff += textedit.Diff(step.From, step.To, string(before), string(after))
		if len(o.Diff) > maxDiff {
			o.Diff = o.Diff[:strings.LastIndexByte(o.Diff[:maxDiff], '\n')+1]
			o.note("The diff is cut short; the change itself is not.")
			break
		}
	}
	if len(p.Steps) == 0 {
		o.note("Nothing changed: the note is already as asked.")
	} else if id == "" {
		o.note("Dry run: nothing was written.")
	}
	return o
}

// mainFirst puts first the part of a change that is written last: the note
// that moves, before those that link to it.
func mainFirst[T any](parts []T) []T {
	last := max(len(parts)-1, 0)
	return slices.Concat(parts[last:], parts[:last])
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
