// Mcp-conform checks any stdio MCP server against the specification, or runs
// the user's own scripts against it. See docs/conformance.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"notesmcp/testscripts"
)

const usage = `Usage: mcp-conform [FLAGS] [SCRIPT…] -- COMMAND…

Checks the stdio MCP server that COMMAND starts, on each revision that it speaks.
A broken MUST fails the run; a broken SHOULD or ADVICE warns. Only tools that the
server marks as read-only are called. With scripts (.txtar files, or folders of
them), runs those instead of the built-in checks.

Examples:
  mcp-conform -- notes-mcp --dir docs
  mcp-conform --protocol 2026-07-28 --run '^tools' -v -- node server.js
  mcp-conform --update testdata -- ./server

Flags:
`

type options struct {
	config        testscripts.Config
	scripts       []string
	verbose, list bool
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	status := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	o, err := parse(args, stdout)
	if errors.Is(err, pflag.ErrHelp) {
		return 0
	}
	if err != nil {
		fmt.Fprintf(stderr, "mcp-conform: %v\nRun mcp-conform --help for usage.\n", err)
		return 2
	}
	r := &report{out: stdout, verbose: o.verbose}
	switch {
	case o.list:
		listChecks(stdout, o.config)
	case len(o.scripts) > 0:
		err = runScripts(ctx, o, r)
	default:
		err = runChecks(ctx, o, r)
	}
	r.summarize()
	if ctx.Err() != nil {
		err = context.Cause(ctx) // names the signal
	}
	if err != nil {
		fmt.Fprintf(stderr, "mcp-conform: %v\n", err)
	}
	if err != nil || r.failed() {
		return 1
	}
	return 0
}

func parse(args []string, help io.Writer) (o options, err error) {
	flags := pflag.NewFlagSet("mcp-conform", pflag.ContinueOnError)
	flags.SortFlags = false
	flags.Usage = func() { fmt.Fprint(help, usage, flags.FlagUsages()) }
	flags.StringVar(&o.config.Protocol, "protocol", "", "check only this `revision`; for scripts, that of a bare handshake")
	only := flags.String("run", "", "run only the built-in checks whose names match this `regexp`")
	flags.DurationVar(&o.config.Timeout, "timeout", 10*time.Second, "how long to wait for each reply")
	flags.BoolVar(&o.config.Update, "update", false, "rewrite the scripts' expectations to fit the replies")
	flags.BoolVarP(&o.verbose, "verbose", "v", false, "also show what passed or was skipped")
	flags.BoolVar(&o.list, "list", false, "list the built-in checks and their rules")
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	o.scripts = flags.Args()
	if dash := flags.ArgsLenAtDash(); dash >= 0 {
		o.scripts, o.config.Command = o.scripts[:dash], o.scripts[dash:]
	}
	if o.config.Only, err = regexp.Compile(*only); err != nil {
		return o, fmt.Errorf("--run: %w", err)
	}
	revisions := testscripts.Revisions()
	switch {
	case o.config.Protocol != "" && !slices.Contains(revisions, o.config.Protocol):
		return o, fmt.Errorf("unknown revision %q: use one of %s", o.config.Protocol, strings.Join(revisions, ", "))
	case o.config.Timeout <= 0:
		return o, errors.New("--timeout must be above zero")
	case !slices.ContainsFunc(testscripts.Checks(), func(c testscripts.Check) bool { return o.config.Only.MatchString(c.Name) }):
		return o, fmt.Errorf("no check matches %q: --list shows their names", *only)
	case len(o.scripts) > 0 && *only != "":
		return o, errors.New("--run picks among the built-in checks, which do not run with scripts")
	case len(o.scripts) == 0 && o.config.Update:
		return o, errors.New("--update needs scripts of your own")
	case len(o.scripts) == 0 && len(o.config.Command) == 0 && !o.list:
		return o, errors.New("name the server's command after --")
	}
	o.scripts, err = findScripts(o.scripts)
	return o, err
}

// findScripts replaces each folder by the scripts in it.
func findScripts(paths []string) (scripts []string, err error) {
	for _, path := range paths {
		found := len(scripts)
		entries, _ := os.ReadDir(path) // a file has none
		for _, entry := range entries {
			if isScript(entry.Name()) {
				scripts = append(scripts, filepath.Join(path, entry.Name()))
			}
		}
		if len(scripts) == found && isScript(path) {
			scripts = append(scripts, path)
		}
		if len(scripts) == found {
			return nil, fmt.Errorf("%s is not a .txtar script or a folder of them; the server's command goes after --", path)
		}
	}
	return scripts, nil
}

func isScript(path string) bool { return strings.EqualFold(filepath.Ext(path), ".txtar") }

func runScripts(ctx context.Context, o options, r *report) error {
	for _, path := range o.scripts {
		result := testscripts.RunFile(ctx, path, o.config)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		r.add(result)
	}
	return nil
}

func runChecks(ctx context.Context, o options, r *report) error {
	for result, err := range testscripts.RunChecks(ctx, o.config) {
		if err != nil {
			return err
		}
		r.add(result)
	}
	return nil
}
