package testscripts

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// verifySchemas holds the schema in one field of each tool to a named property.
func verifySchemas(revision, property, field string, tools []*value) error {
	for _, tool := range tools {
		schema := tool.get(field)
		if !schema.is("object") {
			continue
		}
		var err error
		switch property {
		case "valid":
			if _, err = compile(revision, schema); errors.As(err, new(inapplicable)) {
				continue
			}
		case "headers":
			err = walkSchema(field, schema, headerJudge())
		case "plain":
			err = walkSchema(field, schema, judgePlain)
		case "bare":
			err = walkSchema(field, schema, forbid("$schema", "format", "default", "exclusiveMinimum", "exclusiveMaximum"))
		case "complete":
			err = walkSchema(field, schema, judgeComplete)
		default:
			err = fmt.Errorf("unknown property %q", property)
		}
		if err != nil {
			return fmt.Errorf("tool %s: %w", display(tool.get("name").String()), err)
		}
	}
	return nil
}

func verifyStructured(s *survey, content *value) error {
	if content == nil {
		return errors.New("the result has no structuredContent")
	}
	source, err := parseValue(s.facts["outputSchema"])
	if err != nil {
		return err
	}
	schema, err := compile(s.revision, source)
	if err != nil {
		return inapplicable("the output schema cannot be applied: " + err.Error())
	}
	return schema.Validate(content.plain())
}

// compile returns an inapplicable error for a schema that may be valid but
// cannot be judged here. It never loads a file or a URL.
func compile(revision string, schema *value) (*jsonschema.Schema, error) {
	if err := walkSchema("", schema, judgePatterns); err != nil {
		return nil, err
	}
	drafts := []*jsonschema.Draft{jsonschema.Draft2020}
	if revision < "2025-11-25" { // no default dialect was named yet
		drafts = append(drafts, jsonschema.Draft7, jsonschema.Draft4)
	}
	const url = "tool:///schema"
	var first error
	for _, draft := range drafts {
		var outside error
		c := jsonschema.NewCompiler()
		c.Draft = draft
		c.LoadURL = func(url string) (io.ReadCloser, error) {
			outside = inapplicable("it refers to " + url)
			return nil, outside
		}
		if err := c.AddResource(url, strings.NewReader(schema.String())); err != nil {
			return nil, err
		}
		compiled, err := c.Compile(url)
		if err == nil || outside != nil {
			return compiled, outside
		}
		first = cmp.Or(first, err)
	}
	return nil, first
}

// A judge looks at one schema object, without its subschemas.
type judge func(path string, schema *value) error

// walkSchema follows only the keywords that hold schemas, since a property
// or an example may well be called "format".
func walkSchema(path string, schema *value, judge judge) error {
	if !schema.is("object") {
		return nil
	}
	if err := judge(path, schema); err != nil {
		return err
	}
	var err error
	for i, keyword := range schema.keys {
		switch held, path := schema.items[i], path+"."+keyword; keyword {
		case "properties", "patternProperties", "dependentSchemas", "$defs", "definitions":
			for j, name := range held.keys {
				name = strings.ReplaceAll(name, ".", "%2E") // not a step of the path
				err = cmp.Or(err, walkSchema(path+"."+name, held.items[j], judge))
			}
		case "items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "additionalProperties",
			"unevaluatedProperties", "propertyNames", "allOf", "anyOf", "oneOf", "not", "if", "then", "else":
			err = cmp.Or(err, walkSchema(path, held, judge))
			for j, child := range held.elements() {
				err = cmp.Or(err, walkSchema(fmt.Sprintf("%s[%d]", path, j), child, judge))
			}
		}
	}
	return err
}

// judgePatterns finds patterns that JavaScript has and Go lacks, such as lookahead.
func judgePatterns(_ string, schema *value) error {
	var patterns []string
	if pattern := schema.get("pattern"); pattern.is("string") {
		patterns = append(patterns, pattern.text)
	}
	if properties := schema.get("patternProperties"); properties != nil {
		patterns = append(patterns, properties.keys...)
	}
	for _, pattern := range patterns {
		if _, err := regexp.Compile(pattern); err != nil {
			return inapplicable(err.Error())
		}
	}
	return nil
}

func forbid(keywords ...string) judge {
	return func(path string, schema *value) error {
		for _, keyword := range keywords {
			if schema.get(keyword) != nil {
				return fault(path, "uses %s", keyword)
			}
		}
		return nil
	}
}

func judgePlain(path string, schema *value) error {
	if schema.get("type").is("array") {
		return fault(path, "has a list of types")
	}
	return forbid("anyOf", "oneOf", "allOf", "$ref")(path, schema)
}

func judgeComplete(path string, schema *value) error {
	if schema.get("type").isText("array") && schema.get("items") == nil {
		return fault(path, "is an array without items")
	}
	// The specification itself recommends this form for a tool without arguments.
	closed := schema.get("additionalProperties").String() == "false"
	if schema.get("type").isText("object") && schema.get("properties") == nil && !closed {
		return fault(path, "is an object without properties")
	}
	return nil
}

var (
	tokenPattern     = regexp.MustCompile("^[0-9A-Za-z!#$%&'*+.^_`|~-]+$")
	reachablePattern = regexp.MustCompile(`^inputSchema(\.properties\.[^.]*)+$`)
)

func headerJudge() judge {
	seen := map[string]bool{}
	return func(path string, schema *value) error {
		header, kind := schema.get("x-mcp-header"), schema.get("type")
		switch {
		case header == nil:
			return nil
		case !header.is("string") || !tokenPattern.MatchString(header.text):
			return fault(path, "%s is no header name", header)
		case seen[strings.ToLower(header.text)]:
			return fault(path, "the header %s is used twice", header)
		case !reachablePattern.MatchString(path):
			return fault(path, "is not reached by properties alone")
		case kind.isText("number"), kind.isText("array"), kind.isText("object"):
			return fault(path, "a header cannot carry the type %s", kind)
		}
		seen[strings.ToLower(header.text)] = true
		return nil
	}
}
