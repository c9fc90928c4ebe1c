package notetools

import (
	"context"
	"fmt"
	"path"
	"strings"

	"notesmcp/dispatch"
	"notesmcp/notes"
)

type filterArgs struct {
	Folder string   `json:"folder,omitempty"`
	Tag    string   `json:"tag,omitempty" doc:"Includes nested tags"`
	Where  []string `json:"where,omitempty" doc:"Front matter tests, each key=value"`
	After  string   `json:"after,omitempty" doc:"YYYY-MM-DD, inclusive; by the note's date, else its file's"`
	Before string   `json:"before,omitempty" doc:"YYYY-MM-DD, exclusive"`
}

type searchArgs struct {
	Query string      `json:"query" doc:"A question or keywords. Quote a phrase to rank it first"`
	Match notes.Match `json:"match,omitempty" enum:"best,all,literal" doc:"best (default): any word. all: every word. literal: exact characters"`
	filterArgs
	Limit int `json:"limit,omitempty" doc:"Default 10, at most 50"`
}

func (o offer) addSearchTools() {
	addTool(o, reading("search_notes", "Search notes",
		"Search the user's notes. Start here. Returns the best passages with path, heading and line, and matches in [brackets]; "+
			"they often hold the answer. For more, call read_section with a hit's path and heading."), o.search)
}

func (o offer) search(ctx context.Context, nb *notes.Notebook, in searchArgs) (notes.Results, string, error) {
	found, err := nb.Search(ctx, notes.Query{
		Text: in.Query, Match: in.Match, Filter: notes.Filter(in.filterArgs), Limit: in.Limit,
		Progress: func(done, total int) { dispatch.Progress(ctx, float64(done), float64(total), "Indexing notes") },
	})
	for _, hit := range found.Hits {
		for i, snippet := range hit.Snippets {
			hit.Snippets[i].Text = snippet.Mark("[", "]")
		}
	}
	if len(found.Hits) == 0 {
		found.Notice = lines(found.Notice, in.advice(), o.Reminder)
	}
	return found, lines(found.Notice, list(found.Hits, "", hitText)), err
}

// advice says what to try after a search that found nothing.
func (in searchArgs) advice() string {
	switch {
	case in.Folder != "" || in.Tag != "" || len(in.Where) > 0 || in.After != "" || in.Before != "":
		return "No note matches. Try fewer filters, or other words."
	case in.Match == notes.All || in.Match == notes.Literal:
		return "No note matches. Try match=best, which takes any of the words."
	}
	return "No note matches. Try other words, or match=literal for part of a word."
}

// hitText spends few characters on anything but the passages:
//
//	garden/shed.md: The shed
//	# Paint
//	12: [Repainted] it in May.
func hitText(hit notes.Hit) string {
	text, heading := named(hit.Path, hit.Title), ""
	for _, snippet := range hit.Snippets {
		if snippet.Heading != heading && snippet.Heading != "" {
			text += "\n # " + snippet.Heading
		}
		heading = snippet.Heading
		text += fmt.Sprintf("\n %d: %s", snippet.Line, strings.ReplaceAll(snippet.Text, "\n", "\n  "))
	}
	return text
}

// named returns a note's path, and its title if the path does not tell it.
func named(notePath, title string) string {
	if title == "" || title+path.Ext(notePath) == path.Base(notePath) {
		return notePath
	}
	return notePath + ": " + title
}
