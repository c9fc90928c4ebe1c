package streamhttp

import (
	"context"
	"net/http"
	"slices"

	"github.com/sourcegraph/jsonrpc2"

	"notesmcp/protocol"
)

// A call is a request or notification, with what the transport must see of it.
type call struct {
	*jsonrpc2.Request
	params *protocol.Params
	tool   *protocol.Tool // that it calls, if any
}

func (c call) stateless() bool { return c.params.Stateless(c.Method) }

func (c call) writes() bool {
	return c.tool != nil && (c.tool.Annotations == nil || !c.tool.Annotations.ReadOnlyHint)
}

func (h *Handler) calls(packet protocol.Packet) []call {
	var calls []call
	for _, m := range packet.Messages {
		if m.Request == nil {
			continue
		}
		c := call{Request: m.Request}
		c.params, _ = protocol.ParseParams(m.Request) // the dispatcher reports bad params
		if c.Method == protocol.MethodCallTool {
			if tool, ok := h.server.Tool(c.params.Name); ok {
				c.tool = &tool
			}
		}
		calls = append(calls, c)
	}
	return calls
}

// post serves one message or batch by the rules of its revision.
func (h *Handler) post(ctx context.Context, x *exchange) *refusal {
	packet, refused := x.read()
	if refused != nil {
		return refused
	}
	calls := h.calls(packet)
	if slices.ContainsFunc(calls, call.writes) {
		if refused := h.options.Auth.checkWrite(x.caller); refused != nil {
			return refused
		}
	}
	if x.revision().Has(protocol.Stateless) || slices.ContainsFunc(calls, call.stateless) {
		return h.postStateless(ctx, x, packet, calls)
	}
	for _, c := range calls {
		if refused := c.checkHeaders(x.r.Header, false); refused != nil {
			return refused
		}
	}
	if x.id != nil && len(calls) == 1 && calls[0].Method == protocol.MethodInitialize {
		return h.initialize(ctx, x, packet)
	}
	return h.postInSession(ctx, x, packet)
}

func (h *Handler) postStateless(ctx context.Context, x *exchange, packet protocol.Packet, calls []call) *refusal {
	if packet.Batch || len(calls) == 0 {
		return refuse(http.StatusBadRequest, "on %s the body is one request or notification", protocol.Rev20260728)
	}
	c := calls[0]
	if !c.Notif {
		if refused := c.checkStateless(x.r.Header); refused != nil {
			return refused
		}
	}
	session := h.server.NewSession(protocol.Rev20260728)
	defer session.Close()
	if c.Method == protocol.MethodListen {
		defer h.whenOver(x.caller, session.Drain)()
	}
	// The request's context ends with its connection, which is how it is cancelled.
	x.reply(session.Handle(ctx, packet, x), true)
	return nil
}

// initialize starts a session, whatever older one the request may name.
func (h *Handler) initialize(ctx context.Context, x *exchange, packet protocol.Packet) *refusal {
	if refused := checkRevision(x.r); refused != nil {
		return refused
	}
	s := newSession(h.server.NewSession(x.revision()), x.caller.ID)
	reply := s.Handle(ctx, packet, x)
	switch {
	case len(reply.Messages) == 0 || errorOf(reply) != nil:
		s.Close()
	case h.sessions.add(s):
		x.w.Header().Set(headerSession, s.id)
	default:
		s.Close()
		return refuse(http.StatusServiceUnavailable, "over the limit of %d sessions in use", maxSessions).with("Retry-After", "5")
	}
	x.reply(reply, false)
	return nil
}

func (h *Handler) postInSession(ctx context.Context, x *exchange, packet protocol.Packet) *refusal {
	s, refused := h.join(x)
	if refused != nil {
		return refused
	}
	defer h.sessions.leave(s)
	for _, m := range packet.Messages {
		if m.Response != nil {
			s.answer(m.Response)
		}
	}
	// In these revisions a lost connection is not a cancellation. It only
	// fails a question, whose call could not be answered anyway.
	x.reply(s.Handle(context.WithoutCancel(ctx), packet, asker{x, s}), false)
	return nil
}
