package notes

import (
	"bytes"
	"context"
	"encoding/binary"
	"runtime"
	"slices"
	"sort"
	"sync"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"notesmcp/notes/internal/index"
	"notesmcp/notes/internal/markdown"
)

// searchLiteral reads every note, since the index knows only words. Notes rank
// by how often they hold the text.
func (nb *Notebook) searchLiteral(ctx context.Context, x *index.Index, q Query, keep func(*index.Note) bool, found *findings) error {
	if err := nb.scanning.enter(ctx); err != nil {
		return err
	}
	defer nb.scanning.leave()
	needles := literalForms(q.Text)
	notes := x.Notes()
	if keep != nil {
		notes = slices.DeleteFunc(slices.Clone(notes), func(n *index.Note) bool { return !keep(n) })
	}
	hits := make([]index.Hit, len(notes))
	var next atomic.Int64
	var readers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		readers.Go(func() {
			var buffer []byte
			for i := int(next.Add(1)) - 1; i < len(notes) && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				raw, _, err := nb.folder.Read(notes[i].Path, buffer)
				if err != nil {
					continue
				}
				text, _ := markdown.Decode(raw)
				lowerInPlace(text)
				buffer, hits[i].Note = raw, notes[i]
				for _, needle := range needles {
					hits[i].Score += float64(bytes.Count(text, needle))
				}
			}
		})
	}
	readers.Wait()
	if err := ctx.Err(); err != nil {
		return err
	}
	hits = slices.DeleteFunc(hits, func(h index.Hit) bool { return h.Score == 0 })
	sort.SliceStable(hits, func(i, j int) bool { return hits[i].Score > hits[j].Score })
	if len(hits) > q.Limit {
		found.notice("%d notes hold this text; these are the first %d.", len(hits), q.Limit)
		hits = hits[:q.Limit]
	} else if len(hits) == 0 && keep == nil {
		found.notice("No note has %s.", quote(q.Text))
	}
	for rank, hit := range hits {
		nb.addHit(found, hit.Note, hit.Score, func(text []byte) []index.Passage {
			return literalPassages(hit.Note, text, needles, roomFor(rank, hit.Score/hits[0].Score))
		})
	}
	return nil
}

// literalForms returns text in lower case, in each way that a file may hold it:
// composed or decomposed, and with either line end.
func literalForms(text string) (forms [][]byte) {
	unix := bytes.ReplaceAll([]byte(text), []byte("\r\n"), []byte("\n"))
	for _, lines := range [][]byte{unix, bytes.ReplaceAll(unix, []byte("\n"), []byte("\r\n"))} {
		for _, form := range [][]byte{bytes.Clone(lines), norm.NFC.Append(nil, lines...), norm.NFD.Append(nil, lines...)} {
			lowerInPlace(form)
			if !slices.ContainsFunc(forms, func(f []byte) bool { return bytes.Equal(f, form) }) {
				forms = append(forms, form)
			}
		}
	}
	return forms
}

// lowerInPlace drops case without moving a byte, so that offsets still hold.
// The few letters whose other case has another length keep theirs.
func lowerInPlace(text []byte) {
	const each, high = 0x0101010101010101, 0x8080808080808080
	for i := 0; i < len(text); {
		// Eight ASCII bytes at a time: adding sets the high bit of those from 'A', and of those past 'Z'.
		if i+8 <= len(text) {
			if eight := binary.LittleEndian.Uint64(text[i:]); eight&high == 0 {
				capitals := (eight + each*(0x80-'A')) &^ (eight + each*(0x7f-'Z')) & high
				binary.LittleEndian.PutUint64(text[i:], eight|capitals>>2)
				i += 8
				continue
			}
		}
		r, size := utf8.DecodeRune(text[i:])
		if lower := unicode.ToLower(unicode.ToUpper(r)); lower != r && utf8.RuneLen(lower) == size {
			utf8.EncodeRune(text[i:], lower)
		}
		i += size
	}
}

// literalPassages returns the first lines that match, as they are written.
func literalPassages(note *index.Note, text []byte, needles [][]byte, room int) (passages []index.Passage) {
	const lineRoom, mostLines = 200, 5
	lower := bytes.Clone(text)
	lowerInPlace(lower)
	for at := 0; room > 0 && len(passages) < mostLines; {
		first, ok := nextLiteral(lower, at, needles)
		if !ok {
			break
		}
		start, end := bytes.LastIndexByte(text[:first[0]], '\n')+1, len(text)
		if i := bytes.IndexByte(text[first[1]:], '\n'); i >= 0 {
			end = first[1] + i
		}
		var marks [][2]int
		for m := first; ok && len(marks) < lineRoom; m, ok = nextLiteral(lower[:end], m[1], needles) {
			marks = append(marks, m)
		}
		size := min(max(room, 2*(first[1]-first[0]), 80), lineRoom)
		from := start
		if end-start > size {
			from = index.LeadIn(text, start, first[0], size/3)
		}
		passage, used := index.Cut(text, from, end, marks, size)
		if from > start {
			passage = passage.Continued()
		}
		passage.Line++
		passage.Heading = note.HeadingAt(text, passage.Line)
		passages, room, at = append(passages, passage), room-used, end
	}
	return passages
}

// nextLiteral returns the range of the first of needles at or after from.
func nextLiteral(text []byte, from int, needles [][]byte) (match [2]int, ok bool) {
	for _, needle := range needles {
		if i := bytes.Index(text[from:], needle); i >= 0 && (!ok || from+i < match[0]) {
			match, ok = [2]int{from + i, from + i + len(needle)}, true
		}
	}
	return match, ok
}
