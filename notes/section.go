package notes

import (
	"context"
	"fmt"
	"slices"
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
	n, err := nb.load(ctx, path, true)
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
	n, err := nb.load(ctx, path, true)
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

// A headingTree finds headings by name.
type headingTree struct {
	headings []markdown.Heading
	keys     []string // of their titles
	parents  []int    // -1 at the top
}

func newHeadingTree(headings []markdown.Heading) headingTree {
	t := headingTree{headings, make([]string, len(headings)), make([]int, len(headings))}
	for i, h := range headings {
		parent := i - 1
		for parent >= 0 && headings[parent].Level >= h.Level {
			parent = t.parents[parent]
		}
		t.keys[i], t.parents[i] = headingKey(h.Title), parent
	}
	return t
}

// headingKey shortens as an outline does, so that what one shows can be sent back.
func headingKey(title string) string {
	return strings.Join(strings.Fields(asTyped(shorten(strings.TrimSpace(title), maxTitle))), " ")
}

// find returns the headings that name fits, by the most literal reading of it
// that fits any.
func (t headingTree) find(name string) []int {
	if found := t.titled(name); len(found) > 0 {
		return found
	}
	if at := strings.LastIndexByte(name, '@'); at >= 0 {
		line := strings.TrimSpace(name[at+1:])
		for _, i := range t.titled(name[:at]) {
			if fmt.Sprint(t.headings[i].Line) == line {
				return []int{i}
			}
		}
	}
	// Titles hold ">" too: "Vec<T>". Between spaces it is likelier to separate.
	for _, separator := range []string{" > ", ">"} {
		const maxLevel = 6
		if parts := strings.Split(name, separator); len(parts) > 1 && len(parts) <= maxLevel {
			if found := t.nested(parts); len(found) > 0 {
				return found
			}
		}
	}
	return nil
}

// titled returns the headings with a title. If it has #s before it, those of
// that level are preferred.
func (t headingTree) titled(title string) []int {
	found := t.withKey(headingKey(title))
	title = strings.TrimSpace(title)
	bare := strings.TrimLeft(title, "#")
	if len(found) > 0 || bare == title {
		return found
	}
	found = t.withKey(headingKey(bare))
	level := len(title) - len(bare)
	return prefer(found, func(i int) bool { return t.headings[i].Level == level })
}

func (t headingTree) withKey(key string) (found []int) {
	for i := range t.keys {
		if t.keys[i] == key {
			found = append(found, i)
		}
	}
	return found
}

// shownAs returns the headings that a search hit could show as name. It cuts a
// long one, and leaves the brackets of a link that is defined elsewhere.
func (t headingTree) shownAs(name string) (found []int) {
	unbracket := strings.NewReplacer("[", "", "]", "").Replace
	start, cut := strings.CutSuffix(strings.TrimSpace(name), "…")
	start = headingKey(unbracket(start))
	for i, key := range t.keys {
		if key = unbracket(key); start != "" && (key == start || cut && strings.HasPrefix(key, start)) {
			found = append(found, i)
		}
	}
	return found
}

// nested returns the headings with the last of titles that lie under the
// others, and directly under them if any does.
func (t headingTree) nested(titles []string) []int {
	found := t.titled(titles[0])
	for _, title := range titles[1:] {
		above := found
		isAbove := func(i int) bool { _, ok := slices.BinarySearch(above, i); return ok }
		found = slices.DeleteFunc(t.titled(title), func(i int) bool {
			for i = t.parents[i]; i >= 0 && !isAbove(i); {
				i = t.parents[i]
			}
			return i < 0
		})
		found = prefer(found, func(i int) bool { return isAbove(t.parents[i]) })
	}
	return found
}

// prefer narrows found to those that are good, if any is.
func prefer(found []int, good func(int) bool) []int {
	if !slices.ContainsFunc(found, good) {
		return found
	}
	return slices.DeleteFunc(found, func(i int) bool { return !good(i) })
}

// name returns a way to name heading i alone.
func (t headingTree) name(i int) string {
	title := shorten(t.headings[i].Title, maxTitle)
	name := title
	for above := t.parents[i]; above >= 0; above = t.parents[above] {
		name = t.headings[above].Title + " > " + name
		if len(name) <= maxTitle && slices.Equal(t.find(name), []int{i}) {
			return name
		}
	}
	return fmt.Sprintf("%s @%d", title, t.headings[i].Line)
}
