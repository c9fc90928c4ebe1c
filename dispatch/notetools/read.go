package notetools

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"notesmcp/notes"
	"notesmcp/protocol"
)

type noteArgs struct {
	Path string `json:"path"`
}

type pagedNoteArgs struct {
	noteArgs
	Cursor string `json:"cursor,omitempty"`
}

type sectionArgs struct {
	Path    string `json:"path" doc:"As a result gave it, or a note's unique name"`
	Heading string `json:"heading" doc:"Its text, or Parent > Child"`
}

type linesArgs struct {
	noteArgs
	StartLine int    `json:"start_line,omitempty" doc:"Default 1"`
	MaxLines  int    `json:"max_lines,omitempty" doc:"Default 400, at most 1000"`
	Cursor    string `json:"cursor,omitempty" doc:"The next_cursor of any cut read"`
}

func (o offer) addReadTools() {
	addTool(o, reading("get_outline", "Outline a note",
		"List a note's headings, each with its line and length. Then call read_section for the one you need."), outline)
	addTool(o, reading("read_section", "Read a section",
		"Read one section of a note, with its subsections. Headings come from search_notes or get_outline."), section)
	addTool(o, reading("read_note", "Read lines of a note",
		"Read a range of a note's lines as they are in the file, such as those around a search hit."), excerpt)
	addTool(o, reading("get_note", "Get a note",
		"Get a note's title, tags, front matter properties and whole body. For a long note, prefer get_outline and read_section."), note)
	addTool(o, reading("get_links", "Get a note's links",
		"List the notes that a note links to, and the lines that link to it. Follow one with read_note."), links)
}

func outline(ctx context.Context, nb *notes.Notebook, in pagedNoteArgs) (notes.Outline, string, error) {
	out, err := nb.Outline(ctx, in.Path, in.Cursor)
	headings := list(out.Headings, "No headings. Read it with read_note.", func(h notes.Heading) string {
		return fmt.Sprintf("%d-%d %s %s", h.Line, h.Line+h.Lines-1, strings.Repeat("#", h.Level), h.Title)
	})
	return out, lines(paged(out.Notice, out.NextCursor), fmt.Sprintf("%s, %d lines", out.Path, out.TotalLines), headings), err
}

func section(ctx context.Context, nb *notes.Notebook, in sectionArgs) (notes.Section, string, error) {
	out, err := nb.Section(ctx, in.Path, in.Heading)
	place := fmt.Sprintf("%s, lines %d-%d", out.Path, out.StartLine, out.EndLine)
	return out, below(out.Text, paged(out.Notice, out.NextCursor), place, labelled("version", out.Version)), err
}

func excerpt(ctx context.Context, nb *notes.Notebook, in linesArgs) (notes.Excerpt, string, error) {
	out, err := nb.Read(ctx, in.Path, notes.Range{StartLine: in.StartLine, MaxLines: in.MaxLines, Cursor: in.Cursor})
	place := fmt.Sprintf("%s, lines %d-%d of %d", out.Path, out.StartLine, out.EndLine, out.TotalLines)
	if out.TotalLines == 0 {
		place = out.Path + " is empty."
	}
	return out, below(out.Text, paged(out.Notice, out.NextCursor), place), err
}

func note(ctx context.Context, nb *notes.Notebook, in noteArgs) (notes.Note, string, error) {
	out, err := nb.Get(ctx, in.Path)
	var properties []byte
	if err == nil && len(out.Properties) > 0 {
		properties, err = protocol.Marshal(out.Properties)
	}
	return out, below(out.Body, paged(out.Notice, out.NextCursor), out.Path,
		labelled("title", out.Title),
		labelled("tags", strings.Join(out.Tags, ", ")),
		labelled("properties", string(properties)),
		labelled("version", out.Version)), err
}

func links(ctx context.Context, nb *notes.Notebook, in pagedNoteArgs) (notes.Links, string, error) {
	out, err := nb.Links(ctx, in.Path, in.Cursor)
	none := " none"
	if in.Cursor != "" || out.NextCursor != "" {
		none = " none on this page"
	}
	return out, lines(paged(out.Notice, out.NextCursor),
		"Links from "+out.Path+":",
		list(out.Outgoing, none, func(l notes.Link) string {
			return fmt.Sprintf(" line %d: %s -> %s", l.Line, oneLine(l.Target), cmp.Or(oneLine(l.Path), "(broken)"))
		}),
		fmt.Sprintf("Links to it (%d):", out.TotalBacklinks),
		list(out.Backlinks, none, func(l notes.Backlink) string {
			return fmt.Sprintf(" %s:%d: %s", oneLine(l.Path), l.Line, l.Text)
		})), err
}
