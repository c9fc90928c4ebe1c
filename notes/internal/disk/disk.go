// Package disk changes files so that a crash leaves each of them whole, and a
// save by another program is not overwritten.
//
// New bytes go to a temporary file, are flushed, and take the file's name in
// one rename. Every call says what it expects to find under that name, and
// fails with [ErrChanged] if something else is there. When a call returns nil,
// its effect is on the disk.
//
// Names are relative to the root and use slashes. A symlink in the last place
// is never followed: it is a file whose bytes are the text of the link.
package disk

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// ErrChanged says that a name does not hold what the caller expected.
var ErrChanged = errors.New("changed by another program")

// A Disk is a folder whose files may be changed.
type Disk struct {
	Root *os.Root
	// Intercept, if set, is handed each file operation to run, or not. Tests
	// fail and interrupt writes with it.
	Intercept func(op string, run func() error) error
}

// A File is what a name holds.
type File struct {
	Data []byte
	Mode fs.FileMode // 0 in a file to be created leaves it to the umask
}

func (d Disk) do(op string, run func() error) error {
	if d.Intercept != nil {
		return d.Intercept(op, run)
	}
	return run()
}

// Read returns what name holds, or nil if there is no such name. Anything but
// a file or a symlink has a mode and no bytes.
func (d Disk) Read(name string) (*File, error) { return d.ReadStart(name, math.MaxInt) }

