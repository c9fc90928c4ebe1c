//go:build !linux && !darwin

package folder

import "io/fs"

const nonblocking = 0

func (*status) addInode(fs.FileInfo)   {}
func sameDevice(_, _ fs.FileInfo) bool { return true }
