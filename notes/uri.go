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

// slug returns the slug of the note at path, not yet percent-encoded. It has
// its neighbours in notes, which are sorted by path.
func slug(notes []*index.Note, path string) string {
	stem := folder.TrimExtension(path)
	if reserved(stem) {
		return path
	}
	// Every extension of a note starts with an m.
	for _, prefix := range []string{stem + ".M", stem + ".m"} {
		for _, n := range notes[seek(notes, prefix):] {
			if !strings.HasPrefix(n.Path, prefix) {
				break
			}
			if n.Path != path && folder.TrimExtension(n.Path) == stem {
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
