package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"notesmcp/notes"
)

func (a *app) history(ctx context.Context, operands []string) error {
	path := strings.Join(operands, "")
	if a.purge {
		return a.purgeCopies(ctx, path)
	}
	return a.withNotebook(func(nb *notes.Notebook) error {
		changes, err := nb.History(ctx, path, 0)
		if err == nil && len(changes) == 0 {
			a.stderr.print("No changes are recorded.")
		}
		for _, c := range changes {
			fmt.Fprintf(a.stdout, "%s  %s  %-6s  %s\n",
				a.stdout.paint(cyan, c.ID), c.Time.Local().Format(time.DateTime), safeLine(c.Action), safeLine(describe(c)))
		}
		return err
	})
}

// describe says what a change touched.
func describe(c notes.Change) string {
	if len(c.Paths) == 0 {
		return "(purged)"
	}
	text, others := c.Paths[0], c.Paths[1:]
	if c.Action == "move" && len(others) > 0 {
		text, others = text+" -> "+others[0], others[1:]
	}
	if len(others) > 0 {
		text += fmt.Sprintf(" and %d more", len(others))
	}
	if c.Undoes != "" {
		text += " (takes back " + c.Undoes + ")"
	}
	return text
}

func (a *app) purgeCopies(ctx context.Context, path string) error {
	if path == "" {
		return usageError("usage: notes-mcp history --purge PATH")
	}
	a.options.Write = true // the command itself is the user's consent; --write-in still limits it
	return a.withNotebook(func(nb *notes.Notebook) error {
		copies, err := nb.Purge(ctx, path)
		if err != nil {
			return err
		}
		return a.stdout.print(fmt.Sprintf("Old copies of %s erased: %d.", path, copies))
	})
}

func (a *app) undo(ctx context.Context, operands []string) error {
	a.options.Write = true // as in purgeCopies
	return a.withNotebook(func(nb *notes.Notebook) error {
		undone, err := nb.Undo(ctx, notes.Undo{Change: operands[0], DryRun: a.dryRun})
		if err != nil {
			return err
		}
		text := undone.Diff
		if undone.Change != "" {
			text += fmt.Sprintf("Restored %s. This undo is change %s.\n", strings.Join(undone.Restored, ", "), undone.Change)
		}
		return a.stdout.print(text + undone.Notice)
	})
}
