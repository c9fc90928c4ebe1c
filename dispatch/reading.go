package dispatch

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"notesmcp/protocol"
)

// A reading is one pass over a call's arguments, before they are validated. It
// takes what hosts and models send for what they mean: "5" for 5, a list written
// as a string or as its only item, null or "" for an argument that they do not
// want to pass.
type reading struct {
	changed  bool
	unsafe   bool // it met a value that must not reach the validator
	problems []string
}

var anything = &jsonschema.Schema{}

// read returns value as meant. The schema is nil where none applies.
func (r *reading) read(value any, schema *jsonschema.Schema, path string) any {
	if schema == nil {
		schema = anything
	} else if schema.Ref != nil && schema.Types == nil {
		schema = schema.Ref
	}
	if text, ok := value.(string); ok && schema.Types != nil && !slices.Contains(schema.Types, "string") {
		if parsed, ok := unquote(text, schema.Types); ok {
			value, r.changed = parsed, true
		} else if listOfOne(text, schema) {
			value, r.changed = []any{text}, true
		}
	}
	switch value := value.(type) {
	case json.Number:
		return r.readNumber(value, path)
	case []any:
		if schema.PrefixItems != nil { // then Items2020 is not for every item
			schema = anything
		}
		return r.readList(value, schema.Items2020, path)
	case map[string]any:
		r.readObject(value, schema, path)
	}
	return value
}

func (r *reading) readList(list []any, items *jsonschema.Schema, path string) []any {
	for i, item := range list {
		list[i] = r.read(item, items, path)
		// The validator would word an error for each of any number of bad items.
		if i >= maxProblems && items != nil && (r.unsafe || items.Validate(list[i]) != nil) {
			return list[:i+1]
		}
	}
	return list
}

func (r *reading) readObject(object map[string]any, schema *jsonschema.Schema, path string) {
	if path != "" {
		path = fmt.Sprintf("%.100s.", path)
		r.changed = true // sent twice, Go would merge what the validator saw only the last of
	}
	var unknown []string
	for name, value := range object {
		property := schema.Properties[name]
		switch {
		case property == nil && schema.AdditionalProperties == false && schema.PatternProperties == nil:
			unknown = append(unknown, fmt.Sprintf("%.60q", path+name))
			delete(object, name) // so that the validator does not say it again
		case property != nil && (value == nil || value == "") && property.Validate(value) != nil:
			delete(object, name)
			r.changed = true
		default:
			object[name] = r.read(value, property, path+name)
		}
	}
	if unknown != nil {
		r.problems = append(r.problems, unknownArguments(unknown, slices.Sorted(maps.Keys(schema.Properties))))
	}
}

func unknownArguments(unknown, known []string) string {
	slices.Sort(unknown)
	named := "unknown argument " + strings.Join(unknown[:min(len(unknown), maxProblems)], ", ")
	if len(known) == 0 {
		return named + " (there are no arguments)"
	}
	return named + " (the arguments are " + strings.Join(known, ", ") + ")"
}

// readNumber writes 5.0 and 1e2 as the integers that they are, which Go needs.
// It also bounds the digits, as the validator computes with all of them.
func (r *reading) readNumber(n json.Number, path string) json.Number {
	if len(n) <= len("-9223372036854775808") && !strings.ContainsAny(string(n), ".eE") {
		return n
	}
	f, err := n.Float64()
	if err != nil && !r.unsafe {
		r.unsafe = true
		r.problems = append(r.problems, fmt.Sprintf("%.100s: the number is out of range", path))
	}
	format := byte('g')
	if f == math.Trunc(f) && math.Abs(f) < 1e21 {
		format = 'f'
	}
	r.changed = true
	return json.Number(strconv.FormatFloat(f, format, -1, 64))
}

// unquote reads a string as the JSON of a value of one of the types.
func unquote(text string, types []string) (any, bool) {
	if slices.Contains(types, "boolean") && len(text) <= len("false") {
		text = strings.ToLower(text)
	}
	value, _ := protocol.ParseValue([]byte(text))
	switch value.(type) {
	case bool:
		return value, slices.Contains(types, "boolean")
	case json.Number:
		return value, slices.Contains(types, "integer") || slices.Contains(types, "number")
	case []any:
		return value, slices.Contains(types, "array")
	case map[string]any:
		return value, slices.Contains(types, "object")
	}
	return nil, false
}

// listOfOne reports whether text stands for the only item of a list of strings.
// What opens like a list is more likely a broken one.
func listOfOne(text string, schema *jsonschema.Schema) bool {
	items := schema.Items2020
	return items != nil && slices.Contains(items.Types, "string") && !strings.HasPrefix(strings.TrimSpace(text), "[")
}
