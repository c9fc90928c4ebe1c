package folder

import (
	"io/fs"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"notesmcp/notes/internal/fold"
)

// Extensions returns what a note's name ends with, in any letter case.
func Extensions() [3]string { return [...]string{".md", ".markdown", ".mdx"} }

// IsNote reports whether name has a note's extension.
func IsNote(name string) bool {
	ext := path.Ext(name)
	for _, known := range Extensions() {
		if strings.EqualFold(ext, known) {
			return true
		}
	}
	return false
}

// TrimExtension returns name without its extension, if that is a note's.
func TrimExtension(name string) string {
	if IsNote(name) {
		return strings.TrimSuffix(name, path.Ext(name))
	}
	return name
}

// Serves reports whether a note at path would be served, by its name alone.
func (f *Folder) Serves(path string) bool { return f.view.Load().rule.serves(path, false) }

// A rule decides by name what is served.
type rule struct {
	ignore  patterns // from .notesignore
	exclude patterns // from the options; a list apart, so that no file can undo it
}

// serves reports whether the note or folder at name is served.
func (r *rule) serves(name string, isDir bool) bool {
	if name == "." {
		return isDir
	}
	if !validPath(name) || !isDir && !IsNote(name) {
		return false
	}
	for i := range len(name) {
		if name[i] == '/' && r.hides(name[:i], true) != "" {
			return false
		}
	}
	return r.hides(name, isDir) == ""
}

// hides says why name is hidden, or "" if it is not. Its parents are taken to
// be served.
func (r *rule) hides(name string, isDir bool) string {
	base := fold.String(path.Base(name))
	switch {
	case strings.HasPrefix(base, "."):
		return "its name starts with a dot"
	case base == "node_modules" || base == "__pycache__":
		return base + " is never served"
	}
	var ignored *pattern
	if len(r.ignore)+len(r.exclude) > 0 {
		name = fold.String(name)
		if p := r.exclude.decide(name, isDir); p != nil && !p.negated {
			return "excluded by " + p.text
		}
		if ignored = r.ignore.decide(name, isDir); ignored != nil && !ignored.negated {
			return IgnoreFile + " has " + ignored.text
		}
	}
	if base == "secrets" || strings.HasPrefix(base, "secrets.") {
		// Only a pattern that spells the name lets it in: "!*.md" does not.
		if ignored == nil || !strings.HasPrefix(path.Base(ignored.glob), "secrets") {
			return "it is named secrets"
		}
	}
	return ""
}

// MaxPath is more bytes than any system allows a path, even percent-encoded.
// Patterns are matched against each of its folders, at a quadratic cost.
const MaxPath = 3 * 4096

// validPath reports whether name is clean, stays inside the folder and means
// on this system what it says.
func validPath(name string) bool {
	if len(name) > MaxPath || !fs.ValidPath(name) || strings.ContainsRune(name, 0) {
		return false
	}
	return runtime.GOOS != "windows" || filepath.IsLocal(name) && !windowsAlias(name)
}

// windowsAlias reports whether Windows would take name for another: it drops
// a trailing dot or space, and reads what follows a colon as a stream.
func windowsAlias(name string) bool {
	name += "/"
	return strings.ContainsAny(name, `:\`) || strings.Contains(name, "./") || strings.Contains(name, " /")
}
