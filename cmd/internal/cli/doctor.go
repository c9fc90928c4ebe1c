package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"notesmcp/notes"
)

// doctor fails only if the folder cannot be served: what it finds in the notes is advice.
func (a *app) doctor(ctx context.Context, _ []string) error {
	return a.withNotebook(func(nb *notes.Notebook) error {
		if a.embedNow {
			draw, erase := a.stderr.progress("Embedding")
			err := nb.Embed(ctx, draw)
			if erase(); err != nil {
				return err
			}
		}
		draw, erase := a.stderr.progress("Reading")
		report, err := nb.Doctor(ctx, draw)
		erase()
		if err != nil {
			return err
		}
		writing := "off (--write turns it on)"
		if len(a.options.WriteIn) > 0 {
			writing = "only in " + strings.Join(a.options.WriteIn, ", ")
		} else if a.options.Write {
			writing = "on"
		}
		fact := func(label, value string) { fmt.Fprintf(a.stdout, "%-11s%s\n", label+":", safeLine(value)) }
		fact("Folder", a.dir)
		fact("Notes", fmt.Sprintf("%d (%.1f MB)", report.Notes, float64(report.Bytes)/1e6))
		fact("Writing", writing)
		fact("Cache", cmp.Or(a.cacheDir(), "off"))
		fact("Freshness", report.Freshness)
		fact("Meaning", a.describeEmbedding(report.Embedding))
		modelWorks := report.Embedding == nil || report.Embedding.Failure == nil
		if !modelWorks {
			fact("Model", report.Embedding.Failure.Error())
		}

		finding := func(f notes.Finding) string { return f.Path + ": " + f.Reason }
		printList(a.stdout, "Hidden", report.Hidden, finding)
		printList(a.stdout, "Skipped", report.Skipped, finding)
		printList(a.stdout, "Served, with a problem", report.Problems, finding)
		printList(a.stdout, "Broken links", report.BrokenLinks, func(l notes.BrokenLink) string {
			return fmt.Sprintf("%s:%d: %s", l.Path, l.Line, l.Target)
		})
		printList(a.stdout, "Patterns that match nothing", report.UnusedPatterns, func(pattern string) string { return pattern })
		if modelWorks && len(report.Skipped)+len(report.Problems)+len(report.BrokenLinks)+len(report.UnusedPatterns) == 0 {
			return a.stdout.print("\nNo problems found.")
		}
		return nil
	})
}

func (a *app) describeEmbedding(e *notes.Embedding) string {
	if e == nil {
		return "off (--embed-url and --embed-model turn it on)"
	}
	text := fmt.Sprintf("%d of %d passages embedded by %s", e.Embedded, e.Passages, a.embed.Model)
	if e.Refused > 0 {
		text += fmt.Sprintf("; it refused %d", e.Refused)
	}
	if e.Embedded+e.Refused < e.Passages {
		text += "; a server does the rest from its first search, and --embed-now does it now"
	}
	return text
}

// printList prints all the items to a pipe, and to a terminal as many as leave the rest in sight.
func printList[T any](o output, title string, items []T, line func(T) string) {
	const onTerminal = 20
	if len(items) > 0 {
		fmt.Fprintf(o, "\n%s\n", o.paint(bold, fmt.Sprintf("%s (%d):", title, len(items))))
	}
	for i, item := range items {
		if o.terminal && i == onTerminal {
			fmt.Fprintln(o, o.paint(faint, fmt.Sprintf("  and %d more; pipe this command to see them all", len(items)-i)))
			return
		}
		fmt.Fprintln(o, " ", safeLine(line(item)))
	}
}
