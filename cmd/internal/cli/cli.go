// Package cli is the notes-mcp command line: the table of commands, their
// flags and help, and output that is safe to show in a terminal. Each command
// only wires other packages together, and has a file of its own.
package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"notesmcp/protocol"
)

// Version is the version of notes-mcp.
const Version = "0.1.0"

// An app is one run of the program.
type app struct {
	settings
	stdout, stderr output
	log            *slog.Logger
}

type command struct {
	name, operands string
	least, most    int // how many operands
	summary        string
	examples       []string
	flags          []*pflag.FlagSet
	run            func(ctx context.Context, operands []string) error
}

// A usageError is a mistake in the command line itself.
type usageError string

func (e usageError) Error() string { return string(e) }

func (a *app) commands() []command {
	const many = 1 << 30
	g := a.groups
	return []command{{
		name: "serve", run: a.serve, flags: []*pflag.FlagSet{g.notebook, g.server, g.http},
		summary: "Serve the notes to an MCP host, on stdio or HTTP (the default command)",
		examples: []string{
			"--dir ~/notes",
			"--dir ~/notes --write-in inbox --exclude 'private/'",
			"--dir ~/notes --http 127.0.0.1:8000",
		},
	}, {
		name: "search", operands: "WORDS…", least: 1, most: many, run: a.search, flags: []*pflag.FlagSet{g.search, g.notebook},
		summary: "Search the notes yourself",
		examples: []string{
			"search when did we repaint the shed --dir ~/notes",
			"search --match literal --dir ~/notes -- --force",
		},
	}, {
		name: "call", operands: "NAME [KEY=VALUE…] [-- COMMAND…]", least: 1, most: many, run: a.call, flags: []*pflag.FlagSet{g.call, g.notebook, g.server},
		summary: "Start a server, call one tool or method, and print the result",
		examples: []string{
			"call search_notes query='repaint the shed' limit=3 --dir ~/notes",
			"call tools/list --wire --protocol 2026-07-28",
			"call prompts/get name=summarize_note arguments.note_id=shed --dir ~/notes",
			"call echo text=hello -- ./another-server",
		},
	}, {
		name: "config", operands: "HOST", least: 1, most: 1, run: a.config, flags: []*pflag.FlagSet{g.notebook, g.server, g.http},
		summary: "Print the set-up for " + hosts,
		examples: []string{
			"config claude-code --dir ~/notes --write",
			"config cursor --http 127.0.0.1:8000",
		},
	}, {
		name: "doctor", run: a.doctor, flags: []*pflag.FlagSet{g.doctor, g.notebook},
		summary:  "Report what is served, what is skipped and why, and broken links",
		examples: []string{"doctor --dir ~/notes"},
	}, {
		name: "history", operands: "[PATH]", most: 1, run: a.history, flags: []*pflag.FlagSet{g.history, g.notebook},
		summary:  "List the changes made through the server, newest first",
		examples: []string{"history --dir ~/notes", "history --purge diary.md --dir ~/notes"},
	}, {
		name: "undo", operands: "CHANGE", least: 1, most: 1, run: a.undo, flags: []*pflag.FlagSet{g.undo, g.notebook},
		summary:  "Take back a change that history lists",
		examples: []string{"undo CHANGE --dry-run --dir ~/notes"},
	}, {
		name: "version", run: a.version,
		summary:  "Print the version and the protocol revisions",
		examples: []string{"version"},
	}}
}

// Main runs the program with the arguments after its name, and returns its exit status.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the program at once

	a := &app{stdout: newOutput(os.Stdout), stderr: newOutput(os.Stderr), log: slog.New(slog.NewTextHandler(os.Stderr, nil))}
	err := a.run(ctx, args)
	if err == nil {
		return 0
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	a.stderr.print("notes-mcp: " + err.Error())
	if errors.As(err, new(usageError)) {
		a.stderr.print(`Run "notes-mcp help" for usage.`)
		return 2
	}
	return 1
}

