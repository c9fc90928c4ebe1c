package vectors

import (
	"cmp"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"
	"time"
)

// A shape makes embeddings of length 1.
type shape func(random *rand.Rand, size int) []float32

func noise(random *rand.Rand, size int) []float32 {
	v := make([]float32, size)
	for i := range v {
		v[i] = float32(random.NormFloat64())
	}
	return normalize(v)
}

// fixed returns a direction that depends only on its number.
func fixed(number uint64, size int) []float32 { return noise(rand.New(rand.NewPCG(number, 0)), size) }

func add(v []float32, weight float32, other []float32) []float32 {
	for i, x := range other {
		v[i] += weight * x
	}
	return v
}

// skew adds what makes real models hard to round: a direction that all
// embeddings share, and a few huge dimensions. Any two have a cosine near 0.75.
func skew(v []float32) []float32 {
	v[0], v[len(v)/2] = v[0]+0.8, v[len(v)/2]-0.6
	return normalize(add(v, 1.4, fixed(0, len(v))))
}

func skewed(random *rand.Rand, size int) []float32 { return skew(noise(random, size)) }

// clustered is skewed too, lies near one of 200 topics, and varies most in its
// first dimensions.
func clustered(random *rand.Rand, size int) []float32 {
	v := add(noise(random, size), 1, fixed(1+random.Uint64N(200), size))
	for i := range v {
		v[i] /= float32(math.Sqrt(float64(i + 10)))
	}
	return skew(normalize(v))
}

var shapes = []struct {
	name  string
	embed shape
}{{"random", noise}, {"skewed", skewed}, {"clustered", clustered}}

func normalize(v []float32) []float32 {
	length := float32(math.Sqrt(float64(dot(v, v))))
	for i := range v {
		v[i] /= length
	}
	return v
}

func dot(a, b []float32) (sum float32) {
	b = b[:len(a)]
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}

func pack(t testing.TB, embedding []float32) *Vector {
	v, err := Pack(embedding)
	if err != nil {
		t.Fatal(err)
	}
	return &v
}

func query(t testing.TB, embedding []float32) *Query {
	q, err := NewQuery(embedding)
	if err != nil {
		t.Fatal(err)
	}
	return q
}

func TestCosineIsNearTheTrueOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	flat := func(_ *rand.Rand, size int) []float32 { return normalize(slices.Repeat([]float32{-1}, size)) }
	spike := func(_ *rand.Rand, size int) []float32 { return append([]float32{1}, make([]float32, size-1)...) }
	kinds := []shape{noise, skewed, flat, spike}
	for _, size := range []int{1, 3, 8, 100, 384, 768, 4096, 16384} {
		for _, first := range kinds {
			for _, second := range kinds {
				a, b := first(random, size), second(random, size)
				q := query(t, a)
				if got, want := q.Cosine(pack(t, b), -1), dot(a, b); math.Abs(float64(got-want)) > 0.01 {
					t.Errorf("size %d: cosine = %v, want %v", size, got, want)
				}
				if got := q.Cosine(pack(t, a), 0.99); math.Abs(float64(got-1)) > 0.001 {
					t.Errorf("size %d: cosine with itself = %v", size, got)
				}
			}
		}
	}
}

func TestVectorsWithNoDirectionAreRefused(t *testing.T) {
	for _, bad := range [][]float32{nil, {0, 0}, {1, float32(math.NaN())}, {float32(math.Inf(1))}} {
		if _, err := Pack(bad); err == nil {
			t.Errorf("Pack(%v) succeeded", bad)
		}
	}
}

func TestStoredFormRoundTrips(t *testing.T) {
	for _, size := range []int{1, 64, 100, 768} {
		v := pack(t, fixed(1, size))
		data := v.Append(nil)
		if len(data) != StoredSize(size) || !reflect.DeepEqual(Load(data, size), *v) {
			t.Errorf("size %d: %d bytes do not read back", size, len(data))
		}
	}
}

// top returns the numbers of the 50 best of count scores, which is how many a
// search keeps. score is told the least that can still enter.
func top(count int, score func(i int, floor float32) float32) []int {
	const kept = 50
	var best []int
	var scores []float32
	floor := float32(-1)
	for i := range count {
		if s := score(i, floor); s > floor {
			at, _ := slices.BinarySearchFunc(scores, s, func(a, b float32) int { return cmp.Compare(b, a) })
			best, scores = slices.Insert(best, at, i), slices.Insert(scores, at, s)
			if len(best) > kept {
				best, scores, floor = best[:kept], scores[:kept], scores[kept-1]
			}
		}
	}
	return best
}

// A corpus holds the same embeddings plain and packed.
type corpus struct {
	size   int
	plain  []float32
	packed []Vector
	bytes  uint64 // of heap that packed takes
}

func newCorpus(t testing.TB, random *rand.Rand, embed shape, count, size int) *corpus {
	c := &corpus{size: size, plain: make([]float32, 0, count*size)}
	before := heap()
	c.packed = make([]Vector, count)
	for i := range count {
		embedding := embed(random, size)
		c.plain, c.packed[i] = append(c.plain, embedding...), *pack(t, embedding)
	}
	c.bytes = heap() - before
	return c
}

func heap() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

func (c *corpus) searchPlain(embedding []float32) []int {
	return top(len(c.packed), func(i int, _ float32) float32 { return dot(embedding, c.plain[i*c.size:]) })
}

func (c *corpus) searchPacked(t testing.TB, embedding []float32) []int {
	q := query(t, embedding)
	return top(len(c.packed), func(i int, floor float32) float32 { return q.Cosine(&c.packed[i], floor) })
}

// A contest gives the same queries to both scans in turn, so that a busy machine slows both.
type contest struct {
	plain, packed []time.Duration
	found         int // of the plain top tens, in the packed ones
}

func (r *contest) ask(t testing.TB, c *corpus, embedding []float32) {
	began := time.Now()
	plain := c.searchPlain(embedding)
	between := time.Now()
	packed := c.searchPacked(t, embedding)
	r.plain, r.packed = append(r.plain, between.Sub(began)), append(r.packed, time.Since(between))
	for _, i := range plain[:10] {
		if slices.Contains(packed[:10], i) {
			r.found++
		}
	}
}

func (r *contest) recall() float64 { return float64(r.found) / float64(10*len(r.plain)) }

func TestRecall(t *testing.T) {
	for _, s := range shapes {
		random := rand.New(rand.NewPCG(2, 2))
		c, r := newCorpus(t, random, s.embed, 2000, 768), new(contest)
		for range 100 {
			r.ask(t, c, s.embed(random, c.size))
		}
		if r.recall() < 0.98 {
			t.Errorf("%s: recall = %v", s.name, r.recall())
		}
	}
}

// BenchmarkScan finds the nearest of 100,000 embeddings of 768 dimensions.
func BenchmarkScan(b *testing.B) {
	median := func(times []time.Duration) float64 {
		slices.Sort(times)
		return times[len(times)/2].Seconds() * 1000
	}
	for _, s := range shapes {
		b.Run(s.name, func(b *testing.B) {
			random := rand.New(rand.NewPCG(3, 3))
			c, r := newCorpus(b, random, s.embed, 100_000, 768), new(contest)
			for b.Loop() {
				r.ask(b, c, s.embed(random, c.size))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(r.plain), "float32-ms")
			b.ReportMetric(median(r.packed), "packed-ms")
			b.ReportMetric(float64(4*len(c.plain))/1e6, "float32-MB")
			b.ReportMetric(float64(c.bytes)/1e6, "packed-MB")
			b.ReportMetric(100*r.recall(), "%recall")
		})
	}
}
