package notes

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"syscall"

	"notesmcp/notes/internal/disk"
	"notesmcp/notes/internal/folder"
	"notesmcp/notes/internal/history"
	"notesmcp/notes/internal/markdown"
	"notesmcp/notes/internal/textedit"
)

const (
	maxDiff      = 4000 // bytes
	maxPathsTold = 50
)

// An Outcome is what every write reports. With DryRun set, a write returns its
// diff and changes nothing.
type Outcome struct {
	Diff   string `json:"diff"`
	Change string `json:"change,omitempty"` // for Undo; none if nothing was written
	Notice string `json:"notice,omitempty"`
}

func (o *Outcome) addNotice(notice string) { o.Notice = joinNotices(o.Notice, notice) }

// bounded returns the first of paths, and says so if there are more.
func (o *Outcome) bounded(paths []string) []string {
	if len(paths) > maxPathsTold {
		o.addNotice(fmt.Sprintf("Only the first %d of %d notes are listed.", maxPathsTold, len(paths)))
	}
	return append([]string{}, paths[:min(len(paths), maxPathsTold)]...)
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
			o.addNotice("The diff is cut short; the change itself is not.")
			break
		}
	}
	if len(p.Steps) == 0 {
		o.addNotice("Nothing changed: the note is already as asked.")
	} else if id == "" {
		o.addNotice("Dry run: nothing was written.")
	}
	return o
}

// mainFirst puts first the part of a change that is written last: the note
// that moves, before those that link to it.
func mainFirst[T any](parts []T) []T {
	last := max(len(parts)-1, 0)
	return slices.Concat(parts[last:], parts[:last])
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
