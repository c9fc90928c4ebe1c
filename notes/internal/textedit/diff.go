package textedit

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
)

const (
	contextLines = 2
	contextWidth = 100 // bytes shown of a line that stays, or of a changed line's same start
	changedWidth = 600 // bytes shown of a changed line
)

// Diff returns a unified diff with LF line ends, in which long lines are cut
// down to where they differ. A file with no name is one that does not exist.
func Diff(from, to, before, after string) string {
	if before == after && from != "" && to != "" {
		return fmt.Sprintf("rename from %s\nrename to %s\n", from, to)
	}
	label := func(name string) string {
		if name == "" {
			return "/dev/null"
		}
		return name
	}
	skipped, before, after := window(before, after)
	before, after = LF(before), LF(after)
	diff, err := udiff.ToUnifiedDiff(label(from), label(to), before, udiff.Lines(before, after), contextLines)
	if err != nil || len(diff.Hunks) == 0 {
		return fmt.Sprintf("--- %s\n+++ %s\n", label(from), label(to))
	}
	for _, hunk := range diff.Hunks {
		hunk.FromLine += skipped
		hunk.ToLine += skipped
		narrow(hunk.Lines)
	}
	return strings.ToValidUTF8(diff.String(), "\uFFFD")
}

// window drops the lines that both texts start and end with, but for context,
// so that a small change to a large note is cheap.
func window(a, b string) (skipped int, _, _ string) {
	start := commonPrefix(a, b)
	tail := 0
	for tail < min(len(a), len(b))-start && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	for range contextLines + 1 {
		start = max(strings.LastIndexByte(a[:start], '\n'), 0)
		if newline := strings.IndexByte(a[len(a)-tail:], '\n'); newline >= 0 {
			tail -= newline + 1
		} else {
			tail = 0
		}
	}
	if start > 0 {
		start++
	}
	return strings.Count(a[:start], "\n"), a[start : len(a)-tail], b[start : len(b)-tail]
}

func commonPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// narrow cuts the long lines of a hunk. A removed line is taken to have become
// the added line in the same place.
func narrow(lines []udiff.Line) {
	run := func(kind udiff.OpKind) []udiff.Line {
		n := slices.IndexFunc(lines, func(l udiff.Line) bool { return l.Kind != kind })
		if n < 0 {
			n = len(lines)
		}
		run := lines[:n]
		lines = lines[n:]
		return run
	}
	for len(lines) > 0 {
		same, removed, added := run(udiff.Equal), run(udiff.Delete), run(udiff.Insert)
		for i := range same {
			same[i].Content = excerpt(same[i].Content, 0, contextWidth)
		}
		starts := make([]int, max(len(removed), len(added)))
		for i := range min(len(removed), len(added)) {
			starts[i] = max(commonPrefix(removed[i].Content, added[i].Content)-contextWidth, 0)
		}
		for _, changed := range [][]udiff.Line{removed, added} {
			for i := range changed {
				changed[i].Content = excerpt(changed[i].Content, starts[i], changedWidth)
			}
		}
	}
}

// excerpt returns line if it fits in width, and otherwise that much of it from
// about start.
func excerpt(line string, start, width int) string {
	text := strings.TrimSuffix(line, "\n")
	if len(text) <= width {
		return line
	}
	boundary := func(at int) int {
		for at < len(text) && !utf8.RuneStart(text[at]) {
			at++
		}
		return min(at, len(text))
	}
	start, end := boundary(start), boundary(start+width)
	part := text[start:end]
	if start > 0 {
		part = "…" + part
	}
	if end < len(text) {
		part += "…"
	}
	return part + line[len(text):]
}
