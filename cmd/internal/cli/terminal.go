package cli

import (
	"fmt"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"
)

// An output is a stream that a person may be reading.
type output struct {
	*os.File
	terminal bool
	colour   bool
}

func newOutput(f *os.File) output {
	terminal := term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"
	return output{f, terminal, terminal && os.Getenv("NO_COLOR") == "" && enableColour(f)}
}

// A style is the parameter of an ANSI "select graphic rendition" sequence.
type style string

const (
	bold    style = "1"
	faint   style = "2"
	matched style = "1;31"
	green   style = "32"
	magenta style = "35"
	cyan    style = "36"
)

// paint returns one line of text made safe, in a style if the output takes colour.
func (o output) paint(s style, text string) string {
	if !o.colour || text == "" {
		return safeLine(text)
	}
	return "\x1b[" + string(s) + "m" + safeLine(text) + "\x1b[0m"
}

// print writes text made safe, and ends its last line.
func (o output) print(text string) error {
	_, err := fmt.Fprintln(o, strings.TrimSuffix(safe(text), "\n"))
	return err
}

// progress returns a function that draws a bar on a terminal, and one that erases it.
func (o output) progress(label string) (draw func(done, total int), erase func()) {
	const cells = 30
	width := 0
	draw = func(done, total int) {
		if o.terminal && total > 0 {
			full := cells * min(done, total) / total
			width, _ = fmt.Fprintf(o, "\r%s [%-*s] %d/%d", label, cells, strings.Repeat("=", full), done, total)
		}
	}
	erase = func() {
		if width > 0 {
			fmt.Fprintf(o, "\r%*s\r", width, "")
		}
	}
	return draw, erase
}

// safe spells out the characters with which a note or a server could move the
// cursor, retitle the window, set the clipboard or reorder what is shown. It does
// so in pipes too, since most pipes end at a terminal. The spelling is JSON's, so
// a line of JSON keeps its meaning.
func safe(text string) string {
	var b strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		control := unicode.IsControl(r) && r != '\n' && r != '\t'
		reorders := '\u202a' <= r && r <= '\u202e' || '\u2066' <= r && r <= '\u2069'
		if control || reorders {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// safeLine is safe for text, such as a file name, that must not start a line of its own.
func safeLine(text string) string {
	return strings.ReplaceAll(safe(text), "\n", `\n`)
}
