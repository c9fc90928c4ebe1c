// Timing prints one Markdown table of how long each feature takes: through the
// Go API, over stdio and over HTTP, on generated folders and on any that are
// named. It fails if a call does, or if a reply passes its bound.
//
//	go run ./testscripts/timing --keep /tmp/timing ~/notes
//
// It works on copies, and changes nothing in the folders that it is given.
package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"

	"notesmcp/testscripts/internal/profile"

	"github.com/spf13/pflag"
)

func main() {
	keep := pflag.String("keep", "", "keep generated folders and copies in this folder, and use those already there")
	rows := pflag.String("rows", "", "time only the features that match this regular expression")
	columns := pflag.String("columns", "", "use only the folders that match this regular expression")
	cpuProfile := pflag.String("cpuprofile", "", "write a CPU profile of the Go API's part to this file")
	pflag.Parse()
	if err := profile.Run(*cpuProfile, func() error { return run(os.Stdout, *keep, *rows, *columns, pflag.Args()) }); err != nil {
		fmt.Fprintln(os.Stderr, "timing:", err)
		os.Exit(1)
	}
}

func run(out io.Writer, keep, rows, columns string, given []string) error {
	wantedRows, rowsErr := regexp.Compile(rows)
	wantedColumns, columnsErr := regexp.Compile(columns)
	if err := cmp.Or(rowsErr, columnsErr); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "notes-timing")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	program := filepath.Join(scratch, "notes-mcp.exe") // Windows needs the extension
	build := exec.Command("go", "build", "-o", program, "notesmcp/cmd/notes-mcp")
	build.Env = append(os.Environ(), "CGO_ENABLED=0") // as for a release
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building the server: %w\n%s", err, output)
	}

	t := &table{wanted: wantedRows, cells: map[cell][]float64{}}
	for i, f := range slices.Concat(generated(), copies(given), hardCases()) {
		if !wantedColumns.MatchString(f.name) {
			continue
		}
		fmt.Fprintln(os.Stderr, f.name)
		t.columns = append(t.columns, f.name)
		b := bench{folder: f, table: t, program: program, cache: filepath.Join(scratch, fmt.Sprint("cache", i))}
		if b.dir, err = f.prepare(cmp.Or(keep, scratch)); err == nil {
			err = b.run()
		}
		if err != nil {
			return fmt.Errorf("%s: %w", f.name, err)
		}
	}
	_, err = io.WriteString(out, t.String())
	return err
}
