package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"notesmcp/notes/internal/fold"
)

// IgnoreFile is the file, at the top of the folder, that lists what to hide.
const IgnoreFile = ".notesignore"

// A pattern is one line of gitignore syntax.
type pattern struct {
	text     string // as the user wrote it
	literal  string // folded, without the marks that the fields below record
	glob     string // literal, in doublestar's syntax
	negated  bool
	dirOnly  bool
	anchored bool // matched against the whole path, not the last name
}

type patterns []pattern

// readIgnoreFile returns the bytes of .notesignore, or nil if there is none.
func (v *view) readIgnoreFile() ([]byte, error) {
	if v.fsys == nil {
		return nil, nil
	}
	// Lstat, since a dangling link is a file that cannot be read, not no file.
	if _, err := fs.Lstat(v.fsys, IgnoreFile); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	data, _, err := v.readResolved(IgnoreFile, nil)
	return data, err
}

func parseIgnoreFile(data []byte) (patterns, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	lines := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' })
	return parsePatterns(slices.DeleteFunc(lines, func(line string) bool {
		return strings.HasPrefix(strings.TrimSpace(line), "#")
	}))
}

func parsePatterns(lines []string) (patterns, error) {
	var list patterns
	for _, line := range lines {
		p := pattern{text: strings.TrimSpace(line)}
		if strings.HasSuffix(p.text, `\`) && strings.Contains(line, p.text+" ") {
			p.text += " " // an escaped space counts
		}
		if p.text == "" {
			continue
		}
		if !utf8.ValidString(line) || strings.ContainsAny(line, "\x00\uFFFD") {
			return nil, fmt.Errorf("the pattern %+q is not UTF-8 text", p.text)
		}
		p.literal, p.negated = strings.CutPrefix(fold.String(p.text), "!")
		p.literal, p.dirOnly = strings.CutSuffix(p.literal, "/")
		p.anchored = strings.Contains(p.literal, "/")
		p.literal = strings.TrimPrefix(strings.TrimPrefix(p.literal, "./"), "/")
		if p.glob = toDoublestar(p.literal); !doublestar.ValidatePattern(p.glob) {
			return nil, fmt.Errorf(`the pattern %q is malformed (write \[ for a bracket and / between folders)`, p.text)
		}
		list = append(list, p)
	}
	return list, nil
}

// toDoublestar bridges the differences between the two syntaxes. In gitignore
// braces are plain text, classes have names, and "a/**" does not match "a".
func toDoublestar(glob string) string {
	if strings.HasSuffix(glob, "/**") {
		glob += "/*"
	}
	return strings.NewReplacer(
		`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, `{`, `\{`, `}`, `\}`,
		"[:alnum:]", "a-z0-9", "[:alpha:]", "a-z", "[:lower:]", "a-z", "[:upper:]", "a-z",
		"[:digit:]", "0-9", "[:xdigit:]", "0-9a-f", "[:space:]", " \t-\r", "[:blank:]", " \t",
		"[:punct:]", ":-@!-.\\[-`\\{-~", "[:cntrl:]", "\x01-\x1f\x7f", "[:graph:]", "0-~!-.", "[:print:]", "0-~ -.",
	).Replace(glob)
}

// matches reports whether p matches the folded path name. A name pasted in as
// it stands matches too, even if it has brackets.
func (p *pattern) matches(name string, isDir bool) bool {
	if p.dirOnly && !isDir {
		return false
	}
	if !p.anchored {
		name = path.Base(name)
	}
	return name == p.literal || doublestar.MatchUnvalidated(p.glob, name)
}

// decide returns the pattern that has the last word on name, if any.
func (list patterns) decide(name string, isDir bool) *pattern {
	for i := len(list) - 1; i >= 0; i-- {
		if list[i].matches(name, isDir) {
			return &list[i]
		}
	}
	return nil
}
