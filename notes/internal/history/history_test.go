package history

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"notesmcp/notes/internal/disk"
)

type files = map[string]string

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newStore(t *testing.T, notes files) Store {
	t.Helper()
	root, err := os.OpenRoot(t.TempDir())
	check(t, err)
	t.Cleanup(func() { root.Close() })
	for name, text := range notes {
		check(t, root.MkdirAll(filepath.Dir(name), 0o777))
		check(t, root.WriteFile(name, []byte(text), 0o666))
	}
	s := scenario{}.with(Store{Disk: disk.Disk{Root: root}, Now: time.Now, Waiting: make(chan struct{}, 1)}, func(int, string) error { return nil })
	unlock, err := s.Lock(t.Context())
	check(t, err)
	unlock()
	return s
}

// contents returns every file and empty folder under dir, but for history.
func contents(t *testing.T, s Store, dir string) files {
	t.Helper()
	all := files{}
	check(t, fs.WalkDir(s.Root.FS(), dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		} else if name == homeDir {
			return fs.SkipDir
		}
		if !entry.IsDir() {
			data, err := s.Root.ReadFile(name)
			all[name] = string(data)
			return err
		} else if inside, _ := fs.ReadDir(s.Root.FS(), name); len(inside) == 0 {
			all[name] = "an empty folder"
		}
		return nil
	}))
	return all
}

func step(from, to, before, after string) Step {
	return Step{From: from, To: to, Before: []byte(before), After: []byte(after)}
}

func commit(t *testing.T, s Store, steps ...Step) string {
	t.Helper()
	id, err := s.Commit(Plan{Action: "edit", Steps: steps})
	check(t, err)
	return id
}

func ids(t *testing.T, s Store, name string) (ids []string) {
	t.Helper()
	for c, err := range s.Changes(name) {
		check(t, err)
		ids = append(ids, c.ID)
	}
	return ids
}

func undo(s Store, id string) error {
	c, err := s.Get(id)
	if err != nil {
		return err
	}
	plan, err := s.Undo(c)
	if err == nil {
		_, err = s.Commit(plan)
	}
	return err
}

func anyChange(*Change) bool { return true }

func original() files { return files{"a.md": "A", "sub/b.md": "B"} }

type scenario struct {
	steps    []Step
	result   files
	portable bool // as on a system with only the plain rename
}

func eachScenario(t *testing.T, test func(*testing.T, scenario)) {
	for name, c := range map[string]scenario{
		"create": {steps: []Step{step("", "x/y/c.md", "", "C")}, result: files{"a.md": "A", "sub/b.md": "B", "x/y/c.md": "C"}},
		"edit":   {steps: []Step{step("a.md", "a.md", "A", "A2")}, result: files{"a.md": "A2", "sub/b.md": "B"}},
		"delete": {steps: []Step{step("a.md", "", "A", "")}, result: files{"sub/b.md": "B"}},
		"recase": {steps: []Step{step("a.md", "A.md", "A", "A")}, result: files{"A.md": "A", "sub/b.md": "B"}},
		"move": {
			steps:  []Step{step("sub/b.md", "sub/b.md", "B", "B2"), step("a.md", "x/c.md", "A", "A2")},
			result: files{"x/c.md": "A2", "sub/b.md": "B2"},
		},
	} {
		t.Run(name, func(t *testing.T) { t.Parallel(); test(t, c) })
		if runtime.GOOS == "linux" {
			c.portable = true
			t.Run(name+" portable", func(t *testing.T) { t.Parallel(); test(t, c) })
		}
	}
}

// with returns s with a fault that is told how many operations went before.
func (c scenario) with(s Store, fault func(n int, op string) error) Store {
	var count atomic.Int64
	s.Intercept = func(op string, run func() error) error {
		if c.portable && (op == "exchange" || op == "claim") {
			return errors.ErrUnsupported
		}
		if err := fault(int(count.Add(1))-1, op); err != nil || op == "sync" { // flushing would only slow the tests
			return err
		}
		return run()
	}
	return s
}

var errInjected = errors.New("injected")

