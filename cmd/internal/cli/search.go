package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"notesmcp/notes"
)

// withNotebook runs a command on the notebook itself, with no server between.
func (a *app) withNotebook(run func(*notes.Notebook) error) error {
	nb, err := a.open("")
	if err != nil {
		return err
	}
	if a.own {
		a.stderr.print("No --dir was given, so this is the notebook in " + ownNotebook + ".")
	}
	return errors.Join(run(nb), nb.Close())
}

// search prints path:line lines, which editors and terminals can follow. As
// with grep, finding nothing is a failure.
func (a *app) search(ctx context.Context, words []string) error {
	query := a.query
	if query.Match != notes.Best && query.Match != notes.All && query.Match != notes.Literal {
		return usageError(fmt.Sprintf("--match is %q: want best, all or literal", query.Match))
	}
	if query.Limit < 1 {
		return usageError("--limit must be 1 or more")
	}
	draw, erase := a.stderr.progress("Indexing")
	query.Text, query.Progress = strings.Join(words, " "), draw
	return a.withNotebook(func(nb *notes.Notebook) error {
		found, err := nb.Search(ctx, query)
		erase()
		if err != nil {
			return err
		}
		if found.Notice != "" {
			a.stderr.print(found.Notice)
		}
		if len(found.Hits) == 0 {
			return errors.New("no note matches")
		}
		for _, hit := range found.Hits {
			if _, err := fmt.Fprint(a.stdout, a.stdout.hit(hit)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (o output) hit(hit notes.Hit) string {
	snippets := hit.Snippets
	if len(snippets) == 0 {
		snippets = []notes.Snippet{{Line: 1, Text: hit.Title}}
	}
	var b strings.Builder
	oneLine := strings.NewReplacer("\r\n", " ", "\n", " ").Replace
	for _, snippet := range snippets {
		fmt.Fprintf(&b, "%s:%s: ", o.paint(magenta, hit.Path), o.paint(green, strconv.Itoa(snippet.Line)))
		done := 0
		for _, mark := range snippet.Marks {
			match := oneLine(snippet.Text[mark[0]:mark[1]])
			if !o.colour {
				match = "[" + match + "]"
			}
			b.WriteString(safeLine(oneLine(snippet.Text[done:mark[0]])) + o.paint(matched, match))
			done = mark[1]
		}
		b.WriteString(safeLine(oneLine(snippet.Text[done:])) + "\n")
	}
	return b.String()
}
