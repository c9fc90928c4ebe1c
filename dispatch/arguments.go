package dispatch

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"notesmcp/protocol"
)

// maxProblems is how many faults one error names.
const maxProblems = 10

// A validator checks arguments against the schema that tools/list shows. It
// compiles the schema at the first call, which keeps that out of the handshake.
type validator struct {
	compiled func() (*jsonschema.Schema, error)
}

func newValidator(schema json.RawMessage) *validator {
	return &validator{sync.OnceValues(func() (*jsonschema.Schema, error) {
		const url = "mcp:///input"
		compiler := jsonschema.NewCompiler()
		compiler.Draft = jsonschema.Draft2020
		compiler.LoadURL = func(url string) (io.ReadCloser, error) {
			return nil, fmt.Errorf("$ref to %s leaves the schema", url)
		}
		if err := compiler.AddResource(url, bytes.NewReader(schema)); err != nil {
			return nil, err
		}
		return compiler.Compile(url)
	})}
}

// check returns the arguments as they were meant, or what is wrong with them.
// An error means that the schema itself is at fault.
func (v *validator) check(raw json.RawMessage) (meant json.RawMessage, problems []string, err error) {
	schema, err := v.compiled()
	if err != nil {
		return nil, nil, err
	}
	if raw == nil {
		raw = json.RawMessage("{}")
	}
	arguments, err := protocol.ParseValue(raw)
	if err != nil {
		return nil, []string{"the arguments are " + err.Error()}, nil
	}
	var r reading
	arguments = r.read(arguments, schema, "")
	if !r.unsafe {
		err = schema.Validate(arguments)
	}
	if invalid, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		r.explain(invalid)
	} else if err != nil {
		return nil, nil, err
	}
	if len(r.problems) > 0 {
		slices.Sort(r.problems)
		return nil, r.problems[:min(len(r.problems), maxProblems)], nil
	}
	if r.changed {
		raw, err = protocol.Marshal(arguments)
	}
	return raw, nil, err
}

// explain adds the leaves of the validator's tree of errors, each with its path.
func (r *reading) explain(invalid *jsonschema.ValidationError) {
	for _, cause := range invalid.Causes {
		r.explain(cause)
	}
	if len(invalid.Causes) > 0 || len(r.problems) > maxProblems {
		return
	}
	path := strings.ReplaceAll(strings.TrimPrefix(invalid.InstanceLocation, "/"), "/", ".")
	missing, isMissing := strings.CutPrefix(invalid.Message, "missing properties: ")
	switch {
	case isMissing:
		for name := range strings.SplitSeq(missing, ", ") {
			r.problems = append(r.problems, strings.TrimPrefix(path+"."+strings.Trim(name, "'"), ".")+" is required")
		}
	case path == "":
		r.problems = append(r.problems, fmt.Sprintf("%.300s", invalid.Message))
	default:
		r.problems = append(r.problems, fmt.Sprintf("%.100s: %.300s", path, invalid.Message))
	}
}

// decodeProblem words the error of arguments that fit the schema but not the Go
// type, such as 300 for a byte.
func decodeProblem(err error) string {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		name := wrong.Field[strings.LastIndexByte(wrong.Field, '.')+1:]
		return fmt.Sprintf("%s: %.60s is out of range", name, wrong.Value)
	}
	return fmt.Sprintf("%.300v", err)
}
