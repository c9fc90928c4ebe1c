package frontmatter

import (
	"bytes"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"notesmcp/notes/internal/fold"
)

// AddTags adds the tags that the front matter lacks, in the style of its list.
func AddTags(text []byte, tags []string) ([]byte, error) {
	e, err := newEditor(text)
	if err != nil {
		return nil, err
	}
	had := e.Properties.Tags()
	want := fold.Unique(slices.Concat(had, tags))
	if added := want[len(had):]; len(added) > 0 {
		if err := e.addTags(added); err != nil {
			return nil, err
		}
	}
	return e.finishTags(want)
}

// RemoveTags takes tags out of the front matter, whatever their case.
func RemoveTags(text []byte, tags []string) ([]byte, error) {
	e, err := newEditor(text)
	if err != nil {
		return nil, err
	}
	removed := fold.SetOf(tags)
	delete(removed, "") // an empty item is no tag
	isRemoved := func(tag string) bool { return removed.Has(BareTag(tag)) }
	for _, key := range e.Properties.tagKeys() {
		if old, ok := e.find(key); ok {
			if l, names := e.tagList(old); l != nil && len(names) == len(l.items) {
				e.removeItems(l, func(i int) bool { return isRemoved(names[i]) })
			}
		}
	}
	return e.finishTags(slices.DeleteFunc(e.Properties.Tags(), isRemoved))
}

// SetTags makes tags the front matter's whole list. Those that it has already stay as they are.
func SetTags(text []byte, tags []string) ([]byte, error) {
	kept := fold.SetOf(tags)
	others := slices.DeleteFunc(Parse(text).Properties.Tags(), kept.Has)
	text, err := AddTags(text, tags) // first, while there are items whose style to follow
	if err != nil {
		return nil, err
	}
	return RemoveTags(text, others)
}

func (e *editor) finishTags(want []string) ([]byte, error) {
	text, got, err := e.finishExcept(append(e.Properties.tagKeys(), "tags")...)
	if err == nil && !maps.Equal(fold.SetOf(got.Tags()), fold.SetOf(want)) {
		return nil, errUnsafe
	}
	return text, err
}

var (
	commaItem = regexp.MustCompile(`[^\s,](?:[^,]*[^\s,])?`)
	wordItem  = regexp.MustCompile(`[^\s,]+`)
)

// tagItem returns the pattern of one tag in a string of them: "a, b c" is two
// tags, and so are "a b" and "#a #b".
func tagItem(s string) *regexp.Regexp {
	if strings.ContainsAny(s, ",[") && !strings.Contains(s, " #") {
		return commaItem
	}
	return wordItem
}

// tagList returns where the tags of an entry are written, and what they read as.
func (e *editor) tagList(old entry) (*list, []string) {
	value := e.Properties[old.path[0]]
	if _, isList := value.([]any); isList {
		return old.list, split(value)
	}
	s := scalar(value)
	at := strings.Index(old.value.of(e.source), s)
	if s == "" || at < 0 {
		return nil, nil
	}
	within := span{old.value.start + at, old.value.start + at + len(s)}
	return &list{style: inText, items: findSpans(tagItem(s), e.source, within)}, tagItem(s).FindAllString(s, -1)
}

func (e *editor) addTags(tags []string) error {
	key := append(e.Properties.tagKeys(), "tags")[0]
	old, exists := e.find(key)
	l, names := e.tagList(entry{path: []string{key}, value: old.value, list: old.list})
	switch value := e.Properties[key]; {
	case l != nil && len(l.items) > 0:
		e.appendItems(old, l, tags, strings.HasPrefix(names[len(names)-1], "#"))
	case l != nil && l.style == inBrackets:
		e.insert(old.value.start+len("["), e.items(tags, "", ", ", inBrackets))
	case l == nil && value != nil && value != "":
		return errors.New("the " + key + " property is not a list of tags; set it as a property, such as " + e.Format.key(key) + ` ["a", "b"]`)
	case !exists:
		e.add(e.Format.key(key) + e.newList(tags))
	case old.value.start == old.value.end && e.Format == YAML && e.listPrefix() != "":
		e.insert(old.lines.end, e.indent(e.newList(tags))[1:]+"\n")
	case e.Format == Logseq:
		e.setValue(old, strings.Join(tags, ", "))
	default:
		e.setValue(old, "["+e.items(tags, "", ", ", inBrackets)+"]")
	}
	return nil
}

