package notes

import (
	"context"
	"fmt"

	"notesmcp/notes/internal/folder"
	"notesmcp/notes/internal/markdown"
)

// A loaded is a note as just read from the disk.
type loaded struct {
	path string
	file folder.File
	raw  []byte
	text []byte // raw, decoded
	enc  markdown.Encoding
	doc  *markdown.Doc // nil unless it came from load
}

// fetch resolves arg and reads that note, without parsing it.
func (nb *Notebook) fetch(ctx context.Context, arg string, p purpose) (*loaded, error) {
	return nb.readNote(ctx, arg, p, func(*loaded) {})
}

// load resolves arg, and reads and parses that note.
func (nb *Notebook) load(ctx context.Context, arg string, p purpose) (*loaded, error) {
	return nb.readNote(ctx, arg, p, func(n *loaded) { n.doc = markdown.Parse(n.path, n.text) })
}

func (nb *Notebook) readNote(ctx context.Context, arg string, p purpose, finish func(*loaded)) (*loaded, error) {
	path, err := nb.resolve(ctx, arg, p)
	if err != nil {
		return nil, err
	}
	if err := nb.loading.enter(ctx); err != nil {
		return nil, err
	}
	defer nb.loading.leave()
	n := &loaded{path: path}
	if n.raw, n.file, err = nb.folder.Read(path, nil); err != nil {
		return nil, pathError(path, err)
	}
	n.text, n.enc = markdown.Decode(n.raw)
	finish(n)
	return n, nil
}

// notice says what a reader of n's text should know.
func (n *loaded) notice() string {
	if n.enc == markdown.Invalid {
		return fmt.Sprintf("Note: %v.", markdown.ErrInvalid)
	}
	return ""
}
