package markdown

import (
	"bytes"
	"encoding/json"
	"path"

	"notesmcp/notes/internal/frontmatter"
)

// isDendron reports whether Dendron wrote this front matter: it gives every note
// an id, and two times as numbers. Its links read [[alias|target]], the other
// way round from everyone else's, and nothing in the link itself says so.
func isDendron(p frontmatter.Properties) bool {
	_, created := p["created"].(json.Number)
	_, updated := p["updated"].(json.Number)
	return created && updated && p["id"] != nil
}

// isLogseq reports whether a note is a Logseq page, which links name by its title.
func isLogseq(name string, front frontmatter.Block) bool {
	dir := path.Base(path.Dir(name))
	return front.Format == frontmatter.Logseq || dir == "pages" || dir == "journals"
}

// isModuleCode reports whether a paragraph of MDX is JavaScript, which no reader sees.
func isModuleCode(paragraph []byte) bool {
	return bytes.HasPrefix(paragraph, []byte("import ")) || bytes.HasPrefix(paragraph, []byte("export "))
}
