package notetools

import (
	"cmp"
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

func (f filterArgs) filtered() bool { return f.Folder+f.Tag+f.After+f.Before != "" || len(f.Where) > 0 }

const fewerFilters = "No note matches. Try fewer filters: folder is the start of a path from list_notes, and tag one from list_tags."

type searchArgs struct {
	Query string      `json:"query" doc:"A question or keywords. Quote a phrase to rank it first"`
	Match notes.Match `json:"match,omitempty" enum:"best,all,literal" doc:"best (default): any word. all: every word. literal: exact characters"`
	filterArgs
	Limit int `json:"limit,omitempty" doc:"Default 10, at most 50"`
}

type listArgs struct {
	filterArgs
	Sort   string `json:"sort,omitempty" enum:"path,recent" doc:"Default path"`
	Limit  int    `json:"limit,omitempty" doc:"Default 50, at most 200"`
	Cursor string `json:"cursor,omitempty" doc:"A next_cursor"`
}

type tagsArgs struct {
	Folder string `json:"folder,omitempty"`
	Cursor string `json:"cursor,omitempty"`
}

func (o offer) addSearchTools() {
	addTool(o, reading("search_notes", "Search notes",
		"Search the user's notes. Start here. Returns the best passages with path, heading and line, and matches in [brackets]; "+
			"they often hold the answer. For more, call read_section with a hit's path and heading."), o.search)
	addTool(o, reading("list_notes", "List notes",
		"List notes with title, size and time, to browse a folder or tag or see what changed lately. To find content, use search_notes."), o.listNotes)
	addTool(o, reading("list_tags", "List tags",
		"List tags with their note counts. Pass one as tag to search_notes or list_notes."), o.listTags)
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
	case in.filtered():
		return fewerFilters
	case in.Match == notes.All || in.Match == notes.Literal:
		return "No note matches. Try match=best, which takes any of the words."
	}
	return "No note matches. Try other words, or match=literal for part of a word."
}

// hitText spends few characters on anything but the passages. It gives a heading
// only where that changes, and the title stands for the first:
//
//	garden/shed.md: The shed
//	 3: Built in 2001.
//	 # Paint
//	 12: [Repainted] it in May.
func hitText(hit notes.Hit) string {
	text, above := named(hit.Path, hit.Title), hit.Title
	for _, snippet := range hit.Snippets {
		if heading := cmp.Or(snippet.Heading, hit.Title); heading != above {
			text, above = text+"\n # "+cmp.Or(snippet.Heading, "(no heading)"), heading
		}
		text += fmt.Sprintf("\n %d: %s", snippet.Line, strings.ReplaceAll(snippet.Text, "\n", "\n  "))
	}
	return text
}

// named returns a note's path, and its title if the path does not tell it.
func named(notePath, title string) string {
	if title == "" || title+path.Ext(notePath) == path.Base(notePath) {
		return oneLine(notePath)
	}
	return oneLine(notePath) + ": " + oneLine(title)
}

func (o offer) listNotes(ctx context.Context, nb *notes.Notebook, in listArgs) (notes.Listing, string, error) {
	page, err := nb.List(ctx, notes.ListQuery{Filter: notes.Filter(in.filterArgs), Sort: in.Sort, Limit: in.Limit, Cursor: in.Cursor})
	if page.Total == 0 && in.filtered() {
		page.Notice = lines(page.Notice, fewerFilters)
	}
	page.Notice = o.remind(page.Notice, page.Total == 0)
	return page, lines(paged(page.Notice, page.NextCursor), list(page.Notes, "No notes.", func(e notes.Entry) string {
		return fmt.Sprintf("%s (%d bytes, %s)", named(e.Path, e.Title), e.Bytes, e.Modified)
	})), err
}

func (o offer) listTags(ctx context.Context, nb *notes.Notebook, in tagsArgs) (notes.TagList, string, error) {
	page, err := nb.Tags(ctx, in.Folder, in.Cursor)
	page.Notice = o.remind(page.Notice, page.Total == 0)
	return page, lines(paged(page.Notice, page.NextCursor), list(page.Tags, "No tags.", func(t notes.TagCount) string {
		return fmt.Sprintf("%s (%d)", t.Tag, t.Count)
	})), err
}
