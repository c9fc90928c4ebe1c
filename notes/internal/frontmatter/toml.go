package frontmatter

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2/unstable"
)

// parseTOML gathers what go-toml's parser reads. Its decoder would do that too,
// but in time that grows with the square of the number of keys.
func parseTOML(source []byte, firstLine int) (Properties, error) {
	var p unstable.Parser
	root := newTable(byHeader)
	current := root
	failure := func(offset int, message string) (Properties, error) {
		return nil, fmt.Errorf("line %d: %.*s", firstLine+bytes.Count(source[:offset], []byte("\n")), maxMessage, message)
	}
	for p.Reset(source); p.NextExpression(); {
		var err error
		node := p.Expression()
		if node.Kind == unstable.KeyValue {
			err = current.set(node)
		} else {
			current, err = root.open(node)
		}
		if key := node.Key(); err != nil && key.Next() {
			return failure(int(key.Node().Raw.Offset), err.Error())
		}
	}
	if at, ok := errors.AsType[*unstable.ParserError](p.Error()); ok {
		return failure(min(cap(source)-cap(at.Highlight), len(source)), at.Message) // it is a piece of source
	}
	return root.values, p.Error()
}

// A table is one that is being read.
type table struct {
	values map[string]any
	inner  map[string]*table // those of values that later lines may add to
	origin origin
	depth  int
}

// origin says how a table came to be. TOML lets each be defined in only one way.
type origin uint8

const (
	implied     origin = iota // a in [a.b]
	byHeader                  // [a]
	byListItem                // [[a]]
	byDottedKey               // a in a.b = 1
)

func newTable(origin origin) *table {
	return &table{values: map[string]any{}, inner: map[string]*table{}, origin: origin}
}

// enter returns the table under key, and makes it if there is nothing there.
func (t *table) enter(key string, origin origin) (*table, error) {
	inner := t.inner[key]
	old, taken := t.values[key]
	switch {
	case t.depth >= maxDepth:
		return nil, errTooDeep
	case origin == byListItem && (!taken || inner != nil && inner.origin == byListItem):
		inner = newTable(origin)
		items, _ := old.([]any)
		inner.depth, t.values[key] = t.depth+2, append(items, inner.values)
	case !taken:
		inner = newTable(origin)
		inner.depth, t.values[key] = t.depth+1, inner.values
	case inner == nil:
		return nil, errRepeated(key)
	case origin == byHeader && inner.origin == implied:
		inner.origin = byHeader
	case origin != implied && (origin != byDottedKey || inner.origin != byDottedKey):
		return nil, errRepeated(key)
	}
	t.inner[key] = inner
	return inner, nil
}

// open returns the table that a header names.
func (t *table) open(header *unstable.Node) (_ *table, err error) {
	for key := header.Key(); err == nil && key.Next(); {
		origin := implied
		if key.IsLast() && header.Kind == unstable.ArrayTable {
			origin = byListItem
		} else if key.IsLast() {
			origin = byHeader
		}
		t, err = t.enter(string(key.Node().Data), origin)
	}
	return t, err
}

func (t *table) set(keyValue *unstable.Node) (err error) {
	for key := keyValue.Key(); err == nil && key.Next(); {
		name := string(key.Node().Data)
		if !key.IsLast() {
			t, err = t.enter(name, byDottedKey)
		} else if _, taken := t.values[name]; taken {
			err = errRepeated(name)
		} else {
			t.values[name], err = tomlValue(keyValue.Value(), t.depth+1)
		}
	}
	return err
}

// tomlValue returns a value as JSON would hold it.
func tomlValue(n *unstable.Node, depth int) (_ any, err error) {
	if depth > maxDepth {
		return nil, errTooDeep
	}
	switch text := string(n.Data); n.Kind {
	case unstable.String:
		return text, nil
	case unstable.Bool:
		return text == "true", nil
	case unstable.Integer:
		number, err := strconv.ParseInt(text, 0, 64)
		if err != nil {
			return nil, fmt.Errorf("%.40s is too large a number", text)
		}
		return json.Number(strconv.FormatInt(number, 10)), nil
	case unstable.Float:
		if text = strings.TrimPrefix(strings.ReplaceAll(text, "_", ""), "+"); isJSONNumber(text) {
			return json.Number(text), nil
		}
		return text, nil
	case unstable.Array:
		list := []any{}
		for items := n.Children(); err == nil && items.Next(); {
			var item any
			item, err = tomlValue(items.Node(), depth+1)
			list = append(list, item)
		}
		return list, err
	case unstable.InlineTable:
		t := newTable(byHeader)
		t.depth = depth
		for entries := n.Children(); err == nil && entries.Next(); {
			err = t.set(entries.Node())
		}
		return t.values, err
	default:
		return tomlTime(text)
	}
}

// tomlTime checks a date, a time or both, and spells it as RFC 3339 does.
func tomlTime(text string) (string, error) {
	spelled := strings.ToUpper(strings.Replace(text, " ", "T", 1))
	for _, layout := range []string{
		time.DateOnly, time.RFC3339, "2006-01-02T15:04:05", time.TimeOnly, "2006-01-02T15:04Z07:00", "2006-01-02T15:04", "15:04",
	} {
		if _, err := time.Parse(layout, spelled); err == nil {
			return spelled, nil
		}
	}
	return "", fmt.Errorf("%.40s is not a date or a time", text)
}
