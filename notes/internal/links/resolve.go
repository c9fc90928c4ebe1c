package links

import (
	"path"
	"slices"
	"strings"

	"notesmcp/notes/internal/fold"
	"notesmcp/notes/internal/folder"
	"notesmcp/notes/internal/markdown"
)

// Note is a note that links may lead to.
type Note struct {
	Path    string
	Aliases []string
}

// A Resolver follows links among notes that do not change. It is not safe for concurrent use.
type Resolver struct {
	named   func(key string) []Note
	loaded  map[name]bool              // by way and key
	notes   map[name][]string          // the paths that answer to a name
	nearest map[name]map[string]string // by folder, the least deep of those under it
}

// name is a folded text by which links reach notes, in one way.
type name struct {
	way  way
	text string
}

// way is how a link reaches its note.
type way uint8

const (
	nowhere  way = iota
	fromHere     // by a path from the linking note's folder
	fromTop      // by a path from the top of the notebook
	byName       // by the end of its path, usually the file name alone
	byPage       // by the name of its Logseq page, or of the folder that it stands for
	byAlias
)

// NewResolver returns a Resolver for the notes that named returns, by path,
// for each of their Keys.
func NewResolver(named func(key string) []Note) *Resolver {
	return &Resolver{named, map[name]bool{}, map[name][]string{}, map[name]map[string]string{}}
}

// Resolve returns the path of the note that a link in the note at source leads to, or "".
func (r *Resolver) Resolve(source string, link markdown.Link) string {
	found, _ := r.resolve(source, link)
	return found
}

func (r *Resolver) resolve(source string, link markdown.Link) (string, way) {
	target, dir := slashed(link.Target), path.Dir(source)
	if isDotted(path.Base(target)) || isMedia(link.Target) { // not even if there is a map.png.md
		return "", nowhere
	}
	at := func(place string, w way) (string, way) {
		return spelledAs(place, r.answering(name{fromTop, fold.String(place)})), w
	}
	switch {
	case topMark(target) != "":
		return at(path.Clean(target[len(topMark(target)):]), fromTop)
	case isDotted(target):
		return at(path.Join(dir, target), fromHere)
	case link.Kind != markdown.Wiki:
		if found, w := at(path.Join(dir, target), fromHere); found != "" || !folder.IsNote(target) {
			return found, w
		}
		// Obsidian writes a path from the top here too, or a name that is unique.
		if found, w := at(target, fromTop); found != "" {
			return found, w
		}
		if named := r.answering(name{byName, fold.String(target)}); len(named) == 1 {
			return named[0], byName
		}
		return "", nowhere
	case strings.Contains(target, "/"):
		if found, w := at(path.Clean(target), fromTop); found != "" {
			return found, w
		}
	}
	for w := byName; w <= byAlias; w++ {
		n := name{w, fold.String(target)}
		switch notes := r.answering(n); {
		case len(notes) == 1:
			return notes[0], w
		case len(notes) > 1 && w == byName: // of todo.md and Todo.md, the one that is spelled
			return at(path.Join(path.Dir(r.nearestTo(dir, n)), path.Base(target)), w)
		case len(notes) > 1:
			return r.nearestTo(dir, n), w
		}
	}
	return "", nowhere
}

// answering returns the notes that answer to a name, by path.
func (r *Resolver) answering(n name) []string {
	if group := (name{n.way, foldedKey(n.text)}); !r.loaded[group] {
		r.loaded[group] = true
		for _, note := range r.named(group.text) {
			for _, text := range note.names(n.way) {
				if foldedKey(text) == group.text {
					r.notes[name{n.way, text}] = append(r.notes[name{n.way, text}], note.Path)
				}
			}
		}
	}
	return r.notes[n]
}

