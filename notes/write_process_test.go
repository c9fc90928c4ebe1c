package notes

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// inChild returns a notebook that really flushes, if this process was started
// by startChild.
func inChild(t *testing.T) (d *desk, arg string) {
	dir := os.Getenv("NOTES_TEST_CHILD_DIR")
	if dir == "" {
		return nil, ""
	}
	d = openDesk(t, dir, nil, Options{Write: true})
	d.writer.intercept = nil
	return d, os.Getenv("NOTES_TEST_CHILD_ARG")
}

// startChild runs the test again in another process, and returns its output.
func startChild(t *testing.T, d *desk, arg string) (*exec.Cmd, *bufio.Reader) {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=5m")
	cmd.Env = append(os.Environ(), "NOTES_TEST_CHILD_DIR="+d.dir, "NOTES_TEST_CHILD_ARG="+arg)
	out, err := cmd.StdoutPipe()
	d.ok(err)
	d.ok(cmd.Start())
	return cmd, bufio.NewReader(out)
}

func sized(short, long int) int {
	if os.Getenv("NOTES_TEST_LONG") == "1" {
		return long
	}
	return short
}

func TestTwoProcessesLoseNoAppend(t *testing.T) {
	const writers = 8
	each := sized(5, 50)
	if d, process := inChild(t); d != nil {
		var group sync.WaitGroup
		for writer := range writers {
			group.Go(func() {
				for i := range each {
					if _, err := d.try(appending("log.md", fmt.Sprintf("%s-%d-%d", process, writer, i))); err != nil {
						t.Error(err)
					}
				}
			})
		}
		group.Wait()
		return
	}

	d := newDesk(t, tree{"log.md": ""})
	var group sync.WaitGroup
	for _, process := range []string{"a", "b"} {
		cmd, out := startChild(t, d, process)
		group.Go(func() {
			said, _ := io.ReadAll(out)
			if err := cmd.Wait(); err != nil {
				t.Errorf("%v: %s", err, said)
			}
		})
	}
	group.Wait()
	lines := strings.Fields(d.files()["log.md"])
	changes, err := d.History(d.ctx, "log.md", 0)
	d.ok(err)
	written, distinct := len(lines), len(slices.Compact(slices.Sorted(slices.Values(lines))))
	if want := 2 * writers * each; written != want || distinct != want || len(changes) != want {
		t.Errorf("%d lines, %d distinct, %d changes; want %d", written, distinct, len(changes), want)
	}
}

// The child in TestKillsLeaveEveryNoteWhole makes an endless, known run of
// writes. killWrite is number n of them, and killState the folder before it.
const killCycle = 5

func killTarget(moves int) string {
	return fmt.Sprintf("%starget%d.md", strings.Repeat("d/", moves%3), moves)
}

func killWrite(n int) any {
	round := n / killCycle
	return [killCycle]any{
		Addition{Title: "extra", Body: fmt.Sprint(round)},
		Move{Path: killTarget(round), NewPath: killTarget(round + 1)},
		Undo{Path: "extra.md"},
		appending("log.md", fmt.Sprint(round)),
		Edit{Path: "count.md", Operation: ReplaceText, OldText: fmt.Sprint(round), Text: fmt.Sprint(round + 1)},
	}[n%killCycle]
}

func killState(n int) tree {
	done := func(step int) int { return (n + killCycle - 1 - step) / killCycle }
	target := killTarget(done(1))
	state := tree{
		target:     "[log](" + strings.Repeat("../", strings.Count(target, "/")) + "log.md)\n",
		"count.md": fmt.Sprintln(done(4)),
		"log.md":   "",
	}
	for round := range done(3) {
		state["log.md"] += fmt.Sprintln(round)
	}
	if done(0) > done(2) {
		state["extra.md"] = fmt.Sprintf("---\ntitle: extra\n---\n%d\n", done(2))
	}
	for i := range 4 {
		state[fmt.Sprint("linker", i, ".md")] = wikiLink(target) + strings.Repeat("\nfiller", 5000)
	}
	return state
}

func TestKillsLeaveEveryNoteWhole(t *testing.T) {
	if d, arg := inChild(t); d != nil {
		n, err := strconv.Atoi(arg)
		for d.ok(err); ; n++ {
			d.do(killWrite(n))
			fmt.Println("acknowledged")
		}
	}

	d := newDesk(t, killState(0))
	random := rand.New(rand.NewPCG(1, 2))
	n, interrupted := 0, 0
	for range sized(8, 200) {
		cmd, out := startChild(t, d, fmt.Sprint(n))
		// Time a whole cycle, so that the kills spread over one on any disk.
		said, began := "", time.Now()
		for range killCycle {
			line, _ := out.ReadString('\n')
			said += line
		}
		time.Sleep(time.Duration(random.Int64N(1 + int64(time.Since(began)))))
		_ = cmd.Process.Kill() // a child that failed is caught by what it said
		rest, _ := io.ReadAll(out)
		_ = cmd.Wait()
		said += string(rest)
		if n += strings.Count(said, "acknowledged\n"); strings.ReplaceAll(said, "acknowledged\n", "") != "" {
			t.Fatal(said)
		}

		// The write that was under way may have happened or not.
		before, after := killState(n), killState(n+1)
		whole := slices.Concat(slices.Collect(maps.Values(before)), slices.Collect(maps.Values(after)))
		notes := 0
		for name, text := range d.files() {
			if path.Ext(name) == ".md" && name != "extra.md" {
				notes++
			}
			if path.Ext(name) == ".md" && !slices.Contains(whole, text) {
				t.Fatalf("killed in write %d, %s holds %.100q", n, name, text)
			}
		}
		if notes != len(killState(0)) {
			t.Fatalf("killed in write %d, there are %d notes", n, notes)
		}
		if pending, _ := os.ReadDir(d.dir + "/.notes-mcp/pending"); len(pending) > 0 {
			interrupted++
		}
		d.ok(d.reopen(Options{Write: true}).Close())
		if maps.Equal(d.files(), after) {
			n++
		}
		d.expect(killState(n))
	}
	t.Logf("%d writes; %d kills fell inside a change", n, interrupted)
}
