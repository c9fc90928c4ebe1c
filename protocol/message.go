package protocol

import (
	"bytes"
	"encoding/json"
	"strconv"

	"github.com/sourcegraph/jsonrpc2"
)

// A Packet is what one line or one HTTP body holds: a message, or a batch.
type Packet struct {
	Messages []Message
	Batch    bool
}

// A Message has exactly one of its fields set.
type Message struct {
	Request  *jsonrpc2.Request // also a notification, if Notif is set
	Response *jsonrpc2.Response
	Fault    *Fault
}

// A Fault stands for input that is not a valid message.
type Fault struct {
	ID    *jsonrpc2.ID // nil if none could be read
	Error *jsonrpc2.Error

	tooLarge bool
}

// Reply returns the response that revision r gives to the fault.
func (f *Fault) Reply(r Revision) Message {
	if f.ID == nil {
		return NewError(r.UnknownID(), f.Error)
	}
	return NewError(*f.ID, f.Error)
}

// Single returns the packet that holds only m.
func Single(m Message) Packet { return Packet{Messages: []Message{m}} }

// NewRequest returns a request. Params may be nil.
func NewRequest(id jsonrpc2.ID, method string, params json.RawMessage) Message {
	return Message{Request: &jsonrpc2.Request{ID: id, Method: method, Params: &params}}
}

// NewNotification returns a notification. Params may be nil.
func NewNotification(method string, params json.RawMessage) Message {
	return Message{Request: &jsonrpc2.Request{Notif: true, Method: method, Params: &params}}
}

// NewResult returns a successful response.
func NewResult(id jsonrpc2.ID, result json.RawMessage) Message {
	return Message{Response: &jsonrpc2.Response{ID: id, Result: &result}}
}

// NewError returns an error response.
func NewError(id jsonrpc2.ID, err *jsonrpc2.Error) Message {
	return Message{Response: &jsonrpc2.Response{ID: id, Error: err}}
}

// A jsonrpc2.ID is a string or a uint64. Any other id is kept as its JSON text
// in Str, with IsString false: a negative or huge integer, or one of these.
const (
	nullID   = "null"
	absentID = "absent"
)

// UnknownID returns the id with which r answers a message whose own id could
// not be read.
func (r Revision) UnknownID() jsonrpc2.ID {
	if r.Has(NullID) {
		return jsonrpc2.ID{Str: nullID}
	}
	return jsonrpc2.ID{Str: absentID}
}

// ParseID reads an id from valid JSON. MCP allows a string or an integer.
func ParseID(raw json.RawMessage) (id jsonrpc2.ID, ok bool) {
	if s, ok := parseString(raw); ok {
		return jsonrpc2.ID{Str: s, IsString: true}, true
	}
	if n, err := strconv.ParseUint(string(raw), 10, 64); err == nil {
		return jsonrpc2.ID{Num: n}, true
	}
	if len(raw) > 0 && len(bytes.Trim(raw, "-0123456789")) == 0 {
		return jsonrpc2.ID{Str: string(raw)}, true
	}
	return id, false
}

// AppendID appends an id's JSON to buf.
func AppendID(buf []byte, id jsonrpc2.ID) []byte {
	switch {
	case id.IsString:
		return append(buf, mustMarshal(id.Str)...)
	case id.Str != "":
		return append(buf, id.Str...)
	}
	return strconv.AppendUint(buf, id.Num, 10)
}

// Append appends the packet's JSON to buf, with no line end. Params and results
// are copied without another look, so they must be on one line, as [Marshal]
// makes them. A [Fault] cannot be sent; send its Reply.
func (p Packet) Append(buf []byte) []byte {
	if p.Batch {
		buf = append(buf, '[')
	}
	for i, m := range p.Messages {
		if i > 0 {
			buf = append(buf, ',')
		}
		buf = m.append(buf)
	}
	if p.Batch {
		buf = append(buf, ']')
	}
	return buf
}

func (m Message) append(buf []byte) []byte {
	buf = append(buf, `{"jsonrpc":"2.0"`...)
	if req := m.Request; req != nil {
		if !req.Notif {
			buf = AppendID(append(buf, `,"id":`...), req.ID)
		}
		buf = append(append(buf, `,"method":`...), mustMarshal(req.Method)...)
		if req.Params != nil && len(*req.Params) > 0 {
			buf = append(append(buf, `,"params":`...), *req.Params...)
		}
		return append(buf, '}')
	}
	resp := m.Response
	if resp.ID != (jsonrpc2.ID{Str: absentID}) {
		buf = AppendID(append(buf, `,"id":`...), resp.ID)
	}
	if resp.Error == nil {
		return append(append(append(buf, `,"result":`...), *resp.Result...), '}')
	}
	failure, err := Marshal(resp.Error)
	if err != nil { // its data is not JSON
		failure = mustMarshal(Errorf(resp.Error.Code, "%s", resp.Error.Message))
	}
	return append(append(append(buf, `,"error":`...), failure...), '}')
}
