package main

import (
	"context"
	"errors"
	"math"
	"path"
	"strings"

	"notesmcp/notes"
	"notesmcp/protocol"
)

type object = map[string]any

// A feature is a row of the table: one request, and its twin in the Go API.
type feature struct {
	name   string
	method string
	params object
	api    func() error // nil if it has no twin

	wholeFolder bool     // it does not depend on which note is timed
	fails       bool     // the right reply is an error that teaches
	writes      string   // the path by which to undo it
	before      *feature // runs first, untimed

	characters, items int // the most in any one member of a reply, and in any list
}

// A sample is what the requests ask about.
type sample struct {
	path, title, heading, tag string
	notes                     int
}

// headerRoom is for the path, notice and cursor that go with a reply's text.
const headerRoom = 2000

func request(name, method string, params object, api func() error) feature {
	return feature{name: name, method: method, params: params, api: api, characters: notes.MaxText + headerRoom, items: 1000}
}

// tool takes the tool's name from between the first backquotes of name.
func tool(name string, arguments object, api func() error) feature {
	return request(name, protocol.MethodCallTool, object{"name": strings.Split(name, "`")[1], "arguments": arguments}, api)
}

func (f feature) onFolder() feature             { f.wholeFolder = true; return f }
func (f feature) failing() feature              { f.fails = true; return f }
func (f feature) writing(path string) feature   { f.writes = path; return f }
func (f feature) after(first feature) feature   { f.before = &first; return f }
func (f feature) upTo(chars, items int) feature { f.characters, f.items = chars, items; return f }

// calling returns a call of a method of the notebook that drops the result.
func calling[In, Out any](method func(context.Context, In) (Out, error), in In) func() error {
	return func() error { _, err := method(context.Background(), in); return err }
}

func calling2[A, B, Out any](method func(context.Context, A, B) (Out, error), a A, b B) func() error {
	return func() error { _, err := method(context.Background(), a, b); return err }
}

func undo(nb *notes.Notebook, path string) feature {
	return tool("`undo_change`", object{"path": path}, calling(nb.Undo, notes.Undo{Path: path}))
}

// catchUp waits until the index has taken in every change.
func catchUp(nb *notes.Notebook) feature {
	return tool("`list_notes`", object{}, calling(nb.List, notes.ListQuery{}))
}

