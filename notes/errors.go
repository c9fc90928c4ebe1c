package notes

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"notesmcp/notes/internal/folder"
)

// The kinds of [Error], for use with [errors.Is].
var (
	ErrInvalid     = errors.New("invalid argument")
	ErrNotFound    = errors.New("not found") // also for what is hidden or outside
	ErrAmbiguous   = errors.New("ambiguous")
	ErrUnreadable  = errors.New("the note cannot be read")
	ErrUnavailable = folder.ErrUnavailable // nothing can be served just now

	// Only from writes.
	ErrReadOnly  = errors.New("writing is not allowed there")
	ErrExists    = errors.New("the note already exists")
	ErrStale     = errors.New("the note is not as the caller last saw it")
	ErrUnwritten = errors.New("the files could not be written")
)

// An Error is an expected failure. Its message says what to do instead, and is
// fit to show to the caller: it holds no absolute path and nothing hidden.
type Error struct {
	Kind    error
	Message string
}

func (e *Error) Error() string { return e.Message }
func (e *Error) Unwrap() error { return e.Kind }

func errorf(kind error, format string, args ...any) error {
	return &Error{Kind: kind, Message: shorten(fmt.Sprintf(format, args...), MaxText)}
}

func errClosed() error { return errorf(ErrUnavailable, "the notebook is closed") }

// explain turns the loss of the whole folder into an [Error], and returns any
// other error as it is.
func explain(err error) error {
	if errors.Is(err, ErrUnavailable) {
		return &Error{Kind: ErrUnavailable, Message: err.Error()}
	}
	return err
}

// quote quotes a caller's or a note's words for a message, and bounds them.
func quote(s string) string { return strconv.Quote(shorten(s, 300)) }

// quoteSome lists at most limit of names, and says how many more there are.
func quoteSome(names []string, limit int) string {
	quoted := slices.Clone(names[:min(len(names), limit)])
	for i, name := range quoted {
		quoted[i] = quote(name)
	}
	if more := len(names) - len(quoted); more > 0 {
		quoted = append(quoted, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(quoted, ", ")
}

// shorten cuts s to at most limit characters, of which the last is then "…".
func shorten(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	end := 0
	for range limit - 1 {
		_, size := utf8.DecodeRuneInString(s[end:])
		end += size
	}
	if _, size := utf8.DecodeRuneInString(s[end:]); end+size == len(s) {
		return s
	}
	return s[:end] + "…"
}
