package notes

import (
	"cmp"
	"path"

	"notesmcp/notes/internal/folder"
	"notesmcp/notes/internal/index"
)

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