// expectOneOutcome checks that the change was made and can be undone, or left
// no trace.
func (c scenario) expectOneOutcome(t *testing.T, s Store, at int, acknowledged bool) {
	t.Helper()
	if pending, _ := s.Pending(); len(pending) > 0 {
		t.Fatalf("operation %d: still pending", at)
	}
	if recorded := ids(t, s, "a"); acknowledged || len(ids(t, s, "")) > 0 {
		if got := contents(t, s, "."); !maps.Equal(got, c.result) {
			t.Fatalf("operation %d: the change stands, but the folder is %q", at, got)
		}
		check(t, undo(s, append(recorded, ids(t, s, "c")...)[0]))
	}
	if got := contents(t, s, "."); !maps.Equal(got, original()) {
		t.Fatalf("operation %d: the folder is %q", at, got)
	}
}

func TestOneOperationFails(t *testing.T) {
	eachScenario(t, func(t *testing.T, c scenario) {
		for at, reached := 0, true; reached; at++ {
			s := newStore(t, original())
			reached = false
			_, err := c.with(s, func(n int, _ string) error {
				if n != at {
					return nil
				}
				reached = true
				return errInjected
			}).Commit(Plan{Steps: c.steps})
			if got := contents(t, s, "."); err != nil && (!reached || !maps.Equal(got, original())) {
				t.Fatalf("operation %d: after %q the folder is %q", at, err, got)
			}
			check(t, s.Settle(anyChange))
			c.expectOneOutcome(t, s, at, err == nil)
		}
	})
}

// A process that dies is one whose operations all fail from some point on.
func TestCrashAtEachOperation(t *testing.T) {
	eachScenario(t, func(t *testing.T, c scenario) {
		var died bool
		dying := func(s Store, at int) Store {
			died = false
			return c.with(s, func(n int, _ string) error {
				if died = n >= at; died {
					return errInjected
				}
				return nil
			})
		}
		for at, more := 0, true; more; at++ {
			s := newStore(t, original())
			_, err := dying(s, at).Commit(Plan{Steps: c.steps})
			more = died
			// Recovery dies too, a little later each time.
			for again := 0; died; again++ {
				for name, text := range contents(t, s, ".") {
					if strings.HasSuffix(name, ".md") && text != original()[name] && text != c.result[name] && text != "A2" {
						t.Fatalf("operation %d: %s holds %q", at, name, text)
					}
				}
				if err := dying(s, again).Settle(anyChange); !died {
					check(t, err)
				}
			}
			c.expectOneOutcome(t, s, at, err == nil)
		}
	})
}

func TestCrashInALargeChange(t *testing.T) {
	before, after := files{}, files{}
	var steps []Step
	for i := range 24 {
		name := fmt.Sprint(i, ".md")
		before[name], after[name] = "old", "new"
		steps = append(steps, step(name, name, "old", "new"))
	}
	for at, done := 0, false; !done; at += 37 {
		s := newStore(t, before)
		_, err := scenario{}.with(s, func(n int, _ string) error {
			if n >= at {
				return errInjected
			}
			return nil
		}).Commit(Plan{Steps: steps})
		done = err == nil
		check(t, s.Settle(anyChange))
		if got := contents(t, s, "."); !maps.Equal(got, after) && (done || !maps.Equal(got, before)) {
			t.Fatalf("operation %d: the folder is %q", at, got)
		}
	}
}

func TestOutsideSaveAtEachOperationSurvives(t *testing.T) {
	eachScenario(t, func(t *testing.T, c scenario) {
		last := c.steps[len(c.steps)-1]
		for _, name := range append(last.Paths(), "sub/b.md") {
			for at, reached := 0, true; reached; at++ {
				s := newStore(t, original())
				var saved bool
				reached = false
				_, _ = c.with(s, func(n int, op string) error {
					reached = reached || n == at
					// Nothing can guard the instant before a plain rename.
					if n == at && op != "rename" {
						check(t, s.Root.WriteFile("editor.tmp", []byte("saved"), 0o666))
						saved = s.Root.Rename("editor.tmp", name) == nil
					}
					return nil
				}).Commit(Plan{Steps: c.steps})
				check(t, s.Settle(anyChange))
				if got := contents(t, s, "."); saved && !slices.Contains(slices.Collect(maps.Values(got)), "saved") {
					t.Fatalf("a save of %s at operation %d was lost: %q", name, at, got)
				}
			}
		}
	})
}

