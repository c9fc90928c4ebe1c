// Package notes serves a folder of Markdown notes: search, narrow reads, links,
// and edits that can be undone. The files are the only truth, and an edit made
// by any program shows in the next call.
//
//	nb, err := notes.Open("/home/me/notes", notes.Options{})
//	if err != nil { … }
//	defer nb.Close()
//	found, err := nb.Search(ctx, notes.Query{Text: "when did we repaint the shed"})
//
// [OpenFS] does the same over any fs.FS, without touching the disk.
//
// # Reading
//
// A note is named in any way that [Notebook.Resolve] takes; writes forgive
// neither case nor Unicode form. Results are bounded. One that was cut says so
// in its Notice, and its NextCursor leads to the rest.
//
// # Writing
//
// With [Options.Write], each write returns an [Outcome]: a diff, and the id that
// [Notebook.Undo] takes. To replace a body or a section, pass the Version that
// [Notebook.Get] or [Notebook.Section] gave for it, so that no unseen text is lost.
//
// # Errors
//
// A failure that the caller can do something about is an [*Error]. Errors and
// notices are worded for a model, and name the tools of package notetools.
package notes
