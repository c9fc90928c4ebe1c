package notes

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"notesmcp/notes/internal/fold"
)

// A TagList is a page of tags, the most used first.
type TagList struct {
	Notice     string     `json:"notice,omitempty"`
	Tags       []TagCount `json:"tags"`
	Total      int        `json:"total"` // on all pages
	NextCursor string     `json:"next_cursor,omitempty"`
}

// A TagCount is a tag, as the first note by path spells it, and how many notes
// have that very tag.
type TagCount struct {
	Tag   string `json:"tag"`
	Count int    `json:"count"`
}

func mostUsedFirst(a, b *TagCount) int {
	return cmp.Or(cmp.Compare(b.Count, a.Count), strings.Compare(a.Tag, b.Tag))
}

// Tags returns a page of the tags in a folder, or in all if it is empty.
func (nb *Notebook) Tags(ctx context.Context, folder, cursor string) (TagList, error) {
	const kind = 'g'
	var count int64
	firstTag, err := decodeCursor(cursor, kind, &count)
	if err != nil {
		return TagList{}, err
	}
	notes, err := nb.filtered(ctx, Filter{Folder: folder})
	if err != nil {
		return TagList{}, err
	}
	counts := map[string]*TagCount{}
	for n := range notes {
		for _, tag := range n.Tags() {
			tag = shorten(tag, maxTitle)
			key := fold.String(tag)
			if counts[key] == nil {
				counts[key] = &TagCount{Tag: tag}
			}
			counts[key].Count++
		}
	}
	all, from := slices.SortedFunc(maps.Values(counts), mostUsedFirst), 0
	if cursor != "" {
		from, _ = slices.BinarySearchFunc(all, &TagCount{firstTag, int(count)}, mostUsedFirst)
	}
	list := TagList{Tags: []TagCount{}, Total: len(all)}
	var room budget
	for i, t := range all[from:] {
		if !room.take(t.Tag) {
			list.Notice, list.NextCursor = cutNotice(i, len(all), "tags"), encodeCursor(kind, t.Tag, int64(t.Count))
			break
		}
		list.Tags = append(list.Tags, *t)
	}
	return list, nil
}
