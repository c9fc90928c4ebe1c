package notes

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"notesmcp/notes/internal/frontmatter"
	"notesmcp/notes/internal/markdown"
	"notesmcp/notes/internal/textedit"
)

// maxRemovals bounds the properties that one update removes, each by an edit of its own.
const maxRemovals = 100

// An Update names the parts of a note to change. Empty fields change nothing.
type Update struct {
	Path       string
	Title      string   // the file keeps its name
	Body       string   // all below the front matter; needs Version
	Tags       []string // the whole list
	AddTags    []string
	RemoveTags []string
	// Properties are lines of YAML, or of TOML in a TOML note.
	Properties       string
	RemoveProperties []string
	Version          string
	DryRun           bool
}

// Update changes a note's title, body, tags or properties.
func (nb *Notebook) Update(ctx context.Context, u Update) (Written, error) {
	err := cmp.Or(checkText("body", u.Body), checkText("properties", u.Properties),
		checkCount("tags", u.Tags, maxTags), checkCount("add_tags", u.AddTags, maxTags), checkCount("remove_tags", u.RemoveTags, maxTags),
		checkCount("remove_properties", u.RemoveProperties, maxRemovals))
	if err == nil && u.Title != "" {
		u.Title, err = cleanTitle(u.Title)
	}
	if err != nil {
		return Written{}, err
	}
	return nb.revise(ctx, "update", u.Path, u.DryRun, u.apply)
}

func (u Update) apply(n *loaded) (r revision, err error) {
	r.text = string(n.text)
	if u.Body == "" {
		err = checkAnyVersion(u.Version, n)
	} else if err = checkVersion(u.Version, n.text[n.doc.BodyStart:], "body", "get_note"); err == nil {
		r, err = replaceBody(n, u.Body)
	}
	if err != nil {
		return r, err
	}
	text, err := u.setProperties(n.path, []byte(r.text))
	if err != nil {
		return r, errorf(ErrInvalid, "%s was not changed: %v", quote(n.path), err)
	}
	r.text = string(text)

	doc := markdown.Parse(n.path, text)
	if u.Body != "" {
		r.version = version(text[doc.BodyStart:])
		r.notice = joinNotices(r.notice, strayFrontMatter(u.Body))
	}
	if left := u.unwanted(doc.Tags); len(left) > 0 {
		r.notice = joinNotices(r.notice, "The note's text still has the tags "+quoteSome(left, 10)+"; take them out with edit_note.")
	}
	return r, nil
}

// replaceBody keeps a title that is a heading in the old body, unless the new
// one opens with a title of its own.
func replaceBody(n *loaded, body string) (revision, error) {
	old := string(n.text)
	r := revision{text: textedit.ReplaceLines(old, n.doc.BodyStart, len(old), body)}
	if err := checkFrontMatterStays(n, r.text); err != nil {
		return r, err
	}
	heading, ok := titleHeading(n.doc)
	doc := markdown.Parse(n.path, []byte(r.text))
	if n.doc.Title == "" || doc.Title == n.doc.Title || !ok && doc.Front.Properties.Title() != "" {
		return r, nil
	}
	if !ok { // it was one of Logseq's properties, which are in the body
		if doc.Front.Format != frontmatter.Logseq {
			body = "\n" + body
		}
		return revision{text: textedit.ReplaceLines(old, 0, len(old), "title:: "+n.doc.Title+"\n"+body)}, nil
	}
	first, _ := textedit.TrimBlankLines(r.text, doc.BodyStart, len(r.text))
	if own, ok := titleHeading(doc); ok && own.Start == first {
		r.notice = "The body's first heading gives the note a new title."
		return r, nil
	}
	line := strings.TrimRight(old[heading.Start:heading.BodyStart], "\r\n")
	r.text = textedit.ReplaceLines(old, n.doc.BodyStart, len(old), line+"\n\n"+strings.TrimLeft(body, "\r\n"))
	r.notice = "The heading that holds the title was kept above the new body."
	return r, nil
}

// titleHeading returns the heading that gives a note its title, if one does.
func titleHeading(doc *markdown.Doc) (_ markdown.Heading, ok bool) {
	for _, h := range doc.Headings {
		if h.Line == doc.TitleLine {
			return h, true
		}
	}
	return markdown.Heading{}, false
}

// setProperties applies all of u but the body.
func (u Update) setProperties(name string, text []byte) (_ []byte, err error) {
	for _, key := range u.RemoveProperties {
		if text, err = frontmatter.Remove(text, key); err != nil {
			return nil, err
		}
	}
	if strings.TrimSpace(u.Properties) != "" {
		if text, err = frontmatter.Merge(text, u.Properties); err != nil {
			return nil, err
		}
	}
	if u.Title != "" {
		if text, err = setTitle(name, text, u.Title); err != nil {
			return nil, err
		}
	}
	if len(u.Tags)+len(u.AddTags)+len(u.RemoveTags) == 0 {
		return text, nil
	}
	return u.setTags(markdown.Parse(name, text), text)
}

// setTitle changes the title where the note keeps it. A title that would not
// be plain text in a heading goes into the front matter.
func setTitle(name string, text []byte, title string) ([]byte, error) {
	doc := markdown.Parse(name, text)
	if cmp.Or(doc.Title, fileTitle(name)) == title {
		return text, nil
	}
	if h, ok := titleHeading(doc); ok {
		line := strings.Replace(string(text[h.Start:h.BodyStart]), doc.Title, title, 1)
		retitled := slices.Concat(text[:h.Start], []byte(line), text[h.BodyStart:])
		if now := markdown.Parse(name, retitled); now.Title == title && slices.Equal(now.Tags, doc.Tags) {
			return retitled, nil
		}
	}
	return frontmatter.SetString(text, "title", title)
}
