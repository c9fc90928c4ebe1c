package dispatch

import (
	"context"

	"notesmcp/protocol"
)

// A method is one row of the method table.
type method struct {
	serve     func(*call, context.Context) (any, error)
	offered   func(*Server) bool // nil if every server has it
	turn      turn
	cacheable bool // its result carries ttlMs and cacheScope when stateless
}

// methods is every request that a server answers. Which of them a revision has
// is for [protocol.Revision.HasMethod] to say.
var methods = map[string]method{
	protocol.MethodInitialize: {(*call).initialize, nil, atOnce, false},
	protocol.MethodDiscover:   {(*call).discover, nil, atOnce, true},
	protocol.MethodPing:       {(*call).ping, nil, atOnce, false},
	protocol.MethodSetLevel:   {(*call).setLevel, nil, atOnce, false},
	protocol.MethodListen:     {(*call).listen, nil, shared, false},

	protocol.MethodListTools: {(*call).listTools, (*Server).hasTools, atOnce, true},
	protocol.MethodCallTool:  {(*call).callTool, (*Server).hasTools, shared, false}, // alone, if the tool writes

	protocol.MethodListResources: {(*call).listResources, (*Server).hasResources, shared, true},
	protocol.MethodListTemplates: {(*call).listTemplates, (*Server).hasResources, atOnce, true},
	protocol.MethodReadResource:  {(*call).readResource, (*Server).hasResources, shared, true},
	protocol.MethodSubscribe:     {(*call).subscribe, (*Server).hasResources, alone, false},
	protocol.MethodUnsubscribe:   {(*call).unsubscribe, (*Server).hasResources, alone, false},

	protocol.MethodListPrompts: {(*call).listPrompts, (*Server).hasPrompts, atOnce, true},
	protocol.MethodGetPrompt:   {(*call).getPrompt, (*Server).hasPrompts, shared, false},
	protocol.MethodComplete:    {(*call).complete, (*Server).hasCompletions, shared, false},
}

// empty is the result of a method that has nothing to say.
type empty struct{}

func (c *call) initialize(context.Context) (any, error) {
	if c.params.ProtocolVersion == "" {
		return nil, invalidParams("protocolVersion is required")
	}
	r := c.params.ProtocolVersion.Negotiate()
	c.session.begin(r, c.params.Capabilities)
	return protocol.InitializeResult{
		ProtocolVersion: r,
		Capabilities:    c.server.capabilities().For(r),
		ServerInfo:      c.server.info().For(r),
		Instructions:    c.server.Instructions,
	}, nil
}

func (c *call) discover(context.Context) (any, error) {
	return protocol.DiscoverResult{
		SupportedVersions: protocol.Revisions(),
		Capabilities:      c.server.capabilities(),
		Instructions:      c.server.Instructions,
	}, nil
}

func (c *call) ping(context.Context) (any, error) { return empty{}, nil }

func (c *call) setLevel(context.Context) (any, error) {
	if err := c.params.Level.Check(); err != nil {
		return nil, err
	}
	c.session.mu.Lock()
	defer c.session.mu.Unlock()
	c.session.terms.level = c.params.Level
	return empty{}, nil
}
