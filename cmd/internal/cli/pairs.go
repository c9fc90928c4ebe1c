package cli

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// A pair is a KEY=VALUE operand of call, with the values of all that share the key.
type pair struct {
	key    string
	values []string
}

func parsePairs(words []string) ([]pair, error) {
	var pairs []pair
	for _, word := range words {
		key, value, ok := strings.Cut(word, "=")
		if !ok || key == "" {
			return nil, usageError(fmt.Sprintf("%q is not KEY=VALUE; quote a value that has spaces", word))
		}
		i := slices.IndexFunc(pairs, func(p pair) bool { return p.key == key })
		if i < 0 {
			i, pairs = len(pairs), append(pairs, pair{key: key})
		}
		pairs[i].values = append(pairs[i].values, value)
	}
	return pairs, nil
}

// value returns a list for a repeated key, JSON if it is allowed and valid, and else a string.
func (p pair) value(allowJSON bool) any {
	switch {
	case len(p.values) > 1:
		return p.values
	case allowJSON && json.Valid([]byte(p.values[0])):
		return json.RawMessage(p.values[0])
	}
	return p.values[0]
}

// mayBeJSON reports whether only the tool's schema can tell what a value is:
// limit=5 is a number, but query=5 is a string.
func mayBeJSON(pairs []pair) bool {
	return slices.ContainsFunc(pairs, func(p pair) bool { return json.Valid([]byte(p.values[0])) })
}

func toolArguments(pairs []pair, types map[string]any) map[string]any {
	arguments := map[string]any{}
	for _, p := range pairs {
		arguments[p.key] = p.value(types[p.key] != "string")
		if types[p.key] == "array" && !strings.HasPrefix(p.values[0], "[") {
			arguments[p.key] = p.values
		}
	}
	return arguments
}

// methodParams has no schema to go by: a value is JSON if it is an object or a
// list, and a.b=c puts b inside a.
func methodParams(pairs []pair) map[string]any {
	params := map[string]any{}
	for _, p := range pairs {
		value := p.value(strings.IndexAny(p.values[0], "{[") == 0)
		outer, inner, nested := strings.Cut(p.key, ".")
		if !nested {
			params[outer] = value
			continue
		}
		object, ok := params[outer].(map[string]any)
		if !ok {
			object = map[string]any{}
		}
		object[inner], params[outer] = value, object
	}
	return params
}
