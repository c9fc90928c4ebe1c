package index

import (
	"encoding/binary"
	"hash/maphash"

	"notesmcp/notes/internal/words"
)

// vocabulary numbers the keys of a batch. It is asked once for every word of
// every note, so it is a table of our own: a key of up to eight bytes, as most
// are, is compared as one number and never leaves its slot.
type vocabulary struct {
	slots  []slot
	keys   []string
	stopIn []words.Languages
	seed   maphash.Seed
	mixer  uint64 // random and odd, so that no text can be made to collide
}

type slot struct {
	code     uint64 // the key itself if it is short, else its hash
	size     uint32 // 0 if the slot is free
	number   uint32
	lastNote uint32 // for the builder: the last one to hold the key, from 1
}

// find returns the slot of key, which is valid until the next call.
func (v *vocabulary) find(key []byte) *slot {
	if 2*len(v.keys) >= len(v.slots) {
		v.grow()
	}
	var code uint64
	switch {
	case len(key) > 8:
		code = maphash.Bytes(v.seed, key)
	case cap(key) >= 8:
		code = binary.LittleEndian.Uint64(key[:8]) & (1<<(8*uint(len(key))) - 1)
	default:
		var padded [8]byte
		copy(padded[:], key)
		code = binary.LittleEndian.Uint64(padded[:])
	}
	for i := v.home(code); ; i = (i + 1) & (len(v.slots) - 1) {
		s := &v.slots[i]
		if s.code == code && int(s.size) == len(key) && (len(key) <= 8 || v.keys[s.number] == string(key)) {
			return s
		}
		if s.size == 0 {
			*s = slot{code: code, size: uint32(len(key)), number: uint32(len(v.keys))}
			v.keys = append(v.keys, string(key))
			v.stopIn = append(v.stopIn, words.StopIn(v.keys[s.number]))
			return s
		}
	}
}

func (v *vocabulary) home(code uint64) int {
	return int((code^code>>32)*v.mixer>>33) & (len(v.slots) - 1)
}

func (v *vocabulary) grow() {
	old := v.slots
	if old == nil {
		v.seed = maphash.MakeSeed()
		v.mixer = maphash.String(v.seed, "") | 1
	}
	v.slots = make([]slot, max(2*len(old), 256))
	for _, s := range old {
		if s.size != 0 {
			i := v.home(s.code)
			for v.slots[i].size != 0 {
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