// ReadStart is Read for a file that another program may have made huge. It
// returns at most limit of its bytes.
func (d Disk) ReadStart(name string, limit int) (*File, error) {
	var file File
	err := d.do("read", func() error {
		info, err := d.Root.Lstat(name)
		if err != nil {
			return err
		}
		switch file.Mode = info.Mode(); file.Mode.Type() {
		case 0:
			file.Data, err = d.readFile(name, info.Size(), int64(limit))
		case fs.ModeSymlink:
			var link string
			link, err = d.Root.Readlink(name)
			file.Data = []byte(filepath.ToSlash(link))
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return &file, err
}

func (d Disk) readFile(name string, size, limit int64) ([]byte, error) {
	f, err := d.Root.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data := bytes.NewBuffer(make([]byte, 0, min(size, limit)+bytes.MinRead))
	_, err = data.ReadFrom(io.LimitReader(f, limit))
	return data.Bytes(), err
}

// Create makes name, which must be free, by way of the unused name temp.
func (d Disk) Create(name, temp string, file File) error {
	if err := d.write(temp, file, ""); err != nil {
		return err
	}
	if err := d.renameToFree(temp, name); err != nil {
		return errors.Join(err, d.Discard(temp))
	}
	return d.Sync(path.Dir(name))
}

// Replace gives the file name, which must hold before, the bytes after. Its
// mode, owner and extended attributes stay.
func (d Disk) Replace(name, temp string, before, after []byte) error {
	if err := d.write(temp, File{Data: after, Mode: 0o600}, name); err != nil {
		return err
	}
	if err := d.expect(name, before); err != nil {
		return errors.Join(err, d.Discard(temp))
	}
	// A save can still land between that look and a rename. Where two names
	// can be exchanged, it survives under temp and gets its name back.
	exchange := func() error {
		return d.do("exchange", func() error { return exchange(d.Root, temp, name) })
	}
	err := exchange()
	if errors.Is(err, errors.ErrUnsupported) {
		err = d.do("rename", func() error { return d.Root.Rename(temp, name) })
	} else if err == nil {
		if err = d.expectAtRest(temp, before); err != nil {
			if exchange() != nil || errors.Is(d.expectAtRest(temp, after), ErrChanged) {
				return d.rescue(name, temp)
			}
		}
	}
	if err = errors.Join(err, d.Discard(temp)); err != nil {
		return err
	}
	return d.Sync(path.Dir(name))
}

// Remove deletes name, which must hold before.
func (d Disk) Remove(name, temp string, before []byte) error {
	if err := d.expect(name, before); err != nil {
		return err
	}
	// Set aside, the file is out of reach of editors for one last look.
	if err := d.renameToFree(name, temp); err != nil {
		return err
	}
	if err := d.expect(temp, before); err != nil {
		if d.renameToFree(temp, name) != nil {
			return d.rescue(name, temp)
		}
		return err
	}
	if err := d.Discard(temp); err != nil {
		return err
	}
	return d.Sync(path.Dir(name))
}

// rescue keeps temp, which may hold another program's save, as a conflict
// copy beside name.
func (d Disk) rescue(name, temp string) error {
	kept := path.Join(path.Dir(name), "Conflict "+strings.Trim(path.Base(temp), ".")+path.Ext(name))
	if err := d.Rename(temp, kept); err != nil {
		return err
	}
	return fmt.Errorf("it was saved twice at once, and the other version is now %q", kept)
}

// Rename moves from to the free name to, which may differ in case alone.
func (d Disk) Rename(from, to string) error {
	respelled, err := d.Shadows(to, from)
	if err != nil {
		return err
	}
	if respelled {
		err = d.do("rename", func() error { return d.Root.Rename(from, to) })
	} else {
		err = d.renameToFree(from, to)
	}
	if err == nil {
		err = d.Sync(path.Dir(to))
	}
	if err == nil && path.Dir(from) != path.Dir(to) {
		err = d.Sync(path.Dir(from))
	}
	return err
}

func (d Disk) renameToFree(from, to string) error {
	err := d.do("claim", func() error { return renameExclusive(d.Root, from, to) })
	if errors.Is(err, errors.ErrUnsupported) {
		if _, err = d.Root.Lstat(to); err == nil {
			return ErrChanged
		} else if errors.Is(err, fs.ErrNotExist) {
			err = d.do("rename", func() error { return d.Root.Rename(from, to) })
		}
	}
	if errors.Is(err, fs.ErrExist) || errors.Is(err, fs.ErrNotExist) {
		return ErrChanged
	}
	return err
}

func (d Disk) expect(name string, data []byte) error {
	file, err := d.ReadStart(name, len(data)+1)
	if err == nil && (file == nil || !bytes.Equal(file.Data, data)) {
		return ErrChanged
	}
	return err
}

// expectAtRest also fails if a program has name open, and may yet write to it.
func (d Disk) expectAtRest(name string, data []byte) error {
	if openForWriting(d.Root, name) {
		return ErrChanged
	}
	return d.expect(name, data)
}

// WritePrivate makes the new file name, for its owner's eyes only. A crash can
// leave it cut short, and its name is durable once its folder is synced.
func (d Disk) WritePrivate(name string, data []byte) error {
	return d.write(name, File{Data: data, Mode: 0o600}, "")
}

// write makes and flushes the new file name, with the attributes of the file
// like if one is named.
func (d Disk) write(name string, file File, like string) error {
	if file.Mode.Type() == fs.ModeSymlink {
		return d.do("symlink", func() error { return d.Root.Symlink(filepath.FromSlash(string(file.Data)), name) })
	}
	perm := file.Mode.Perm()
	if file.Mode == 0 {
		perm = 0o666
	}
	var f *os.File
	err := d.do("create", func() (err error) {
		f, err = d.Root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
		return err
	})
	if err != nil {
		return err
	}
	err = d.do("write", func() error { _, err := f.Write(file.Data); return err })
	if err == nil && file.Mode != 0 {
		err = d.do("chmod", func() error { return d.setAttributes(f, file.Mode, like) })
	}
	if err == nil {
		err = d.do("sync", f.Sync)
	}
	if err = errors.Join(err, f.Close()); err != nil {
		return errors.Join(err, d.Discard(name))
	}
	return nil
}

func (d Disk) setAttributes(f *os.File, mode fs.FileMode, like string) error {
	if like != "" {
		model, err := d.Root.Open(like)
		if errors.Is(err, fs.ErrNotExist) {
			return ErrChanged
		} else if err != nil {
			return err
		}
		defer model.Close()
		info, err := model.Stat()
		if err != nil {
			return err
		}
		if err := inherit(f, model, info); err != nil {
			return err
		}
		mode = info.Mode()
	}
	// A disk without modes, such as FAT, refuses to set one.
	err := f.Chmod(mode)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}

// Append adds data to the private file name, which it makes if need be. It
// does not wait for the disk.
func (d Disk) Append(name string, data []byte) error {
	return d.do("append", func() error {
		f, err := d.Root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return err
		}
		_, err = f.Write(data)
		return errors.Join(err, f.Close())
	})
}

// Discard removes name and all that is in it, if it exists.
func (d Disk) Discard(name string) error {
	return d.do("remove", func() error { return d.Root.RemoveAll(name) })
}
