//go:build linux || darwin

package folder

import (
	"io/fs"
	"syscall"
)

const nonblocking = syscall.O_NONBLOCK

func (s *status) addInode(info fs.FileInfo) {
	if st, ok := info.Sys().(*syscall.Stat_t); ok {
		s.setInode(st.Ino, changeTime(st), st.Nlink > 1)
	}
}

func sameDevice(a, b fs.FileInfo) bool {
	return a.Sys().(*syscall.Stat_t).Dev == b.Sys().(*syscall.Stat_t).Dev
}
