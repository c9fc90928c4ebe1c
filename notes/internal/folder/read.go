package folder

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"notesmcp/notes/internal/fold"
)

// MaxSize is the size in bytes of the largest note that is served.
const MaxSize = 10 << 20

// Why a file with a note's name is not read.
var (
	ErrTooLarge   = errors.New("larger than the limit of 10 MB")
	ErrNotRegular = errors.New("not a regular file")
)

// A File is a note as the disk describes it. If two Files differ, the note may
// have changed.
type File struct {
	Path    string
	Size    int64
	ModTime int64  // in nanoseconds since 1970; 0 if there is none
	Changed int64  // likewise, the inode's change time; ModTime where there is none
	Stamp   uint64 // a mix of inode and change time, or 0 where there are none
}

// A status is a File with what else a scan needs to know.
type status struct {
	File
	regular bool
	shared  bool // the file has other names: hard links
}

func statusOf(info fs.FileInfo) status {
	s := status{File: File{Size: info.Size()}, regular: info.Mode().Type()&^fs.ModeIrregular == 0}
	if t := info.ModTime(); !t.IsZero() {
		s.ModTime = t.UnixNano()
	}
	s.Changed = s.ModTime
	s.addInode(info)
	return s
}

func (s *status) setInode(number uint64, changed int64, shared bool) {
	s.Changed, s.Stamp, s.shared = changed, number*0x9e3779b97f4a7c15^uint64(changed), shared
}

func (s *status) check() error {
	switch {
	case !s.regular:
		return ErrNotRegular
	case s.Size > MaxSize:
		return ErrTooLarge
	}
	return nil
}

// Read returns the bytes of the note at path, in buf if they fit, and the File
// as it was before they were read. It goes by the last Refresh or Changes. The
// error for a missing note is [fs.ErrNotExist].
func (f *Folder) Read(path string, buf []byte) ([]byte, File, error) {
	data, file, err := f.view.Load().read(path, buf)
	if absent(err) {
		err = fs.ErrNotExist
	}
	file.Path = path
	return data, file, bare(err)
}

func (v *view) read(name string, buf []byte) ([]byte, File, error) {
	if !v.rule.serves(name, false) {
		return nil, File{}, ErrNotServed
	}
	if v.fsys == nil {
		return nil, File{}, fs.ErrNotExist
	}
	if data, file, err := v.dir.readDirect(name, buf); !errors.Is(err, errors.ErrUnsupported) {
		return data, file, err
	}
	at, err := v.locate(name, false)
	if err != nil {
		return nil, File{}, err
	}
	return v.readResolved(at.real, buf)
}

// readResolved reads a file with no regard to the rule.
func (v *view) readResolved(name string, buf []byte) ([]byte, File, error) {
	file, err := v.open(name)
	if err != nil {
		return nil, File{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, File{}, err
	}
	return readAll(file, statusOf(info), buf)
}

// open opens name without hanging, as it would on a FIFO.
func (v *view) open(name string) (fs.File, error) {
	if v.dir != nil {
		return v.dir.root.OpenFile(name, os.O_RDONLY|nonblocking, 0)
	}
	if info, err := fs.Stat(v.fsys, name); err == nil && !statusOf(info).regular {
		return nil, ErrNotRegular
	}
	return v.fsys.Open(name)
}

func readAll(r io.Reader, s status, buf []byte) ([]byte, File, error) {
	if err := s.check(); err != nil {
		return nil, File{}, err
	}
	// Asking for a byte more than the size finds the end in a single read.
	buf = slices.Grow(buf[:0], int(s.Size)+1)
	for {
		n, err := r.Read(buf[len(buf):cap(buf)])
		buf = buf[:len(buf)+n]
		switch {
		case len(buf) > MaxSize:
			return nil, File{}, ErrTooLarge
		case err != nil && err != io.EOF:
			return nil, File{}, err
		case err == io.EOF || len(buf) == int(s.Size) && len(buf) < cap(buf):
			return buf, s.File, nil
		}
		buf = slices.Grow(buf, 1)
	}
}

// Find returns name as the disk spells it, if a note or anything else with a
// note's name is there. The spelling differs only on a disk that ignores case
// or Unicode form, and only there does Find list any folder.
func (f *Folder) Find(name string) (string, error) {
	v := f.view.Load()
	at, err := v.locate(name, false)
	if err != nil {
		return "", err
	}
	if !v.has(at.real) {
		return "", fs.ErrNotExist
	}
	if !v.has(otherCase(at.real)) {
		return name, nil
	}
	spelled := "."
	for part := range strings.SplitSeq(name, "/") {
		parent, err := v.locate(spelled, true)
		if err != nil {
			return "", err
		}
		entries, err := fs.ReadDir(v.fsys, parent.real)
		if err != nil {
			return "", bare(err)
		}
		if !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == part }) {
			folded := fold.String(part)
			if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return fold.String(e.Name()) == folded }); i >= 0 {
				part = entries[i].Name()
			}
		}
		spelled = path.Join(spelled, part)
	}
	return spelled, nil
}

func (v *view) has(name string) bool {
	if v.fsys == nil {
		return false
	}
	_, err := fs.Lstat(v.fsys, name)
	return err == nil
}

// otherCase returns a note's name with its extension in another letter case.
func otherCase(name string) string {
	stem := TrimExtension(name)
	if upper := stem + strings.ToUpper(name[len(stem):]); upper != name {
		return upper
	}
	return stem + strings.ToLower(name[len(stem):])
}