func TestRecoveryKeepsEditsMadeAfterTheCrash(t *testing.T) {
	s := newStore(t, files{"a.md": "A", "b.md": "B", "c.md": "C"})
	dead := false
	_, err := scenario{}.with(s, func(int, string) error {
		if dead = dead || contents(t, s, ".")["c.md"] == "C2"; dead {
			return errInjected
		}
		return nil
	}).Commit(Plan{Steps: []Step{step("b.md", "b.md", "B", "B2"), step("c.md", "c.md", "C", "C2"), step("a.md", "z.md", "A", "A")}})
	if !errors.Is(err, ErrHalfDone) {
		t.Fatal(err)
	}
	check(t, s.Root.WriteFile("b.md", []byte("B2 and more"), 0o666))
	check(t, s.Root.WriteFile("z.md", []byte("made by a click on the new link"), 0o666))

	check(t, s.Settle(func(*Change) bool { return false }))
	if contents(t, s, ".")["c.md"] != "C2" {
		t.Fatal("settled by a process that was not allowed to")
	}
	check(t, s.Settle(anyChange))
	want := files{"a.md": "A", "b.md": "B2 and more", "c.md": "C", "z.md": "made by a click on the new link"}
	if got := contents(t, s, "."); !maps.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

// A power cut loses what was not flushed, so the order of flushes matters.
func TestOldBytesAreFlushedBeforeTheNoteChanges(t *testing.T) {
	s := newStore(t, original())
	commit(t, s, step("a.md", "a.md", "A", "A2"))
	var ops []string
	_, err := scenario{portable: true}.with(s, func(_ int, op string) error {
		if op == "write" || op == "sync" || op == "rename" {
			ops = append(ops, op)
		}
		return nil
	}).Commit(Plan{Steps: []Step{step("a.md", "a.md", "A2", "A3")}})
	check(t, err)
	// The mark and the record's folder; the copy; the record and both their
	// names; the new bytes; their name.
	const want = "sync sync write sync write sync sync write sync rename sync"
	if got := strings.Join(ops, " "); !strings.HasSuffix(got, want) && runtime.GOOS != "windows" {
		t.Errorf("got %s", got)
	}
}

func TestWorkDoesNotGrowWithHistory(t *testing.T) {
	s := newStore(t, files{"a.md": "", "busy.md": ""})
	s.Now = func() time.Time { return time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC) }
	commit(t, s, step("a.md", "a.md", "", "1"))
	work := func(before, after string) (operations int) {
		counted := scenario{}.with(s, func(int, string) error { operations++; return nil })
		check(t, errors.Join(counted.Settle(anyChange), counted.Expire()))
		if ids(t, counted, "never written") != nil {
			t.Error("found changes to a note that has none")
		}
		commit(t, counted, step("a.md", "a.md", before, after))
		return operations
	}
	early := work("1", "2")
	for i := range 20 {
		commit(t, s, step("busy.md", "busy.md", strings.Repeat("x", i), strings.Repeat("x", i+1)))
	}
	if late := work("2", "3"); late != early {
		t.Errorf("%d operations at first, and %d later", early, late)
	}
	if all := ids(t, s, ""); len(all) != 23 || all[0] != "20300101-000000-022" {
		t.Errorf("changes within one millisecond are %q", all)
	}
}

func TestExpire(t *testing.T) {
	s := newStore(t, original())
	now := time.Date(2030, 1, 1, 23, 59, 0, 0, time.UTC)
	s.Now = func() time.Time { return now }
	commit(t, s, step("a.md", "a.md", "A", "A2"))
	for _, c := range []struct{ days, want int }{{KeptDays, 1}, {1, 0}} {
		now = now.AddDate(0, 0, c.days)
		check(t, s.Expire())
		if got := ids(t, s, ""); len(got) != c.want {
			t.Errorf("on %v there is %q", now, got)
		}
	}
}

