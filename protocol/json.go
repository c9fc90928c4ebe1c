package protocol

import (
	"bytes"
	"encoding/json"
	"iter"
)

const whitespace = " \t\r\n"

// Marshal is json.Marshal without the escapes meant for HTML: a model pays for
// every character, and reads "<" better than "\u003c".
func Marshal(v any) (json.RawMessage, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		return nil, err
	}
	return buf.Bytes()[:buf.Len()-1], nil // less the encoder's newline
}

// mustMarshal is for values whose types always encode.
func mustMarshal(v any) json.RawMessage {
	raw, err := Marshal(v)
	if err != nil {
		panic(err)
	}
	return raw
}

// isNull reports whether a member is null or absent.
func isNull(raw json.RawMessage) bool { return len(raw) == 0 || string(raw) == "null" }

// parseString reads a string from valid JSON.
func parseString(raw json.RawMessage) (string, bool) {
	if len(raw) < 2 || raw[0] != '"' {
		return "", false
	}
	if bytes.IndexByte(raw, '\\') < 0 {
		return string(raw[1 : len(raw)-1]), true
	}
	var s string
	err := json.Unmarshal(raw, &s)
	return s, err == nil
}

// members yields the names and values of a valid JSON object.
func members(object []byte) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		name, named := "", false
		for part := range parts(object) {
			if !named {
				name, named = parseString(part)
			} else if named = false; !yield(name, part) {
				return
			}
		}
	}
}

// tooDeep reports whether the brackets of JSON nest past [MaxDepth].
func tooDeep(data []byte) bool {
	if bytes.Count(data, []byte("{"))+bytes.Count(data, []byte("[")) > MaxDepth {
		for _, depth := range punctuation(data) {
			if depth > MaxDepth {
				return true
			}
		}
	}
	return false
}

// parts yields the items of a valid JSON array, or an object's names and values
// by turns.
func parts(data []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		start := 1
		for i, depth := range punctuation(data) {
			if depth > 1 || i == 0 {
				continue
			}
			if part := bytes.Trim(data[start:i], whitespace); len(part) > 0 && !yield(part[:len(part):len(part)]) {
				return
			}
			start = i + 1
		}
	}
}

// punctuation yields the offset of each bracket, comma and colon outside
// strings, and the depth of the array or object that it belongs to.
func punctuation(data []byte) iter.Seq2[int, int] {
	return func(yield func(offset, depth int) bool) {
		for i, depth, more := 0, 0, true; i < len(data) && more; i++ {
			switch data[i] {
			case '"':
				i = closingQuote(data, i)
			case '{', '[':
				depth++
				more = yield(i, depth)
			case ',', ':':
				more = yield(i, depth)
			case '}', ']':
				more = yield(i, depth)
				depth--
			}
		}
	}
}

// closingQuote returns the offset of the end of the string that opens at i.
func closingQuote(data []byte, i int) int {
	for i++; i < len(data) && data[i] != '"'; i++ {
		if data[i] == '\\' {
			i++
		}
	}
	return i
}