// names returns the folded names that reach the note in one way.
func (n Note) names(w way) (names []string) {
	folded := fold.String(n.Path)
	addEnds := func(text string) {
		for more := true; more; _, text, more = strings.Cut(text, "/") {
			names = append(names, text)
		}
	}
	switch w {
	case byName:
		addEnds(folded)
		addEnds(folder.TrimExtension(folded))
	case byPage:
		if names = []string{fold.String(pageName(n.Path))}; isFolderNote(folded) {
			addEnds(path.Dir(folded))
		}
	case byAlias:
		for _, alias := range n.Aliases {
			names = append(names, fold.String(alias))
		}
	default:
		if names = []string{folded, folder.TrimExtension(folded)}; isFolderNote(folded) {
			names = append(names, path.Dir(folded))
		}
	}
	return names
}

// nearestTo returns the note of a name that is the fewest folders away from dir.
// A tie goes to the one that needs fewer steps up, then to the first by path.
func (r *Resolver) nearestTo(dir string, n name) (found string) {
	under := r.nearest[n]
	if under == nil {
		under = map[string]string{}
		r.nearest[n] = under
		for _, note := range r.answering(n) {
			for above := note; above != "."; {
				if above = path.Dir(above); under[above] == "" || depth(note) < depth(under[above]) {
					under[above] = note
				}
			}
		}
	}
	least := 0
	for up := 0; ; up, dir = up+1, path.Dir(dir) {
		if note := under[dir]; note != "" {
			if steps := up + depth(note) - depth(dir); found == "" || steps < least {
				found, least = note, steps
			}
		}
		if dir == "." {
			return found
		}
	}
}

// depth counts the parts of a path.
func depth(p string) int {
	if p == "." {
		return 0
	}
	return strings.Count(p, "/") + 1
}

// spelledAs picks among notes that all answer to place: the one spelled just
// so, else any file of that name, else a folder's note.
func spelledAs(place string, notes []string) string {
	for _, fits := range []func(note string) bool{
		func(note string) bool { return note == place },
		func(note string) bool { return folder.TrimExtension(note) == place },
		func(note string) bool { return depth(note) == depth(place) },
		func(string) bool { return true },
	} {
		if i := slices.IndexFunc(notes, fits); i >= 0 {
			return notes[i]
		}
	}
	return ""
}

// topMark returns the "/", or Zola's "@/", by which target starts at the top of the notebook.
func topMark(target string) string {
	if first, _, ok := strings.Cut(target, "/"); ok && (first == "" || first == "@") {
		return first + "/"
	}
	return ""
}

// isDotted reports whether target starts with "." or "..", as a part of a path.
func isDotted(target string) bool {
	first, _, _ := strings.Cut(target, "/")
	return first == "." || first == ".."
}

// WantsNote reports whether a link that leads to no note is broken, rather than
// a link to an attachment, a folder or a page of some web site.
func WantsNote(link markdown.Link) bool {
	switch {
	case isPlaceholder(link.Target), strings.HasSuffix(link.Target, ".*"): // Dendron embeds all of a note's children so
		return false
	case link.Kind == markdown.Wiki:
		return !isMedia(link.Target) && !hasExtension(link.Target, " .base .canvas .csv .html .json .txt .xml .yaml .yml .excalidraw .drawio ")
	default:
		return folder.IsNote(link.Target)
	}
}

// isPlaceholder reports whether a template has yet to fill in target.
func isPlaceholder(target string) bool {
	return strings.Contains(target, "{{") || strings.Contains(target, "${") || strings.Contains(target, "<%")
}

// isMedia goes by a list, since dotted.names.like.this are notes.
func isMedia(target string) bool {
	return hasExtension(target, " .avif .bmp .gif .heic .ico .jpeg .jpg .png .svg .tif .tiff .webp"+
		" .3gp .avi .flac .m4a .mkv .mov .mp3 .mp4 .ogg .ogv .opus .wav .webm"+
		" .docx .epub .gz .odt .pdf .pptx .xlsx .zip ")
}

func hasExtension(target, list string) bool {
	ext := path.Ext(target)
	return ext != "" && strings.Contains(list, " "+strings.ToLower(ext)+" ")
}
