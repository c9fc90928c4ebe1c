package notes

import (
	"context"
	"errors"
	"path"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"notesmcp/notes/internal/fold"
	"notesmcp/notes/internal/folder"
	"notesmcp/notes/internal/links"
)

// Bounds on the path of a new note, in bytes.
const (
	maxStem    = 150  // of a file name made from a title
	maxName    = 255  // of any name, as disks have it
	maxNewPath = 1000 // past this, programs on macOS could not open it
)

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
	if len(note) > maxNewPath {
		return "", errorf(ErrInvalid, "%s is over the limit of %d bytes for a new path", quote(note), maxNewPath)
	}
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

// occupied reports whether there is anything at name, other than the file
// except under another spelling.
func (nb *Notebook) occupied(name, except string) bool {
	store, ok := nb.history()
	if !ok {
		return false
	}
	same, _ := store.Shadows(name, except)
	_, err := store.Root.Lstat(name)
	return err == nil && !same
}
