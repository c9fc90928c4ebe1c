package notes

import (
	"context"
	"fmt"
	"strings"

	"notesmcp/notes/internal/markdown"
)

// An Outline is a note's headings, in order.
type Outline struct {
	Notice     string    `json:"notice,omitempty"`
	Path       string    `json:"path"`
	Headings   []Heading `json:"headings"`
	TotalLines int       `json:"total_lines"`
	NextCursor string    `json:"next_cursor,omitempty"`
}

// A Heading opens a section, which runs to the next heading of its level or above.
type Heading struct {
	Level int    `json:"level"`
	Title string `json:"title"`
	Line  int    `json:"line"`
	Lines int    `json:"lines"` // in the section, the heading's own included
}

// Outline returns a page of a note's headings. The first has no cursor.
func (nb *Notebook) Outline(ctx context.Context, path, cursor string) (Outline, error) {
	n, err := nb.load(ctx, path, toRead)
	if err != nil {
		return Outline{}, err
	}
	all, from := n.doc.Headings, 0
	if cursor != "" {
		if from, _, err = n.resume(cursor, outlineCursor, len(all)); err != nil {
			return Outline{}, err
		}
	}
	o := Outline{Path: n.path, Headings: []Heading{}, TotalLines: countLines(n.text)}
	var room budget
	for i, h := range all[from:] {
		title := shorten(h.Title, maxTitle)
		if !room.take(title) {
			o.Notice, o.NextCursor = cutNotice(i, len(all), "headings"), n.cursor(outlineCursor, from+i, len(all))
			break
		}
		o.Headings = append(o.Headings, Heading{h.Level, title, h.Line, h.EndLine - h.Line + 1})
	}
	o.Notice = joinNotices(o.Notice, n.notice())
	return o, nil
}

// A Section is a heading and all that is under it.
type Section struct {
	Notice     string `json:"notice,omitempty"`
	Path       string `json:"path"`
	Text       string `json:"text"`
	StartLine  int    `json:"start_line"`
	EndLine    int    `json:"end_line"`
	Truncated  bool   `json:"truncated"`
	Version    string `json:"version,omitempty"`     // of Text, unless it was cut
	NextCursor string `json:"next_cursor,omitempty"` // for Read
}

// Section returns the section of a note that heading names. It is matched
// without case, as "Title", "## Title", "Parent > Title" or, with its line,
// "Title @12".
func (nb *Notebook) Section(ctx context.Context, path, heading string) (Section, error) {
	n, err := nb.load(ctx, path, toRead)
	if err != nil {
		return Section{}, err
	}
	found, err := findSection(n, heading)
	if err != nil {
		return Section{}, err
	}
	e := n.excerpt(found.start, found.end, MaxText, MaxText)
	s := Section{e.Notice, e.Path, e.Text, e.StartLine, e.EndLine, e.Truncated, "", e.NextCursor}
	if !s.Truncated {
		s.Version = version(n.text[found.start:found.end])
	}
	return s, nil
}

// A section is where a heading, the text under it, and whatever follows begin.
type section struct {
	start, body, end int
	index            int // in the note's headings
}

// maxHeading bounds a heading argument, in bytes.
const maxHeading = 16 << 10

// findSection returns the one section that heading names, or an error that
// lists what to send.
func findSection(n *loaded, heading string) (section, error) {
	if len(heading) > maxHeading {
		return section{}, errorf(ErrInvalid, "heading is over the limit of %d bytes; send it as get_outline shows it", maxHeading)
	}
	tree := newHeadingTree(n.doc.Headings)
	found := tree.find(heading)
	if len(found) == 0 {
		// It may be copied from the source, markup and all.
		line := strings.TrimSpace(heading)
		if !strings.HasPrefix(line, "#") {
			line = "# " + line
		}
		if parsed := markdown.Parse(n.path, []byte(line)).Headings; len(parsed) == 1 {
			found = tree.find(parsed[0].Title)
		}
	}
	if len(found) == 0 {
		found = tree.shownAs(heading)
	}
	switch {
	case len(found) == 1:
		h := tree.headings[found[0]]
		return section{h.Start, h.BodyStart, h.End, found[0]}, nil
	case len(found) > 1:
		const shown = 10
		names, lines := make([]string, len(found)), ""
		for i, at := range found[:min(len(found), shown)] {
			names[i], lines = tree.name(at), fmt.Sprintf("%s, %d", lines, tree.headings[at].Line)
		}
		return section{}, errorf(ErrAmbiguous, "%s has %d headings %s; send one of: %s. Those are on lines %s; read_note reads from any line",
			quote(n.path), len(found), quote(heading), quoteSome(names, shown), lines[len(", "):])
	case len(tree.headings) == 0:
		return section{}, errorf(ErrNotFound, "%s has no headings; read_note reads it by lines", quote(n.path))
	}
	titles := make([]string, len(tree.headings))
	for i, h := range tree.headings {
		titles[i] = shorten(h.Title, maxTitle)
	}
	return section{}, errorf(ErrNotFound, "%s has no heading %s; get_outline lists its headings, which are: %s", quote(n.path), quote(heading), quoteSome(titles, 50))
}
