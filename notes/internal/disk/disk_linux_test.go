package disk

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func withNote(t *testing.T) (d Disk, note string) {
	note = filepath.Join(t.TempDir(), "a.md")
	root, err := os.OpenRoot(filepath.Dir(note))
	if err = errors.Join(err, os.WriteFile(note, []byte("old"), 0o600)); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { root.Close() })
	return Disk{Root: root}, note
}

func TestReplaceKeepsAttributes(t *testing.T) {
	d, note := withNote(t)
	_ = os.Chown(note, 1234, 5678) // only root may
	tagged := unix.Setxattr(note, "user.colour", []byte("red"), 0) == nil
	var before, after unix.Stat_t
	err := errors.Join(os.Chmod(note, 0o664), unix.Stat(note, &before),
		d.Replace("a.md", ".temp", []byte("old"), []byte("new")), unix.Stat(note, &after))
	if err != nil {
		t.Fatal(err)
	}
	if after.Mode != before.Mode || after.Uid != before.Uid || after.Gid != before.Gid {
		t.Errorf("%+v became %+v", before, after)
	}
	colour := make([]byte, 3)
	if _, err := unix.Getxattr(note, "user.colour", colour); tagged && string(colour) != "red" {
		t.Errorf("the extended attribute is %q: %v", colour, err)
	}
}

func TestTwoSavesAroundAnExchangeAreBothKept(t *testing.T) {
	d, note := withNote(t)
	saves := []string{"first", "second"}
	d.Intercept = func(op string, run func() error) (err error) {
		if op == "exchange" {
			err, saves = os.WriteFile(note, []byte(saves[0]), 0o600), saves[1:]
		}
		return errors.Join(err, run())
	}
	if err := d.Replace("a.md", ".temp", []byte("old"), []byte("new")); err == nil {
		t.Fatal("no error")
	}
	for name, want := range map[string]string{"a.md": "first", "Conflict temp.md": "second"} {
		if got, err := d.Root.ReadFile(name); string(got) != want {
			t.Errorf("%s holds %q: %v", name, got, err)
		}
	}
}

func TestAFileThatIsOpenForWritingIsNotReplaced(t *testing.T) {
	d, note := withNote(t)
	log, err := os.OpenFile(note, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	if !openForWriting(d.Root, "a.md") {
		t.Skip("this file system has no leases")
	}
	if err := d.Replace("a.md", ".temp", []byte("old"), []byte("new")); !errors.Is(err, ErrChanged) {
		t.Error(err)
	}
	_, err = log.WriteString(" and late")
	if got, _ := os.ReadFile(note); string(got) != "old and late" {
		t.Errorf("the note holds %q: %v", got, err)
	}
}
