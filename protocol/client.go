package protocol

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/sourcegraph/jsonrpc2"
)

// MaxRounds is how often one request may come back for more input.
const MaxRounds = 16

// probeTimeout is how long [Connect] waits for server/discover. Some servers
// ignore what they do not know.
const probeTimeout = 3 * time.Second

// ClientOptions configures a [Client]. The zero value works.
type ClientOptions struct {
	Revision     Revision // empty for the newest that the server has
	Info         Implementation
	Capabilities ClientCapabilities
	Tap          Tap

	// Notified gets the server's notifications, in order. Nothing more is read
	// until it returns.
	Notified func(method string, params json.RawMessage)

	// Answer returns the result for what the server asks, on any revision.
	// Capabilities must say which methods it answers.
	Answer func(ctx context.Context, method string, params json.RawMessage) (any, error)
}

// A Client talks to one server, in any revision. It is safe for concurrent use.
type Client struct {
	// Server is what the server said of itself, and the revision in use.
	Server InitializeResult

	options ClientOptions
	conn    *Conn
	open    context.Context // ends with Close
	stop    context.CancelFunc

	mu      sync.Mutex
	waiting map[context.Context]context.CancelCauseFunc // the calls in flight
}

// Connect opens a session on rwc, which the client then owns. Ctx bounds only
// the opening.
func Connect(ctx context.Context, rwc io.ReadWriteCloser, o ClientOptions) (*Client, error) {
	o.Info.Name = cmp.Or(o.Info.Name, "notes-mcp-client")
	o.Info.Version = cmp.Or(o.Info.Version, "0")
	c := &Client{options: o, waiting: map[context.Context]context.CancelCauseFunc{}}
	c.open, c.stop = context.WithCancel(context.Background())
	c.conn = NewConn(rwc, ConnOptions{Limit: MaxReply, Tap: o.Tap, Receive: c.receive, End: func(error) {}})
	if err := c.begin(ctx); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *Client) begin(ctx context.Context) error {
	switch r := c.options.Revision; {
	case r == "":
		// The spec's probe: any failure means a server from before discovery.
		probe, cancel := context.WithTimeout(ctx, probeTimeout)
		defer cancel()
		if c.discover(probe) == nil {
			return nil
		}
		return c.initialize(ctx, r.Negotiate())
	case !r.Known():
		return fmt.Errorf("unknown revision %q: use one of %v", r, Revisions())
	case r.Has(Stateless):
		return c.discover(ctx)
	default:
		return c.initialize(ctx, r)
	}
}

func (c *Client) discover(ctx context.Context) error {
	var found struct {
		DiscoverResult
		Stamp
	}
	c.Server.ProtocolVersion = Rev20260728
	if err := c.Call(ctx, MethodDiscover, nil, &found); err != nil {
		return fmt.Errorf("%s: %w", MethodDiscover, err)
	}
	if !slices.Contains(found.SupportedVersions, Rev20260728) {
		return fmt.Errorf("the server speaks %q, not %s", found.SupportedVersions, Rev20260728)
	}
	c.Server.Capabilities, c.Server.Instructions = found.Capabilities, found.Instructions
	if info := found.Meta.ServerInfo; info != nil {
		c.Server.ServerInfo = *info
	}
	return nil
}

func (c *Client) initialize(ctx context.Context, r Revision) error {
	o := c.options
	params := Params{ProtocolVersion: r, Capabilities: new(o.Capabilities.For(r)), ClientInfo: new(o.Info.For(r))}
	c.Server.ProtocolVersion = ""
	if err := c.Call(ctx, MethodInitialize, params, &c.Server); err != nil {
		return fmt.Errorf("%s: %w", MethodInitialize, err)
	}
	if got := c.Server.ProtocolVersion; got != cmp.Or(o.Revision, got.Negotiate()) {
		return fmt.Errorf("the server offers revision %q, not %s", got, r)
	}
	return c.conn.Notify(MethodInitialized, nil)
}

// Call sends a request and decodes its result into result, unless that is nil.
// Params is nil or anything that encodes as an object, such as [Params]. An
// error response is returned as a *jsonrpc2.Error.
//
// When [Stateless], Call adds the _meta, and sends the request again with
// answers for as long as the server asks for input.
func (c *Client) Call(ctx context.Context, method string, params, result any) error {
	ctx, done := c.track(ctx)
	defer done()

	raw, err := Marshal(params)
	if err != nil {
		return err
	}
	if isNull(raw) {
		raw = nil
	}
	if c.Server.ProtocolVersion.Has(Stateless) {
		raw, err = c.callStateless(ctx, method, raw)
	} else {
		raw, err = c.conn.Call(ctx, method, raw)
	}
	if err != nil || result == nil {
		return err
	}
	return json.Unmarshal(raw, result)
}

