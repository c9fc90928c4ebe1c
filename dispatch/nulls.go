package dispatch

import (
	"reflect"
	"strings"
)

// withoutNulls returns a copy of v with an empty list or map wherever
// encoding/json would write null for a nil one, which v's schema does not allow.
// It leaves v alone, as a handler may return data that it shares.
func withoutNulls(v any) any {
	if v == nil {
		return nil
	}
	return filledCopy(reflect.ValueOf(v), 0).Interface()
}

func filledCopy(v reflect.Value, depth int) reflect.Value {
	filled := reflect.New(v.Type()).Elem()
	filled.Set(v)
	fill(filled, depth)
	return filled
}

// fill changes v in place, but copies what v refers to before it goes into that.
func fill(v reflect.Value, depth int) {
	// The bound leaves a value that holds itself for encoding/json to refuse.
	if depth++; depth > 64 || !v.CanSet() && v.Kind() != reflect.Struct {
		return
	}
	switch t := v.Type(); v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			v.Set(filledCopy(v.Elem(), depth).Addr())
		}
	case reflect.Slice:
		if jsonType(t) == "" { // it encodes itself, as json.RawMessage does
			return
		}
		v.Set(reflect.AppendSlice(reflect.MakeSlice(t, 0, v.Len()), v))
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			fill(v.Index(i), depth)
		}
	case reflect.Map:
		filled := reflect.MakeMapWithSize(t, v.Len())
		for entry := v.MapRange(); entry.Next(); {
			filled.SetMapIndex(entry.Key(), filledCopy(entry.Value(), depth))
		}
		v.Set(filled)
	case reflect.Struct:
		for i := range v.NumField() {
			if f := v.Field(i); !f.IsZero() || mayBeNull(f.Kind()) && !omitted(t.Field(i)) {
				fill(f, depth)
			}
		}
	}
}

func mayBeNull(k reflect.Kind) bool {
	return k == reflect.Slice || k == reflect.Map || k == reflect.Struct || k == reflect.Array
}

// omitted reports whether encoding/json leaves the field out when it is zero.
func omitted(f reflect.StructField) bool {
	tag := f.Tag.Get("json")
	return strings.Contains(tag, ",omitzero") || strings.Contains(tag, ",omitempty") && f.Type.Kind() != reflect.Struct
}
