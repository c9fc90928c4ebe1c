package disk

import (
	"errors"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"notesmcp/notes/internal/fold"
)

// List returns the names in dir, sorted; none if dir is missing.
func (d Disk) List(dir string) (names []string, err error) {
	err = d.do("list", func() error {
		f, err := d.Root.Open(dir)
		if err != nil {
			return err
		}
		defer f.Close()
		names, err = f.Readdirnames(0)
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	slices.Sort(names)
	return names, err
}

// Shadows reports whether name only seems to exist, because the disk ignores
// case or Unicode form and takes it for other. It goes by the folder's listing:
// some disks give each spelling of one file an inode number of its own.
func (d Disk) Shadows(name, other string) (bool, error) {
	if name == other || fold.String(name) != fold.String(other) || d.Lacks(name) {
		return false, nil
	}
	names, err := d.List(path.Dir(name))
	return !slices.Contains(names, path.Base(name)) && slices.Contains(names, path.Base(other)), err
}

// Spelling returns dir with the folders that exist spelled as the disk has
// them. Only a disk that ignores case is asked for a listing.
func (d Disk) Spelling(dir string) string {
	if dir == "." {
		return dir
	}
	parent, base := d.Spelling(path.Dir(dir)), path.Base(dir)
	if !d.Lacks(path.Join(parent, strings.ToUpper(base))) && !d.Lacks(path.Join(parent, strings.ToLower(base))) {
		names, _ := d.List(parent)
		at := slices.IndexFunc(names, func(name string) bool { return fold.String(name) == fold.String(base) })
		if at >= 0 && !slices.Contains(names, base) && !d.Lacks(path.Join(parent, base)) {
			base = names[at]
		}
	}
	return path.Join(parent, base)
}

// Lacks reports whether it is certain that nothing is called name.
func (d Disk) Lacks(name string) bool {
	_, err := d.Root.Lstat(name)
	return errors.Is(err, fs.ErrNotExist)
}

// Missing returns dir and the folders above it that do not exist, outermost
// first.
func (d Disk) Missing(dir string) []string {
	if dir == "." || !d.Lacks(dir) {
		return nil
	}
	return append(d.Missing(path.Dir(dir)), dir)
}

// Mkdir makes sure of dir and the folders above it.
func (d Disk) Mkdir(dir string, perm fs.FileMode) error {
	for _, dir := range d.Missing(dir) {
		err := d.do("mkdir", func() error { return d.Root.Mkdir(dir, perm) })
		if err == nil || errors.Is(err, fs.ErrExist) {
			err = d.Sync(path.Dir(dir))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Prune removes those of dirs, given outermost first, that are empty folders.
func (d Disk) Prune(dirs []string) {
	for _, dir := range slices.Backward(dirs) {
		if info, err := d.Root.Lstat(dir); err == nil && info.IsDir() {
			_ = d.do("rmdir", func() error { return d.Root.Remove(dir) }) // fails if not empty
		}
	}
}

// Sync makes the names in dir durable, where the system offers that.
func (d Disk) Sync(dir string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	return d.do("sync", func() error {
		f, err := d.Root.Open(dir)
		if err != nil {
			return err
		}
		defer f.Close()
		if err := f.Sync(); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
		return nil
	})
}
