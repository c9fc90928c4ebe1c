//go:build !linux && !darwin

package disk

import (
	"io/fs"
	"os"
)

func inherit(_, _ *os.File, _ fs.FileInfo) error { return nil }
