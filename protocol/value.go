package protocol

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// MaxValues is the most values, at any depth, that [ParseValue] reads. Each costs
// some forty times its two bytes of JSON, so the size of a message is no bound.
const MaxValues = 100_000

// ParseValue reads JSON as a json.Decoder with UseNumber does, at a fraction of
// its cost for a small text. It refuses what passes [MaxDepth] or [MaxValues].
func ParseValue(data []byte) (any, error) {
	if tooDeep(data) || !json.Valid(data) {
		return nil, errors.New("not JSON, or nested too deep")
	}
	r := valueReader{rest: data}
	value := r.value()
	if r.count > MaxValues {
		return nil, fmt.Errorf("over the limit of %d values", MaxValues)
	}
	return value, nil
}

// A valueReader reads valid JSON in one pass.
type valueReader struct {
	rest  []byte
	count int // of the values read
}

func (r *valueReader) value() any {
	r.count++
	switch token := r.token(); token[0] {
	case '{':
		object := map[string]any{}
		for r.more() {
			name, _ := parseString(r.token())
			object[name] = r.value()
		}
		return object
	case '[':
		list := []any{}
		for r.more() {
			list = append(list, r.value())
		}
		return list
	case '"':
		text, _ := parseString(token)
		return text
	case 't', 'f':
		return token[0] == 't'
	case 'n':
		return nil
	default:
		return json.Number(token)
	}
}

// more reports whether to read on in an array or object, and passes its end.
func (r *valueReader) more() bool {
	r.skipSeparators()
	if r.rest[0] == ']' || r.rest[0] == '}' {
		r.rest = r.rest[1:]
		return false
	}
	return r.count <= MaxValues
}

// token takes an opening bracket, a string, a number or a literal.
func (r *valueReader) token() []byte {
	r.skipSeparators()
	end := 1
	switch r.rest[0] {
	case '{', '[':
	case '"':
		end = closingQuote(r.rest, 0) + 1
	default:
		if end = bytes.IndexAny(r.rest, whitespace+",]}"); end < 0 {
			end = len(r.rest)
		}
	}
	token := r.rest[:end]
	r.rest = r.rest[end:]
	return token
}

func (r *valueReader) skipSeparators() {
	for r.rest[0] <= ' ' || r.rest[0] == ',' || r.rest[0] == ':' {
		r.rest = r.rest[1:]
	}
}
