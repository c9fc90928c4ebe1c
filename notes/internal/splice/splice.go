// Package splice changes some bytes of a text and leaves the rest alone.
package splice

import "sort"

// Edit replaces the bytes from Start to End with Text.
type Edit struct {
	Start, End int
	Text       string
}

// Apply returns a copy of text with the edits made, whose offsets are all into
// text as it is. Insertions at one offset keep their order. It sorts edits.
func Apply(text []byte, edits []Edit) []byte {
	sort.SliceStable(edits, func(i, j int) bool { return edits[i].Start < edits[j].Start })
	out, done := make([]byte, 0, len(text)), 0
	for _, e := range edits {
		out = append(append(out, text[done:max(done, e.Start)]...), e.Text...)
		done = max(done, e.End)
	}
	return append(out, text[done:]...)
}
