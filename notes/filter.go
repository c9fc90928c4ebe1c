package notes

import (
	"slices"
	"strings"

	"notesmcp/notes/internal/fold"
	"notesmcp/notes/internal/frontmatter"
	"notesmcp/notes/internal/index"
)

// A Filter narrows a search or a list. Every field that is set must hold, and
// none minds case.
type Filter struct {
	Folder string   // the note is in this folder, at any depth
	Tag    string   // it has this tag, or one nested under it
	Where  []string // for each key=value, its front matter has that value, alone or in a list
	// After and Before bound its date: the front matter's, else the file's time.
	// A day means its start, so After takes that day in and Before leaves it out.
	After, Before string
}

// compile returns the test that f stands for, or nil if all notes pass.
func (f Filter) compile() (func(*index.Note) bool, error) {
	const maxConditions = 100
	if err := checkCount("where", f.Where, maxConditions); err != nil {
		return nil, err
	}
	var tests []func(*index.Note) bool
	if name := strings.Trim(strings.TrimPrefix(strings.ReplaceAll(f.Folder, `\`, "/"), "./"), "/"); name != "" && name != "." {
		prefix := fold.String(name) + "/"
		tests = append(tests, func(n *index.Note) bool { return hasFoldedPrefix(n.Path, prefix) })
	}
	if tag := strings.Trim(f.Tag, " #/"); tag != "" {
		prefix := fold.String(tag) + "/"
		tests = append(tests, func(n *index.Note) bool {
			return slices.ContainsFunc(n.Tags(), func(tag string) bool { return hasFoldedPrefix(tag+"/", prefix) })
		})
	}
	for _, condition := range f.Where {
		test, err := propertyTest(condition)
		if err != nil {
			return nil, err
		}
		tests = append(tests, test)
	}
	for _, bound := range []struct{ name, date string }{{"after", f.After}, {"before", f.Before}} {
		if bound.date == "" {
			continue
		}
		date, err := frontmatter.Properties{"date": bound.date}.Date()
		if err != nil || date.IsZero() {
			return nil, errorf(ErrInvalid, "%s is %s; send a date such as 2031-02-03, or a time such as 2031-02-03T14:00:00Z", bound.name, quote(bound.date))
		}
		limit, after := index.Nanoseconds(date), bound.name == "after"
		tests = append(tests, func(n *index.Note) bool { return (n.Date >= limit) == after })
	}
	if len(tests) == 0 {
		return nil, nil
	}
	return func(n *index.Note) bool {
		return !slices.ContainsFunc(tests, func(test func(*index.Note) bool) bool { return !test(n) })
	}, nil
}

// notice names the notes whose own date f would go by, if it could be read.
func (f Filter) notice(x *index.Index) string {
	if f.After == "" && f.Before == "" {
		return ""
	}
	var undated []string
	for _, n := range x.Notes() {
		if n.Problem == "" {
			continue
		}
		for key, value := range n.Properties() {
			if _, err := (frontmatter.Properties{key: value}).Date(); err != nil {
				undated = append(undated, n.Path)
				break
			}
		}
	}
	if len(undated) == 0 {
		return ""
	}
	return "The file's time stands in for a date that is not of the form 2031-02-28 in " + quoteSome(undated, 3) + "."
}

// hasFoldedPrefix wants a prefix that is folded, and ends in a slash.
func hasFoldedPrefix(s, prefix string) bool {
	if start := s[:min(len(s), len(prefix))]; fold.IsASCII(start) {
		return strings.EqualFold(start, prefix)
	}
	return strings.HasPrefix(fold.String(s), prefix)
}

func propertyTest(condition string) (func(*index.Note) bool, error) {
	key, value, ok := strings.Cut(condition, "=")
	if key, value = fold.String(strings.TrimSpace(key)), plainValue(value); !ok || key == "" {
		return nil, errorf(ErrInvalid, "where has %s; each item is key=value, such as status=draft", quote(condition))
	}
	return func(n *index.Note) bool {
		for k, v := range n.Properties() {
			if fold.String(k) == key && plainValue(v) == value {
				return true
			}
		}
		return false
	}, nil
}

// plainValue lets author=Ada match `author: "[[Ada]]"`.
func plainValue(value string) string {
	value = strings.TrimSpace(value)
	for _, pair := range [][2]string{{`"`, `"`}, {"[[", "]]"}} {
		if inner, ok := strings.CutPrefix(value, pair[0]); ok && strings.HasSuffix(inner, pair[1]) {
			value = strings.TrimSuffix(inner, pair[1])
		}
	}
	return asTyped(value)
}
