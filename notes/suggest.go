package notes

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"notesmcp/notes/internal/folder"
	"notesmcp/notes/internal/index"
)

// maxCompletions is the most values that MCP allows in a completion.
const maxCompletions = 100

// Complete returns the first paths of notes that fit what has been typed, and
// how many fit in all. Paths that start with it come first, then file names that
// do, then paths and titles that hold it.
func (nb *Notebook) Complete(ctx context.Context, typed string) (paths []string, total int, err error) {
	x, err := nb.fresh(ctx)
	if err != nil {
		return nil, 0, err
	}
	paths, total = complete(x.Notes(), typed)
	return paths, total, nil
}

// CompleteSlug is Complete for the variable of a URI template. It returns
// slugs, which expanding the template will percent-encode.
func (nb *Notebook) CompleteSlug(ctx context.Context, typed string) (slugs []string, total int, err error) {
	x, err := nb.fresh(ctx)
	if err != nil {
		return nil, 0, err
	}
	slugs, total = complete(x.Notes(), typed)
	for i, path := range slugs {
		slugs[i] = slug(x.Notes(), path)
	}
	return slugs, total, nil
}

func complete(notes []*index.Note, typed string) (paths []string, total int) {
	typed = asTyped(typed)
	ranks := [3][]string{{}}
	for _, n := range notes {
		rank := 2
		switch name := asTyped(n.Path); {
		case strings.HasPrefix(name, typed):
			rank = 0
		case strings.HasPrefix(path.Base(name), typed):
			rank = 1
		case !strings.Contains(name, typed) && !strings.Contains(asTyped(n.Title), typed):
			continue
		}
		if total++; len(ranks[rank]) < maxCompletions {
			ranks[rank] = append(ranks[rank], n.Path)
		}
	}
	paths = append(append(ranks[0], ranks[1]...), ranks[2]...)
	return paths[:min(total, maxCompletions)], total
}

// suggest returns the paths of the few notes whose file name or title is most
// like the last part of name.
func suggest(notes []*index.Note, name string) []string {
	type suggestion struct {
		path  string
		score float64
	}
	best := top[suggestion]{limit: 5, compare: func(a, b suggestion) int { return cmp.Compare(b.score, a.score) }}
	wanted := newLikeness(fileTitle(name))
	for _, n := range notes {
		if score := max(wanted.to(fileTitle(n.Path)), wanted.to(shorten(n.Title, maxTitle))); score >= 0.5 {
			if path.Dir(n.Path) == path.Dir(name) {
				score += 0.1
			}
			best.add(suggestion{n.Path, score})
		}
	}
	var paths []string
	for _, s := range best.items {
		paths = append(paths, s.path)
	}
	return paths
}

// fileTitle returns a note's file name without folder and extension.
func fileTitle(notePath string) string { return folder.TrimExtension(path.Base(notePath)) }

// A likeness scores names by the pairs of adjacent bytes that they share with
// one name (Dice's coefficient). It forgives typos, word order and missing
// words alike, in time linear in the name.
type likeness struct {
	has   [1 << 16]bool
	pairs int
}

func newLikeness(name string) *likeness {
	l := new(likeness)
	l.pairs = eachPair(name, func(pair uint16) { l.has[pair] = true })
	return l
}

// to returns 1 for the same name, and 0 for one with nothing in common.
func (l *likeness) to(name string) float64 {
	shared := 0
	pairs := eachPair(name, func(pair uint16) {
		if l.has[pair] {
			shared++
		}
	})
	return 2 * float64(min(shared, l.pairs)) / float64(l.pairs+pairs)
}

// eachPair visits and counts the pairs in name, taken as if between spaces.
func eachPair(name string, visit func(uint16)) int {
	name = asTyped(name)
	pair := uint16(' ')
	for _, b := range []byte(name) {
		if b == '-' || b == '_' || b == '.' {
			b = ' '
		}
		pair = pair<<8 | uint16(b)
		visit(pair)
	}
	visit(pair<<8 | ' ')
	return len(name) + 1
}

// A top keeps in order the first few of the items added. Of equal items, the
// earlier added comes first.
type top[T any] struct {
	limit   int
	compare func(a, b T) int
	items   []T
}

func (t *top[T]) add(item T) {
	if len(t.items) == t.limit {
		if t.compare(item, t.items[t.limit-1]) >= 0 {
			return
		}
		t.items = t.items[:t.limit-1]
	}
	at, _ := slices.BinarySearchFunc(t.items, item, func(kept, item T) int { return cmp.Or(t.compare(kept, item), -1) })
	t.items = slices.Insert(t.items, at, item)
}
