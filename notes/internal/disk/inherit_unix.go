//go:build linux || darwin

package disk

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// inherit gives f the owner, group and extended attributes of model, as far
// as this user may. Those hold Finder's tags, and on Linux the access list.
func inherit(f, model *os.File, info fs.FileInfo) error {
	owner := info.Sys().(*syscall.Stat_t)
	if f.Chown(int(owner.Uid), int(owner.Gid)) != nil {
		err := f.Chown(-1, int(owner.Gid))
		// In another group, the same mode would let other people in.
		if perm := info.Mode().Perm(); err != nil && perm>>3&7 != perm&7 {
			return fmt.Errorf("the file's group cannot be kept: %w", fs.ErrPermission)
		}
	}
	from, to := int(model.Fd()), int(f.Fd())
	names := sized(func(buf []byte) (int, error) { return unix.Flistxattr(from, buf) })
	for name := range strings.FieldsFuncSeq(string(names), func(r rune) bool { return r == 0 }) {
		value := sized(func(buf []byte) (int, error) { return unix.Fgetxattr(from, name, buf) })
		if value != nil {
			_ = unix.Fsetxattr(to, name, value, 0) // some are the system's alone to set
		}
	}
	return nil
}

// sized returns what get has to give, after asking it for the size; nil if
// it fails.
func sized(get func(buf []byte) (int, error)) []byte {
	size, err := get(nil)
	if err != nil {
		return nil
	}
	buf := make([]byte, size)
	if size, err = get(buf); err != nil || size > len(buf) {
		return nil
	}
	return buf[:size]
}
