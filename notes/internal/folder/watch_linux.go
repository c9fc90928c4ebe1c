//go:build linux && !android

package folder

import (
	"bytes"
	"encoding/binary"
	"errors"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

const watchedEvents = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_MODIFY | unix.IN_ATTRIB |
	unix.IN_CLOSE_WRITE | unix.IN_DELETE_SELF | unix.IN_MOVE_SELF

// A watcher holds an inotify watch on each served folder, and on each note with
// hard links. The kernel queues an event before the call that caused it returns,
// and only drain takes events, so drain misses nothing that has finished.
//
// A nil watcher, or one that has given up, is never exact.
type watcher struct {
	wake    chan struct{}
	stopped sync.WaitGroup

	mu     sync.Mutex
	file   *os.File
	fd     int
	gaveUp string           // why, if it has
	dir    *directory       // what is watched
	paths  map[int][]string // by watch; a file has several if it has hard links
	ids    map[string]int   // the watch of each path
	links  map[string]bool  // symbolic links, whose targets any event may affect
	buf    [16 << 10]byte
}

func newWatcher() *watcher {
	w := &watcher{wake: make(chan struct{}, 1), paths: map[int][]string{}, ids: map[string]int{}, links: map[string]bool{}}
	var err error
	if w.fd, err = unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK); err != nil {
		w.gaveUp = "inotify: " + err.Error()
		return w
	}
	w.file = os.NewFile(uintptr(w.fd), "inotify")
	conn, err := w.file.SyscallConn()
	if err != nil {
		w.giveUp("inotify: " + err.Error())
		return w
	}
	w.stopped.Go(func() { w.relay(conn) })
	return w
}

// relay signals each time that events arrive, without taking them, until the
// file is closed.
func (w *watcher) relay(conn syscall.RawConn) {
	signal := func(uintptr) (done bool) {
		select {
		case w.wake <- struct{}{}:
		default:
		}
		return false
	}
	_ = conn.Read(signal)
	signal(0) // whoever waits must turn to polling
}

func (w *watcher) giveUp(why string) {
	if w.gaveUp == "" {
		w.gaveUp = why
		w.file.Close()
		w.paths, w.ids, w.links = nil, nil, nil
	}
}

func (w *watcher) close() {
	if w == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.giveUp("the folder is closed")
	w.stopped.Wait()
}

// lock locks w if it is working, and reports whether it is.
func (w *watcher) lock() bool {
	if w == nil {
		return false
	}
	w.mu.Lock()
	if w.gaveUp != "" {
		w.mu.Unlock()
		return false
	}
	return true
}