// newList writes a list as it follows its key.
func (e *editor) newList(tags []string) string {
	switch prefix := e.listPrefix(); {
	case e.Format == Logseq:
		return " " + strings.Join(tags, ", ")
	case e.Format == YAML && prefix != "":
		return "\n" + prefix + e.items(tags, "", "\n"+prefix, onLines)
	default:
		return " [" + e.items(tags, "", ", ", inBrackets) + "]"
	}
}

// listPrefix returns what stands before an item in the note's first YAML list
// that has any, which is "" if that list is in brackets.
func (e *editor) listPrefix() string {
	for _, old := range e.entries {
		switch {
		case old.list == nil || len(old.list.items) == 0:
		case old.list.style == inBrackets:
			return ""
		default:
			depth := old.value.start - wholeLines(e.source, old.value).start - (skipBlanks(e.source, old.lines.start) - old.lines.start)
			return strings.Repeat(" ", max(0, depth)) + "- "
		}
	}
	return "  - "
}

func (e *editor) items(tags []string, like, separator string, style listStyle) string {
	items := slices.Clone(tags)
	for i := range items {
		if style != inText {
			items[i] = e.Format.quote(items[i], like, style == inBrackets)
		}
	}
	return strings.Join(items, separator)
}

// appendItems writes tags after the last item of a list, and in its manner.
func (e *editor) appendItems(old entry, l *list, tags []string, withHash bool) {
	if withHash {
		tags = strings.Split("#"+strings.Join(tags, "\n#"), "\n")
	}
	last := l.items[len(l.items)-1]
	like, lines := last.of(e.source), wholeLines(e.source, last)
	before := span{lines.start, last.start}.of(e.source)
	switch {
	case l.style == onLines:
		before = before[:skipBlanks([]byte(before), 0)] + "- "
		e.insert(lines.end, before+e.items(tags, like, "\n"+before, l.style)+"\n")
	case l.style == inBrackets && strings.TrimSpace(before) == "" && lines.end < old.value.end:
		end := ",\n"
		if e.source[skipBlanks(e.source, last.end)] != ',' {
			e.insert(last.end, ",")
			end = "\n"
		}
		e.insert(lines.end, before+e.items(tags, like, ",\n"+before, l.style)+end)
	case l.style == inText && len(l.items) == 1 && e.Format != Logseq: // other programs would read "a, b" as one tag
		like = old.value.of(e.source)
		e.replace(old.value, "["+like+", "+e.items(tags, like, ", ", inBrackets)+"]")
	default:
		separator := ", "
		if n := len(l.items); n > 1 {
			if s := (span{l.items[n-2].end, last.start}).of(e.source); s == "," || s == " " && e.Format != Logseq {
				separator = s
			}
		}
		e.insert(last.end, separator+e.items(tags, like, separator, l.style))
	}
}

var restOfItemLine = regexp.MustCompile(`\A[ \t]*,?[ \t]*(#.*)?\r?\n`)

// removeItems takes out items, each with its line if it has one to itself, or
// else with the separator on one side of it.
func (e *editor) removeItems(l *list, isRemoved func(i int) bool) {
	lastKept := len(l.items) - 1
	for lastKept >= 0 && isRemoved(lastKept) {
		lastKept--
	}
	for i, item := range l.items {
		if !isRemoved(i) {
			continue
		}
		before := bytes.TrimRight(e.source[:item.start], " \t")
		switch {
		case l.style == onLines, l.style == inBrackets && bytes.HasSuffix(before, []byte("\n")) && restOfItemLine.Match(e.source[item.end:]):
			item = wholeLines(e.source, item)
		case i > lastKept && lastKept >= 0:
			item.start = len(bytes.TrimRight(before, ", \t"))
		default:
			item.end = len(e.source) - len(bytes.TrimLeft(e.source[item.end:], ", \t"))
			if i == len(l.items)-1 && l.style == inText {
				item.end = l.items[i].end // the space before a comment
			}
		}
		e.replace(item, "")
	}
}
