// Package vectors keeps embeddings in 9⅓ bits a dimension, and finds the
// nearest faster than a scan of the originals would.
//
// A dimension is rounded to one of 16 × 40 levels, and the first of those two
// digits is kept apart. It alone gives an estimate with a known error, which rules
// out nearly every vector. All are looked at in every search: there is no graph
// or clustering to tune or keep up to date, and a filter costs no accuracy.
package vectors

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"slices"
)

// A Vector is the direction of an embedding. The zero value is none.
type Vector struct {
	upper             []uint64 // digits below 16, sixteen to a word
	lower             []uint16 // digits below lowerBase, three to a word
	upperScale, scale float32
}

const (
	lowerBase = 40
	// The codes that stand for 0.
	upperMiddle, middle = 7.5, (16*lowerBase - 1) / 2.0
)

// Pack packs an embedding.
func Pack(embedding []float32) (Vector, error) {
	unit, peak, err := prepare(embedding)
	if err != nil {
		return Vector{}, err
	}
	v := blank(len(embedding))
	var upperAlong, along float64
	for i, x := range unit {
		code := uint16(math.Round(x/peak*middle + middle))
		v.upper[i/16] |= uint64(code/lowerBase) << (i % 16 * 4)
		v.lower[i/3] += code % lowerBase * [...]uint16{1, lowerBase, lowerBase * lowerBase}[i%3]
		upperAlong += (float64(code/lowerBase) - upperMiddle) * x
		along += (float64(code) - middle) * x
	}
	// With these scales the vector scores exactly 1 against itself, so rounding
	// matters least for the queries nearest to it.
	v.upperScale, v.scale = float32(1/upperAlong), float32(1/along)
	return v, nil
}

func padded(size int) int { return (size + 63) &^ 63 }

func lowerWords(size int) int { return (padded(size) + 2) / 3 }

// blank allocates the halves separately, so that the upper halves of successive
// vectors lie side by side.
func blank(size int) Vector {
	return Vector{upper: make([]uint64, padded(size)/16), lower: make([]uint16, lowerWords(size))}
}

// IsZero reports whether v is no vector.
func (v *Vector) IsZero() bool { return v.upper == nil }

// StoredSize returns the number of bytes that [Vector.Append] adds for an
// embedding of size dimensions.
func StoredSize(size int) int { return 8 + padded(size)/2 + 2*lowerWords(size) }

// Append appends the stored form of v.
func (v *Vector) Append(data []byte) []byte {
	data = binary.LittleEndian.AppendUint32(data, math.Float32bits(v.upperScale))
	data = binary.LittleEndian.AppendUint32(data, math.Float32bits(v.scale))
	for _, word := range v.upper {
		data = binary.LittleEndian.AppendUint64(data, word)
	}
	for _, word := range v.lower {
		data = binary.LittleEndian.AppendUint16(data, word)
	}
	return data
}

// Load copies a vector out of its stored form, of [StoredSize] bytes.
func Load(data []byte, size int) Vector {
	v := blank(size)
	v.upperScale = math.Float32frombits(binary.LittleEndian.Uint32(data))
	v.scale = math.Float32frombits(binary.LittleEndian.Uint32(data[4:]))
	upper, lower := data[8:], data[8+8*len(v.upper):]
	for i := range v.upper {
		v.upper[i] = binary.LittleEndian.Uint64(upper[8*i:])
	}
	for i := range v.lower {
		v.lower[i] = binary.LittleEndian.Uint16(lower[2*i:])
	}
	return v
}

// prepare returns an embedding padded, rotated and of length 1, and the largest
// magnitude in it.
func prepare(embedding []float32) (unit []float64, peak float64, err error) {
	unit = make([]float64, padded(len(embedding)))
	for i, x := range embedding {
		unit[i] = float64(x)
	}
	rotate(unit)
	squares := 0.0
	for _, x := range unit {
		squares += x * x
	}
	length := math.Sqrt(squares)
	if length == 0 || math.IsNaN(length) || math.IsInf(length, 0) {
		return nil, 0, errors.New("a vector is empty, all zeros or not finite")
	}
	for i := range unit {
		unit[i] /= length
		peak = max(peak, math.Abs(unit[i]))
	}
	return unit, peak, nil
}

// rotate flips a fixed, scattered half of the signs, mixes the interleaved parts
// of v by a reflection, and applies a Walsh-Hadamard transform to each part. Angles
// stay the same, but a dimension far larger than the rest, which many models have,
// is spread out and no longer takes most of the codes' range.
func rotate(v []float64) {
	for i := range v {
		if bits.OnesCount32(uint32(i)*0x9e3779b9)%2 == 1 {
			v[i] = -v[i]
		}
	}
	parts := len(v) >> bits.TrailingZeros(uint(len(v)))
	for row := range slices.Chunk(v, max(parts, 1)) {
		sum := 0.0
		for _, x := range row {
			sum += x
		}
		for i := range row {
			row[i] -= 2 * sum / float64(parts)
		}
	}
	for step := parts; step < len(v); step *= 2 {
		for start := 0; start < len(v); start += 2 * step {
			for i := start; i < start+step; i++ {
				v[i], v[i+step] = v[i]+v[i+step], v[i]-v[i+step]
			}
		}
	}
}
