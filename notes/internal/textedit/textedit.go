// Package textedit finds and replaces text whatever its line ends, and shows
// what changed.
//
// Models write LF; files have LF, CRLF or both. Here the two compare as equal,
// a line that stays keeps the end that it has, and a new one gets its
// neighbours'.
package textedit

import (
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// LF returns s with LF for every CRLF.
func LF(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }

// A Match is a place in a text.
type Match struct{ Start, End, Line int }

// Find returns the first matches of old in text, overlapping ones too, up to
// limit. old must not be empty.
func Find(text, old string, limit int) []Match {
	plain, old := LF(text), LF(old)
	var matches []Match
	for at := 0; len(matches) < limit; at++ {
		next := strings.Index(plain[at:], old)
		if next < 0 {
			break
		}
		at += next
		start := advance(text, 0, at)
		matches = append(matches, Match{start, advance(text, start, len(old)), 1 + strings.Count(plain[:at], "\n")})
	}
	return matches
}

// advance returns the offset n bytes after at, counting a CRLF as one.
func advance(text string, at, n int) int {
	for ; n > 0; n-- {
		if strings.HasPrefix(text[at:], "\r\n") {
			at++
		}
		at++
	}
	return at
}

// Replace returns text with the bytes from start to end replaced.
func Replace(text string, start, end int, with string) string {
	old, with := text[start:end], LF(with)
	eol := lineEnd(text, start)
	if strings.ReplaceAll(LF(old), "\n", eol) == old {
		return text[:start] + strings.ReplaceAll(with, "\n", eol) + text[end:]
	}
	// The line ends are mixed, so find the lines that stay.
	lines, added := strings.SplitAfter(old, "\n"), strings.SplitAfter(with, "\n")
	var out strings.Builder
	out.WriteString(text[:start])
	kept := 0
	for _, d := range lcs.DiffLines(strings.SplitAfter(LF(old), "\n"), added) {
		out.WriteString(strings.Join(lines[kept:d.Start], ""))
		out.WriteString(strings.ReplaceAll(strings.Join(added[d.ReplStart:d.ReplEnd], ""), "\n", eol))
		kept = d.End
	}
	out.WriteString(strings.Join(lines[kept:], ""))
	out.WriteString(text[end:])
	return out.String()
}

// lineEnd returns the end of the line at the offset, or else of the one before.
func lineEnd(text string, at int) string {
	newline := strings.IndexByte(text[at:], '\n')
	if newline >= 0 {
		newline += at
	} else {
		newline = strings.LastIndexByte(text[:at], '\n')
	}
	if newline > 0 && text[newline-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// ReplaceLines is Replace for whole lines. The new ones start on a line of
// their own and are ended, except where they take the place of a last line
// that was not.
func ReplaceLines(text string, start, end int, with string) string {
	open := start < end && end == len(text) && text[end-1] != '\n'
	if with != "" && !open && !strings.HasSuffix(with, "\n") {
		with += "\n"
	}
	if with != "" && start > 0 && text[start-1] != '\n' {
		with = "\n" + with
	}
	return Replace(text, start, end, with)
}

// TrimBlankLines returns the part of text from start to end without the blank
// lines at either side. If all are blank, that is the empty range at start.
func TrimBlankLines(text string, start, end int) (int, int) {
	const blank = " \t\r\n"
	last := start + len(strings.TrimRight(text[start:end], blank))
	if last == start {
		return start, start
	}
	if newline := strings.IndexByte(text[last:end], '\n'); newline >= 0 {
		end = last + newline + 1
	}
	first := end - len(strings.TrimLeft(text[start:end], blank))
	return start + strings.LastIndexByte(text[start:first], '\n') + 1, end
}
