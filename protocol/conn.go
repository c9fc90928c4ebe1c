package protocol

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"log"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/sourcegraph/jsonrpc2"
)

// A Conn is one end of a connection over a byte stream. A jsonrpc2.Conn runs
// it: that reads, pairs responses with calls, and closes.
type Conn struct {
	rpc    *jsonrpc2.Conn
	stream *stream
	lastID atomic.Uint64
}

// ConnOptions says what a [Conn] does with its input. Receive and End are
// called from the one goroutine that reads, which waits for them.
type ConnOptions struct {
	Limit int // bytes in a line
	Tap   Tap // may be nil

	// Receive gets, in order, every packet but the response to a call.
	Receive func(*Conn, Packet)

	// End gets the error that ended the input, which is io.EOF at best. The
	// connection can still send until End returns.
	End func(error)
}

// NewConn starts to read from rwc. When the connection closes, so does rwc.
func NewConn(rwc io.ReadWriteCloser, o ConnOptions) *Conn {
	c := new(Conn)
	c.stream = &stream{
		lines:   lines{in: bufio.NewReaderSize(rwc, keptBuffer), out: rwc, limit: o.Limit, tap: o.Tap},
		close:   sync.OnceValue(rwc.Close),
		receive: func(p Packet) { o.Receive(c, p) },
		end:     o.End,
		ready:   make(chan struct{}),
	}
	c.rpc = jsonrpc2.NewConn(context.Background(), c.stream, c.stream,
		jsonrpc2.OnRecv(c.stream.onRecv), jsonrpc2.OnSend(c.stream.onSend),
		jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))
	close(c.stream.ready)
	return c
}

// Reply sends the response to a packet: one message, a batch, or nothing.
func (c *Conn) Reply(p Packet) error {
	switch {
	case len(p.Messages) == 0:
		return nil
	case p.Batch:
		return c.stream.write(p)
	}
	return c.rpc.SendResponse(context.Background(), p.Messages[0].Response)
}

// Notify sends a notification. Params may be nil.
func (c *Conn) Notify(method string, params json.RawMessage) error {
	return c.stream.write(Single(NewNotification(method, params)))
}

// Call sends a request and waits for its result. An error response is returned
// as a *jsonrpc2.Error. If ctx ends first, the other end is told to stop.
func (c *Conn) Call(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	id := jsonrpc2.ID{Num: c.lastID.Add(1)}
	var result json.RawMessage
	err := c.rpc.Call(ctx, method, nil, &result, jsonrpc2.PickID(id), jsonrpc2.ExtraField(rawParams, params))
	if err == nil || ctx.Err() == nil {
		return result, err
	}
	if method != MethodInitialize { // the one request that must not be cancelled
		_ = c.Notify(MethodCancelled, mustMarshal(Params{RequestID: AppendID(nil, id)}))
	}
	return nil, context.Cause(ctx)
}

// Close closes the connection, and fails the calls that wait on it. It returns
// what closing the stream did, even if the end of input has closed it already.
func (c *Conn) Close() error {
	_ = c.rpc.Close()
	return c.stream.Close()
}

// rawParams is the field in which a call's params pass through jsonrpc2, which
// would otherwise encode them again, with escapes for HTML.
const rawParams = "rawParams"

// A stream is the jsonrpc2.ObjectStream of a Conn.
//
// The objects that jsonrpc2 hands to a stream are opaque, and their own JSON
// methods will not do. Decoding ends the connection at the first bad line and
// garbles some ids; encoding scans a result three more times. So the stream
// does both itself, and trades messages with jsonrpc2 through its OnRecv and
// OnSend hooks, which see each object's contents.
type stream struct {
	lines
	close   func() error
	receive func(Packet)
	end     func(error)
	ready   chan struct{} // closed once the Conn is whole

	incoming []Message     // decoded, and on their way to jsonrpc2
	standIn  reflect.Value // for every request: even this is slow to decode
	outgoing Message       // jsonrpc2 holds a lock from onSend to WriteObject
}

// ReadObject puts a stand-in into v, which onRecv then overwrites.
func (s *stream) ReadObject(v any) error {
	<-s.ready
	for len(s.incoming) == 0 {
		p, err := s.read()
		if err != nil {
			s.end(err)
			return err
		}
		s.route(p)
	}
	if resp := s.incoming[0].Response; resp != nil {
		return json.Unmarshal([]byte(`{"result":0,"id":`+resp.ID.String()+`}`), v)
	}
	object := reflect.ValueOf(v).Elem()
	if s.standIn.IsValid() {
		object.Set(s.standIn)
		return nil
	}
	s.standIn = object
	return json.Unmarshal([]byte(`{"method":""}`), v)
}

// route queues what jsonrpc2 can take. Batches and faults go around it.
func (s *stream) route(p Packet) {
	rest := Packet{Batch: p.Batch}
	for _, m := range p.Messages {
		// Our calls have plain numbers for ids.
		answers := m.Response != nil && m.Response.ID == jsonrpc2.ID{Num: m.Response.ID.Num}
		if answers || m.Request != nil && !p.Batch {
			s.incoming = append(s.incoming, m)
		} else {
			rest.Messages = append(rest.Messages, m)
		}
	}
	if len(rest.Messages) > 0 {
		s.receive(rest)
	}
}

func (s *stream) onRecv(req *jsonrpc2.Request, resp *jsonrpc2.Response) {
	if resp != nil {
		*resp = *s.incoming[0].Response
	} else {
		*req = *s.incoming[0].Request
	}
	s.incoming[0] = Message{}
	s.incoming = s.incoming[1:]
}

// Handle makes the stream a jsonrpc2.Handler too.
func (s *stream) Handle(_ context.Context, _ *jsonrpc2.Conn, req *jsonrpc2.Request) {
	s.receive(Single(Message{Request: new(*req)})) // req is the stand-in
}

func (s *stream) onSend(req *jsonrpc2.Request, resp *jsonrpc2.Response) {
	s.outgoing = Message{Response: resp}
	if req != nil {
		s.outgoing = NewRequest(req.ID, req.Method, req.ExtraFields[0].Value.(json.RawMessage))
	}
}

// WriteObject sends the message that onSend has just seen.
func (s *stream) WriteObject(any) error {
	m := s.outgoing
	s.outgoing = Message{}
	return s.write(Single(m))
}

func (s *stream) Close() error { return s.close() }
