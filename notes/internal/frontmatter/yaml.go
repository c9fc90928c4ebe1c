package frontmatter

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// yamlMapping returns the top-level mapping, which is nil for an empty block.
func yamlMapping(source []byte, firstLine int) (*yaml.Node, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(append(bytes.Repeat([]byte("\n"), firstLine-1), source...), &document); err != nil {
		return nil, fmt.Errorf("%.*s", maxMessage, strings.TrimPrefix(err.Error(), "yaml: "))
	}
	if len(document.Content) == 0 {
		return nil, nil
	}
	if document.Content[0].Kind != yaml.MappingNode {
		return nil, errors.New("it must be key: value lines, with a space after each colon")
	}
	return document.Content[0], nil
}

func parseYAML(source []byte, firstLine int) (Properties, error) {
	mapping, err := yamlMapping(source, firstLine)
	if mapping == nil {
		return nil, err
	}
	r := yamlReader{budget: 4*len(source) + 4096}
	properties := r.mapping(mapping, 0)
	if r.err != nil {
		return nil, r.err
	}
	return properties, nil
}

// yamlReader turns nodes into values. It stops at its first error.
type yamlReader struct {
	budget int // bytes that may still be produced, which bounds what aliases expand to
	err    error
}

func (r *yamlReader) value(n *yaml.Node, depth int) any {
	r.budget -= 1 + len(n.Value)
	switch {
	case r.err != nil:
	case r.budget < 0:
		r.err = fmt.Errorf("line %d: its aliases expand to more than four times its size", n.Line)
	case depth > maxDepth:
		r.err = fmt.Errorf("line %d: %w", n.Line, errTooDeep)
	case n.Kind == yaml.AliasNode:
		return r.value(n.Alias, depth+1)
	case n.Kind == yaml.SequenceNode:
		list := make([]any, len(n.Content))
		for i, item := range n.Content {
			list[i] = r.value(item, depth+1)
		}
		return list
	case isPlaceholder(n):
		return "{{" + scalar(r.value(n.Content[0].Content[0], depth+1)) + "}}"
	case n.Kind == yaml.MappingNode:
		return r.mapping(n, depth)
	case n.Tag == "!!null":
	case n.Tag == "!!bool":
		return strings.EqualFold(n.Value, "true")
	case (n.Tag == "!!int" || n.Tag == "!!float") && isJSONNumber(n.Value):
		return json.Number(n.Value)
	default:
		return n.Value
	}
	return nil
}

func (r *yamlReader) mapping(n *yaml.Node, depth int) map[string]any {
	m := make(map[string]any, len(n.Content)/2)
	for i := 0; i < len(n.Content) && r.err == nil; i += 2 {
		key := n.Content[i]
		r.budget -= len(key.Value)
		if _, repeated := m[key.Value]; repeated {
			r.err = fmt.Errorf("line %d: %w", key.Line, errRepeated(key.Value))
		} else if key.Kind != yaml.ScalarNode {
			r.err = fmt.Errorf("line %d: a key must be plain text", key.Line)
		}
		m[key.Value] = r.value(n.Content[i+1], depth+1)
	}
	return m
}

// isPlaceholder reports whether n is a template's {{date}}, which to YAML is a
// mapping whose one key is a mapping.
func isPlaceholder(n *yaml.Node) bool {
	return n.Kind == yaml.MappingNode && len(n.Content) == 2 &&
		n.Content[0].Kind == yaml.MappingNode && len(n.Content[0].Content) == 2
}

// isJSONNumber leaves 01234, 0x1F and 1e999, which would not survive as numbers, as text.
func isJSONNumber(s string) bool {
	var f float64
	return s != "null" && json.Unmarshal([]byte(s), &f) == nil
}
