package protocol

import (
	"context"
	"encoding/json"
	"reflect"

	"github.com/sourcegraph/jsonrpc2"
)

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
