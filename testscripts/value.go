package testscripts

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"

	"notesmcp/protocol"
)

// A value is a JSON value that keeps the order of its fields and the spelling
// of its numbers, so that it can be written back as it was read.
type value struct {
	kind  string   // JSON's name for the type, such as "object" or "null"
	text  string   // a string's content, or any other scalar's spelling
	keys  []string // an object's field names
	items []*value // an array's elements, or an object's values
}

func parseValue(text string) (*value, error) {
	// Unmarshal words its errors well, bounds the depth and rejects trailing text.
	if err := json.Unmarshal([]byte(text), new(json.RawMessage)); err != nil {
		return nil, err
	}
	d := json.NewDecoder(strings.NewReader(text))
	d.UseNumber()
	return decodeValue(d), nil
}

// decodeValue reads one value of input that is known to be valid.
func decodeValue(d *json.Decoder) *value {
	token, _ := d.Token()
	switch token := token.(type) {
	case string:
		return stringValue(token)
	case json.Number:
		return &value{kind: "number", text: token.String()}
	case bool:
		return &value{kind: "boolean", text: strconv.FormatBool(token)}
	case json.Delim:
		v := &value{kind: "array"}
		if token == '{' {
			v.kind = "object"
		}
		for d.More() {
			if v.kind == "object" {
				v.keys = append(v.keys, decodeValue(d).text)
			}
			v.items = append(v.items, decodeValue(d))
		}
		_, _ = d.Token()
		return v
	}
	return &value{kind: "null", text: "null"}
}

func stringValue(text string) *value { return &value{kind: "string", text: text} }

// is reports whether v is present and of the given kind.
func (v *value) is(kind string) bool { return v != nil && v.kind == kind }

// isText reports whether v is the given string.
func (v *value) isText(text string) bool { return v.is("string") && v.text == text }

// get follows a path of field names, and returns nil if one is absent.
func (v *value) get(path ...string) *value {
	if v == nil || len(path) == 0 {
		return v
	}
	for i, key := range v.keys {
		if key == path[0] {
			return v.items[i].get(path[1:]...)
		}
	}
	return nil
}

// elements returns the elements of an array, and none of anything else.
func (v *value) elements() []*value {
	if !v.is("array") {
		return nil
	}
	return v.items
}

// set adds or replaces a field of an object.
func (v *value) set(key string, item *value) {
	for i := range v.keys {
		if v.keys[i] == key {
			v.items[i] = item
			return
		}
	}
	v.keys, v.items = append(v.keys, key), append(v.items, item)
}

// String returns compact JSON, or "nothing" for an absent value.
func (v *value) String() string {
	if v == nil {
		return "nothing"
	}
	var b strings.Builder
	v.write(&b)
	return b.String()
}

func (v *value) write(b *strings.Builder) {
	switch v.kind {
	case "string":
		b.WriteString(quote(v.text))
	case "array", "object":
		brackets := "[]"
		if v.kind == "object" {
			brackets = "{}"
		}
		b.WriteByte(brackets[0])
		for i, item := range v.items {
			if i > 0 {
				b.WriteByte(',')
			}
			if v.kind == "object" {
				b.WriteString(quote(v.keys[i]) + ":")
			}
			item.write(b)
		}
		b.WriteByte(brackets[1])
	default:
		b.WriteString(v.text)
	}
}

func quote(text string) string {
	raw, _ := protocol.Marshal(text) // a string always encodes
	return string(raw)
}

// plain returns the value in the types that encoding/json gives.
func (v *value) plain() (plain any) {
	_ = json.Unmarshal([]byte(v.String()), &plain) // it was valid when it was read
	return plain
}

// equal reports whether two values differ in nothing but order of fields and spelling.
func equal(a, b *value) bool { return reflect.DeepEqual(a.plain(), b.plain()) }
