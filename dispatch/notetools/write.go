package notetools

import (
	"context"
	"fmt"
	"strings"

	"notesmcp/dispatch"
	"notesmcp/notes"
	"notesmcp/protocol"
)

// Each of these converts to the notes type of the same job, and adds its descriptions.
type (
	addArgs struct {
		Title  string   `json:"title" doc:"Also names the file"`
		Body   string   `json:"body" doc:"Markdown"`
		Tags   []string `json:"tags,omitempty"`
		Folder string   `json:"folder,omitempty"`
		DryRun bool     `json:"dry_run,omitempty" doc:"Only show the diff"`
	}
	updateArgs struct {
		Path             string   `json:"path"`
		Title            string   `json:"title,omitempty" doc:"Does not rename the file"`
		Body             string   `json:"body,omitempty" doc:"Replaces all below the front matter"`
		Tags             []string `json:"tags,omitempty" doc:"Replaces the whole list"`
		AddTags          []string `json:"add_tags,omitempty"`
		RemoveTags       []string `json:"remove_tags,omitempty"`
		Properties       string   `json:"properties,omitempty" doc:"Front matter lines to set, like status: done (TOML in a +++ note)"`
		RemoveProperties []string `json:"remove_properties,omitempty"`
		Version          string   `json:"version,omitempty" doc:"From get_note; needed with body"`
		DryRun           bool     `json:"dry_run,omitempty"`
	}
	editArgs struct {
		Path      string          `json:"path"`
		Operation notes.Operation `json:"operation" enum:"append,prepend,replace_text,replace_section"`
		Text      string          `json:"text" doc:"The new text; empty deletes old_text"`
		Heading   string          `json:"heading,omitempty" doc:"The section to replace, or to append or prepend to"`
		OldText   string          `json:"old_text,omitempty" doc:"For replace_text; must occur exactly once"`
		Version   string          `json:"version,omitempty" doc:"From read_section; needed for replace_section"`
		DryRun    bool            `json:"dry_run,omitempty"`
	}
	moveArgs struct {
		Path    string `json:"path"`
		NewPath string `json:"new_path"`
		DryRun  bool   `json:"dry_run,omitempty"`
	}
	deleteArgs struct {
		Path   string `json:"path"`
		DryRun bool   `json:"dry_run,omitempty"`
	}
	undoArgs struct {
		Change string `json:"change,omitempty" doc:"The id that a write returned"`
		Path   string `json:"path,omitempty" doc:"Instead: this note's latest change"`
		DryRun bool   `json:"dry_run,omitempty"`
	}
)

func (o offer) addWriteTools() {
	const keeps, discards = false, true // whether a tool can take text out of the notebook
	writing := func(name, title string, destructive bool, description string) dispatch.Tool {
		hints := &protocol.ToolAnnotations{DestructiveHint: destructive}
		return dispatch.Tool{Name: name, Title: title, Description: description, Annotations: hints}
	}
	addTool(o, writing("add_note", "Add a note", keeps,
		"Create a note. Never overwrites. Call search_notes first: to add to an existing note, use edit_note."), o.add)
	addTool(o, writing("update_note", "Update a note", discards,
		"Change a note's title, tags, properties or whole body; only what you pass changes. For part of the body, use edit_note."), o.update)
	addTool(o, writing("edit_note", "Edit a note", discards,
		"Add text to a note or a section, or replace a passage or a section. Returns a diff, and a change id for undo_change."), o.edit)
	addTool(o, writing("move_note", "Move a note", keeps,
		"Move or rename a note, and rewrite every link to it. Never overwrites."), o.move)
	addTool(o, writing("delete_note", "Delete a note", discards,
		"Delete a note. Ask the user first. undo_change can restore it for 30 days."), o.delete)
	addTool(o, writing("undo_change", "Undo a change", discards,
		"Take back a change made by these tools. Refused if that would discard a later edit."), o.undo)
}

// report adds the reminder to a write's outcome, and returns the outcome as text.
func (o offer) report(out *notes.Outcome, facts ...string) string {
	out.Notice = lines(out.Notice, o.Reminder)
	return below(out.Diff, out.Notice, lines(facts...), labelled("change", out.Change))
}

func (o offer) written(out notes.Written, err error) (notes.Written, string, error) {
	text := o.report(&out.Outcome, labelled("path", out.Path), labelled("version", out.Version))
	return out, text, err
}

func (o offer) add(ctx context.Context, nb *notes.Notebook, in addArgs) (notes.Written, string, error) {
	return o.written(nb.Add(ctx, notes.Addition(in)))
}

func (o offer) update(ctx context.Context, nb *notes.Notebook, in updateArgs) (notes.Written, string, error) {
	return o.written(nb.Update(ctx, notes.Update(in)))
}

func (o offer) edit(ctx context.Context, nb *notes.Notebook, in editArgs) (notes.Written, string, error) {
	return o.written(nb.Edit(ctx, notes.Edit(in)))
}

func (o offer) move(ctx context.Context, nb *notes.Notebook, in moveArgs) (notes.Moved, string, error) {
	out, err := nb.Move(ctx, notes.Move(in))
	text := o.report(&out.Outcome, labelled("path", out.Path), labelled("links rewritten in", strings.Join(out.Updated, ", ")))
	return out, text, err
}

func (o offer) undo(ctx context.Context, nb *notes.Notebook, in undoArgs) (notes.Undone, string, error) {
	out, err := nb.Undo(ctx, notes.Undo(in))
	text := o.report(&out.Outcome, labelled("restored", strings.Join(out.Restored, ", ")))
	return out, text, err
}

func (o offer) delete(ctx context.Context, nb *notes.Notebook, in deleteArgs) (out notes.Deleted, text string, err error) {
	deletion := notes.Deletion{Path: in.Path, DryRun: in.DryRun}
	if o.Confirm && !in.DryRun && dispatch.CanAsk(ctx, protocol.MethodElicit) {
		if deletion, err = confirmed(ctx, nb, in.Path); err != nil {
			return out, "", err
		}
	}
	out, err = nb.Delete(ctx, deletion)
	text = o.report(&out.Outcome, labelled("path", out.Path))
	return out, text, err
}

// confirmed asks the user, and returns a deletion of the very bytes that they
// were asked about. If the note changes before they answer, they are asked again.
func confirmed(ctx context.Context, nb *notes.Notebook, path string) (notes.Deletion, error) {
	preview, err := nb.Delete(ctx, notes.Deletion{Path: path, DryRun: true})
	if err != nil {
		return notes.Deletion{}, err
	}
	var answer protocol.ElicitResult
	message := fmt.Sprintf("Delete the note %q? A copy stays in history for 30 days.", preview.Path)
	question := dispatch.Elicit("confirm", protocol.ElicitParams{Message: message}, &answer)
	if err := dispatch.Ask(ctx, question.About(preview.Digest+preview.Path)); err != nil {
		return notes.Deletion{}, err
	}
	if answer.Action != "accept" {
		return notes.Deletion{}, dispatch.Failf("%q was not deleted: the user did not agree. Do not try again unless they ask.", preview.Path)
	}
	return notes.Deletion{Path: preview.Path, Digest: preview.Digest}, nil
}
