package notes_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"

	"notesmcp/notes"
)

// dice is an Embedder that gives random vectors.
type dice struct{}

func (dice) Model() string { return "dice" }

func (dice) EmbedQuery(context.Context, string) ([]float32, error) {
	vector := make([]float32, 768)
	for i := range vector {
		vector[i] = float32(rand.NormFloat64())
	}
	return vector, nil
}

func (d dice) EmbedPassages(ctx context.Context, texts []string) (vectors [][]float32, err error) {
	for range texts {
		vector, _ := d.EmbedQuery(ctx, "")
		vectors = append(vectors, vector)
	}
	return vectors, nil
}

// BenchmarkSearchByMeaning is a whole search of 100,000 passages. MB is all that
// the embedder adds to the heap.
func BenchmarkSearchByMeaning(b *testing.B) {
	files := texts{}
	for i := range 10_000 {
		for section := range 10 {
			files[fmt.Sprintf("%d.md", i)] += fmt.Sprintf("## Part %d\nText.\n", section)
		}
	}
	fsys := files.fs()
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / 1e6
	}
	empty := heap()
	mustSearch(b, inMemory(b, fsys), notes.Query{Text: "budget"})
	oneIndex := heap()
	nb, err := notes.OpenFS(fsys, notes.Options{Embedder: dice{}})
	if err != nil {
		b.Fatal(err)
	}
	defer nb.Close()
	if err := nb.Embed(b.Context(), nil); err != nil {
		b.Fatal(err)
	}
	added := heap() - oneIndex - (oneIndex - empty)
	for b.Loop() {
		mustSearch(b, nb, notes.Query{Text: "budget"})
	}
	b.ReportMetric(added, "MB")
	runtime.KeepAlive(files)
}
