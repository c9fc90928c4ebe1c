package notes

import (
	"context"
	"path"
	"slices"
	"strings"
)

const maxCompletions = 100

// CompleteSlug returns the slugs, not yet percent-encoded, of the first hundred
// notes that fit what has been typed, and how many fit in all. Paths that start
// with it come first, then file names that do, then paths and titles that hold it.
func (nb *Notebook) CompleteSlug(ctx context.Context, typed string) (slugs []string, total int, err error) {
	x, err := nb.fresh(ctx)
	if err != nil {
		return nil, 0, err
	}
	notes, typed := x.Notes(), asTyped(typed)
	var ranks [3][]string
	for i, n := range notes {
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
			ranks[rank] = append(ranks[rank], slug(notes, i))
		}
	}
	return slices.Concat(ranks[:]...)[:min(total, maxCompletions)], total, nil
}
