package notes

import (
	"cmp"
	"context"
	"iter"
	"strings"
	"time"

	"notesmcp/notes/internal/index"
)

// A ListQuery selects a page of notes. The zero value is the first 50 by path.
type ListQuery struct {
	Filter Filter
	Sort   string // "path", or "recent" for the last modified first
	Limit  int    // at most 200
	Cursor string
}

// A Listing is a page of notes.
type Listing struct {
	Notice     string  `json:"notice,omitempty"`
	Notes      []Entry `json:"notes"`
	Total      int     `json:"total"` // on all pages
	NextCursor string  `json:"next_cursor,omitempty"`
}

// An Entry describes a note in a list.
type Entry struct {
	Path     string `json:"path"`
	Title    string `json:"title"`
	Bytes    int64  `json:"bytes"`
	Modified string `json:"modified"` // RFC 3339, in UTC
}

func entryOf(n *index.Note) Entry {
	return Entry{n.Path, shorten(n.Title, maxTitle), n.Size, time.Unix(0, n.ModTime).UTC().Format(time.RFC3339)}
}

// List returns a page of the notes that pass a filter. A cursor holds the last
// note shown, not a count, so edits between pages do not shift the others.
func (nb *Notebook) List(ctx context.Context, q ListQuery) (Listing, error) {
	limit, err := limitOf("limit", q.Limit, 50, 200)
	if err != nil {
		return Listing{}, err
	}
	order, kind := func(a, b *index.Note) int { return strings.Compare(a.Path, b.Path) }, byte('p')
	switch q.Sort {
	case "", "path":
	case "recent":
		order, kind = latestFirst, 'r'
	default:
		return Listing{}, errorf(ErrInvalid, "sort is %s; send path or recent", quote(q.Sort))
	}
	last := new(index.Note)
	if last.Path, err = decodeCursor(q.Cursor, kind, &last.ModTime); err != nil {
		return Listing{}, err
	}
	notes, err := nb.filtered(ctx, q.Filter)
	if err != nil {
		return Listing{}, err
	}

	list := Listing{Notes: []Entry{}}
	page := top[*index.Note]{limit: limit + 1, compare: order}
	for n := range notes {
		list.Total++
		if q.Cursor == "" || order(last, n) < 0 {
			page.add(n)
		}
	}
	var room budget
	for i, n := range page.items {
		entry := entryOf(n)
		if i == limit || !room.take(entry.Path, entry.Title) {
			list.Notice, list.NextCursor = cutNotice(i, list.Total, "notes"), encodeCursor(kind, last.Path, last.ModTime)
			break
		}
		list.Notes, last = append(list.Notes, entry), n
	}
	list.Notice = joinNotices(list.Notice, q.Filter.notice(nb.index.Load()))
	return list, nil
}

func latestFirst(a, b *index.Note) int {
	if a.ModTime != b.ModTime {
		return cmp.Compare(b.ModTime, a.ModTime)
	}
	return strings.Compare(a.Path, b.Path)
}

// filtered yields, by path, the notes that now pass f.
func (nb *Notebook) filtered(ctx context.Context, f Filter) (iter.Seq[*index.Note], error) {
	passes, err := f.compile()
	if err != nil {
		return nil, err
	}
	x, err := nb.fresh(ctx)
	if err != nil {
		return nil, err
	}
	return func(yield func(*index.Note) bool) {
		for _, n := range x.Notes() {
			if (passes == nil || passes(n)) && !yield(n) {
				return
			}
		}
	}, nil
}

// A Resource is a note with its URI.
type Resource struct {
	Entry
	URI string
}

// Catalog returns a page of all notes by path, and the cursor of the next, if
// any. Hosts stop after some number of pages, so there are at most 50 of them.
func (nb *Notebook) Catalog(ctx context.Context, cursor string) (page []Resource, next string, err error) {
	const kind = 'c'
	first, err := decodeCursor(cursor, kind)
	if err != nil {
		return nil, "", err
	}
	x, err := nb.fresh(ctx)
	if err != nil {
		return nil, "", err
	}
	all := x.Notes()
	start := seek(all, first)
	rest := all[start:]
	if size := max(1000, len(all)/50+1); len(rest) > size {
		rest, next = rest[:size], encodeCursor(kind, rest[size].Path)
	}
	page = make([]Resource, len(rest))
	for i, n := range rest {
		page[i] = Resource{entryOf(n), slugURI(slug(all, start+i))}
	}
	return page, next, nil
}
