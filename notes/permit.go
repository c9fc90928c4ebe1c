package notes

import (
	"path"
	"path/filepath"
	"slices"

	"notesmcp/notes/internal/folder"
	"notesmcp/notes/internal/history"
)

func (nb *Notebook) checkWritable() error {
	if nb.writer.turn == nil {
		return errorf(ErrReadOnly, "this notebook is read-only")
	}
	return nil
}

// permitted returns the steps of a plan that change something, if all of it is
// allowed.
func (nb *Notebook) permitted(plan func() (history.Plan, error)) (history.Plan, error) {
	p, err := plan()
	if err != nil {
		return p, err
	}
	for _, step := range p.Steps {
		if err := nb.permit(step.Paths()...); err != nil {
			return p, err
		}
		if len(step.After) > folder.MaxSize {
			return p, errorf(ErrInvalid, "%s would pass the limit of 10 MB for a note; start a new one", quote(step.To))
		}
	}
	p.Steps = slices.DeleteFunc(p.Steps, func(s history.Step) bool { return s.From == s.To && slices.Equal(s.Before, s.After) })
	return p, nil
}

// permit checks that the notes at paths are served and may be written.
func (nb *Notebook) permit(paths ...string) error {
	for _, note := range paths {
		name, _, err := nb.folder.Locate(note)
		if err != nil {
			return pathError(note, err)
		}
		inside := func(dir string) bool {
			dir, ok := nb.realFolder(dir)
			return ok && folder.Under(name, dir)
		}
		if dirs := nb.options.WriteIn; len(dirs) > 0 && !slices.ContainsFunc(dirs, inside) {
			return errorf(ErrReadOnly, "this would change %s, but writing is allowed only in %s", quote(name), quoteSome(dirs, 10))
		}
	}
	return nil
}

// realFolder returns dir as the index would name it, if notes in it are served.
func (nb *Notebook) realFolder(dir string) (_ string, ok bool) {
	name, _, err := nb.folder.Locate(path.Join(filepath.ToSlash(dir), "any note.md"))
	return nb.spelling(path.Dir(name)), dir != "" && err == nil
}

// spelling returns dir in the letter case that it has on the disk.
func (nb *Notebook) spelling(dir string) string {
	if store, ok := nb.history(); ok {
		return store.Spelling(dir)
	}
	return dir
}

// permitChange checks that the notes of a recorded change may be written. The
// record is only a file in the folder, and may have come from anywhere.
func (nb *Notebook) permitChange(c *history.Change) error { return nb.permit(pathsOf(c)...) }
