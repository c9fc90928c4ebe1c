// Package history applies changes to notes so that each can be taken back,
// by request or after a crash.
//
// Everything is kept in plain files, which docs/history.md describes for
// people. Every later version must go on reading them.
//
//	.notes-mcp/
//	    .gitignore
//	    lock                      held for the length of one change
//	    pending/ID                there while change ID is being applied
//	    history/DAY/ID/
//	        change.json           a [Change]
//	        1.before, 2.before…   the notes' bytes before it
//	    history/DAY/by-name/HASH  the day's IDs for one note name; only a shortcut
//
// ID is the time in UTC, as 20270102-153000-123, and DAY is its first part.
//
// A change is marked as pending, recorded, applied and unmarked. Its last step
// is taken after all the others, and decides: after a crash, a pending change whose
// last step was taken stands, and any other is rolled back.
package history

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"
	"time"

	"notesmcp/notes/internal/disk"
	"notesmcp/notes/internal/folder"
)

const (
	homeDir    = ".notes-mcp"
	pendingDir = homeDir + "/pending"
	historyDir = homeDir + "/history"

	format     = 1
	dayLayout  = "20060102"
	timeLayout = dayLayout + "-150405.000"

	// KeptDays is how long a change stays in history.
	KeptDays = 30
)

var (
	// ErrUnknown says that there is no whole record of a change.
	ErrUnknown = errors.New("no such change")
	// ErrNewer says that a record is in a format from the future.
	ErrNewer = errors.New("recorded by a newer version of this program")
	// ErrNoCopy says that a note's old bytes are not in history.
	ErrNoCopy = errors.New("its old copy was purged or is damaged")
)

// A Store is the history of one folder.
type Store struct {
	disk.Disk
	Now func() time.Time
	// Waiting, of capacity one, is held by the goroutine that waits for the lock.
	Waiting chan struct{}
}

// A Change is the record of one write.
type Change struct {
	ID      string    `json:"-"`
	Format  int       `json:"format"`
	Time    time.Time `json:"time"`
	Action  string    `json:"action"`
	Undoes  string    `json:"undoes,omitempty"`
	Notes   []Note    `json:"notes"`             // the last is written last
	Folders []string  `json:"folders,omitempty"` // made for them, outermost first
}

// A Note is one note's part in a change.
type Note struct {
	From   string `json:"from,omitempty"`   // path before; none if it was created
	To     string `json:"to,omitempty"`     // path after; none if it was deleted
	Before string `json:"before,omitempty"` // SHA-256 of its bytes
	After  string `json:"after,omitempty"`
	Copy   string `json:"copy,omitempty"`   // the file with the bytes before, if they changed
	Mode   string `json:"mode,omitempty"`   // permissions before, in octal
	Target string `json:"target,omitempty"` // for a symlink, the note that it leads to
}

// Paths returns the note's paths before and after, each once.
func (n Note) Paths() []string { return distinct(n.From, n.To) }

func distinct(from, to string) []string {
	return slices.DeleteFunc(slices.Compact([]string{from, to}), func(s string) bool { return s == "" })
}

// Digest returns the SHA-256 of data as it stands in a record.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func idAt(t time.Time) string { return strings.Replace(t.UTC().Format(timeLayout), ".", "-", 1) }

func validID(id string) bool {
	const dot = len(timeLayout) - len(".000")
	if len(id) != len(timeLayout) {
		return false
	}
	t, err := time.Parse(timeLayout, id[:dot]+"."+id[dot+1:])
	return err == nil && idAt(t) == id
}

func dayDir(id string) string    { return path.Join(historyDir, id[:len(dayLayout)]) }
func changeDir(id string) string { return path.Join(dayDir(id), id) }
func copyName(i int) string      { return fmt.Sprintf("%d.before", i+1) }

// shortcut names the file of a day that lists the changes to the notes called
// as note is, whatever their folder, extension and case.
func shortcut(dayDir, note string) string {
	name := strings.ToLower(path.Base(note))
	for folder.IsNote(name) { // a.md.md may be asked for as a.md
		name = folder.TrimExtension(name)
	}
	return path.Join(dayDir, "by-name", Digest([]byte(name))[:16])
}

// Exists reports whether the folder was ever written to.
func (s Store) Exists() bool { return !s.Lacks(historyDir) }

// Get returns the change with the given id.
func (s Store) Get(id string) (*Change, error) {
	if !validID(id) {
		return nil, ErrUnknown
	}
	file, err := s.Read(path.Join(changeDir(id), "change.json"))
	if err != nil {
		return nil, err
	} else if file == nil {
		return nil, ErrUnknown
	}
	return parse(id, file.Data)
}

func parse(id string, data []byte) (*Change, error) {
	c := &Change{ID: id}
	err := json.Unmarshal(data, c)
	if c.Format > format {
		return nil, ErrNewer
	}
	if err != nil || c.Format != format || len(c.Notes) == 0 {
		return nil, ErrUnknown
	}
	for i, n := range c.Notes {
		if n.From+n.To == "" || (n.From == "") != (n.Before == "") || (n.To == "") != (n.After == "") ||
			n.Copy != "" && n.Copy != copyName(i) {
			return nil, ErrUnknown
		}
	}
	// Folders are removed again, so they must be those of the notes.
	c.Folders = slices.DeleteFunc(c.Folders, func(dir string) bool {
		return !slices.ContainsFunc(c.Notes, func(n Note) bool { return strings.HasPrefix(n.To, dir+"/") })
	})
	return c, nil
}

// Changes yields the finished changes that this version can read, newest
// first. Given a path or name, it reads only those that touch a note of that
// name, in any folder and with any extension.
func (s Store) Changes(name string) iter.Seq2[*Change, error] {
	return func(yield func(*Change, error) bool) {
		pending, err := s.Pending()
		if err != nil {
			yield(nil, err)
			return
		}
		for c, err := range s.records(name) {
			if (err != nil || !slices.Contains(pending, c.ID)) && !yield(c, err) {
				return
			}
		}
	}
}

// records is Changes with the pending ones.
func (s Store) records(name string) iter.Seq2[*Change, error] {
	return func(yield func(*Change, error) bool) {
		days, err := s.days()
		if err != nil {
			yield(nil, err)
			return
		}
		for _, day := range slices.Backward(days) {
			ids, err := s.idsOf(path.Join(historyDir, day), name)
			if err != nil && !yield(nil, err) {
				return
			}
			for _, id := range slices.Backward(ids) {
				c, err := s.Get(id)
				if !errors.Is(err, ErrUnknown) && !errors.Is(err, ErrNewer) && !yield(c, err) {
					return
				}
			}
		}
	}
}

func (s Store) days() ([]string, error) {
	names, err := s.List(historyDir)
	return slices.DeleteFunc(names, func(day string) bool { return !validID(day + "-000000-000") }), err
}

func (s Store) idsOf(dayDir, name string) ([]string, error) {
	if name == "" {
		return s.List(dayDir)
	}
	file, err := s.Read(shortcut(dayDir, name))
	if err != nil || file == nil {
		return nil, err
	}
	return slices.Compact(strings.Fields(string(file.Data))), nil
}

// before returns the bytes that n had before c.
func (s Store) before(c *Change, n Note) ([]byte, error) {
	if n.Copy == "" {
		return nil, ErrNoCopy
	}
	file, err := s.Read(path.Join(changeDir(c.ID), n.Copy))
	if err != nil {
		return nil, err
	} else if file == nil || Digest(file.Data) != n.Before {
		return nil, ErrNoCopy
	}
	return file.Data, nil
}
