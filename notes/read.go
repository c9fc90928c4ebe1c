package notes

import (
	"bytes"
	"context"
	"fmt"
	"hash/crc32"
	"unicode/utf8"
)

// Text returns the whole of a note, however long.
func (nb *Notebook) Text(ctx context.Context, path string) (string, error) {
	n, err := nb.fetch(ctx, path, toRead)
	if err != nil {
		return "", err
	}
	return string(n.text), nil
}

// A Range selects lines of a note. The zero value is its first 400.
type Range struct {
	StartLine int    // from 1
	MaxLines  int    // at most 1,000
	Cursor    string // goes on from a cut Read, Section or Get, in place of StartLine
}

// An Excerpt is a run of a note's text, exactly as the file has it.
type Excerpt struct {
	Notice     string `json:"notice,omitempty"`
	Path       string `json:"path"`
	Text       string `json:"text"`
	StartLine  int    `json:"start_line"`
	EndLine    int    `json:"end_line"`
	TotalLines int    `json:"total_lines"`
	Truncated  bool   `json:"truncated"`
	NextCursor string `json:"next_cursor,omitempty"`
}

// Read returns lines of a note, front matter included.
func (nb *Notebook) Read(ctx context.Context, path string, r Range) (Excerpt, error) {
	maxLines, err := limitOf("max_lines", r.MaxLines, 400, 1000)
	if err != nil {
		return Excerpt{}, err
	}
	n, err := nb.fetch(ctx, path, toRead)
	if err != nil {
		return Excerpt{}, err
	}
	if r.Cursor != "" {
		from, to, err := n.resume(r.Cursor, textCursor, len(n.text))
		if err != nil {
			return Excerpt{}, err
		}
		return n.excerpt(from, to, maxLines, MaxText), nil
	}
	if total := countLines(n.text); r.StartLine < 0 || r.StartLine > max(total, 1) {
		return Excerpt{}, errorf(ErrInvalid, "start_line is %d, but %s has %d lines, numbered from 1", r.StartLine, quote(n.path), total)
	}
	return n.excerpt(skipLines(n.text, r.StartLine-1), len(n.text), maxLines, MaxText), nil
}

// The kinds of cursor into one note.
const (
	textCursor    = 't'
	outlineCursor = 'o'
)

// cursor marks what is left of a range of n's bytes or headings. It holds a
// checksum, since in a changed note those numbers would mean something else.
func (n *loaded) cursor(kind byte, from, to int) string {
	return encodeCursor(kind, "", int64(from), int64(to), int64(crc32.ChecksumIEEE(n.text)))
}

// resume returns the range in a cursor, which must not pass size.
func (n *loaded) resume(cursor string, kind byte, size int) (from, to int, err error) {
	var start, end, checksum int64
	if _, err := decodeCursor(cursor, kind, &start, &end, &checksum); err != nil {
		return 0, 0, err
	}
	if checksum != int64(crc32.ChecksumIEEE(n.text)) {
		return 0, 0, errorf(ErrInvalid, "%s has changed since that cursor was given out, or is another note; call again without cursor", quote(n.path))
	}
	if start < 0 || start > end || end > int64(size) {
		return 0, 0, badCursor()
	}
	return int(start), int(end), nil
}

// excerpt returns as much of n.text[from:to] as the limits allow.
func (n *loaded) excerpt(from, to, maxLines, maxChars int) Excerpt {
	end := from + fit(n.text[from:to], maxChars)
	end = from + skipLines(n.text[from:end], maxLines)
	e := Excerpt{
		Path: n.path, Text: string(n.text[from:end]), Truncated: end < to,
		StartLine: 1 + bytes.Count(n.text[:from], newline), EndLine: countLines(n.text[:end]), TotalLines: countLines(n.text),
	}
	if e.Truncated {
		e.NextCursor = n.cursor(textCursor, end, to)
		where := "after"
		if n.text[end-1] != '\n' {
			where = "inside"
		}
		e.Notice = fmt.Sprintf("Cut %s line %d; the text goes on to line %d. For the rest, call read_note with next_cursor as cursor.",
			where, e.EndLine, countLines(n.text[:to]))
	}
	e.Notice = joinNotices(e.Notice, n.notice())
	return e
}

var newline = []byte{'\n'}

// fit returns how many bytes of text to show in at most limit characters. It
// ends with a whole line, unless the next is too long for any one read.
func fit(text []byte, limit int) int {
	end := skipChars(text, limit)
	if end == len(text) {
		return end
	}
	start := bytes.LastIndexByte(text[:end], '\n') + 1
	next := text[start : start+skipChars(text[start:], MaxText)]
	if start > 0 && (start+len(next) == len(text) || bytes.Contains(next, newline)) {
		return start
	}
	return end
}

// skipChars returns the offset after count characters of text, or its length.
func skipChars(text []byte, count int) (offset int) {
	for ; count > 0 && offset < len(text); count-- {
		_, size := utf8.DecodeRune(text[offset:])
		offset += size
	}
	return offset
}

// skipLines returns the offset after count lines of text, or its length.
func skipLines(text []byte, count int) (offset int) {
	for line := range bytes.Lines(text) {
		if count--; count < 0 {
			break
		}
		offset += len(line)
	}
	return offset
}

func countLines(text []byte) int {
	lines := bytes.Count(text, newline)
	if len(text) > 0 && !bytes.HasSuffix(text, newline) {
		lines++
	}
	return lines
}
