// Package links decides which note a link leads to, and rewrites links so that
// they still lead there after a move.
//
// It never looks at a whole folder. Every link has one Key and every note a few
// Keys, and a link can only lead to a note that has its key. So an index from
// keys to notes gives the candidates for a link, and one from keys to links
// gives the candidates for a note's backlinks.
package links

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"notesmcp/notes/internal/fold"
	"notesmcp/notes/internal/folder"
	"notesmcp/notes/internal/markdown"
)

// Key returns the last part of a link's target, folded and without a note's extension.
func Key(link markdown.Link) string { return nameKey(slashed(link.Target)) }

// Keys returns the keys of the links that may lead to the note at a path, which
// may have aliases. The first is that of its file name.
func Keys(notePath string, aliases ...string) []string {
	keys := []string{nameKey(notePath)}
	add := func(name string) {
		if key := nameKey(name); !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	if isFolderNote(notePath) {
		add(path.Dir(notePath))
	}
	add(pageName(notePath))
	for _, alias := range aliases[:min(len(aliases), maxAliases)] {
		add(alias)
	}
	return keys
}

// maxAliases bounds the names by which links find one note.
const maxAliases = 100

func nameKey(name string) string { return foldedKey(fold.String(path.Base(name))) }

func foldedKey(name string) string { return folder.TrimExtension(path.Base(name)) }

// slashed reads the backslashes of a path typed on Windows as slashes.
func slashed(target string) string { return strings.ReplaceAll(target, `\`, "/") }

// isFolderNote reports whether a link to a note's folder leads to the note.
func isFolderNote(notePath string) bool {
	key := nameKey(notePath)
	return depth(notePath) > 1 && (key == "index" || key == "_index" || key == "readme")
}

const journalLayout = "2006_01_02"

// pageName returns the name of the Logseq page kept in a file, whose name has
// "___" for "/" and percent signs for what a disk would refuse. The journal
// 2031_05_01.md is the page "May 1st, 2031".
func pageName(notePath string) string {
	name := strings.ReplaceAll(folder.TrimExtension(path.Base(notePath)), "___", "/")
	if len(name) == len(journalLayout) {
		if day, err := time.Parse(journalLayout, name); err == nil {
			ending := map[int]string{1: "st", 21: "st", 31: "st", 2: "nd", 22: "nd", 3: "rd", 23: "rd"}[day.Day()]
			return day.Format("Jan 2" + cmp.Or(ending, "th") + ", 2006")
		}
	}
	if decoded, err := url.PathUnescape(name); err == nil {
		return decoded
	}
	return name
}