// track returns a context that failCalls ends.
func (c *Client) track(ctx context.Context) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.waiting[ctx] = cancel
	return ctx, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.waiting, ctx)
		cancel(nil)
	}
}

// failCalls fails every call in flight. It is for when one of them will never
// be answered, and there is no telling which.
func (c *Client) failCalls(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, cancel := range c.waiting {
		cancel(err)
	}
}

func (c *Client) callStateless(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	members, err := c.withMeta(params)
	if err != nil {
		return nil, fmt.Errorf("params and their _meta must be objects: %w", err)
	}
	for range MaxRounds {
		raw, err := c.conn.Call(ctx, method, mustMarshal(members))
		if err != nil {
			return nil, err
		}
		var result struct {
			ResultType string `json:"resultType"`
			InputRequiredResult
		}
		if err := json.Unmarshal(raw, &result); err != nil || result.ResultType != ResultInputRequired {
			return raw, err
		}
		answers := map[string]json.RawMessage{}
		for _, key := range slices.Sorted(maps.Keys(result.InputRequests)) {
			if answers[key], err = c.answer(ctx, result.InputRequests[key]); err != nil {
				return nil, err
			}
		}
		members["inputResponses"] = mustMarshal(answers)
		delete(members, "requestState")
		if result.RequestState != "" {
			members["requestState"] = mustMarshal(result.RequestState)
		}
	}
	return nil, fmt.Errorf("the server still wants input after %d rounds", MaxRounds)
}

// withMeta splits params into its members, and adds to _meta what it lacks.
func (c *Client) withMeta(params json.RawMessage) (map[string]json.RawMessage, error) {
	var meta map[string]json.RawMessage
	members := map[string]json.RawMessage{}
	err := json.Unmarshal(mustMarshal(RequestMeta{
		ProtocolVersion: new(string(c.Server.ProtocolVersion)),
		Capabilities:    &c.options.Capabilities,
		ClientInfo:      &c.options.Info,
	}), &meta)
	if err == nil && params != nil {
		err = json.Unmarshal(params, &members)
	}
	if err == nil && !isNull(members["_meta"]) {
		err = json.Unmarshal(members["_meta"], &meta)
	}
	members["_meta"] = mustMarshal(meta)
	return members, err
}

func (c *Client) answer(ctx context.Context, q InputRequest) (json.RawMessage, error) {
	if q.Method == MethodPing {
		return json.RawMessage("{}"), nil
	}
	if c.options.Answer == nil {
		return nil, MethodNotFound(q.Method)
	}
	result, err := c.options.Answer(ctx, q.Method, q.Params)
	if err != nil {
		return nil, err
	}
	return Marshal(result)
}

func (c *Client) receive(conn *Conn, p Packet) {
	for _, m := range p.Messages {
		switch req := m.Request; {
		case m.Fault != nil:
			// Servers do print stray lines, which only the tap sees. But JSON
			// that was refused may be a response that a call is waiting for.
			if m.Fault.ID != nil || m.Fault.tooLarge {
				c.failCalls(errors.New("cannot read the server's message: " + m.Fault.Error.Message))
			}
		case req == nil:
			if m.Response.Error != nil && m.Response.ID == (jsonrpc2.ID{Str: nullID}) {
				c.failCalls(m.Response.Error)
			}
		case !req.Notif:
			go c.serve(conn, req)
		case c.options.Notified != nil:
			c.options.Notified(req.Method, *req.Params)
		}
	}
}

// serve answers a request of the server's.
func (c *Client) serve(conn *Conn, req *jsonrpc2.Request) {
	result, err := c.answer(c.open, InputRequest{req.Method, *req.Params})
	reply := NewResult(req.ID, result)
	if refusal, ok := errors.AsType[*jsonrpc2.Error](err); ok {
		reply = NewError(req.ID, refusal)
	} else if err != nil {
		reply = NewError(req.ID, Errorf(CodeInternalError, "%v", err))
	}
	_ = conn.Reply(Single(reply)) // if the connection is gone, the calls report it
}

// Close closes the stream, and fails the calls that still wait.
func (c *Client) Close() error {
	defer c.stop()
	return c.conn.Close()
}
