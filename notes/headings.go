package notes

import (
	"fmt"
	"slices"
	"strings"

	"notesmcp/notes/internal/markdown"
)

// A headingTree finds headings by name.
type headingTree struct {
	headings []markdown.Heading
	keys     []string // of their titles
	parents  []int    // -1 at the top
}

func newHeadingTree(headings []markdown.Heading) headingTree {
	t := headingTree{headings, make([]string, len(headings)), make([]int, len(headings))}
	for i, h := range headings {
		parent := i - 1
		for parent >= 0 && headings[parent].Level >= h.Level {
			parent = t.parents[parent]
		}
		t.keys[i], t.parents[i] = headingKey(h.Title), parent
	}
	return t
}

// headingKey shortens as an outline does, so that what one shows can be sent back.
func headingKey(title string) string {
	return strings.Join(strings.Fields(asTyped(shorten(strings.TrimSpace(title), maxTitle))), " ")
}

// find returns the headings that name fits, by the most literal reading of it
// that fits any.
func (t headingTree) find(name string) []int {
	if found := t.titled(name); len(found) > 0 {
		return found
	}
	if at := strings.LastIndexByte(name, '@'); at >= 0 {
		line := strings.TrimSpace(name[at+1:])
		for _, i := range t.titled(name[:at]) {
			if fmt.Sprint(t.headings[i].Line) == line {
				return []int{i}
			}
		}
	}
	// Titles hold ">" too: "Vec<T>". Between spaces it is likelier to separate.
	for _, separator := range []string{" > ", ">"} {
		const maxLevel = 6
		if parts := strings.Split(name, separator); len(parts) > 1 && len(parts) <= maxLevel {
			if found := t.nested(parts); len(found) > 0 {
				return found
			}
		}
	}
	return nil
}

// titled returns the headings with a title. If it has #s before it, those of
// that level are preferred.
func (t headingTree) titled(title string) []int {
	found := t.withKey(headingKey(title))
	title = strings.TrimSpace(title)
	bare := strings.TrimLeft(title, "#")
	if len(found) > 0 || bare == title {
		return found
	}
	found = t.withKey(headingKey(bare))
	level := len(title) - len(bare)
	return prefer(found, func(i int) bool { return t.headings[i].Level == level })
}

func (t headingTree) withKey(key string) (found []int) {
	for i := range t.keys {
		if t.keys[i] == key {
			found = append(found, i)
		}
	}
	return found
}

// shownAs returns the headings that a search hit could show as name. It cuts a
// long one, and leaves the brackets of a link that is defined elsewhere.
func (t headingTree) shownAs(name string) (found []int) {
	unbracket := strings.NewReplacer("[", "", "]", "").Replace
	start, cut := strings.CutSuffix(strings.TrimSpace(name), "…")
	start = headingKey(unbracket(start))
	for i, key := range t.keys {
		if key = unbracket(key); start != "" && (key == start || cut && strings.HasPrefix(key, start)) {
			found = append(found, i)
		}
	}
	return found
}

// nested returns the headings with the last of titles that lie under the
// others, and directly under them if any does.
func (t headingTree) nested(titles []string) []int {
	found := t.titled(titles[0])
	for _, title := range titles[1:] {
		above := found
		isAbove := func(i int) bool { _, ok := slices.BinarySearch(above, i); return ok }
		found = slices.DeleteFunc(t.titled(title), func(i int) bool {
			for i = t.parents[i]; i >= 0 && !isAbove(i); {
				i = t.parents[i]
			}
			return i < 0
		})
		found = prefer(found, func(i int) bool { return isAbove(t.parents[i]) })
	}
	return found
}

// prefer narrows found to those that are good, if any is.
func prefer(found []int, good func(int) bool) []int {
	if !slices.ContainsFunc(found, good) {
		return found
	}
	return slices.DeleteFunc(found, func(i int) bool { return !good(i) })
}

// name returns a way to name heading i alone.
func (t headingTree) name(i int) string {
	title := shorten(t.headings[i].Title, maxTitle)
	name := title
	for above := t.parents[i]; above >= 0; above = t.parents[above] {
		name = t.headings[above].Title + " > " + name
		if len(name) <= maxTitle && slices.Equal(t.find(name), []int{i}) {
			return name
		}
	}
	return fmt.Sprintf("%s @%d", title, t.headings[i].Line)
}
