package notes

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"notesmcp/notes/internal/markdown"
)

// version stands for one text that a caller has seen whole.
func version(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:6])
}

// checkVersion checks that the caller has seen all of the text that it replaces.
func checkVersion(given string, text []byte, part, tool string) error {
	switch given {
	case version(text):
		return nil
	case "":
		return errorf(ErrInvalid, "replacing a %s needs its version: get it with %s. A read that was cut has none; use replace_text then", part, tool)
	}
	return errorf(ErrStale, "that is not the version of this %s: it has changed since, or the version is of other text. Read it again with %s, and redo the change on what is there now", part, tool)
}

// checkAnyVersion checks a version that a write does not need, which may be
// that of the body or of any section.
func checkAnyVersion(given string, n *loaded) error {
	if given == "" || given == version(n.text[n.doc.BodyStart:]) ||
		slices.ContainsFunc(n.doc.Headings, func(h markdown.Heading) bool { return given == version(n.text[h.Start:h.End]) }) {
		return nil
	}
	return errorf(ErrStale, "%s has changed since that version; read it again, and redo the change on what is there now", quote(n.path))
}
