package dispatch

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"notesmcp/protocol"
)

// A field is a struct field as encoding/json sees it.
type field struct {
	reflect.StructField
	name     string
	required bool
}

// fieldsOf lists the fields of a struct type, those of embedded structs included.
func fieldsOf(t reflect.Type) []field {
	var fields []field
	add := func(f field) {
		i := slices.IndexFunc(fields, func(g field) bool { return g.name == f.name })
		if i < 0 {
			fields = append(fields, f)
		} else if len(f.Index) < len(fields[i].Index) { // the outer field hides the inner
			fields[i] = f
		}
	}
	for f := range t.Fields() {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch inner := indirect(f.Type); {
		case f.Tag.Get("json") == "-":
		case f.Anonymous && name == "" && inner.Kind() == reflect.Struct:
			for _, g := range fieldsOf(inner) {
				g.Index = slices.Concat(f.Index, g.Index)
				g.required = g.required && inner == f.Type
				add(g)
			}
		case f.IsExported():
			if name == "" {
				name = f.Name
			}
			add(field{f, name, !strings.Contains(options, "omit")})
		}
	}
	return fields
}

func (f field) enum() []string {
	if values := f.Tag.Get("enum"); values != "" {
		return strings.Split(values, ",")
	}
	return nil
}

func indirect(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}

// objectSchema returns the JSON Schema of a struct or map type. A closed schema
// refuses members that the type does not have.
//
// It uses only keywords that every host accepts: some drop a whole tool for one
// anyOf, $ref, format or default.
func objectSchema(t reflect.Type, closed bool) json.RawMessage {
	if t == nil || jsonType(indirect(t)) != "object" {
		panic(fmt.Sprintf("dispatch: a schema needs a struct, not %v", t))
	}
	return json.RawMessage(schemaOf(t, field{}, closed, nil))
}

// schemaOf describes t, the type of f or of its items, inside the enclosing types.
func schemaOf(t reflect.Type, f field, closed bool, enclosing []reflect.Type) string {
	t = indirect(t)
	kind := jsonType(t)
	var members []string
	add := func(keyword, value string) { members = append(members, `"`+keyword+`":`+value) }
	if kind != "" {
		add("type", `"`+kind+`"`)
	}
	if f.Type != nil && t == indirect(f.Type) {
		if doc := f.Tag.Get("doc"); doc != "" {
			add("description", quote(doc))
		}
		for _, tag := range []string{"min", "max"} {
			if bound, ok := f.Tag.Lookup(tag); ok {
				add(boundKeyword(f, tag, kind), bound)
			}
		}
	}
	if values := f.enum(); values != nil && kind == "string" {
		add("enum", quote(values))
	}

	switch inside := append(enclosing, t); {
	case slices.Contains(enclosing, t): // it holds itself, and there is no $ref to say so
	case kind == "array":
		add("items", schemaOf(t.Elem(), f, closed, inside))
	case kind == "object" && t.Kind() == reflect.Map:
		add("properties", "{}")
		if values := schemaOf(t.Elem(), field{}, closed, inside); values != "{}" {
			add("additionalProperties", values)
		}
	case kind == "object":
		var properties, required []string
		for _, g := range fieldsOf(t) {
			properties = append(properties, quote(g.name)+":"+schemaOf(g.Type, g, closed, inside))
			if g.required {
				required = append(required, g.name)
			}
		}
		add("properties", "{"+strings.Join(properties, ",")+"}")
		if required != nil {
			add("required", quote(required))
		}
		if closed {
			add("additionalProperties", "false")
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

// jsonType returns the JSON Schema type that t encodes as, or "" if it may be any.
func jsonType(t reflect.Type) string {
	switch p := reflect.PointerTo(t); {
	case p.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		return "string"
	case p.Implements(reflect.TypeFor[json.Marshaler]()), t == reflect.TypeFor[json.Number]():
		return ""
	}
	switch k := t.Kind(); {
	case k == reflect.Interface:
		return ""
	case k == reflect.Bool:
		return "boolean"
	case k >= reflect.Int && k <= reflect.Uintptr:
		return "integer"
	case k == reflect.Float32 || k == reflect.Float64:
		return "number"
	case k == reflect.String, k == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return "string"
	case k == reflect.Slice || k == reflect.Array:
		return "array"
	case k == reflect.Struct || k == reflect.Map:
		return "object"
	}
	panic(fmt.Sprintf("dispatch: %v has no JSON form", t))
}

// boundKeyword returns the keyword that f's min or max tag stands for.
func boundKeyword(f field, tag, kind string) string {
	if _, err := strconv.ParseFloat(f.Tag.Get(tag), 64); err == nil {
		switch kind {
		case "integer", "number":
			return tag + "imum"
		case "string":
			return tag + "Length"
		case "array":
			return tag + "Items"
		}
	}
	panic(fmt.Sprintf("dispatch: bad %s tag on field %s", tag, f.Name))
}

func quote[T string | []string](v T) string {
	raw, _ := protocol.Marshal(v) // strings always encode
	return string(raw)
}
