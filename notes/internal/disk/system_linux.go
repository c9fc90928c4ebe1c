package disk

import (
	"errors"
	"os"
	"path"

	"golang.org/x/sys/unix"
)

// exchange swaps the files under two names in one step.
func exchange(root *os.Root, a, b string) error {
	err := renameat2(root, a, b, unix.RENAME_EXCHANGE)
	if errors.Is(err, unix.ENOENT) {
		return ErrChanged
	}
	return err
}

// renameExclusive renames from, unless the name to is taken.
func renameExclusive(root *os.Root, from, to string) error {
	return renameat2(root, from, to, unix.RENAME_NOREPLACE)
}

// openForWriting reports whether some process is known to have name open for
// writing: the kernel grants no read lease then. Closing f gives the lease up.
func openForWriting(root *os.Root, name string) bool {
	f, err := root.OpenFile(name, os.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer f.Close()
	_, err = unix.FcntlInt(f.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
	return errors.Is(err, unix.EAGAIN)
}

func renameat2(root *os.Root, from, to string, flags uint) error {
	fromDir, err := root.Open(path.Dir(from))
	if err != nil {
		return err
	}
	defer fromDir.Close()
	toDir, err := root.Open(path.Dir(to))
	if err != nil {
		return err
	}
	defer toDir.Close()
	err = unix.Renameat2(int(fromDir.Fd()), path.Base(from), int(toDir.Fd()), path.Base(to), flags)
	if errors.Is(err, unix.EINVAL) { // from a file system that lacks the flag, such as NFS
		return errors.ErrUnsupported
	}
	return err
}
