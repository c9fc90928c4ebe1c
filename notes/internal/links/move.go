package links

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"sort"
	"strings"

	"notesmcp/notes/internal/fold"
	"notesmcp/notes/internal/folder"
	"notesmcp/notes/internal/markdown"
	"notesmcp/notes/internal/splice"
)

// A Move keeps links leading where they led when one note gets a new path.
type Move struct {
	from, to      string
	keys          []string
	before, after *Resolver
	exists        func(path string) bool
}

// NewMove prepares to move note to the path to. It takes named as NewResolver
// does; exists reports whether some other file, such as an image, is at a path.
func NewMove(note Note, to string, named func(key string) []Note, exists func(path string) bool) *Move {
	newKeys := Keys(to, note.Aliases...)
	namedAfter := func(key string) []Note {
		notes := slices.DeleteFunc(slices.Clone(named(key)), func(n Note) bool { return n.Path == note.Path })
		if slices.Contains(newKeys, key) {
			notes = append(notes, Note{to, note.Aliases})
			sort.Slice(notes, func(i, j int) bool { return notes[i].Path < notes[j].Path })
		}
		return notes
	}
	keys := fold.Unique(append(Keys(note.Path, note.Aliases...), newKeys...))
	return &Move{note.Path, to, keys, NewResolver(named), NewResolver(namedAfter), exists}
}

// Keys returns the keys of all the links in other notes that may have to change.
func (m *Move) Keys() []string { return m.keys }

// Changes reports whether a link in the note at source has to change.
func (m *Move) Changes(source string, link markdown.Link) bool {
	return m.retarget(source, link) != link.Target
}

// Rewrite returns the text of the note at source with its links changed. It
// reads the result back, and fails if a link cannot be written where it stands.
func (m *Move) Rewrite(source string, text []byte) ([]byte, error) {
	doc := markdown.Parse(source, text)
	var edits []splice.Edit
	var changed []markdown.Link
	seen := map[int]bool{} // reference links share their definition
	renamed := map[string]string{}
	for i, link := range doc.Links {
		target := m.retarget(source, link)
		switch link.Kind {
		case markdown.Wiki:
			renamed[link.Target] = target
		case markdown.Definition:
			edits = append(edits, relabel(text, link, renamed)...)
		}
		if target == link.Target {
			continue
		}
		if doc.Links[i].Target = target; !seen[link.Start] {
			seen[link.Start], changed = true, append(changed, link)
			edits = append(edits, splice.Edit{Start: link.Start, End: link.End, Text: spell(target, link, doc.Front, text)})
		}
	}
	if changed == nil {
		return text, nil
	}
	rewritten := splice.Apply(text, edits)
	again := markdown.Parse(m.place(source), rewritten)
	same := func(a, b markdown.Link) bool { return a.Kind == b.Kind && a.Target == b.Target && a.Line == b.Line }
	if !slices.EqualFunc(doc.Links, again.Links, same) || (doc.Front.Err == nil) != (again.Front.Err == nil) {
		return nil, fmt.Errorf("the link to %.100q on line %d of %q cannot be rewritten for the path %q; choose one without # | [ ] or quotes, or change that link first",
			changed[0].Target, changed[0].Line, source, m.to)
	}
	return rewritten, nil
}

// relabel renames the label of a definition along with the wiki links before it.
// Foam writes "[name]: path" so that other programs can follow [[name]].
func relabel(text []byte, definition markdown.Link, renamed map[string]string) []splice.Edit {
	start := bytes.LastIndexByte(text[:definition.Start], '\n') + len("\n[")
	if end := bytes.IndexAny(text[start:], "]#|"); end > 0 && text[start-1] == '[' {
		if name, ok := renamed[string(text[start:start+end])]; ok {
			return []splice.Edit{{Start: start, End: start + end, Text: name}}
		}
	}
	return nil
}

// place returns where a note will be.
func (m *Move) place(note string) string {
	if note == m.from {
		return m.to
	}
	return note
}

