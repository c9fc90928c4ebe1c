package markdown

import (
	"bytes"
	"encoding/json"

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

// isModuleCode reports whether a paragraph of MDX is JavaScript, which no reader sees.
func isModuleCode(paragraph []byte) bool {
	return bytes.HasPrefix(paragraph, []byte("import ")) || bytes.HasPrefix(paragraph, []byte("export "))
}
