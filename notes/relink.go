package notes

import (
	"bytes"
	"context"
	"slices"

	"notesmcp/notes/internal/links"
	"notesmcp/notes/internal/markdown"
)

// A relink is a note whose links a move must rewrite.
type relink struct {
	path          string // before the move
	before, after []byte // the file's bytes
}

// planLinks returns, by path, what must change for every link to lead to the
// same note once from is at to. It reads only the notes that change.
func (nb *Notebook) planLinks(ctx context.Context, from, to string) (relinks []relink, err error) {
	x, err := nb.fresh(ctx)
	if err != nil {
		return nil, err
	}
	moved := x.Note(from)
	if moved == nil {
		return nil, errorf(ErrUnreadable, "%s has just changed; try again", quote(from))
	}
	move := links.NewMove(links.Note{Path: from, Aliases: moved.Aliases()}, to, named(x), nb.hasAttachment)
	for _, source := range linking(x, move.Keys(), moved) {
		if !slices.ContainsFunc(source.Links(), func(link markdown.Link) bool { return move.Changes(source.Path, link) }) {
			continue
		}
		r := relink{path: source.Path}
		if r.before, _, err = nb.folder.Read(r.path, nil); err != nil {
			return nil, pathError(r.path, err)
		}
		text, enc := markdown.Decode(r.before)
		if enc == markdown.Invalid { // splice the bytes themselves, so that those that are not text stay
			text, enc = r.before, markdown.UTF8
		}
		rewritten, err := move.Rewrite(r.path, text)
		if err != nil {
			return nil, errorf(ErrInvalid, "%v", err)
		}
		if bytes.Equal(rewritten, text) {
			return nil, errorf(ErrUnreadable, "the links in %s cannot be rewritten: it has just changed, or is not UTF-8", quote(r.path))
		}
		if r.after, err = enc.Encode(rewritten); err != nil {
			return nil, err
		}
		relinks = append(relinks, r)
	}
	return relinks, nil
}

// hasAttachment reports whether any file is at path. It does not look where a
// note would be hidden.
func (nb *Notebook) hasAttachment(path string) bool {
	if _, _, err := nb.folder.Locate(path + ".md"); err != nil {
		return false
	}
	root, err := nb.folder.Root()
	if err == nil {
		_, err = root.Lstat(path)
	}
	return err == nil
}
