package notes

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// copyOfSet returns a writable copy of one of the sets in NOTES_TEST_DATA.
func copyOfSet(t testing.TB, name string) *desk {
	data := os.Getenv("NOTES_TEST_DATA")
	if data == "" {
		t.Skip("NOTES_TEST_DATA is not set")
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(data, name, "notes"))); err != nil {
		t.Fatal(err)
	}
	return openDesk(t, dir, nil, Options{Write: true})
}

// Neither a write nor the search that must see it should cost more in a large
// folder than in a small one.
func BenchmarkWriteThenSearch(b *testing.B) {
	b.Run("200", func(b *testing.B) {
		files := tree{}
		for i := range 200 {
			files[fmt.Sprintf("note %d.md", i)] = fmt.Sprintf("# Note %d\n\nSome words.\n", i)
		}
		writeThenSearch(b, newDesk(b, files))
	})
	b.Run("aws-docs", func(b *testing.B) { writeThenSearch(b, copyOfSet(b, "aws-docs")) })
}

func writeThenSearch(b *testing.B, d *desk) {
	d.writer.intercept = nil // flush for real
	serial := 0
	word := func(n int) string { return fmt.Sprint("zebra", n) }
	d.do(Addition{Title: "Edited", Body: word(0)})
	d.do(Addition{Title: word(0)})
	edited, moved := word(0), word(0)
	for _, c := range []struct {
		name  string
		write func(word string) any
	}{
		{"edit", func(word string) any {
			defer func() { edited = word }()
			return Edit{Path: "Edited.md", Operation: ReplaceText, OldText: edited, Text: word}
		}},
		{"move", func(word string) any {
			defer func() { moved = word }()
			return Move{Path: moved + ".md", NewPath: word}
		}},
		{"add", func(word string) any { return Addition{Title: word} }},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				serial++
				_, err := d.try(c.write(word(serial)))
				found, searchErr := d.Search(d.ctx, Query{Text: word(serial), Match: All})
				if err != nil || searchErr != nil || len(found.Hits) != 1 {
					b.Fatal(err, searchErr, found)
				}
			}
		})
	}
}

func BenchmarkMoveWithBacklinks(b *testing.B) {
	files := tree{"hub 0.md": ""}
	for i := range 1000 {
		files[fmt.Sprintf("%d/%d.md", i%20, i)] = "See [[hub 0]].\n"
	}
	d := newDesk(b, files)
	d.writer.intercept = nil
	for i := 0; b.Loop(); i++ {
		d.do(Move{Path: fmt.Sprint("hub ", i), NewPath: fmt.Sprint("hub ", i+1)})
	}
}
