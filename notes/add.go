package notes

import (
	"cmp"
	"context"
	"errors"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"notesmcp/notes/internal/folder"
	"notesmcp/notes/internal/frontmatter"
	"notesmcp/notes/internal/history"
	"notesmcp/notes/internal/links"
	"notesmcp/notes/internal/markdown"
	"notesmcp/notes/internal/textedit"

	"notesmcp/notes/internal/fold"
)

const (
	maxTitleLength = 200 // characters
	maxStem        = 150 // bytes of a file name made from a title; disks allow 255
	maxName        = 255
)

// An Addition is a new note.
type Addition struct {
	Title  string   `json:"title"`
	Body   string   `json:"body"`
	Tags   []string `json:"tags,omitempty"`
	Folder string   `json:"folder,omitempty"` // if none, the top, or the only folder that may be written in
	DryRun bool     `json:"dry_run,omitempty"`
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
	if err != nil {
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
	w.note(strayFrontMatter(a.Body))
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

// pathIn returns the path of the file name in the folder that an argument
// spells. A blank one, or a lone slash, is the top.
func pathIn(dir, name string) (string, error) {
	if dir = strings.TrimSpace(dir); path.Clean("./"+dir) == "." {
		return name, nil
	}
	dir, err := cleanPath(dir)
	return path.Join(dir, name), err
}

// vacancy checks that a note could be put at the path, and returns it as the
// index would name it.
func (nb *Notebook) vacancy(note string) (string, error) {
	for part := range strings.SplitSeq(note, "/") {
		if len(part) > maxName || !utf8.ValidString(part) || strings.ContainsFunc(part, unicode.IsControl) {
			return "", errorf(ErrInvalid, "%s cannot be a file's name: keep it to one line of at most %d bytes", quote(part), maxName)
		}
	}
	name, _, err := nb.folder.Locate(note)
	switch {
	case errors.Is(err, folder.ErrNotServed):
		return "", errorf(ErrInvalid, "a note at %s would be hidden or outside the notebook; choose another name or folder", quote(note))
	case err != nil:
		return "", pathError(note, err)
	}
	return path.Join(nb.spelling(path.Dir(name)), path.Base(name)), nil
}

// twin returns the file at note, or a note beside it whose name without
// extension is one of stems but for case; or "". It passes over except.
func (nb *Notebook) twin(ctx context.Context, note, except string, stems ...string) (string, error) {
	x, err := nb.fresh(ctx)
	if err != nil {
		return "", err
	}
	for _, stem := range stems {
		for _, n := range x.Named(links.Keys(stem + ".md")[0]) {
			if n.Path != except && fold.String(folder.TrimExtension(n.Path)) == fold.String(path.Join(path.Dir(note), stem)) {
				return n.Path, nil
			}
		}
	}
	if nb.occupied(note, except) { // by something that the index skips
		return note, nil
	}
	return "", nil
}

// spellings returns the ways that people write one name: "Wish List!" is also
// wish-list and wish_list.
func spellings(stem string) []string {
	all := []string{stem}
	for _, breaks := range []string{" -_", " -_.,;!'’()"} {
		words := strings.FieldsFunc(stem, func(r rune) bool { return strings.ContainsRune(breaks, r) })
		if len(words) > 0 {
			all = append(all, strings.Join(words, " "), strings.Join(words, "-"), strings.Join(words, "_"))
		}
	}
	return all
}

// deviceName matches what Windows takes for a device, whatever its extension.
var deviceName = regexp.MustCompile(`(?i)^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)`)

// fileStem returns a name for a title's file, without extension, that every
// common disk can hold; or "" if nothing of the title is left.
func fileStem(title string) string {
	stem := strings.Map(func(r rune) rune {
		switch {
		case strings.ContainsRune(`/\|`, r):
			return '-'
		case strings.ContainsRune(`<>:*?[]`, r): // brackets would end a wiki link
			return ' '
		case r == '"', unicode.Is(unicode.Bidi_Control, r), r == '\uFEFF':
			return -1
		}
		return r
	}, norm.NFC.String(folder.TrimExtension(title)))
	stem = strings.TrimLeftFunc(strings.Join(strings.Fields(stem), " "), func(r rune) bool {
		return strings.ContainsRune(". -", r) || unicode.Is(unicode.Cf, r)
	})
	stem = strings.TrimRight(strings.ToValidUTF8(stem[:min(len(stem), maxStem)], ""), ". ")
	if deviceName.MatchString(stem) {
		return "Note " + stem
	}
	return stem
}

func cleanTitle(title string) (string, error) {
	title = strings.TrimSpace(title)
	switch n := utf8.RuneCountInString(title); {
	case n == 0:
		return "", errorf(ErrInvalid, "the title is empty; give a few words that name the note")
	case n > maxTitleLength:
		return "", errorf(ErrInvalid, "the title has %d characters and the limit is %d; put the rest in the body", n, maxTitleLength)
	case strings.ContainsFunc(title, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) }):
		return "", errorf(ErrInvalid, "the title holds a line break or another control character; send one line of text")
	}
	return title, checkText("the title", title)
}

// cleanTags checks tags and strips their "#". Those that the note already has
// pass as they are.
func cleanTags(tags, present []string) ([]string, error) {
	var cleaned []string
	for _, tag := range tags {
		if strings.TrimSpace(tag) == "" {
			continue
		}
		if !hasTag(present, tag) {
			var err error
			if tag, err = markdown.CleanTag(tag); err != nil {
				return nil, errorf(ErrInvalid, "%v", err)
			}
		}
		cleaned = append(cleaned, bareTag(tag))
	}
	return cleaned, nil
}
