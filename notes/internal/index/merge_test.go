package index

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"notesmcp/notes/internal/folder"
)

// with returns x with more notes, named by their numbers, in batches of a given size.
func with(t *testing.T, x *Index, numbers []int, batch int, text func(int) string) *Index {
	t.Helper()
	var b Builder
	var batches []*Batch
	for some := range slices.Chunk(numbers, batch) {
		for _, n := range some {
			if err := b.Add(folder.File{Path: fmt.Sprint(n, ".md")}, []byte(text(n)), false); err != nil {
				t.Fatal(err)
			}
		}
		batches = append(batches, b.Finish())
	}
	x, err := x.Add(batches)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

func span(from, to int) (numbers []int) {
	for n := from; n < to; n++ {
		numbers = append(numbers, n)
	}
	return numbers
}

func written(t *testing.T, x *Index) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := x.Write(&file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestALargeMergeGivesAFreshIndex(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	text := func(n int) string {
		random := rand.New(rand.NewPCG(uint64(n), 0))
		var text strings.Builder
		fmt.Fprintf(&text, "[[%d]] only%d sheds", n/2, n)
		for range 1000 {
			fmt.Fprintf(&text, " w%d", random.IntN(1+random.IntN(5000)))
		}
		return text.String()
	}
	file := written(t, with(t, new(Index), span(0, 150), 50, text))
	x, err := Open(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	x = with(t, x, span(150, 160), 10, text)
	if sources := new(segment).adopt(x.parts); len(sources) != 2 || len(splitKeys(sources)) < 4 {
		t.Fatal("the notes no longer make two parts and several mergers")
	}
	var dead []string
	live := slices.DeleteFunc(span(0, 160), func(n int) bool {
		if n%7 < 2 || n == 159 {
			dead = append(dead, fmt.Sprint(n, ".md"))
			return true
		}
		return false
	})
	x = x.Remove(dead)

	// Small batches have one block each, and one merger takes them all.
	fresh := func(numbers []int) []byte { return written(t, with(t, new(Index), numbers, 5, text)) }
	grown := with(t, x, span(160, 360), 100, text)
	if len(grown.parts) != 1 || !bytes.Equal(written(t, grown), fresh(append(live, span(160, 360)...))) {
		t.Error("merging with large batches differs from a fresh index")
	}
	if !bytes.Equal(written(t, x), fresh(live)) {
		t.Error("the earlier snapshot differs from a fresh index")
	}
}