func features(nb *notes.Notebook, s sample) []feature {
	search := func(name string, match notes.Match, tag string) feature {
		return tool("`search_notes`"+name, object{"query": s.title, "match": match, "tag": tag},
			calling(nb.Search, notes.Query{Text: s.title, Match: match, Filter: notes.Filter{Tag: tag}}))
	}
	list := func(name string, arguments object, q notes.ListQuery) feature {
		return tool("`list_notes`, "+name, arguments, calling(nb.List, q)).onFolder()
	}
	read := func(name, path string) feature {
		return tool("`read_note`"+name, object{"path": path}, calling2(nb.Read, path, notes.Range{}))
	}
	resource := func(name, uri string, api func() error) feature {
		return request(name, protocol.MethodReadResource, object{"uri": uri}, api)
	}
	dir, name := path.Split(s.path)
	uris, typed, moved := notes.URIs(s.path), string([]rune(name)[:3]), dir+"Moved for timing.md"
	edit := tool("`edit_note`", object{"path": s.path, "operation": "append", "text": "One more line."},
		calling(nb.Edit, notes.Edit{Path: s.path, Operation: notes.Append, Text: "One more line."})).writing(s.path)
	miss := read(", a miss with suggestions", dir+"q"+name).failing().onFolder()

	return []feature{
		search("", notes.Best, ""),
		search(", `all`", notes.All, ""),
		search(", `literal`", notes.Literal, ""),
		search(", by tag", notes.Best, s.tag).onFolder(),
		search(", after an edit", notes.Best, "").after(edit),
		catchUp(nb).onFolder(),
		catchUp(nb).onFolder().after(edit).called("`list_notes`, after an edit"),
		list("recent", object{"sort": "recent"}, notes.ListQuery{Sort: "recent"}),
		list("by folder", object{"folder": dir}, notes.ListQuery{Filter: notes.Filter{Folder: dir}}),
		list("by tag", object{"tag": s.tag}, notes.ListQuery{Filter: notes.Filter{Tag: s.tag}}),
		list("by property", object{"where": []string{"status=s1"}}, notes.ListQuery{Filter: notes.Filter{Where: []string{"status=s1"}}}),
		tool("`list_tags`", object{}, calling2(nb.Tags, "", "")).onFolder(),
		tool("`get_outline`", object{"path": s.path}, calling2(nb.Outline, s.path, "")),
		tool("`read_section`", object{"path": s.path, "heading": s.heading}, calling2(nb.Section, s.path, s.heading)),
		read("", s.path),
		read(", in the wrong case", strings.ToUpper(s.path)).onFolder(),
		miss,
		tool("`get_note`", object{"path": s.path}, calling(nb.Get, s.path)),
		tool("`get_links`", object{"path": s.path}, calling2(nb.Links, s.path, "")),

		tool("`add_note`", object{"title": "Added for timing", "body": "Text."},
			calling(nb.Add, notes.Addition{Title: "Added for timing", Body: "Text."})).writing("Added for timing.md").onFolder(),
		tool("`update_note`", object{"path": s.path, "add_tags": []string{"timed"}},
			calling(nb.Update, notes.Update{Path: s.path, AddTags: []string{"timed"}})).writing(s.path),
		edit,
		tool("`move_note`", object{"path": s.path, "new_path": moved}, calling(nb.Move, notes.Move{Path: s.path, NewPath: moved})).writing(moved),
		tool("`delete_note`", object{"path": s.path}, calling(nb.Delete, notes.Deletion{Path: s.path})).writing(s.path),
		undo(nb, s.path).after(edit.writing("")),

		request("`tools/list`", protocol.MethodListTools, object{}, nil).onFolder(),
		request("`resources/list`, a page", protocol.MethodListResources, object{}, func() error {
			_, _, err := nb.Catalog(context.Background(), "")
			return err
		}).upTo(math.MaxInt, max(1000, s.notes/50+1)+2).onFolder(),
		resource("`notes://SLUG`", uris[len(uris)-1], calling(nb.Text, s.path)).upTo(10<<20+headerRoom, 1),
		resource("`notes://index`", notes.IndexURI, nil).onFolder(),
		resource("`notes://recent`", notes.RecentURI, nil).onFolder(),
		request("`summarize_note`", protocol.MethodGetPrompt, object{"name": "summarize_note", "arguments": object{"note_id": s.path}}, nil),
		request("completion", protocol.MethodComplete, object{
			"ref": object{"type": "ref/prompt", "name": "summarize_note"}, "argument": object{"name": "note_id", "value": typed},
		}, func() error {
			_, _, err := nb.CompleteSlug(context.Background(), typed)
			return err
		}).upTo(notes.MaxText, 100).onFolder(),
	}
}

func (f feature) called(name string) feature { f.name = name; return f }

// pick chooses what to ask about: the named note, or else the first from the
// middle of the folder on that has a heading.
func pick(nb *notes.Notebook, note string) (sample, error) {
	ctx := context.Background()
	var all []notes.Resource
	for cursor := ""; ; {
		page, next, err := nb.Catalog(ctx, cursor)
		if err != nil {
			return sample{}, err
		}
		if all, cursor = append(all, page...), next; cursor == "" {
			break
		}
	}
	tags, err := nb.Tags(ctx, "", "")
	if err != nil {
		return sample{}, err
	}
	tag := append(tags.Tags, notes.TagCount{Tag: "unused"})[0].Tag
	for i, n := range all {
		if n.Path != note && (note != "" || i < len(all)/2) {
			continue
		}
		if outline, err := nb.Outline(ctx, n.Path, ""); err == nil && len(outline.Headings) > 0 {
			heading := outline.Headings[len(outline.Headings)-1].Title
			if _, err := nb.Section(ctx, n.Path, heading); err == nil {
				return sample{n.Path, n.Title, heading, tag, len(all)}, nil
			}
		}
	}
	return sample{}, errors.New("no note with a heading to read")
}
