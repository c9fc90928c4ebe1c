package dispatch

import (
	"context"
	"slices"
	"strings"

	"notesmcp/protocol"
)

// A Completer returns values for an argument, best first, given what the user
// has typed of it. The client gets the first hundred. Total is how many there
// are, or 0 if values has them all.
type Completer func(ctx context.Context, argument, typed string) (values []string, total int, err error)

// maxCompletions is the spec's bound.
const maxCompletions = 100

// completer returns what completes the prompt's argument, or nil.
func (p *prompt) completer(argument string) Completer {
	i := slices.IndexFunc(p.fields, func(f field) bool { return f.name == argument })
	if i < 0 {
		return nil
	}
	if p.fields[i].enum() == nil {
		return p.complete
	}
	return func(_ context.Context, _, typed string) ([]string, int, error) {
		return slices.DeleteFunc(p.fields[i].enum(), func(value string) bool { return !strings.HasPrefix(value, typed) }), 0, nil
	}
}

func (s *Server) completer(ref protocol.Reference, argument string) (Completer, error) {
	switch ref.Type {
	case protocol.RefPrompt:
		p, err := s.prompt(ref.Name)
		if err != nil {
			return nil, err
		}
		return p.completer(argument), nil
	case protocol.RefResource:
		if t := s.templates.get(ref.URI); t != nil {
			return t.Complete, nil
		}
		if s.resources.get(ref.URI) != nil {
			return nil, nil
		}
		return nil, invalidParams("Unknown resource template: %.100s", ref.URI)
	}
	return nil, invalidParams("ref.type must be %s or %s", protocol.RefPrompt, protocol.RefResource)
}

func (c *call) complete(ctx context.Context) (any, error) {
	ref, argument := c.params.Ref, c.params.Argument
	if ref == nil || argument == nil {
		return nil, invalidParams("ref and argument are required")
	}
	var values []string
	var total int
	completer, err := c.server.completer(*ref, argument.Name)
	if completer != nil {
		values, total, err = completer(ctx, argument.Name, argument.Value)
	}
	var result protocol.CompleteResult
	sent := &result.Completion
	sent.Values = append([]string{}, values[:min(len(values), maxCompletions)]...)
	sent.Total = max(total, len(values))
	sent.HasMore = sent.Total > len(sent.Values)
	return result, err
}
