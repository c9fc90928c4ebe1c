package folder

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

// ErrNotServed refuses a path that is hidden, outside the folder or not a
// note's. It says nothing of whether the file exists.
var ErrNotServed = errors.New("the path is not served")

// A link's errors are one, so that they do not tell what exists where it leads.
type linkError struct{}

func (linkError) Error() string {
	return "a symbolic link that dangles, loops, or leads to something hidden or outside"
}
func (linkError) Unwrap() error { return ErrNotServed }

// A place is a file or folder under the name that is served and the name that
// has no links in it.
type place struct{ path, real string }

func (p place) linked() bool { return p.path != p.real }

func (p place) child(name string) place {
	if p.path == "." {
		return place{name, name}
	}
	child := p.path + "/" + name
	if !p.linked() {
		return place{child, child}
	}
	return place{child, path.Join(p.real, name)}
}

// Locate refreshes the folder and checks that a note may be at path, whether or
// not one is. It returns path with the links among its folders resolved, and
// then with a link at its end resolved too.
func (f *Folder) Locate(path string) (name, target string, err error) {
	if err := f.Refresh(); err != nil {
		return "", "", err
	}
	return f.view.Load().locateNote(path)
}

func (v *view) locateNote(note string) (name, target string, err error) {
	at, err := v.locate(note, false)
	if err != nil || v.fsys == nil {
		return at.real, at.real, err
	}
	if info, err := fs.Lstat(v.fsys, at.real); err == nil && !statusOf(info).regular {
		return "", "", ErrNotRegular
	}
	if !at.linked() {
		return note, note, nil
	}
	parent, err := v.locate(path.Dir(note), true)
	return path.Join(parent.real, path.Base(note)), at.real, err
}

// locate checks the rule for name and resolves its links. Its end need not
// exist.
func (v *view) locate(name string, isDir bool) (place, error) {
	if !v.rule.serves(name, isDir) {
		return place{}, ErrNotServed
	}
	at := place{".", "."}
	if name == "." {
		return at, nil
	}
	exists := v.fsys != nil
	for part := range strings.SplitSeq(name, "/") {
		parent := at
		at = parent.child(part)
		if at.linked() && !v.rule.serves(at.real, isDir || at.path != name) {
			return place{}, ErrNotServed
		}
		if !exists {
			continue
		}
		info, err := fs.Lstat(v.fsys, at.real)
		switch {
		case absent(err):
			exists = false
		case err != nil:
			return place{}, bare(err)
		case v.isLink(at.real, info.Mode()):
			if at, _, err = v.follow(parent, part); err != nil {
				return place{}, err
			}
		case runtime.GOOS == "windows" && v.dir != nil && strings.Contains(part, "~"):
			// It may be the short name of something hidden, like GIT~1.
			if at.real, err = v.dir.resolve(at.real); err != nil {
				return place{}, ErrNotServed
			}
		}
	}
	if at.linked() && !v.rule.serves(at.real, isDir) {
		return place{}, ErrNotServed
	}
	return at, nil
}

// follow resolves the link called name in parent. A link to a folder is not
// followed back to one of its parents, or from inside another linked folder, so
// that every walk ends.
func (v *view) follow(parent place, name string) (place, fs.FileInfo, error) {
	if v.dir == nil {
		return place{}, nil, linkError{}
	}
	link := parent.child(name)
	real, err := v.dir.resolve(link.real)
	if err != nil {
		return place{}, nil, linkError{}
	}
	info, err := v.dir.root.Lstat(real)
	if err != nil || v.isLink(real, info.Mode()) || !v.rule.serves(real, info.IsDir()) {
		return place{}, nil, linkError{}
	}
	if info.IsDir() && (parent.linked() || Under(link.real, real)) {
		return place{}, nil, linkError{}
	}
	return place{link.path, real}, info, nil
}

// resolve returns where name leads, relative to d. That may be outside.
func (d *directory) resolve(name string) (string, error) {
	top, err := filepath.EvalSymlinks(d.path)
	if err != nil {
		return "", err
	}
	real, err := filepath.EvalSymlinks(filepath.Join(top, name))
	if err != nil {
		return "", err
	}
	real, err = filepath.Rel(top, real)
	return filepath.ToSlash(real), err
}

// isLink reports whether the file at name is a link. A Windows junction shows
// as an irregular file, but so does a note in a cloud drive's care.
func (v *view) isLink(name string, mode fs.FileMode) bool {
	if mode&fs.ModeIrregular != 0 {
		_, err := fs.ReadLink(v.fsys, name)
		return err == nil
	}
	return mode&fs.ModeSymlink != 0
}

// absent reports whether err means that there is no file of that name.
func absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG)
}

// Under reports whether name is dir or lies in it.
func Under(name, dir string) bool {
	rest, ok := strings.CutPrefix(name, dir)
	return dir == "." || ok && (rest == "" || rest[0] == '/')
}
