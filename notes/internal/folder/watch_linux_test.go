//go:build linux && !android

package folder

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

func watching(t *testing.T, dir string) *mirror {
	m := newMirror(t, open(t, dir, Options{}))
	if why := m.watcher.whyNot(); why != "" {
		t.Skip(why)
	}
	return m
}

func TestTheWatcherNarrowsTheScan(t *testing.T) {
	dir := tree(t, "a/x.md", "a/y.md", "b/c/z.md")
	m := watching(t, dir)
	if paths := m.update(t); len(paths) != 0 {
		t.Errorf("with nothing changed, Changes = %q", paths)
	}
	write(t, dir, "a/x.md", "edited")
	write(t, dir, "a/.swap", "an editor's")
	write(t, dir, "b/c/z.md", "edited")
	must(t, os.Rename(filepath.Join(dir, "b"), filepath.Join(dir, "../away")))
	if paths := m.update(t); !slices.Equal(paths, []string{"a/x.md", "b"}) {
		t.Errorf("Changes = %q", paths)
	}
	if len(m.watcher.ids) != 2 {
		t.Errorf("watches remain on what moved away: %v", m.watcher.ids)
	}
}

func TestWake(t *testing.T) {
	dir := tree(t, "a.md")
	m := watching(t, dir)
	for round := range 50 {
		write(t, dir, "a.md", strconv.Itoa(round))
		for m.notes["a.md"] != strconv.Itoa(round) {
			select {
			case <-m.Wake():
				m.update(t)
			case <-time.After(time.Minute):
				t.Fatal("an edit woke nobody")
			}
		}
	}
	must(t, m.Close())
	if m.Wake() != nil {
		t.Error("a closed watcher offers to wake")
	}
}

func TestOverflowFallsBackToComparing(t *testing.T) {
	setting, _ := os.ReadFile("/proc/sys/fs/inotify/max_queued_events")
	limit, err := strconv.Atoi(strings.TrimSpace(string(setting)))
	if err != nil || limit > 100_000 {
		t.Skip("the event queue is too long to fill")
	}
	dir := tree(t, "a.md", "b.md", "c.md")
	m := watching(t, dir)
	for i := range limit + 1 {
		must(t, os.Chmod(filepath.Join(dir, []string{"a.md", "b.md"}[i%2]), 0o644))
	}
	write(t, dir, "c.md", "after the queue filled")
	if m.update(t); m.notes["c.md"] != "after the queue filled" {
		t.Errorf("notes = %q", m.notes)
	}
}

func TestADiskThatIsNotLocalIsCompared(t *testing.T) {
	m := newMirror(t, open(t, "/proc/sys/fs/inotify", Options{}))
	if paths := m.update(t); !slices.Equal(paths, []string{"."}) || m.Wake() != nil {
		t.Errorf("Changes = %q", paths)
	}
}

func TestAnEmptyMountPointIsAnUnpluggedDrive(t *testing.T) {
	drive, err := os.MkdirTemp("/dev/shm", "notes")
	if err != nil {
		t.Skip("no second file system")
	}
	defer os.RemoveAll(drive)
	dir := filepath.Join(t.TempDir(), "mount")
	must(t, os.Symlink(drive, dir))
	f := open(t, dir, Options{})
	must(t, os.Remove(dir))
	must(t, os.Mkdir(dir, 0o755))
	if info, _ := os.Stat(dir); sameDevice(info, f.view.Load().dir.info) {
		t.Skip("no second file system")
	}
	if _, err := f.Changes(); err == nil || !strings.Contains(err.Error(), "unplugged") {
		t.Errorf("Changes = %v", err)
	}
}
