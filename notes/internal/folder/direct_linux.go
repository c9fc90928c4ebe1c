//go:build linux && !android

package folder

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// os.Root opens a path one name at a time, and links must be looked for in the
// same way beforehand. Linux can do both in one call, openat2. The functions
// here return errors.ErrUnsupported for a path with a link in it, and on a
// kernel without that call; the portable code then takes over.

func (d *directory) openDirect(name string, flags uint64) (fd int, err error) {
	if d == nil {
		return 0, errors.ErrUnsupported
	}
	conn, err := d.file.SyscallConn()
	if err != nil {
		return 0, err
	}
	how := unix.OpenHow{
		Flags:   flags | unix.O_RDONLY | unix.O_CLOEXEC | unix.O_NOCTTY | unix.O_LARGEFILE,
		Resolve: unix.RESOLVE_BENEATH | unix.RESOLVE_NO_SYMLINKS,
	}
	if closed := conn.Control(func(dir uintptr) { fd, err = unix.Openat2(int(dir), name, &how) }); closed != nil {
		return 0, closed
	}
	if err != nil && !errors.Is(err, unix.ENOENT) {
		return 0, errors.ErrUnsupported
	}
	return fd, err
}

func (d *directory) readDirect(name string, buf []byte) ([]byte, File, error) {
	fd, err := d.openDirect(name, unix.O_NONBLOCK)
	if err != nil {
		return nil, File{}, err
	}
	defer unix.Close(fd)
	var st unix.Stat_t
	if err := uninterrupted(func() error { return unix.Fstat(fd, &st) }); err != nil {
		return nil, File{}, err
	}
	return readAll(descriptor(fd), rawStatus(&st), buf)
}

func (d *directory) listDirect(name string) (listing, error) {
	fd, err := d.openDirect(name, unix.O_DIRECTORY)
	if err != nil {
		return listing{}, err
	}
	file := os.NewFile(uintptr(fd), d.path+"/"+name)
	entries, err := file.ReadDir(-1)
	if err != nil {
		file.Close()
		return listing{}, err
	}
	stat := func(entry fs.DirEntry) (status, error) {
		var st unix.Stat_t
		err := uninterrupted(func() error { return unix.Fstatat(fd, entry.Name(), &st, unix.AT_SYMLINK_NOFOLLOW) })
		return rawStatus(&st), err
	}
	return listing{entries, stat, file.Close}, nil
}

func rawStatus(st *unix.Stat_t) status {
	s := status{File: File{Size: st.Size, ModTime: st.Mtim.Nano()}, regular: st.Mode&unix.S_IFMT == unix.S_IFREG}
	s.setInode(st.Ino, st.Ctim.Nano(), st.Nlink > 1)
	return s
}

// A descriptor reads a file without the cost of setting up an os.File.
type descriptor int

func (fd descriptor) Read(p []byte) (n int, err error) {
	err = uninterrupted(func() error {
		n, err = unix.Read(int(fd), p)
		return err
	})
	if err == nil && n == 0 {
		err = io.EOF
	}
	return max(n, 0), err
}

func uninterrupted(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}
