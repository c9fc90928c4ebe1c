package notetools_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"notesmcp/dispatch/notetools"
	"notesmcp/notes"
	"notesmcp/protocol"
)

func TestNoNoteMakesAReplyPassItsBound(t *testing.T) {
	const frame = 800 // the notices, cursor, path and title above a note's text
	long := strings.Repeat("zebra ", 10_000)
	numbered := func(format string) string {
		var text strings.Builder
		for i := range 6000 {
			fmt.Fprintf(&text, format, i)
		}
		return text.String()
	}
	for name, text := range map[string]string{
		"title":      "---\ntitle: " + long + "\n---\n",
		"heading":    "# " + long + "\n",
		"headings":   numbered("# zebra %d\n"),
		"tag":        "---\ntags: [" + long + "]\n---\n",
		"tags":       numbered("#t%d "),
		"properties": "---\n" + numbered("k%d: 1\n") + "---\n",
		"error":      "---\nk: *" + strings.Repeat("z", 50_000) + "\n---\n",
		"target":     "[[" + long + "]]\n",
		"links":      numbered("[[other]] [[%d]]\n"),
	} {
		nb := open(t, map[string]string{"note.md": text + long, "other.md": ""})
		server := newServer(notetools.Options{Notebook: notetools.Only(nb), Write: true})
		client := connect(t.Context(), t, server, protocol.ClientOptions{})
		for _, request := range [][2]string{
			{"search_notes", `"query":"zebra"`}, {"search_notes", `"query":"zebra","match":"literal"`},
			{"list_notes", ""}, {"list_tags", ""},
			{"get_outline", `"path":"note"`}, {"read_section", `"path":"note","heading":"zebra"`},
			{"read_note", `"path":"note"`}, {"get_note", `"path":"note"`},
			{"get_links", `"path":"note"`}, {"get_links", `"path":"other"`},
			{"update_note", `"path":"note","add_tags":["a"],"dry_run":true`},
			{"move_note", `"path":"other","new_path":"moved","dry_run":true`},
		} {
			params := `{"name":"` + request[0] + `","arguments":{` + request[1] + `}}`
			reply := call[struct{ Content []struct{ Text string } }](t, client, protocol.MethodCallTool, params).Content[0].Text
			if size := utf8.RuneCountInString(reply); size > notes.MaxText+frame {
				t.Errorf("%s: %s gives %d characters", name, request, size)
			}
		}
	}
}