func TestPurgeFollowsMovesAndSparesOthers(t *testing.T) {
	s := newStore(t, files{"a.md": "secret 1", "b.md": "B"})
	commit(t, s, step("a.md", "a.md", "secret 1", "secret 2"))
	move := commit(t, s, step("b.md", "b.md", "B", "B2"), step("a.md", "c.md", "secret 2", "secret 3"))
	commit(t, s, step("", "a.md", "", "another"))
	other := commit(t, s, step("a.md", "", "another", ""))
	for _, want := range []int{2, 0} {
		if copies, err := s.Purge("c.md"); copies != want || err != nil {
			t.Errorf("purged %d copies, want %d: %v", copies, want, err)
		}
	}
	for name, text := range contents(t, s, historyDir) {
		if strings.Contains(text, "secret") {
			t.Errorf("%s is left", name)
		}
	}
	if err := undo(s, move); !errors.Is(err, ErrNoCopy) {
		t.Errorf("undoing the move: %v", err)
	}
	check(t, undo(s, other))
}

func TestDamagedCopyIsNotRestored(t *testing.T) {
	s := newStore(t, original())
	id := commit(t, s, step("a.md", "", "A", ""))
	check(t, s.Root.WriteFile(changeDir(id)+"/1.before", []byte("rot"), 0o600))
	if err := undo(s, id); !errors.Is(err, ErrNoCopy) {
		t.Error(err)
	}
}

func TestNewerFormatIsLeftAlone(t *testing.T) {
	const id = "20300101-000000-000"
	s := newStore(t, files{changeDir(id) + "/change.json": `{"format": 2, "notes": 7}`, pendingDir + "/" + id: ""})
	if err := s.Settle(anyChange); !errors.Is(err, ErrNewer) {
		t.Error(err)
	}
	if _, err := s.Get(id); !errors.Is(err, ErrNewer) {
		t.Error(err)
	}
}

func TestLockWaitCanBeGivenUp(t *testing.T) {
	s := newStore(t, nil)
	unlock, err := s.Lock(t.Context())
	check(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := s.Lock(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a second lock gave %v", err)
	}
	// Each wait that is left behind holds a thread.
	before := runtime.NumGoroutine()
	for range 50 {
		_, _ = s.Lock(ctx)
	}
	if left := runtime.NumGoroutine() - before; left > 10 {
		t.Errorf("%d waits were left behind", left)
	}
	unlock()
	unlock, err = s.Lock(t.Context())
	check(t, err)
	unlock()
}

func TestUndoDoesNotReadAllOfAHugeFile(t *testing.T) {
	s := newStore(t, nil)
	id, err := s.Commit(Plan{Action: "add", Steps: []Step{{To: "a.md", After: []byte("text")}}})
	check(t, err)
	c, err := s.Get(id)
	check(t, err)
	const size = 200 << 20
	check(t, os.Truncate(filepath.Join(s.Root.Name(), "a.md"), size))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err = s.Undo(c)
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; !errors.As(err, new(*InTheWayError)) || taken > size/4 {
		t.Errorf("got %v after taking %d bytes", err, taken)
	}
}

func FuzzRecord(f *testing.F) {
	f.Add(`{"format":1,"notes":[{"from":"a.md","to":"x/b.md","before":"1","after":"2","copy":"1.before"}],"folders":["x","y"]}`)
	f.Add(`{"format":1,"notes":[{"from":"a.md","before":"1","copy":"../../../../.env"}]}`)
	f.Add(`{"format":1,"notes":[{}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		c, err := parse("20300101-000000-000", []byte(text))
		if err != nil {
			return
		}
		for _, n := range c.Notes {
			if len(n.Paths()) == 0 || strings.ContainsAny(n.Copy, `/\`) {
				t.Errorf("accepted %+v", n)
			}
		}
	})
}
