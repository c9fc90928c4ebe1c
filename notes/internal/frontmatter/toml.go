package frontmatter

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
)

func parseTOML(source []byte, firstLine int) (Properties, error) {
	var table map[string]any
	if err := toml.Unmarshal(source, &table); err != nil {
		message := fmt.Sprintf("%.*s", maxMessage, strings.TrimPrefix(err.Error(), "toml: "))
		if at, ok := errors.AsType[*toml.DecodeError](err); ok {
			row, _ := at.Position()
			return nil, fmt.Errorf("line %d: %s", firstLine+row-1, message)
		}
		return nil, errors.New(message)
	}
	if _, err := tomlValue(table, 0); err != nil {
		return nil, err
	}
	return table, nil
}

// tomlValue turns a decoded value into a JSON one; tables and arrays in place.
func tomlValue(value any, depth int) (_ any, err error) {
	if depth > maxDepth {
		return nil, fmt.Errorf("values are nested more than %d deep", maxDepth)
	}
	switch v := value.(type) {
	case string, bool:
	case map[string]any:
		for key, item := range v {
			if v[key], err = tomlValue(item, depth+1); err != nil {
				return nil, err
			}
		}
	case []any:
		for i, item := range v {
			if v[i], err = tomlValue(item, depth+1); err != nil {
				return nil, err
			}
		}
	case time.Time:
		return v.Format(time.RFC3339Nano), nil
	default: // a number, or a date or time without a zone
		s := fmt.Sprint(v)
		if isJSONNumber(s) {
			return json.Number(s), nil
		}
		return s, nil
	}
	return value, nil
}
