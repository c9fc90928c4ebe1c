package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/term"

	"notesmcp/cmd/internal/httpserve"
	"notesmcp/dispatch"
	"notesmcp/dispatch/notetools"
	"notesmcp/protocol"
)

func (a *app) serve(ctx context.Context, _ []string) error {
	if a.http.Addr != "" && a.own {
		return usageError("--http needs a named folder: add --dir DIR")
	}
	server := &dispatch.Server{Name: "notes-mcp", Title: "Markdown notes", Version: Version, Logger: a.log}
	if a.trace != "" {
		// The trace holds the text of notes, so it is private. Servers may share it.
		file, err := os.OpenFile(a.trace, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
		if err != nil {
			return fmt.Errorf("--trace: %w", err)
		}
		defer file.Close()
		server.Tap = func(direction protocol.Direction, line []byte) {
			fmt.Fprintln(file, time.Now().Format("15:04:05.000"), output{}.message(direction == protocol.Received, line))
		}
	}

	options := notetools.Options{Write: a.writable(), WriteIn: a.options.WriteIn, Confirm: a.confirm}
	if a.own {
		options.Reminder = "No folder was configured, so this is the server's own notebook in " + ownNotebook +
			". To use other notes, the user starts notes-mcp with --dir."
	}
	if a.http.PerUser { // then only subfolders are opened, and only when a caller comes
		if err := a.checkFolder(); err != nil {
			return err
		}
	}
	if a.http.Addr != "" {
		options.Notebook = httpserve.Notebook
		notetools.Register(server, options)
		return httpserve.Serve(ctx, &a.http, server, a.open, a.log)
	}

	nb, err := a.open("")
	if err != nil {
		return err
	}
	options.Notebook = notetools.Only(nb)
	notetools.Register(server, options)
	if term.IsTerminal(int(os.Stdin.Fd())) {
		a.stderr.print("Serving " + a.dir + `, and waiting for an MCP host's messages on stdin. Ctrl-C stops it.
To connect a host, run "notes-mcp config HOST"; to try it yourself, "notes-mcp search WORDS".`)
	}
	if err = server.ServeStdio(ctx); ctx.Err() != nil {
		err = nil // a signal is how a host says stop
	}
	return errors.Join(err, nb.Close())
}

// message shows one line of the wire. The arrow points from the client, on the
// left, to the server.
func (o output) message(toServer bool, line []byte) string {
	if toServer {
		return o.paint(cyan, "→ "+string(line))
	}
	return o.paint(green, "←") + " " + safeLine(string(line))
}
