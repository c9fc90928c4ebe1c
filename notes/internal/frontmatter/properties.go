package frontmatter

import (
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"notesmcp/notes/internal/fold"
)

// Properties holds front matter as JSON would: each value is a string, a
// json.Number, a bool, nil, a []any or a map[string]any.
type Properties map[string]any

// All yields every single value as text, in order of key. A list yields each
// item under the list's key, and nested keys are joined by dots.
func (p Properties) All() iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) { flatten("", map[string]any(p), yield) }
}

// maxFlatKey keeps a long key over a long list from multiplying.
const maxFlatKey = 256

func flatten(key string, value any, yield func(key, value string) bool) bool {
	if len(key) > maxFlatKey {
		return true
	}
	switch value := value.(type) {
	case map[string]any:
		if key != "" {
			key += "."
		}
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if !flatten(key+name, value[name], yield) {
				return false
			}
		}
		return true
	case []any:
		for _, item := range value {
			if !flatten(key, item, yield) {
				return false
			}
		}
		return true
	default:
		return yield(key, scalar(value))
	}
}

// scalar returns a single value as text, and "" for anything else.
func scalar(value any) string {
	switch value.(type) {
	case string, json.Number, bool:
		return fmt.Sprint(value)
	}
	return ""
}

// keys returns the keys that spell name in any case, the exact one first.
func (p Properties) keys(name string) []string {
	var keys []string
	for key := range p {
		if key != name && strings.EqualFold(key, name) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	if _, ok := p[name]; ok {
		keys = slices.Insert(keys, 0, name)
	}
	return keys
}

// text returns the first value under name, in any case, that is not empty.
func (p Properties) text(name string) string {
	for _, key := range p.keys(name) {
		if s := strings.TrimSpace(scalar(p[key])); s != "" {
			return s
		}
	}
	return ""
}

// Title returns the title on one line, or "".
func (p Properties) Title() string {
	title := p.text("title")
	if strings.ContainsAny(title, "\r\n") {
		return strings.Join(strings.Fields(title), " ")
	}
	return title
}

// Tags returns the tags, each once, without their "#".
func (p Properties) Tags() []string {
	var tags []string
	for _, key := range p.tagKeys() {
		tags = append(tags, tagsOf(p[key])...)
	}
	return fold.Unique(tags)
}

func (p Properties) tagKeys() []string { return append(p.keys("tags"), p.keys("tag")...) }

// tagsOf reads a list of tags, or a string of them.
func tagsOf(value any) []string {
	items := split(value)
	if s, ok := value.(string); ok {
		items = tagItem(s).FindAllString(s, -1)
	}
	tags := items[:0]
	for _, item := range items {
		if tag := BareTag(item); tag != "" {
			tags = append(tags, tag)
		}
	}
	return tags
}

// BareTag takes "#tag" and Logseq's "[[tag]]" out of their markup.
func BareTag(tag string) string {
	tag = strings.TrimLeft(strings.TrimSpace(tag), "#")
	if strings.HasPrefix(tag, "[[") && strings.HasSuffix(tag, "]]") {
		tag = tag[2 : len(tag)-2]
	}
	return strings.TrimSpace(tag)
}

// Aliases returns the note's other names.
func (p Properties) Aliases() []string {
	var aliases []string
	for _, key := range append(p.keys("aliases"), p.keys("alias")...) {
		for _, item := range split(p[key]) {
			if alias := strings.TrimSpace(strings.Trim(strings.TrimSpace(item), "[]")); alias != "" {
				aliases = append(aliases, alias)
			}
		}
	}
	return aliases
}

// split returns the items of a list, or of a string with commas.
func split(value any) []string {
	list, ok := value.([]any)
	if !ok {
		return strings.Split(scalar(value), ",")
	}
	items := make([]string, len(list))
	for i, item := range list {
		items[i] = scalar(item)
	}
	return items
}

// Date returns the date property. One without a zone is in local time. Forms
// that could be read two ways, such as 01/02/2031, are an error; a note with
// no date gives the zero time.
func (p Properties) Date() (time.Time, error) {
	date := p.text("date")
	if date == "" || strings.HasPrefix(date, "{{") || strings.HasPrefix(date, "<%") { // a template has none yet
		return time.Time{}, nil
	}
	for _, layout := range [...]string{
		"2006-1-2", time.RFC3339, "2006-1-2T15:04:05", "2006-1-2T15:04", "2006-1-2T15:04Z07:00", "2006-1-2T15:04:05Z0700",
		"2006-1-2 15:04:05", "2006-1-2 15:04", "2006-1-2 15:04:05Z07:00", "2006-1-2 15:04:05 Z07:00", "2006-1-2 15:04:05 Z0700",
		"2006/1/2", "2006.1.2", "20060102", "January 2, 2006", "Jan 2, 2006", "2 January 2006", "2 Jan 2006", "2-Jan-2006",
	} {
		if t, err := time.ParseInLocation(layout, strings.Trim(date, "[]"), time.Local); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("the date %.40q is not of the form 2031-02-28, so the file's time stands in for it", date)
}