// retarget returns what a link's target must become, or "" if nothing will do.
func (m *Move) retarget(source string, link markdown.Link) string {
	if source != m.from && !slices.Contains(m.keys, Key(link)) {
		return link.Target
	}
	was, w := m.before.resolve(source, link)
	if was == "" {
		return m.rebase(source, link)
	}
	want := m.place(was)
	leadsThere := func(target string) bool {
		return m.after.Resolve(m.place(source), markdown.Link{Kind: link.Kind, Target: target}) == want
	}
	// Still getting there is not enough. Other programs do not forgive a change
	// of case, or look elsewhere for a file that is not beside the note.
	_, now := m.after.resolve(m.place(source), link)
	respelled := was == m.from && w != byAlias && (w <= fromTop || path.Base(m.from) != path.Base(m.to))
	if leadsThere(link.Target) && now == w && !respelled {
		return link.Target
	}
	for _, target := range m.targets(m.place(source), link, w, was, want) {
		if leadsThere(target) {
			return target
		}
	}
	return ""
}

// targets lists ways to name the note at want, those most like the link's own first.
func (m *Move) targets(source string, link markdown.Link, w way, was, want string) (targets []string) {
	names := []string{folder.TrimExtension(want), want}
	if folder.IsNote(link.Target) {
		names = names[1:]
	} else if w != byAlias && Key(link) != nameKey(was) && isFolderNote(was) && isFolderNote(want) {
		names = slices.Insert(names, 0, path.Dir(want)) // the link names a folder
	}
	isWiki := link.Kind == markdown.Wiki
	if w == byPage && !isFolderNote(was) {
		targets = append(targets, pageName(want))
	}
	for _, to := range names {
		slash := ""
		if strings.HasSuffix(link.Target, "/") && !folder.IsNote(to) {
			slash = "/"
		}
		relative := relativeTo(path.Dir(source), to, link) + slash
		base := path.Base(to)
		isUnique := len(m.after.answering(name{byName, fold.String(base)})) <= 1
		switch {
		case w == fromHere:
			targets = append(targets, relative)
		case topMark(link.Target) != "":
			targets = append(targets, topMark(link.Target)+to+slash)
		case !isWiki && w == fromTop:
			targets = append(targets, to, relative)
		case !isWiki:
			targets = append(targets, base, relative)
		case !strings.Contains(link.Target, "/") && (isUnique || path.Dir(to) == path.Dir(source)):
			targets = append(targets, base, to, "/"+to)
		default:
			targets = append(targets, to, "/"+to)
		}
	}
	return targets
}

// rebase keeps a relative link of the moved note on the same attachment, folder or missing note.
func (m *Move) rebase(source string, link markdown.Link) string {
	target, dir := slashed(link.Target), path.Dir(m.place(source))
	place := path.Join(path.Dir(source), target)
	switch {
	case place == path.Join(dir, target), topMark(target) != "", isPlaceholder(target):
		return link.Target
	case isDotted(target):
	case link.Kind == markdown.Wiki:
		return link.Target
	case m.exists(place), folder.IsNote(target):
	case !strings.Contains(target, "/"), m.exists(target):
		return link.Target // Obsidian finds it by its name, or from the top
	}
	if strings.HasSuffix(target, "/") {
		return relativeTo(dir, place, link) + "/"
	}
	return relativeTo(dir, place, link)
}

// relativeTo returns the path from dir to target, with "./" if the link had it or needs it.
func relativeTo(dir, target string, link markdown.Link) string {
	up := ""
	for ; dir != "." && !strings.HasPrefix(target+"/", dir+"/"); dir = path.Dir(dir) {
		up += "../"
	}
	if dir != "." {
		target = strings.TrimPrefix(target, dir)
	}
	relative := path.Clean(up + "./" + target)
	if !isDotted(relative) && (strings.HasPrefix(link.Target, "./") || link.Kind == markdown.Wiki) {
		return "./" + relative
	}
	return relative
}
