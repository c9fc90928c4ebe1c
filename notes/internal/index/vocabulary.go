package index

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"

	"notesmcp/notes/internal/words"
)

// vocabulary numbers the keys of a batch. It is asked once for every word of
// every note, so it is a table of our own: a key of up to 15 bytes, as nearly
// all are, is compared as two numbers without leaving its slot.
type vocabulary struct {
	slots  []slot
	keys   []string
	stopIn []words.Languages

	// Random, so that no text can be written to collide.
	seed maphash.Seed
	salt code
}

type slot struct {
	code     code // zero if the slot is free
	number   uint32
	lastNote uint32 // for the builder: the last one to hold the key, from 1
}

// code is a short key with its length in the last byte, or a long key's hash.
type code struct{ low, high uint64 }

const longKey = 16

func (v *vocabulary) codeOf(key []byte) code {
	if len(key) >= longKey {
		return code{maphash.Bytes(v.seed, key), longKey << 56}
	}
	padded := key[:cap(key)]
	if len(padded) < longKey {
		padded = make([]byte, longKey)
		copy(padded, key)
	}
	size := uint(len(key))
	return code{
		binary.LittleEndian.Uint64(padded) & (1<<(8*size) - 1),
		binary.LittleEndian.Uint64(padded[8:])&(1<<(8*(max(size, 8)-8))-1) | uint64(size)<<56,
	}
}

// find returns the slot of key, which is valid until the next call.
func (v *vocabulary) find(key []byte) *slot {
	if 2*len(v.keys) >= len(v.slots) {
		v.grow()
	}
	code := v.codeOf(key)
	for i := v.home(code); ; i = (i + 1) & (len(v.slots) - 1) {
		s := &v.slots[i]
		if s.code == code && (len(key) < longKey || v.keys[s.number] == string(key)) {
			return s
		}
		if s.code.high == 0 {
			*s = slot{code: code, number: uint32(len(v.keys))}
			v.keys = append(v.keys, string(key))
			v.stopIn = append(v.stopIn, words.StopIn(v.keys[s.number]))
			return s
		}
	}
}

func (v *vocabulary) home(c code) int {
	high, low := bits.Mul64(c.low^v.salt.low, c.high^v.salt.high)
	return int((high^low)&(1<<31-1)) & (len(v.slots) - 1)
}

func (v *vocabulary) grow() {
	old := v.slots
	if old == nil {
		v.seed, v.salt = maphash.MakeSeed(), code{rand.Uint64(), rand.Uint64()}
	}
	v.slots = make([]slot, max(2*len(old), 256))
	for _, s := range old {
		if s.code.high != 0 {
			i := v.home(s.code)
			for v.slots[i].code.high != 0 {
				i = (i + 1) & (len(v.slots) - 1)
			}
			v.slots[i] = s
		}
	}
}

func (v *vocabulary) reset() {
	clear(v.slots)
	v.keys, v.stopIn = v.keys[:0], v.stopIn[:0]
}
