package dispatch

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"notesmcp/protocol"
)

// A Prompt describes a prompt to [AddPrompt].
type Prompt struct {
	Name, Title, Description string

	// Complete, if set, suggests values for the arguments that have no enum.
	Complete Completer
}

type prompt struct {
	protocol.Prompt
	fields   []field
	complete Completer
	input    *validator
	get      func(ctx context.Context, arguments []byte) (protocol.GetPromptResult, error)
}

// AddPrompt adds a prompt, or replaces the one of that name. In is a struct
// with the tags that [AddTool] describes. It panics if a field is not a string,
// which is all that a prompt's argument can be.
func AddPrompt[In any](s *Server, p Prompt, handler func(context.Context, In) (protocol.GetPromptResult, error)) {
	in := reflect.TypeFor[In]()
	added := &prompt{
		Prompt:   protocol.Prompt{Name: p.Name, Title: p.Title, Description: p.Description},
		input:    newValidator(objectSchema(in, true)),
		fields:   fieldsOf(indirect(in)),
		complete: p.Complete,
		get: func(ctx context.Context, arguments []byte) (protocol.GetPromptResult, error) {
			var in In
			if err := json.Unmarshal(arguments, &in); err != nil {
				return protocol.GetPromptResult{}, invalidParams("%s", decodeProblem(err))
			}
			return handler(ctx, in)
		},
	}
	for _, f := range added.fields {
		if jsonType(indirect(f.Type)) != "string" {
			panic(fmt.Sprintf("dispatch: argument %s of prompt %q is not a string", f.name, p.Name))
		}
		added.Arguments = append(added.Arguments, protocol.PromptArgument{Name: f.name, Description: f.Tag.Get("doc"), Required: f.required})
	}
	s.prompts.put(p.Name, added)
	s.Changed(Change{Prompts: true})
}

// RemovePrompt removes the prompt of that name, if there is one.
func (s *Server) RemovePrompt(name string) { s.Changed(Change{Prompts: s.prompts.remove(name)}) }

func (s *Server) prompt(name string) (*prompt, error) {
	if name == "" {
		return nil, invalidParams("name is required")
	}
	if p := s.prompts.get(name); p != nil {
		return p, nil
	}
	return nil, invalidParams("Unknown prompt: %.100s", name)
}

func (c *call) listPrompts(context.Context) (any, error) {
	var prompts []protocol.Prompt
	for _, p := range c.server.prompts.all() {
		prompts = append(prompts, p.Prompt)
	}
	prompts, next, err := page(c.server, prompts, c.params.Cursor)
	return protocol.ListPromptsResult{Prompts: protocol.ListFor(c.revision, prompts), NextCursor: next}, err
}

func (c *call) getPrompt(ctx context.Context) (any, error) {
	p, err := c.server.prompt(c.params.Name)
	if err != nil {
		return nil, err
	}
	arguments, problems, err := p.input.check(c.params.Arguments)
	if err != nil {
		return nil, err
	}
	if problems != nil {
		return nil, invalidParams("%s", strings.Join(problems, "; "))
	}
	result, err := p.get(ctx, arguments)
	result.Messages = protocol.ListFor(c.revision, result.Messages)
	return result, err
}
