package notes

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// A round changes a file behind the notebook's back, and searches at once.
// Without a watcher, as on macOS and Windows, each round is a full scan.
func BenchmarkEditThenSearch(b *testing.B) {
	dir := copyOfSet(b, "aws-docs").dir
	serial := 0
	for _, noWatch := range []bool{false, true} {
		b.Run(fmt.Sprint("NoWatch=", noWatch), func(b *testing.B) {
			nb, err := Open(dir, Options{NoWatch: noWatch})
			if err != nil {
				b.Fatal(err)
			}
			defer nb.Close()
			round := func() {
				serial++
				word := fmt.Sprint("zebra", serial)
				if err := os.WriteFile(filepath.Join(dir, "Edited.md"), []byte(word), 0o644); err != nil {
					b.Fatal(err)
				}
				if found, err := nb.Search(b.Context(), Query{Text: word}); err != nil || len(found.Hits) != 1 || found.Notice != "" {
					b.Fatalf("%s: %v, %v", word, found, err)
				}
			}
			for round(); b.Loop(); {
				round()
			}
		})
	}
}
