package notes

import (
	"math"
	"slices"
	"sort"

	"notesmcp/notes/internal/index"
	"notesmcp/notes/internal/vectors"
)

// A neighbour is a note with a passage near to the query.
type neighbour struct {
	note    *index.Note
	passage int // its nearest
	cosine  float32
	// lead is how far its cosine stands above the mean of all notes, in standard
	// deviations. Unlike a cosine, that means the same for every model.
	lead float64
	// outstanding is a lead that hardly one of so many notes would have by chance.
	outstanding bool
}

// scan returns, under the lock, the nearest notes, nearest first.
func (m *meaning) scan(query *vectors.Query, x *index.Index, keep func(*index.Note) bool) (nearest []neighbour) {
	floor := float32(0) // a note that points away from the query is not near
	var count, sum, squares float64
	for _, e := range m.notes {
		best := neighbour{note: e.note, cosine: -2}
		if x != m.index {
			best.note = x.Note(e.path)
		}
		if !e.is(best.note) || keep != nil && !keep(best.note) {
			continue
		}
		for i := range e.passages {
			if v := &e.passages[i].vector; !v.IsZero() {
				if cosine := query.Cosine(v, max(floor, best.cosine)); cosine > best.cosine {
					best.cosine, best.passage = cosine, i
				}
			}
		}
		if best.cosine == -2 {
			continue
		}
		count, sum, squares = count+1, sum+float64(best.cosine), squares+float64(best.cosine*best.cosine)
		if best.cosine > floor {
			at := sort.Search(len(nearest), func(i int) bool { return nearest[i].cosine < best.cosine })
			if nearest = slices.Insert(nearest, at, best); len(nearest) > index.MaxHits {
				nearest, floor = nearest[:index.MaxHits], nearest[index.MaxHits-1].cosine
			}
		}
	}
	mean := sum / count
	deviation := math.Sqrt(max(squares/count-mean*mean, 1e-6))
	for i := range nearest {
		nearest[i].lead = (float64(nearest[i].cosine) - mean) / deviation
		nearest[i].outstanding = nearest[i].lead > math.Sqrt(2*math.Log(count))
	}
	return nearest
}
