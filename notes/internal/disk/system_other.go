//go:build !linux

package disk

import (
	"errors"
	"os"
)

func exchange(*os.Root, string, string) error { return errors.ErrUnsupported }

func renameExclusive(*os.Root, string, string) error { return errors.ErrUnsupported }

func openForWriting(*os.Root, string) bool { return false }
