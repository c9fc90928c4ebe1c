package dispatch

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime/debug"
	"sync"

	"github.com/sourcegraph/jsonrpc2"

	"notesmcp/protocol"
)

// A call is one request on its way through the server.
type call struct {
	server  *Server
	session *Session
	peer    Peer
	request *jsonrpc2.Request
	params  *protocol.Params
	method  method
	terms

	place  *place // nil if it is served at once
	cancel context.CancelFunc

	mu       sync.Mutex // a handler may use its context from several goroutines
	answered bool
	progress *float64 // the last that was sent
	asking   asking
}

// respond serves the call and returns its response, or none if it was cancelled.
func (c *call) respond(ctx context.Context) protocol.Message {
	raw, err := c.serve(context.WithValue(ctx, callKey{}, c))
	c.mu.Lock()
	c.answered = true
	c.mu.Unlock()
	if ctx.Err() != nil {
		return protocol.Message{}
	}
	if err != nil {
		result, coded := c.explain(err)
		if coded != nil {
			return protocol.NewError(c.request.ID, coded)
		}
		raw, _ = c.encode(result) // it is only text
	}
	return protocol.NewResult(c.request.ID, raw)
}

func (c *call) serve(ctx context.Context) (raw json.RawMessage, err error) {
	defer recoverInto(&err)
	result, err := c.runWithAnswers(ctx)
	if err != nil {
		return nil, err
	}
	return c.encode(result)
}

// run waits for the call's turn, and runs its method once.
func (c *call) run(ctx context.Context) (any, error) {
	if c.place != nil {
		if err := c.place.wait(ctx); err != nil {
			return nil, err
		}
	}
	return c.method.serve(c, ctx)
}

func recoverInto(err *error) {
	if p := recover(); p != nil {
		*err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
	}
}

func (c *call) encode(result any) (json.RawMessage, error) {
	raw, err := protocol.Marshal(result)
	if err != nil || !c.revision.Has(protocol.Stateless) {
		return raw, err
	}
	stamp := protocol.Stamp{ResultType: protocol.ResultComplete, Meta: protocol.Meta{ServerInfo: new(c.server.info())}}
	if _, asks := result.(protocol.InputRequiredResult); asks {
		stamp.ResultType = protocol.ResultInputRequired
	} else if c.method.cacheable {
		// Anything may change at any time, and may depend on who asks.
		stamp.TTLMs, stamp.CacheScope = new(0), "private"
	}
	if c.request.Method == protocol.MethodListen {
		stamp.Meta.SubscriptionID = protocol.AppendID(nil, c.request.ID)
	}
	return stamp.Onto(raw), nil
}

// notify sends a notification about the call, unless the call is over. The
// caller holds c.mu, which keeps the response from overtaking it.
func (c *call) notify(ctx context.Context, method string, params any) {
	if !c.answered && ctx.Err() == nil {
		c.server.notify(c.peer, method, params)
	}
}

func (s *Server) notify(peer Peer, method string, params any) {
	raw, err := protocol.Marshal(params)
	if err != nil {
		s.logError("notification dropped", "method", method, "error", err)
		return
	}
	_ = peer.Notify(method, raw) // a transport notices by itself that its client is gone
}
