package index

import (
	"bytes"
	"errors"
	"testing"

	"notesmcp/notes/internal/folder"
)

// FuzzOpen shows that whatever is in the cache file, a search either gives the
// right result or says that the file is damaged.
func FuzzOpen(f *testing.F) {
	var b Builder
	for path, text := range map[string]string{"a.md": "# Shed\n\nRepainted [[b]] #home", "b.md": "rake"} {
		if err := b.Add(folder.File{Path: path}, []byte(text), false); err != nil {
			f.Fatal(err)
		}
	}
	x, err := new(Index).Add([]*Batch{b.Finish()})
	var good bytes.Buffer
	if err != nil || x.Write(&good) != nil {
		f.Fatal("cannot write the index")
	}
	f.Add(good.Bytes())
	f.Add(good.Bytes()[:good.Len()-1])
	f.Fuzz(func(t *testing.T, data []byte) {
		var s *Search
		x, err := Open(bytes.NewReader(data), int64(len(data)))
		if err == nil {
			s, err = x.Search("repaint sheds", true, nil)
		}
		if errors.Is(err, ErrDamaged) && !bytes.Equal(data, good.Bytes()) {
			return
		}
		if err != nil || len(s.Hits) != 1 || s.Hits[0].Note.Title != "Shed" || len(x.Linking("b")) != 1 {
			t.Fatalf("got %+v, %v", s, err)
		}
	})
}
