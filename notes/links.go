package notes

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"notesmcp/notes/internal/index"
	"notesmcp/notes/internal/links"
	"notesmcp/notes/internal/markdown"
)

const (
	linksCursor     = 'k'
	maxLinks        = 100 // of each direction in one page
	maxBacklinkText = 200 // characters
)

// Links is one page of the links from and to a note.
type Links struct {
	Notice         string     `json:"notice,omitempty"`
	Path           string     `json:"path"`
	Outgoing       []Link     `json:"outgoing"`
	Backlinks      []Backlink `json:"backlinks"`
	TotalBacklinks int        `json:"total_backlinks"`
	NextCursor     string     `json:"next_cursor,omitempty"`
}

// A Link leads from a note to another.
type Link struct {
	Target string `json:"target"`         // as the link names it, without alias or anchor
	Path   string `json:"path,omitempty"` // "" if the link is broken
	Line   int    `json:"line"`
}

// A Backlink is a line of another note that links to this one.
type Backlink struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	Text string `json:"text"`
}

// Links returns a note's links to notes, by line, and its backlinks, by path.
func (nb *Notebook) Links(ctx context.Context, path, cursor string) (Links, error) {
	var shown, afterLine int64
	afterPath, err := decodeCursor(cursor, linksCursor, &shown, &afterLine)
	if err != nil || shown < 0 {
		return Links{}, badCursor()
	}
	if path, err = nb.resolve(ctx, path, toRead); err != nil {
		return Links{}, err
	}
	x, err := nb.fresh(ctx)
	if err != nil {
		return Links{}, err
	}
	note := x.Note(path)
	if note == nil {
		_, _, err := nb.folder.Read(path, nil)
		return Links{}, cmp.Or(pathError(path, err), errorf(ErrUnreadable, "%s has just changed; try again", quote(path)))
	}
	resolver := newResolver(x)
	outgoing, backlinks := linksFrom(resolver, note), linksTo(resolver, x, note)
	page := Links{Path: path, Outgoing: []Link{}, Backlinks: []Backlink{}, TotalBacklinks: len(backlinks)}
	total := len(outgoing) + len(backlinks)

	var room budget
	outgoing = outgoing[min(shown, int64(len(outgoing))):]
	for _, link := range outgoing[:min(len(outgoing), maxLinks)] {
		if link.Target = shorten(link.Target, maxTitle); !room.take(link.Target, link.Path) {
			break
		}
		page.Outgoing = append(page.Outgoing, link)
	}
	backlinks = slices.DeleteFunc(backlinks, func(b Backlink) bool {
		return b.Path < afterPath || b.Path == afterPath && int64(b.Line) <= afterLine
	})
	lines := lineReader{nb: nb}
	for _, b := range backlinks[:min(len(backlinks), maxLinks)] {
		if b.Text = around(lines.read(b.Path, b.Line), b.Text); !room.take(b.Path, b.Text) {
			break
		}
		page.Backlinks, afterPath, afterLine = append(page.Backlinks, b), b.Path, int64(b.Line)
	}
	if n := len(page.Outgoing) + len(page.Backlinks); n < len(outgoing)+len(backlinks) {
		page.Notice = cutNotice(n, total, "links")
		page.NextCursor = encodeCursor(linksCursor, afterPath, shown+int64(len(page.Outgoing)), afterLine)
	}
	return page, nil
}

func newResolver(x *index.Index) *links.Resolver { return links.NewResolver(named(x)) }

func named(x *index.Index) func(key string) []links.Note {
	return func(key string) (notes []links.Note) {
		for _, n := range x.Named(key) {
			notes = append(notes, links.Note{Path: n.Path, Aliases: n.Aliases()})
		}
		return notes
	}
}

// linksFrom returns the links of a note that lead to notes or are broken, each once a line.
func linksFrom(resolver *links.Resolver, note *index.Note) []Link {
	return follow(resolver, note.Path, note.Links())
}

func follow(resolver *links.Resolver, source string, all []markdown.Link) (found []Link) {
	seen := map[Link]bool{}
	for _, link := range all {
		l := Link{Target: link.Target, Path: resolver.Resolve(source, link), Line: link.Line}
		// Foam repeats each wiki link as a definition at the end of the note.
		repeats := seen[l] || link.Kind == markdown.Definition && l.Path != "" && seen[Link{Path: l.Path}]
		if !repeats && (l.Path != "" || links.WantsNote(link)) {
			found, seen[l], seen[Link{Path: l.Path}] = append(found, l), true, true
		}
	}
	return found
}

// linksTo returns the lines that link to a note. Each has the link's target for its text.
func linksTo(resolver *links.Resolver, x *index.Index, note *index.Note) (found []Backlink) {
	keys := links.Keys(note.Path, note.Aliases()...)
	for _, source := range linking(x, keys) {
		candidates := slices.DeleteFunc(source.Links(), func(l markdown.Link) bool { return !slices.Contains(keys, links.Key(l)) })
		line := 0
		for _, link := range follow(resolver, source.Path, candidates) {
			if link.Path == note.Path && source != note && link.Line != line {
				found, line = append(found, Backlink{source.Path, link.Line, link.Target}), link.Line
			}
		}
	}
	return found
}

// linking returns, by path, the notes that have a link with one of keys.
func linking(x *index.Index, keys []string, more ...*index.Note) []*index.Note {
	for _, key := range keys {
		more = append(more, x.Linking(key)...)
	}
	slices.SortFunc(more, func(a, b *index.Note) int { return strings.Compare(a.Path, b.Path) })
	return slices.Compact(more)
}

// lineReader reads lines that are asked for in order, each note once.
type lineReader struct {
	nb   *Notebook
	path string
	rest []byte
	line int // the number of the line that rest begins with
}

func (r *lineReader) read(path string, line int) []byte {
	if path != r.path {
		raw, _, _ := r.nb.folder.Read(path, nil) // a note that has just gone shows no text
		r.rest, _ = markdown.Decode(raw)
		r.path, r.line = path, 1
	}
	for ; r.line < line; r.line++ {
		_, r.rest, _ = bytes.Cut(r.rest, newline)
	}
	text, _, _ := bytes.Cut(r.rest, newline)
	return bytes.TrimSpace(text)
}

// around cuts a long line down to the part that names target.
func around(line []byte, target string) string {
	firstWord, _, _ := strings.Cut(path.Base(target), " ") // the rest may be encoded
	start := bytes.Index(line, []byte(firstWord)) - maxBacklinkText/2
	if start <= 0 || utf8.RuneCount(line) <= maxBacklinkText {
		return shorten(string(line), maxBacklinkText)
	}
	for !utf8.RuneStart(line[start]) {
		start++
	}
	return shorten("…"+string(line[start:]), maxBacklinkText)
}