func (a *app) run(ctx context.Context, args []string) error {
	// Flags may stand before the command's name, so those of all commands are parsed together.
	all := a.defineFlags()
	help := all.BoolP("help", "h", false, "")
	version := all.Bool("version", false, "")
	if err := all.Parse(args); err != nil {
		return usageError(err.Error())
	}
	words := all.Args()
	if dash := all.ArgsLenAtDash(); dash > 0 && words[0] == "call" {
		words, a.otherServer = words[:dash], words[dash:]
	}
	if len(words) > 0 && words[0] == "help" {
		*help, words = true, words[1:]
	}
	switch {
	case *version:
		return a.version(ctx, nil)
	case len(words) == 0 && *help:
		return a.stdout.print(overview(a.commands()))
	case len(words) == 0:
		words = []string{"serve"}
	}

	commands := a.commands()
	i := slices.IndexFunc(commands, func(c command) bool { return c.name == words[0] })
	if i < 0 {
		return usageError(fmt.Sprintf("unknown command %q (a folder is named with --dir)", words[0]))
	}
	c, operands := commands[i], words[1:]
	if *help {
		return a.stdout.print(c.help())
	}
	if err := c.check(all, operands); err != nil {
		return err
	}
	if slices.Contains(c.flags, a.groups.notebook) && len(a.otherServer) == 0 {
		if err := a.settle(all); err != nil {
			return err
		}
	}
	return c.run(ctx, operands)
}

// check refuses operands and flags that the command would ignore.
func (c command) check(all *pflag.FlagSet, operands []string) (err error) {
	if len(operands) > c.most {
		return usageError(fmt.Sprintf("unexpected %q; usage: %s", operands[c.most], c.usage()))
	}
	if len(operands) < c.least {
		return usageError(fmt.Sprintf("usage: %s\n%s.", c.usage(), c.summary))
	}
	all.Visit(func(f *pflag.Flag) {
		if !slices.ContainsFunc(c.flags, func(group *pflag.FlagSet) bool { return group.Lookup(f.Name) != nil }) {
			err = usageError(fmt.Sprintf("%s does not take --%s", c.name, f.Name))
		}
	})
	return err
}

func (c command) usage() string { return strings.TrimSpace("notes-mcp " + c.name + " " + c.operands) }

func (c command) help() string {
	text := fmt.Sprintf("%s.\n\nUsage:\n  %s\n\nExamples:\n  notes-mcp %s\n", c.summary, c.usage(), strings.Join(c.examples, "\n  notes-mcp "))
	for _, group := range c.flags {
		text += fmt.Sprintf("\n%s flags:\n%s", group.Name(), flagHelp(group))
	}
	return text
}

func flagHelp(group *pflag.FlagSet) string {
	const noise = "[=true|false]"
	return strings.ReplaceAll(group.FlagUsagesWrapped(100), noise, strings.Repeat(" ", len(noise)))
}

func overview(commands []command) string {
	var list, examples string
	for _, c := range commands {
		list += fmt.Sprintf("  %-8s %s\n", c.name, c.summary)
		if c.least > 0 && c.name != "undo" {
			examples += "  notes-mcp " + c.examples[0] + "\n"
		}
	}
	return fmt.Sprintf(`notes-mcp gives an MCP host a folder of Markdown notes.

Commands:
%s
Examples:
%s
Common flags:
%s
With no folder named, the server keeps its own writable notebook in %s.
Run "notes-mcp help COMMAND" for a command's flags and examples.`, list, examples, flagHelp(commands[0].flags[0]), ownNotebook)
}

func (a *app) version(context.Context, []string) error {
	text := "notes-mcp " + Version + "\nMCP revisions:"
	for _, revision := range protocol.Revisions() {
		text += " " + string(revision)
	}
	return a.stdout.print(text)
}