func (w *watcher) whyNot() string {
	if w == nil {
		return "nothing is watching"
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.gaveUp
}

func (w *watcher) wakeups() <-chan struct{} {
	if !w.lock() {
		return nil
	}
	defer w.mu.Unlock()
	if _, watched := w.ids["."]; !watched {
		return nil
	}
	return w.wake
}

// add watches the folder or file at name.
func (w *watcher) add(dir *directory, name string) {
	if !w.lock() {
		return
	}
	defer w.mu.Unlock()
	if dir != w.dir {
		w.forgetTree(".")
		w.dir = dir
	}
	full := dir.path + "/" + name
	var disk unix.Statfs_t
	if unix.Statfs(full, &disk) == nil && !isLocal(uint32(disk.Type)) {
		w.giveUp("the disk may be changed from elsewhere")
		return
	}
	id, err := unix.InotifyAddWatch(w.fd, full, watchedEvents|unix.IN_DONT_FOLLOW)
	switch {
	case errors.Is(err, unix.ENOSPC):
		w.giveUp("the limit fs.inotify.max_user_watches is reached")
	case errors.Is(err, unix.ENOENT), errors.Is(err, unix.ENOTDIR), errors.Is(err, unix.EACCES):
		// It cannot be read either, and its parent will tell when that changes.
	case err != nil:
		w.giveUp("inotify: " + err.Error())
	case w.ids[name] != id:
		w.forget(name)
		w.ids[name] = id
		w.paths[id] = append(w.paths[id], name)
	}
}

// isLocal reports whether a kind of file system changes only through this
// kernel, and spells each name in one way.
func isLocal(kind uint32) bool {
	const zfs = 0x2fc12fc1
	switch kind {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
		unix.BCACHEFS_SUPER_MAGIC, unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, zfs:
		return true
	}
	return false
}

func (w *watcher) addLink(name string) {
	if w.lock() {
		defer w.mu.Unlock()
		w.links[name] = true
	}
}

func (w *watcher) forget(name string) {
	id, ok := w.ids[name]
	if !ok {
		return
	}
	delete(w.ids, name)
	w.paths[id] = slices.DeleteFunc(w.paths[id], func(other string) bool { return other == name })
	if len(w.paths[id]) == 0 {
		delete(w.paths, id)
		_, _ = unix.InotifyRmWatch(w.fd, uint32(id)) // it fails if the file is gone
	}
}

func (w *watcher) forgetTree(top string) {
	for name := range w.ids {
		if Under(name, top) {
			w.forget(name)
		}
	}
}

// drain takes all events and returns the paths that they name, and whether
// those are all that can have changed.
func (w *watcher) drain(v *view) (paths []string, exact bool) {
	if !w.lock() {
		return nil, false
	}
	defer w.mu.Unlock()
	_, exact = w.ids["."]
	touched := map[string]bool{}
	// Only what is queued now, or a busy writer could keep us here for ever.
	queued, err := unix.IoctlGetInt(w.fd, unix.TIOCINQ)
	for err == nil && queued > 0 {
		var n int
		if n, err = unix.Read(w.fd, w.buf[:]); err == nil {
			queued -= n
			w.decode(w.buf[:n], v, touched)
		}
	}
	if err != nil {
		w.giveUp("inotify: " + err.Error())
	}
	if err != nil || !exact || touched["."] || w.gainedHardLink(touched) {
		return nil, false
	}
	if len(touched) == 0 {
		return nil, true
	}
	maps.Copy(touched, w.links)
	clear(w.links) // the scan will add those that remain
	return outermost(touched), true
}

// decode adds to touched the paths in a run of inotify_event structures.
func (w *watcher) decode(events []byte, v *view, touched map[string]bool) {
	for len(events) > 0 {
		id := int(int32(binary.NativeEndian.Uint32(events)))
		mask := binary.NativeEndian.Uint32(events[4:])
		end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(events[12:])
		name := string(bytes.TrimRight(events[unix.SizeofInotifyEvent:end], "\x00"))
		events = events[end:]

		if mask&(unix.IN_Q_OVERFLOW|unix.IN_UNMOUNT) != 0 {
			touched["."] = true
		}
		if strings.HasPrefix(name, ".") {
			continue
		}
		for _, watched := range slices.Clone(w.paths[id]) {
			at := path.Join(watched, name)
			switch {
			case mask&unix.IN_ISDIR != 0 && mask&unix.IN_MOVED_FROM != 0,
				at == "." && mask&unix.IN_MOVE_SELF != 0:
				w.forgetTree(at)
			case mask&(unix.IN_DELETE|unix.IN_MOVE|unix.IN_IGNORED) != 0:
				w.forget(at)
			}
			if name == "" || v.rule.hides(at, mask&unix.IN_ISDIR != 0) == "" {
				touched[at] = true
			}
		}
	}
}

// gainedHardLink reports whether a touched note has other names and is not yet
// watched for it. Nothing says where those names are, so all must be compared.
func (w *watcher) gainedHardLink(touched map[string]bool) bool {
	for name := range touched {
		if _, watched := w.ids[name]; !watched && IsNote(name) {
			if info, err := w.dir.root.Lstat(name); err == nil && !info.IsDir() && statusOf(info).shared {
				return true
			}
		}
	}
	return false
}

// outermost returns, sorted, the paths that lie under no other.
func outermost(set map[string]bool) []string {
	var paths []string
	for name := range set {
		parent := path.Dir(name)
		for parent != "." && !set[parent] {
			parent = path.Dir(parent)
		}
		if parent == "." {
			paths = append(paths, name)
		}
	}
	slices.Sort(paths)
	return paths
}
