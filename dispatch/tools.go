package dispatch

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"notesmcp/protocol"
)

// A Tool describes a tool to [AddTool].
type Tool struct {
	Name, Title, Description string

	// Annotations may be nil. If they say that the tool is not read-only, a call
	// of it starts after the client's earlier requests and ends before its later
	// ones. Other calls run side by side.
	Annotations *protocol.ToolAnnotations

	// InputSchema and OutputSchema, if set, replace the schemas made from the
	// handler's types. A $ref must stay within its schema.
	InputSchema, OutputSchema json.RawMessage

	// Allow, if set, decides for each request. When it returns an error the tool
	// is not listed, and a call of it gets that error. It must be quick.
	Allow func(context.Context) error
}

// Structured is a tool's result in two forms: a value for programs, which gives
// the tool its output schema, and a text for a model.
type Structured[T any] struct {
	Value T
	Text  string
}

func (s Structured[T]) forms() (any, string)    { return s.Value, s.Text }
func (s Structured[T]) valueType() reflect.Type { return reflect.TypeFor[T]() }

type structured interface {
	forms() (value any, text string)
	valueType() reflect.Type
}

type tool struct {
	protocol.Tool
	allow func(context.Context) error
	input *validator
	// bind decodes valid arguments, and returns the handler ready to run.
	bind func(arguments []byte) (func(context.Context) (any, error), error)
}

// AddTool adds a tool, or replaces the one of that name. It panics if In or Out
// cannot be described.
//
// In is a struct. Its fields are named as for encoding/json, and are required
// unless they have omitempty or omitzero. More tags add to the schema:
//
//	doc:"How many."   a description
//	enum:"a,b"        the allowed strings
//	min:"1" max:"50"  bounds on a number, a string's length or a list's
//
// Out is a string, a []protocol.Content, a [Structured], or a struct, which is
// sent as a Structured whose text is its JSON. Nil slices and maps in it are
// sent as empty ones. A pointer that may be nil needs omitempty.
func AddTool[In, Out any](s *Server, t Tool, handler func(context.Context, In) (Out, error)) {
	var out Out
	s.addTool(t, reflect.TypeFor[In](), out, func(arguments []byte) (func(context.Context) (any, error), error) {
		var in In
		err := json.Unmarshal(arguments, &in)
		return func(ctx context.Context) (any, error) { return handler(ctx, in) }, err
	})
}

// addTool is the part of AddTool that need not be compiled again for each tool.
func (s *Server) addTool(t Tool, in reflect.Type, out any, bind func([]byte) (func(context.Context) (any, error), error)) {
	if t.InputSchema == nil {
		t.InputSchema = objectSchema(in, true)
	}
	if t.OutputSchema == nil {
		switch out := out.(type) {
		case string, []protocol.Content:
		case structured:
			t.OutputSchema = objectSchema(out.valueType(), false)
		default:
			t.OutputSchema = objectSchema(reflect.TypeOf(out), false)
		}
	}
	if t.Name == "" || !json.Valid(t.InputSchema) || t.OutputSchema != nil && !json.Valid(t.OutputSchema) {
		panic(fmt.Sprintf("dispatch: tool %q needs a name, and schemas that are JSON", t.Name))
	}
	if t.Allow == nil {
		t.Allow = func(context.Context) error { return nil }
	}
	s.tools.put(t.Name, &tool{
		Tool: protocol.Tool{
			Name: t.Name, Title: t.Title, Description: t.Description,
			InputSchema: t.InputSchema, OutputSchema: t.OutputSchema, Annotations: t.Annotations,
		},
		allow: t.Allow,
		input: newValidator(t.InputSchema),
		bind:  bind,
	})
	s.Changed(Change{Tools: true})
}

// RemoveTool removes the tool of that name, if there is one.
func (s *Server) RemoveTool(name string) { s.Changed(Change{Tools: s.tools.remove(name)}) }

// Tool returns the tool of that name, as the newest revision lists it.
func (s *Server) Tool(name string) (protocol.Tool, bool) {
	if t := s.tools.get(name); t != nil {
		return t.Tool, true
	}
	return protocol.Tool{}, false
}

func (t *tool) writes() bool { return t != nil && t.Annotations != nil && !t.Annotations.ReadOnlyHint }

func (c *call) listTools(ctx context.Context) (any, error) {
	var tools []protocol.Tool
	for _, t := range c.server.tools.all() {
		if t.allow(ctx) == nil {
			tools = append(tools, t.Tool)
		}
	}
	tools, next, err := page(c.server, tools, c.params.Cursor)
	return protocol.ListToolsResult{Tools: protocol.ListFor(c.revision, tools), NextCursor: next}, err
}

func (c *call) callTool(ctx context.Context) (any, error) {
	if c.params.Name == "" {
		return nil, invalidParams("name is required")
	}
	t := c.server.tools.get(c.params.Name)
	if t == nil {
		return nil, invalidParams("Unknown tool: %.100s", c.params.Name)
	}
	if err := t.allow(ctx); err != nil {
		return nil, err
	}
	arguments, problems, err := t.input.check(c.params.Arguments)
	if err != nil {
		return nil, err
	}
	if problems != nil {
		return nil, c.badArguments(problems...)
	}
	handler, err := t.bind(arguments)
	if err != nil {
		return nil, c.badArguments(decodeProblem(err))
	}
	out, err := handler(ctx)
	if err != nil {
		return nil, err
	}
	result, err := toolResult(out)
	return result.For(c.revision), err
}

func (c *call) badArguments(problems ...string) error {
	text := fmt.Sprintf("Invalid arguments for %s: %s", c.params.Name, strings.Join(problems, "; "))
	if c.revision.Has(protocol.ArgumentErrorResult) {
		return Failf("%s", text)
	}
	return invalidParams("%s", text)
}

func toolResult(out any) (protocol.CallToolResult, error) {
	var value any
	var text string
	switch out := out.(type) {
	case []protocol.Content:
		return protocol.CallToolResult{Content: out}, nil
	case string:
		text = out
	case structured:
		value, text = out.forms()
		value = withoutNulls(value)
	default:
		value = withoutNulls(out)
		raw, err := protocol.Marshal(value)
		if err != nil {
			return protocol.CallToolResult{}, err
		}
		text = string(raw)
	}
	return protocol.CallToolResult{Content: []protocol.Content{protocol.Text(text)}, StructuredContent: value}, nil
}
