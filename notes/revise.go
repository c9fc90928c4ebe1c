package notes

import (
	"context"

	"notesmcp/notes/internal/frontmatter"
	"notesmcp/notes/internal/history"
	"notesmcp/notes/internal/markdown"
)

// A revision is a note's new text.
type revision struct {
	text            string
	version, notice string
}

// revise writes what change makes of a note's text.
func (nb *Notebook) revise(ctx context.Context, action, note string, dryRun bool, change func(*loaded) (revision, error)) (Written, error) {
	var w Written
	var r revision
	var err error
	w.Outcome, err = nb.write(ctx, dryRun, func() (p history.Plan, _ error) {
		n, err := nb.load(ctx, note, toWrite)
		if err != nil {
			return p, err
		}
		if n.enc == markdown.Invalid {
			return p, errorf(ErrUnwritten, "%s cannot be edited without damage: %v", quote(n.path), markdown.ErrInvalid)
		}
		if r, err = change(n); err != nil {
			return p, err
		}
		after, err := n.enc.Encode([]byte(r.text))
		if err != nil {
			return p, err
		}
		w.Path = n.path
		_, target, err := nb.folder.Locate(n.path)
		if err != nil {
			return p, pathError(n.path, err)
		}
		return history.Plan{Action: action, Steps: []history.Step{{From: target, To: target, Before: n.raw, After: after}}}, nil
	})
	if err != nil {
		return Written{}, err
	}
	if w.addNotice(r.notice); !dryRun {
		w.Version = r.version
	}
	return w, nil
}

// checkFrontMatterStays keeps text that was meant for the body from becoming
// properties.
func checkFrontMatterStays(n *loaded, text string) error {
	if n.doc.BodyStart == 0 && frontmatter.Parse([]byte(text)).BodyStart > 0 {
		return errorf(ErrInvalid, "this text would turn into the front matter of %s; leave out the line of --- or +++, and set properties with update_note", quote(n.path))
	}
	return nil
}
