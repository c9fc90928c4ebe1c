package notes_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf8"

	"notesmcp/notes"
)

func linkedNotes(t testing.TB, texts map[string]string) *notes.Notebook {
	t.Helper()
	files := fstest.MapFS{}
	for path, text := range texts {
		files[path] = &fstest.MapFile{Data: []byte(text)}
	}
	nb, err := notes.OpenFS(files, notes.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { nb.Close() })
	return nb
}

func TestLinksInEveryForm(t *testing.T) {
	nb := linkedNotes(t, map[string]string{
		"home/My Pantry.md": "[[Shed]] [[Shed]] [[Gone]] ![[map.png]]\n[[My Pantry#Top]] [[secrets]] [x](https://example.com/Shed.md)\n",
		"Shed.md": "---\nup: \"[[My Pantry]]\"\n---\n| [[my pantry#Shelf\\|food]] |\n" +
			"![[My Pantry]] and [[My Pantry]]\n`[[My Pantry]]`\n",
		"a/far.md":       "[x](../home/My%20Pantry.md)\r\n\r\n[x][r]\r\n\r\n[r]: <../home/My Pantry.md>\r\n",
		"a/foam.md":      "[[My Pantry]]\n\n[My Pantry]: <../home/My Pantry.md> 'Pantry'\n",
		"z/My Pantry.md": "",
		"z/near.md":      "[[My Pantry]]",
		"secrets.md":     "[[My Pantry]]",
	})
	got, err := nb.Links(t.Context(), "home/my pantry", "")
	want := notes.Links{
		Path: "home/My Pantry.md",
		Outgoing: []notes.Link{
			{Target: "Shed", Path: "Shed.md", Line: 1}, {Target: "Gone", Line: 1},
			{Target: "My Pantry", Path: "home/My Pantry.md", Line: 2}, {Target: "secrets", Line: 2},
		},
		Backlinks: []notes.Backlink{
			{Path: "Shed.md", Line: 2, Text: `up: "[[My Pantry]]"`},
			{Path: "Shed.md", Line: 4, Text: `| [[my pantry#Shelf\|food]] |`},
			{Path: "Shed.md", Line: 5, Text: "![[My Pantry]] and [[My Pantry]]"},
			{Path: "a/far.md", Line: 1, Text: "[x](../home/My%20Pantry.md)"},
			{Path: "a/far.md", Line: 3, Text: "[x][r]"},
			{Path: "a/foam.md", Line: 1, Text: "[[My Pantry]]"},
		},
		TotalBacklinks: 6,
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v, %v\nwant %+v", got, err, want)
	}
	if _, err := nb.Links(t.Context(), "Shed", "nonsense"); !errors.Is(err, notes.ErrInvalid) {
		t.Errorf("a bad cursor gives %v", err)
	}
}

func hub(spokes int) map[string]string {
	texts := map[string]string{}
	var hub strings.Builder
	for i := range spokes {
		filler := strings.Repeat("é ", 300)
		texts[fmt.Sprintf("n%d.md", i)] = filler + "[[Hub]]" + filler + "\n[[Hub]]"
		fmt.Fprintf(&hub, "[[n%d]]\n", i)
	}
	texts["Hub.md"] = hub.String()
	return texts
}

func TestLinksArePaged(t *testing.T) {
	const spokes = 250
	nb := linkedNotes(t, hub(spokes))
	outgoing, backlinks := map[notes.Link]bool{}, map[notes.Backlink]bool{}
	for cursor, shown := "", 0; ; {
		page, err := nb.Links(t.Context(), "Hub", cursor)
		if err != nil || page.TotalBacklinks != 2*spokes || (page.Notice == "") != (page.NextCursor == "") {
			t.Fatalf("%d backlinks, notice %q, cursor %q: %v", page.TotalBacklinks, page.Notice, page.NextCursor, err)
		}
		size := 0
		for _, l := range page.Outgoing {
			outgoing[l], size = true, size+len(l.Target+l.Path)
		}
		for _, b := range page.Backlinks {
			if backlinks[b], size = true, size+utf8.RuneCountInString(b.Path+b.Text); !strings.Contains(b.Text, "[[Hub]]") || !utf8.ValidString(b.Text) {
				t.Fatalf("a backlink's text is %q", b.Text)
			}
		}
		if shown += len(page.Outgoing) + len(page.Backlinks); size > notes.MaxText || shown != len(outgoing)+len(backlinks) {
			t.Fatalf("a page has %d characters, or repeats a link", size)
		}
		if cursor = page.NextCursor; cursor == "" {
			break
		}
	}
	if len(outgoing) != spokes || len(backlinks) != 2*spokes {
		t.Errorf("the pages hold %d links and %d backlinks", len(outgoing), len(backlinks))
	}
}

func BenchmarkLinksOfAHub(b *testing.B) {
	nb := linkedNotes(b, hub(5000))
	if _, err := nb.Links(b.Context(), "Hub.md", ""); err != nil { // waits for the index
		b.Fatal(err)
	}
	for b.Loop() {
		if _, err := nb.Links(b.Context(), "Hub.md", ""); err != nil {
			b.Fatal(err)
		}
	}
}
