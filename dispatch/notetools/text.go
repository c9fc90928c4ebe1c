package notetools

import (
	"strconv"
	"strings"
)

// lines joins the parts that are not empty, each from the start of a line.
func lines(parts ...string) string {
	var b strings.Builder
	for _, part := range parts {
		if part != "" && b.Len() > 0 && !strings.HasSuffix(b.String(), "\n") {
			b.WriteByte('\n')
		}
		b.WriteString(part)
	}
	return b.String()
}

// list returns a line for each item, or none if there is no item.
func list[T any](items []T, none string, line func(T) string) string {
	if len(items) == 0 {
		return none
	}
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = line(item)
	}
	return lines(parts...)
}

// oneLine quotes a name that would otherwise read as two items of a list.
func oneLine(name string) string {
	if strings.ContainsAny(name, "\r\n") {
		return strconv.Quote(name)
	}
	return name
}

// labelled returns "label: value", or nothing for no value.
func labelled(label, value string) string {
	if value == "" {
		return ""
	}
	return label + ": " + value
}

// paged returns what opens the text of a result that may have been cut.
func paged(notice, cursor string) string { return lines(notice, labelled("next_cursor", cursor)) }

// below puts a note's own text last, after a blank line, so that a model can
// tell exactly where it starts and ends.
func below(text string, header ...string) string {
	if text == "" {
		return lines(header...)
	}
	return lines(header...) + "\n\n" + text
}
