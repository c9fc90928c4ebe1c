package notes

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"notesmcp/notes/internal/frontmatter"
	"notesmcp/notes/internal/markdown"
	"notesmcp/notes/internal/textedit"
)

// An Operation is a kind of [Edit].
type Operation string

// The operations. With a heading, each works within that section.
const (
	Append         Operation = "append"
	Prepend        Operation = "prepend"
	ReplaceText    Operation = "replace_text"    // the one match of OldText
	ReplaceSection Operation = "replace_section" // needs the section's Version
)

// An Edit says what to put where in a note.
type Edit struct {
	Path      string
	Operation Operation
	Text      string // empty only to delete OldText
	Heading   string // as [Notebook.Section] takes it
	OldText   string
	Version   string // of the section; where it is not needed, of the body or any section
	DryRun    bool
}

// Edit changes one place in a note's text.
func (nb *Notebook) Edit(ctx context.Context, e Edit) (Written, error) {
	if err := cmp.Or(e.check(), checkText("text", e.Text), checkText("old_text", e.OldText)); err != nil {
		return Written{}, err
	}
	return nb.revise(ctx, "edit", e.Path, e.DryRun, e.apply)
}

func (e Edit) check() error {
	switch {
	case !slices.Contains([]Operation{Append, Prepend, ReplaceText, ReplaceSection}, e.Operation):
		return errorf(ErrInvalid, "operation is %s; use append, prepend, replace_text or replace_section", quote(string(e.Operation)))
	case e.Operation == ReplaceText && e.OldText == "":
		return errorf(ErrInvalid, "replace_text needs old_text: the exact text to replace")
	case e.Operation != ReplaceText && e.OldText != "":
		return errorf(ErrInvalid, "old_text is only for replace_text; use that operation, or leave it out")
	case e.Operation != ReplaceText && e.Text == "":
		return errorf(ErrInvalid, "text is empty; to delete something, use replace_text with an empty text")
	case e.Operation == ReplaceSection && e.Heading == "":
		return errorf(ErrInvalid, "replace_section needs heading: the section to replace")
	}
	return nil
}

func (e Edit) apply(n *loaded) (r revision, err error) {
	text := string(n.text)
	at := section{body: max(n.doc.BodyStart, n.doc.Front.End), end: len(text)} // Logseq's properties are in the body
	if e.Heading != "" {
		if at, err = findSection(n, e.Heading); err != nil {
			return r, err
		}
	}
	if e.Operation == ReplaceSection {
		err = checkVersion(e.Version, n.text[at.start:at.end], "section", "read_section")
	} else {
		err = checkAnyVersion(e.Version, n)
	}
	if err != nil {
		return r, err
	}

	// Added lines go next to the text, and the blank lines around it stay outside.
	first, last := textedit.TrimBlankLines(text, at.body, at.end)
	switch e.Operation {
	case Append:
		if e.Heading == "" {
			last = len(text)
		}
		r.text = textedit.ReplaceLines(text, last, last, e.Text)
	case Prepend:
		r.text = textedit.ReplaceLines(text, first, first, e.Text)
	case ReplaceText:
		return e.replaceText(n, at)
	case ReplaceSection:
		r = replaceSection(n, at, e.Text)
	}
	return r, checkFrontMatterStays(n, r.text)
}

func (e Edit) replaceText(n *loaded, at section) (revision, error) {
	const listed = 10
	text := string(n.text)
	matches := textedit.Find(text[at.start:at.end], e.OldText, listed)
	if len(matches) == 0 {
		return revision{}, errorf(ErrNotFound, "old_text is not in %s; read it again and copy the text exactly, with its case, spaces and Markdown", e.place(n))
	}
	if len(matches) > 1 {
		var lines []string
		above := strings.Count(text[:at.start], "\n")
		for _, m := range matches {
			lines = append(lines, strconv.Itoa(above+m.Line))
		}
		return revision{}, errorf(ErrAmbiguous, "old_text has more than one match in %s (see line %s); add some of the text around the one you mean",
			e.place(n), strings.Join(slices.Compact(lines), ", "))
	}
	text = textedit.Replace(text, at.start+matches[0].Start, at.start+matches[0].End, e.Text)
	// This is the way to mend front matter, but not to break it.
	if err := frontmatter.Parse([]byte(text)).Err; err != nil && n.doc.Front.Err == nil {
		return revision{}, errorf(ErrInvalid, "this would break the front matter of %s (%v); change properties with update_note", quote(n.path), err)
	}
	return revision{text: text}, nil
}

func (e Edit) place(n *loaded) string {
	if e.Heading != "" {
		return "that section of " + quote(n.path)
	}
	return quote(n.path)
}

// replaceSection keeps the heading, and the blank lines at either end, unless
// the new text brings its own.
func replaceSection(n *loaded, at section, with string) revision {
	text := string(n.text)
	from, to := textedit.TrimBlankLines(with, 0, len(with))
	start, end := textedit.TrimBlankLines(text, at.body, at.end)
	if opensWithHeading(n, at, with[from:]) {
		start, with, to = at.start, with[from:], to-from
	} else if from > 0 {
		start = at.body
	}
	if to < len(with) {
		end = at.end
	}
	r := revision{text: textedit.ReplaceLines(text, start, end, with)}

	// A higher heading or an open fence makes the section take in what
	// follows, which the caller has not seen.
	seen := len(r.text) - (len(text) - at.end)
	headings := markdown.Parse(n.path, []byte(r.text)).Headings
	if at.index < len(headings) {
		if h := headings[at.index]; h.Start == at.start && h.End <= seen {
			r.version = version([]byte(r.text[h.Start:h.End]))
		}
	}
	return r
}

// opensWithHeading reports whether the first line of with is meant as the
// section's own heading, rather than as a subsection's or as prose.
func opensWithHeading(n *loaded, at section, with string) bool {
	line := strings.TrimRight(textedit.LF(string(n.text[at.start:at.body])), " \t\n")
	if rest, ok := strings.CutPrefix(textedit.LF(with), line); ok {
		if rest = strings.TrimLeft(rest, " \t"); rest == "" || rest[0] == '\n' {
			return true
		}
	}
	// The blank line keeps a leading rule from being read as front matter.
	headings := markdown.Parse(n.path, []byte("\n"+with)).Headings
	if len(headings) == 0 || headings[0].Start != 1 {
		return false
	}
	old := n.doc.Headings[at.index]
	return headings[0].Level <= old.Level || strings.EqualFold(headings[0].Title, old.Title)
}
