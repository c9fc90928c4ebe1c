package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime/pprof"
	"slices"
	"strings"
	"time"

	"notesmcp/notes"
)

// The rows about starting a server.
const (
	indexTime   = "Indexing with no cache"
	indexCPU    = "Indexing, CPU time"
	indexMemory = "Indexing, peak MB"
	restart     = "Restart to first answer"
)

// A bench fills one column.
type bench struct {
	folder
	table               *table
	program, dir, cache string
}

func (b *bench) run() error {
	if err := b.timeStarts(); err != nil {
		return err
	}
	nb, err := notes.Open(b.dir, notes.Options{CacheDir: b.cache, Write: true})
	if err != nil {
		return err
	}
	s, err := pick(nb, b.note)
	if err == nil {
		err = b.timeFeatures(throughAPI, nb, s, true)
	}
	if err = errors.Join(err, nb.Close()); err != nil {
		return fmt.Errorf("through the Go API: %w", err)
	}
	for _, start := range []func(*exec.Cmd) (route, func() error, error){overStdio, overHTTP} {
		cmd := b.command("--write")
		send, stop, err := start(cmd)
		if err == nil {
			err = errors.Join(b.timeFeatures(send, nb, s, false), stop())
		}
		if err != nil {
			return fmt.Errorf("notes-mcp %s: %w", strings.Join(cmd.Args[1:], " "), err)
		}
	}
	return b.timeCommands(s)
}

// measure fills a cell with the median of 25 trials, or of as few as 3 if they are slow.
func (b *bench) measure(row string, patience time.Duration, trial func() (time.Duration, error)) error {
	if !b.table.wanted.MatchString(row) {
		return nil
	}
	var times []float64
	for began := time.Now(); len(times) < 25 && (len(times) < 3 || time.Since(began) < patience); {
		took, err := trial()
		if err != nil {
			return fmt.Errorf("%s: %w", row, err)
		}
		times = append(times, milliseconds(took))
	}
	b.table.add(row, median(times))
	return nil
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func median(figures []float64) float64 {
	slices.Sort(figures)
	return figures[(len(figures)-1)/2]
}

// timeStarts leaves a cache behind, for all that follows.
func (b *bench) timeStarts() error {
	var cpu, memory []float64
	start := func() (time.Duration, error) {
		cmd, began := b.command(), time.Now()
		send, stop, err := overStdio(cmd)
		if err != nil {
			return 0, err
		}
		err = send(catchUp(nil))()
		took := time.Since(began)
		memory = append(memory, peakMegabytes(cmd.Process.Pid))
		err = errors.Join(err, stop())
		cpu = append(cpu, milliseconds(cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()))
		return took, err
	}
	err := b.measure(indexTime, time.Second, func() (time.Duration, error) {
		if err := os.RemoveAll(b.cache); err != nil {
			return 0, err
		}
		return start()
	})
	if err != nil {
		return err
	}
	if cpu != nil {
		b.table.add(indexCPU, median(cpu))
		if peak := median(memory); peak > 0 {
			b.table.add(indexMemory, peak)
		}
	}
	return b.measure(restart, time.Second/2, start)
}

// peakMegabytes returns 0 where there is no /proc. The figure that comes with a
// child's exit status will not do: it counts the memory of its parent.
func peakMegabytes(pid int) (peak float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(rest, &peak)
	return peak * 1024 / 1e6
}

func (b *bench) timeFeatures(send route, nb *notes.Notebook, s sample, direct bool) (err error) {
	if err := send(catchUp(nb))(); err != nil {
		return err
	}
	for _, f := range features(nb, s) {
		if err == nil && (f.api != nil || !direct) && (b.note == "" || !f.wholeFolder) {
			pprof.Do(context.Background(), pprof.Labels("row", f.name), func(context.Context) {
				err = b.measure(f.name, 150*time.Millisecond, func() (time.Duration, error) { return b.try(send, nb, f) })
			})
		}
	}
	return err
}

// try times one request, and then puts the folder back as it was.
func (b *bench) try(send route, nb *notes.Notebook, f feature) (time.Duration, error) {
	writes := f.before != nil || f.writes != ""
	if writes {
		if err := os.Remove(b.dir + intact); err != nil {
			return 0, err
		}
	}
	if f.before != nil {
		if err := send(*f.before)(); err != nil {
			return 0, err
		}
		f.writes = f.before.writes
	}
	began := time.Now()
	check := send(f)
	took := time.Since(began)
	err := check()
	if err == nil && f.writes != "" {
		err = send(undo(nb, f.writes))()
	}
	if err == nil && writes {
		err = errors.Join(send(catchUp(nb))(), markIntact(b.dir))
	}
	return took, err
}

// timeCommands times whole runs of the program, with the index in the cache.
func (b *bench) timeCommands(s sample) error {
	if b.note != "" {
		return nil
	}
	run := func(args ...string) (output string, took time.Duration, err error) {
		began := time.Now()
		out, err := b.command(args...).CombinedOutput()
		if err != nil {
			err = fmt.Errorf("%w: %.300s", err, out)
		}
		return string(out), time.Since(began), err
	}
	const patience = 300 * time.Millisecond
	for _, args := range [][]string{
		{"search", "--", s.title}, {"call", "read_note", "path=" + s.path}, {"doctor"}, {"config", "cursor"}, {"version"}, {"history"},
	} {
		err := b.measure("`notes-mcp "+args[0]+"`", patience, func() (time.Duration, error) {
			_, took, err := run(args...)
			return took, err
		})
		if err != nil {
			return err
		}
	}
	return b.measure("`notes-mcp undo`", patience, func() (time.Duration, error) {
		if err := os.Remove(b.dir + intact); err != nil {
			return 0, err
		}
		output, _, err := run("call", "--write", "edit_note", "path="+s.path, "operation=append", "text=One more line.")
		var change string
		if _, rest, _ := strings.Cut(output, "change: "); err == nil {
			_, err = fmt.Sscan(rest, &change)
		}
		if err != nil {
			return 0, err
		}
		_, took, err := run("undo", change)
		if err != nil {
			return 0, err
		}
		return took, markIntact(b.dir)
	})
}
