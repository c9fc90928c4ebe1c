package notes

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"unicode/utf8"

	"notesmcp/notes/internal/folder"
	"notesmcp/notes/internal/markdown"
)

// A loaded is a note as just read from the disk.
type loaded struct {
	path string
	file folder.File
	raw  []byte
	text []byte // raw, decoded
	enc  markdown.Encoding
	doc  *markdown.Doc // nil unless it came from load
}

// fetch resolves arg and reads that note, without parsing it.
func (nb *Notebook) fetch(ctx context.Context, arg string, forgiving bool) (*loaded, error) {
	path, err := nb.resolve(ctx, arg, forgiving)
	if err != nil {
		return nil, err
	}
	n := &loaded{path: path}
	if n.raw, n.file, err = nb.folder.Read(path, nil); err != nil {
		return nil, pathError(path, err)
	}
	n.text, n.enc = markdown.Decode(n.raw)
	return n, nil
}

// load resolves arg, and reads and parses that note.
func (nb *Notebook) load(ctx context.Context, arg string, forgiving bool) (*loaded, error) {
	n, err := nb.fetch(ctx, arg, forgiving)
	if err != nil {
		return nil, err
	}
	n.doc = markdown.Parse(n.path, n.text)
	return n, nil
}

// notice says what a reader of n's text should know.
func (n *loaded) notice() string {
	if n.enc == markdown.Invalid {
		return fmt.Sprintf("Note: %v.", markdown.ErrInvalid)
	}
	return ""
}

// version stands for one text that a caller has seen whole.
func version(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:6])
}

// Text returns the whole of a note, however long.
func (nb *Notebook) Text(ctx context.Context, path string) (string, error) {
	n, err := nb.fetch(ctx, path, true)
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
	n, err := nb.fetch(ctx, path, true)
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

// A Note is a note taken apart.
type Note struct {
	Notice     string         `json:"notice,omitempty"`
	Path       string         `json:"path"`
	Title      string         `json:"title"`
	Tags       []string       `json:"tags"`
	Properties map[string]any `json:"properties"`
	Body       string         `json:"body"` // all below the front matter
	Truncated  bool           `json:"truncated"`
	Version    string         `json:"version,omitempty"`     // of Body, unless it was cut
	NextCursor string         `json:"next_cursor,omitempty"` // for Read
}

// Get returns a note's title, tags, properties and body.
func (nb *Notebook) Get(ctx context.Context, path string) (Note, error) {
	n, err := nb.load(ctx, path, true)
	if err != nil {
		return Note{}, err
	}
	note := Note{Path: n.path, Title: fileTitle(n.path), Tags: []string{}, Properties: map[string]any{}}
	if n.doc.Title != "" {
		note.Title = shorten(n.doc.Title, maxTitle)
	}
	// Tags and properties may each take a quarter of the room; the body has the rest.
	tagRoom, propertyRoom := MaxText/4, MaxText/4
	for _, tag := range n.doc.Tags {
		if size := utf8.RuneCountInString(tag) + len(`"",`); size <= tagRoom {
			note.Tags, tagRoom = append(note.Tags, tag), tagRoom-size
		}
	}
	properties := n.doc.Front.Properties
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		value, err := json.Marshal(properties[key])
		if size := utf8.RuneCountInString(key) + utf8.RuneCount(value) + len(`"":,`); err == nil && size <= propertyRoom {
			note.Properties[key], propertyRoom = properties[key], propertyRoom-size
		}
	}

	body := n.excerpt(n.doc.BodyStart, len(n.text), MaxText, MaxText/2+tagRoom+propertyRoom)
	note.Notice, note.Body, note.Truncated, note.NextCursor = body.Notice, body.Text, body.Truncated, body.NextCursor
	if !body.Truncated {
		note.Version = version(n.text[n.doc.BodyStart:])
	}
	if left := len(n.doc.Tags) - len(note.Tags) + len(properties) - len(note.Properties); left > 0 {
		note.Notice = joinNotices(note.Notice, fmt.Sprintf("Cut: %d tags or properties did not fit; read_note shows them.", left))
	}
	_, badDate := properties.Date()
	if err := cmp.Or(n.doc.Front.Err, badDate); err != nil {
		note.Notice = joinNotices(note.Notice, fmt.Sprintf("Note: %s.", shorten(err.Error(), 300)))
	}
	return note, nil
}
