package dispatch

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/sourcegraph/jsonrpc2"

	"notesmcp/protocol"
)

// A Peer is the way back to a client while one of its requests is served. On a
// byte stream it is the [protocol.Conn]; over HTTP, the request's own response.
type Peer interface {
	Notify(method string, params json.RawMessage) error
	Call(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error)
}

// A Session is what a server remembers of one client. Only transports need it.
// It is cheap, has no goroutine of its own, and is safe for concurrent use.
type Session struct {
	server   *Server
	line     line
	listener *listener       // of the revisions with a handshake
	open     context.Context // ends with Drain
	drain    context.CancelFunc
	busy     sync.WaitGroup // requests not yet answered

	mu     sync.Mutex
	terms  terms
	closed bool
	spoken protocol.Revision // of the handshake, else of the latest request
	calls  map[*call]bool
}

// terms are what a handshake settles for a session, or _meta for one request.
type terms struct {
	revision    protocol.Revision
	client      protocol.ClientCapabilities
	level       protocol.Level
	initialized bool // by a handshake
}

// NewSession returns a session in which revision r holds until a handshake
// settles another. If r is stateless, every request must be. The caller must
// Close the session.
func (s *Server) NewSession(r protocol.Revision) *Session {
	session := &Session{
		server:   s,
		listener: newListener(s, nil),
		terms:    terms{revision: r, level: protocol.LevelInfo},
		spoken:   r,
		calls:    map[*call]bool{},
	}
	session.line.moved.L = &session.line.mu
	session.open, session.drain = context.WithCancel(context.Background())
	return session
}

// Revision returns the revision of the handshake or, without one, of the latest
// request.
func (s *Session) Revision() protocol.Revision {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.spoken
}

func (s *Session) begin(r protocol.Revision, client *protocol.ClientCapabilities) {
	s.mu.Lock()
	s.terms.revision, s.spoken, s.terms.initialized = r, r, true
	if client != nil {
		s.terms.client = client.For(r)
	}
	s.mu.Unlock()
	s.listener.want(protocol.Filter{Tools: true, Prompts: true})
}

// Handle serves a packet and returns the reply, which has no messages if the
// packet had no requests, or they were cancelled. Handlers get a context made
// from ctx. Responses in the packet are ignored: they are for the peer that
// made the call.
func (s *Session) Handle(ctx context.Context, p protocol.Packet, peer Peer) protocol.Packet {
	run := func(serve func()) { serve() }
	if p.Batch {
		run = func(serve func()) { go serve() }
	}
	reply := make(chan protocol.Packet, 1)
	s.receive(ctx, p, peer, run, func(p protocol.Packet) { reply <- p })
	return <-reply
}

// receive gives the packet's requests their places in line, and leaves it to run
// on which goroutine each is served. Reply is called exactly once.
func (s *Session) receive(ctx context.Context, p protocol.Packet, peer Peer, run func(serve func()), reply func(protocol.Packet)) {
	if r := s.Revision(); p.Batch && !r.Has(protocol.Batches) {
		err := protocol.Errorf(protocol.CodeInvalidRequest, "Invalid request: revision %s has no batches", r)
		reply(protocol.Single(protocol.NewError(r.UnknownID(), err)))
		return
	}
	if len(p.Messages) == 0 {
		reply(p)
		return
	}
	responses := newResponses(p, reply)
	for i, m := range p.Messages {
		respond := func(response protocol.Message) { responses.set(i, response) }
		switch {
		case m.Fault != nil:
			respond(m.Fault.Reply(s.Revision()))
		case m.Request == nil:
			respond(protocol.Message{})
		case m.Request.Notif:
			s.notified(m.Request)
			respond(protocol.Message{})
		default:
			c := &call{server: s.server, session: s, peer: peer, request: m.Request}
			if err := s.admit(c, p.Batch); err != nil {
				respond(protocol.NewError(c.request.ID, err))
			} else if c.method.turn == atOnce {
				respond(c.respond(ctx))
			} else {
				s.enqueue(ctx, c, run, respond)
			}
		}
	}
}

// notified acts on a notification. Only a cancellation needs anything done.
func (s *Session) notified(req *jsonrpc2.Request) {
	if req.Method != protocol.MethodCancelled {
		return
	}
	params, _ := protocol.ParseParams(req)
	id, ok := protocol.ParseID(params.RequestID)
	s.mu.Lock()
	defer s.mu.Unlock()
	for c := range s.calls {
		if ok && c.request.ID == id {
			c.cancel()
		}
	}
}

// enqueue has a request served when its turn comes.
func (s *Session) enqueue(ctx context.Context, c *call, run func(func()), respond func(protocol.Message)) {
	ctx, c.cancel = context.WithCancel(ctx)
	if !s.track(c) {
		c.cancel()
		respond(protocol.NewError(c.request.ID, protocol.Errorf(protocol.CodeInternalError, "The session has ended")))
		return
	}
	c.place = s.line.join(c.method.turn)
	run(func() {
		// Sent before the place is left, so a client that stops reading stops
		// the line, and replies do not pile up.
		respond(c.respond(ctx))
		c.cancel()
		c.place.leave()
		s.untrack(c)
	})
}

// admit settles a request's params, terms and method.
func (s *Session) admit(c *call, batched bool) *jsonrpc2.Error {
	name := c.request.Method
	params, badParams := protocol.ParseParams(c.request)
	c.params = params

	s.mu.Lock()
	c.terms = s.terms
	if params.Stateless(name) {
		c.terms = terms{revision: protocol.Rev20260728}
	}
	if !s.terms.initialized && !batched {
		s.spoken = c.revision
	}
	s.mu.Unlock()

	stateless := c.revision.Has(protocol.Stateless)
	if batched && (stateless || name == protocol.MethodInitialize) {
		return protocol.Errorf(protocol.CodeInvalidRequest, "Invalid request: this request cannot be part of a batch")
	}
	if stateless && badParams == nil {
		if err := params.Meta.Check(); err != nil {
			return err
		}
		c.client, c.level = *params.Meta.Capabilities, params.Meta.LogLevel
	}
	m, ok := methods[name]
	if !ok || !c.revision.HasMethod(name) || m.offered != nil && !m.offered(s.server) {
		return protocol.MethodNotFound(name)
	}
	if name == protocol.MethodCallTool && s.server.tools.get(params.Name).writes() {
		m.turn = alone
	}
	c.method = m
	return badParams
}

func (s *Session) track(c *call) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		s.calls[c] = true
		s.busy.Add(1)
	}
	return !s.closed
}

func (s *Session) untrack(c *call) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.calls, c)
	s.busy.Done()
}

// Drain says that nothing more will come from the client. Subscriptions end
// with their final result and questions fail, while other requests run on.
func (s *Session) Drain() { s.drain() }

// Close cancels the session's requests. It does not wait for their handlers.
func (s *Session) Close() {
	s.mu.Lock()
	s.closed = true
	for c := range s.calls {
		c.cancel()
	}
	s.mu.Unlock()
	s.drain()
	s.listener.close()
}

// whileOpen returns a context that also ends when the session drains.
func (s *Session) whileOpen(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(s.open, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}
