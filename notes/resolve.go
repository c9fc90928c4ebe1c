package notes

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"
	"unicode"

	"notesmcp/notes/internal/fold"
	"notesmcp/notes/internal/folder"
	"notesmcp/notes/internal/index"
	"notesmcp/notes/internal/links"
)

// Resolve returns the path of the note that arg names: by its path, with or
// without the extension, by its URI, or by a name that no other note has. Where
// none matches exactly, letter case and Unicode form are forgiven.
func (nb *Notebook) Resolve(ctx context.Context, arg string) (string, error) {
	return nb.resolve(ctx, arg, toRead)
}

// A purpose is why a note is looked for. Reads forgive; writes never guess.
type purpose int

const (
	toRead purpose = iota
	toWrite
)

// resolve is Resolve for either purpose. A note named by its path or URI is
// found on the disk, without waiting for the index.
func (nb *Notebook) resolve(ctx context.Context, arg string, p purpose) (string, error) {
	if err := nb.folder.Refresh(); err != nil {
		return "", explain(err)
	}
	// As it stands first: a real name may hold what cleanPath would change.
	exact, isURI := cutURI(arg)
	found := nb.onDisk(exact)
	name, err := cleanPath(arg)
	if len(found) == 0 && err != nil {
		return "", err
	}
	if len(found) == 0 && name != exact {
		found = nb.onDisk(name)
	}
	if len(found) == 0 {
		x, err := nb.fresh(ctx)
		if err != nil {
			return "", err
		}
		// A write takes "a.md" for a path only. Otherwise, sent again after
		// a.md is deleted, it would reach some other folder's a.md.
		bare := !isURI && !strings.ContainsAny(arg, `/\`) && (p == toRead || !folder.IsNote(name))
		if found = inIndex(x, name, bare, p); len(found) == 0 {
			return "", nb.notFound(x, name)
		}
	}
	if len(found) > 1 {
		return "", errorf(ErrAmbiguous, "%s could be %d notes; send one of these paths: %s", quote(arg), len(found), quoteSome(found, 10))
	}
	return found[0], nil
}

// cleanPath returns the relative path that a path argument spells. No note need
// be there.
func cleanPath(arg string) (string, error) {
	if len(arg) > folder.MaxPath {
		return "", errorf(ErrInvalid, "path is over the limit of %d bytes", folder.MaxPath)
	}
	name, _ := cutURI(strings.TrimSpace(arg))
	name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
	switch {
	case name == ".":
		return "", errorf(ErrInvalid, "path is empty; send a note's path, as search_notes or list_notes gives it")
	case !fs.ValidPath(name):
		return "", errorf(ErrNotFound, "%s is not served: a path is relative to the notes folder, and stays inside it", quote(arg))
	}
	return name, nil
}

// onDisk returns the note at name, or else those at name and an extension.
func (nb *Notebook) onDisk(name string) (found []string) {
	if path, err := nb.folder.Find(name); err == nil {
		return []string{path}
	}
	for _, ext := range folder.Extensions() {
		if path, err := nb.folder.Find(name + ext); err == nil {
			found = append(found, path)
		}
	}
	return found
}

// inIndex returns the notes that name fits best. If bare, it may be a file's
// name without its folder.
func inIndex(x *index.Index, name string, bare bool, p purpose) []string {
	same := func(s string) string { return s }
	named := x.Named(links.Keys(name)[0])
	found := fitting(named, name, bare, same)
	if len(found) == 0 && p == toRead {
		found = fitting(named, name, bare, asTyped)
	}
	if len(found) == 0 && p == toRead {
		found = fitting(x.Notes(), name, bare, asTyped)
	}
	return found
}

// fitting returns the notes whose path is name once both are respelled, or else
// those whose file name is.
func fitting(notes []*index.Note, name string, bare bool, respell func(string) string) []string {
	name = respell(name)
	var byPath, byName []string
	for _, n := range notes {
		spelled := respell(n.Path)
		if spelled == name || folder.TrimExtension(spelled) == name {
			byPath = append(byPath, n.Path)
		} else if base := path.Base(spelled); bare && (base == name || folder.TrimExtension(base) == name) {
			byName = append(byName, n.Path)
		}
	}
	if len(byPath) > 0 {
		return byPath
	}
	return byName
}

// asTyped maps a name or heading to what it shares with any way of typing it:
// no case, one Unicode form, and a keyboard's quotes, dashes and spaces.
func asTyped(s string) string {
	if fold.IsASCII(s) {
		return strings.ToLower(s)
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r <= unicode.MaxASCII:
			return r
		case r == '‘' || r == '’' || r == 'ʼ':
			return '\''
		case r == '“' || r == '”':
			return '"'
		case unicode.Is(unicode.Pd, r):
			return '-'
		case unicode.IsSpace(r):
			return ' '
		case unicode.Is(unicode.Variation_Selector, r):
			return -1
		}
		return r
	}, fold.String(s))
}

// notFound explains a miss. What it says depends on the name and on the notes
// that are served, never on whether something hidden exists.
func (nb *Notebook) notFound(x *index.Index, name string) error {
	if !nb.folder.Serves(name) && !nb.folder.Serves(name+".md") {
		return pathError(name, folder.ErrNotServed)
	}
	for range x.Under(name) {
		return errorf(ErrNotFound, "%s is a folder; list_notes with it as folder shows its notes", quote(name))
	}
	if near := suggest(x.Notes(), name); len(near) > 0 {
		return errorf(ErrNotFound, "no note %s; did you mean %s? If not, try search_notes", quote(name), quoteSome(near, len(near)))
	}
	return pathError(name, fs.ErrNotExist)
}

// pathError explains why the folder would not locate or read the note at path.
func pathError(path string, err error) error {
	switch {
	case err == nil || errors.Is(err, ErrUnavailable):
		return explain(err)
	case errors.Is(err, fs.ErrNotExist):
		return errorf(ErrNotFound, "no note %s; search_notes and list_notes give paths", quote(path))
	case errors.Is(err, folder.ErrNotServed):
		return errorf(ErrNotFound, "%s is not served: only .md, .markdown and .mdx files inside the folder are, and none that is hidden or excluded", quote(path))
	}
	return errorf(ErrUnreadable, "%s cannot be read: %s", quote(path), folder.Reason(err))
}
