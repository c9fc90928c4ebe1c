//go:build !linux || android

package folder

import "errors"

// Without openat2 and inotify, everything goes through os.Root, and changes
// are found by comparing.

func (*directory) readDirect(string, []byte) ([]byte, File, error) {
	return nil, File{}, errors.ErrUnsupported
}

func (*directory) listDirect(string) (listing, error) { return listing{}, errors.ErrUnsupported }

type watcher struct{}

func newWatcher() *watcher                    { return nil }
func (*watcher) add(*directory, string)       {}
func (*watcher) addLink(string)               {}
func (*watcher) drain(*view) ([]string, bool) { return nil, false }
func (*watcher) wakeups() <-chan struct{}     { return nil }
func (*watcher) whyNot() string               { return "this system has no exact watcher" }
func (*watcher) close()                       {}
