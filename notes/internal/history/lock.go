package history

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// Lock waits until no other process is changing the folder, or until ctx
// ends. It makes the store if there is none.
func (s Store) Lock(ctx context.Context) (unlock func(), err error) {
	const lockFile = homeDir + "/lock"
	// The lock is opened by its full path, so a link would lead it anywhere.
	for _, name := range []string{homeDir, lockFile, pendingDir, historyDir} {
		if info, err := s.Root.Lstat(name); err == nil && info.Mode().Type() == fs.ModeSymlink {
			return nil, fmt.Errorf("%s is a symlink; history must be kept inside the folder", name)
		}
	}
	if err := s.Mkdir(homeDir, 0o700); err != nil {
		return nil, err
	}
	file, err := s.acquire(ctx, filepath.Join(s.Root.Name(), lockFile))
	if err != nil {
		return nil, err
	}
	if err := s.prepare(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return func() { file.Close() }, nil
}

// acquire locks the file name. That cannot be interrupted, so a wait that is
// given up goes on in the background and lets go at once. It holds a thread, so
// no other begins until then.
func (s Store) acquire(ctx context.Context, name string) (*lockedfile.File, error) {
	select {
	case s.Waiting <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	type result struct {
		file *lockedfile.File
		err  error
	}
	locked := make(chan result)
	go func() {
		defer func() { <-s.Waiting }()
		file, err := lockedfile.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o600)
		select {
		case locked <- result{file, err}:
		case <-ctx.Done():
			if err == nil {
				file.Close()
			}
		}
	}()
	select {
	case r := <-locked:
		return r.file, r.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// prepare makes what is missing of the store.
func (s Store) prepare() error {
	const ignoreFile = homeDir + "/.gitignore"
	file, err := s.Read(ignoreFile)
	if err == nil && (file == nil || len(file.Data) == 0) {
		err = s.Append(ignoreFile, []byte("*\n"))
	}
	if err != nil {
		return err
	}
	return errors.Join(s.Mkdir(pendingDir, 0o700), s.Mkdir(historyDir, 0o700))
}
