package notes

import (
	"net/url"
	"slices"
	"strings"

	"notesmcp/notes/internal/folder"
	"notesmcp/notes/internal/index"
)

// A note's URI is Scheme and its slug: its path, percent-encoded, and without
// the extension unless it would then mean something else. Two slugs are kept
// for lists of notes.
const (
	Scheme    = "notes://"
	IndexURI  = Scheme + "index"
	RecentURI = Scheme + "recent"
)

// URIs returns the URIs that the note at path may have had, depending on which
// other notes there were.
func URIs(path string) []string {
	if stem := folder.TrimExtension(path); !reserved(stem) {
		return []string{slugURI(stem), slugURI(path)}
	}
	return []string{slugURI(path)}
}

// reserved reports whether a path without its extension names something else.
func reserved(stem string) bool {
	return Scheme+stem == IndexURI || Scheme+stem == RecentURI || folder.IsNote(stem)
}

// slug returns the slug of notes[i], not yet percent-encoded. The notes are
// sorted by path, so those that differ only in extension stand near it.
func slug(notes []*index.Note, i int) string {
	path := notes[i].Path
	stem := folder.TrimExtension(path)
	if reserved(stem) {
		return path
	}
	prefix := path[:len(stem)+len(".")]
	for _, step := range []int{-1, 1} {
		for j := i + step; j >= 0 && j < len(notes) && strings.HasPrefix(notes[j].Path, prefix); j += step {
			if folder.TrimExtension(notes[j].Path) == stem {
				return path
			}
		}
	}
	return stem
}

// seek returns the place of the first note whose path is not before path.
func seek(notes []*index.Note, path string) int {
	at, _ := slices.BinarySearchFunc(notes, path, func(n *index.Note, path string) int { return strings.Compare(n.Path, path) })
	return at
}

func slugURI(slug string) string {
	// QueryEscape is the one that leaves only the unreserved characters.
	escaped := strings.ReplaceAll(url.QueryEscape(slug), "+", "%20")
	return Scheme + strings.ReplaceAll(escaped, "%2F", "/")
}

// cutURI returns the slug of a URI, decoded, or else arg as it is.
func cutURI(arg string) (slug string, isURI bool) {
	if len(arg) < len(Scheme) || !strings.EqualFold(arg[:len(Scheme)], Scheme) {
		return arg, false
	}
	slug = arg[len(Scheme):]
	if decoded, err := url.PathUnescape(slug); err == nil {
		slug = decoded
	}
	return slug, true
}
