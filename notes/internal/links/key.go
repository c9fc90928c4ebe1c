// Package links decides which note a link leads to, and rewrites links so that
// they still lead there after a move.
//
// It never looks at a whole folder. Every link has one Key and every note a few
// Keys, and a link can only lead to a note that has its key. So an index from
// keys to notes gives the candidates for a link, and one from keys to links
// gives the candidates for a note's backlinks.
package links

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"notesmcp/notes/internal/fold"
	"notesmcp/notes/internal/markdown"
)

// Key returns the last part of a link's target, folded and without a note's extension.
func Key(link markdown.Link) string { return nameKey(link.Target) }

// Keys returns the keys of the links that may lead to the note at a path, which
// may have aliases. The first is that of its file name.
func Keys(notePath string, aliases ...string) []string {
	keys := []string{nameKey(notePath)}
	add := func(name string) {
		if key := nameKey(name); !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	if dir := path.Dir(notePath); dir != "." && isFolderNote(keys[0]) {
		add(dir)
	}
	add(pageName(notePath))
	for _, alias := range aliases[:min(len(aliases), maxAliases)] {
		add(alias)
	}
	return keys
}

// maxAliases bounds the names by which links find one note.
const maxAliases = 100

func nameKey(name string) string { return fold.String(stem(path.Base(name))) }

// isFolderNote reports whether a link to a folder leads to its note with this key.
func isFolderNote(key string) bool { return key == "index" || key == "readme" || key == "_index" }

// stem returns name without a note's extension.
func stem(name string) string {
	ext := path.Ext(name)
	if strings.EqualFold(ext, ".md") || strings.EqualFold(ext, ".markdown") || strings.EqualFold(ext, ".mdx") {
		return name[:len(name)-len(ext)]
	}
	return name
}

// pageName returns the name of the Logseq page kept in a file, whose name has
// "___" for "/" and percent signs for what a disk would refuse.
func pageName(notePath string) string {
	name := strings.ReplaceAll(stem(path.Base(notePath)), "___", "/")
	if decoded, err := url.PathUnescape(name); err == nil {
		return decoded
	}
	return name
}
