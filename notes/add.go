package notes

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"notesmcp/notes/internal/frontmatter"
	"notesmcp/notes/internal/history"
	"notesmcp/notes/internal/textedit"
)

// An Addition is a new note.
type Addition struct {
	Title  string
	Body   string
	Tags   []string
	Folder string // if none, the top, or the only folder that may be written in
	DryRun bool
}

// Written is the result of adding or changing one note.
type Written struct {
	Path string `json:"path"`
	// Version stands for the body or section, if the write supplied it whole.
	Version string `json:"version,omitempty"`
	Outcome
}

// Add creates a note, named after its title. It never overwrites.
func (nb *Notebook) Add(ctx context.Context, a Addition) (Written, error) {
	title, err := cleanTitle(a.Title)
	if err = cmp.Or(err, checkCount("tags", a.Tags, maxTags)); err != nil {
		return Written{}, err
	}
	tags, err := cleanTags(a.Tags, nil)
	if err = cmp.Or(err, checkText("body", a.Body)); err != nil {
		return Written{}, err
	}
	front, err := frontmatter.SetString(nil, "title", title)
	if err == nil && len(tags) > 0 {
		front, err = frontmatter.AddTags(front, tags)
	}
	if err != nil {
		return Written{}, errorf(ErrInvalid, "%v", err)
	}
	text := []byte(textedit.ReplaceLines(string(front), len(front), len(front), a.Body))

	stem := fileStem(title)
	if stem == "" {
		return Written{}, errorf(ErrInvalid, "no file name can be made from the title %s; put a word in it", quote(title))
	}
	if strings.TrimSpace(a.Folder) == "" && len(nb.options.WriteIn) == 1 {
		a.Folder = filepath.ToSlash(nb.options.WriteIn[0])
	}
	wanted, err := pathIn(a.Folder, stem+".md")
	if err != nil {
		return Written{}, errorf(ErrInvalid, "%s is not a folder of this notebook; give a path from its top", quote(a.Folder))
	}

	var w Written
	w.Outcome, err = nb.write(ctx, a.DryRun, func() (_ history.Plan, err error) {
		if w.Path, err = nb.vacancy(wanted); err != nil {
			return history.Plan{}, err
		}
		twin, err := nb.twin(ctx, w.Path, "", spellings(stem)...)
		if twin != "" {
			err = errorf(ErrExists, "%s already exists; edit that note, or choose another title or folder", quote(twin))
		}
		return history.Plan{Action: "add", Steps: []history.Step{{To: w.Path, After: text}}}, err
	})
	if err != nil {
		return Written{}, err
	}
	w.addNotice(strayFrontMatter(a.Body))
	if !a.DryRun {
		w.Version = version(text[len(front):])
	}
	return w, nil
}

// strayFrontMatter warns of a body that was sent as if it were a whole file.
func strayFrontMatter(body string) string {
	if !frontmatter.Opens([]byte(body)) {
		return ""
	}
	return "The body opens with front matter, which is only text there. Take it out, and set tags and properties with update_note."
}

func cleanTitle(title string) (string, error) {
	title = strings.TrimSpace(title)
	switch n := utf8.RuneCountInString(title); {
	case n == 0:
		return "", errorf(ErrInvalid, "the title is empty; give a few words that name the note")
	case n > maxTitle:
		return "", errorf(ErrInvalid, "the title has %d characters and the limit is %d; put the rest in the body", n, maxTitle)
	case strings.ContainsFunc(title, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) }):
		return "", errorf(ErrInvalid, "the title holds a line break or another control character; send one line of text")
	}
	return title, checkText("the title", title)
}
