package markdown

import (
	"bytes"
	"encoding/json"
	"strings"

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

// addPageProperties adds the "key:: value" lines that a Logseq page opens with
// to the properties. It returns their title, which is the name that links use.
func (d *Doc) addPageProperties(body []byte) (title string) {
	for line := range bytes.Lines(bytes.TrimPrefix(bytes.TrimLeft(body, "\r\n"), []byte("- "))) {
		name, rest, ok := bytes.Cut(bytes.TrimSpace(line), []byte("::"))
		if !ok || len(name) == 0 || len(tagAt(name)) != len(name) || len(rest) > 0 && rest[0] != ' ' {
			break
		}
		key, value := string(name), strings.TrimSpace(string(rest))
		if key == "title" {
			title = value
		}
		if d.Front.Properties == nil {
			d.Front.Properties = frontmatter.Properties{}
		}
		if _, ok := d.Front.Properties[key]; !ok {
			d.Front.Properties[key] = pageValue(key, value)
		}
	}
	return title
}

// pageValue makes a list of the values that Logseq splits at commas.
func pageValue(key, value string) any {
	if key != "tags" && key != "alias" && !strings.HasPrefix(value, "[[") {
		return value
	}
	var list []any
	for item := range strings.SplitSeq(strings.NewReplacer("]] [[", "]],[[", " #", ",#").Replace(value), ",") {
		item = strings.TrimSpace(item)
		if last := len(list) - 1; last >= 0 && strings.HasSuffix(item, "]]") && !strings.Contains(item, "[[") {
			list[last] = list[last].(string) + ", " + item // [[May 1st, 2031]]
		} else if item != "" {
			list = append(list, item)
		}
	}
	if list == nil {
		return nil
	}
	return list
}
