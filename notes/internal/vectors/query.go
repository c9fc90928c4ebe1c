package vectors

import "math"

// A Query is an embedding made ready to be compared with many vectors of its size.
type Query struct {
	unit  []float32 // with zeros to fill the last three
	total float32   // of unit

	// One 64-bit multiplication does the work of four. With a, b, c, d in the
	// 16-bit lanes of one factor and s, r, q, p in those of the other, the top lane
	// of the product is ap+bq+cr+ds. Sixteen products of 4 and 8 bits fit in it.
	lanes  [][4]uint64 // for each 16 dimensions: 0, 4, 8 and 12; then 1, 5, 9 and 13…
	offset float32     // what upperMiddle adds to the sum
	step   float32     // what 1 in a lane stands for
}

// NewQuery prepares an embedding for [Query.Cosine].
func NewQuery(embedding []float32) (*Query, error) {
	unit, peak, err := prepare(embedding)
	if err != nil {
		return nil, err
	}
	q := &Query{unit: make([]float32, len(unit)+2), lanes: make([][4]uint64, len(unit)/16), step: float32(peak / 127)}
	for i, x := range unit {
		code := int64(math.Round(x / peak * 127))
		q.unit[i] = float32(x)
		q.total += float32(x)
		q.lanes[i/16][i%4] += uint64(code << (48 - i%16/4*16))
		q.offset += upperMiddle * float32(code)
	}
	return q, nil
}

// Cosine returns the cosine of the angle between q and v. One that is clearly
// below floor is only estimated, in a fraction of the time.
func (q *Query) Cosine(v *Vector, floor float32) float32 {
	// Rounding to steps of upperScale errs by that over √12, and only across v.
	// The margin is four times that error, squared.
	const margin = 4 * 4 / 12.0
	estimate := q.estimate(v)
	if gap := floor - estimate; gap > 0 && gap*gap > margin*v.upperScale*v.upperScale*(1-min(estimate*estimate, 0.99)) {
		return estimate
	}
	return q.refine(v)
}

func (q *Query) estimate(v *Vector) float32 {
	const nibbles, half = 0x000f_000f_000f_000f, 1 << 47
	var sum int64
	lanes := q.lanes[:len(v.upper)]
	for i, word := range v.upper {
		l := &lanes[i]
		sum += int64(word&nibbles*l[0]+word>>4&nibbles*l[1]+word>>8&nibbles*l[2]+word>>12&nibbles*l[3]+half) >> 48
	}
	return (float32(sum) - q.offset) * q.step * v.upperScale
}

// refine returns the cosine from both digits.
func (q *Query) refine(v *Vector) float32 {
	var upper, lower float32
	for i, word := range v.upper {
		for x := q.unit[16*i:][:16]; len(x) >= 4; x, word = x[4:], word>>16 {
			upper += x[0]*digit[word%16] + x[1]*digit[word>>4%16] + x[2]*digit[word>>8%16] + x[3]*digit[word>>12%16]
		}
	}
	for i, three := range v.lower {
		x, two := q.unit[3*i:][:3], three/lowerBase
		lower += x[0]*digit[three%lowerBase] + x[1]*digit[two%lowerBase] + x[2]*digit[two/lowerBase]
	}
	return (upper*lowerBase + lower - middle*q.total) * v.scale
}

// digit[n] is n, for any digit that a uint16 can hold. Loading it is quicker than
// converting it.
var digit = func() (table [lowerBase + 1]float32) {
	for n := range table {
		table[n] = float32(n)
	}
	return table
}()
