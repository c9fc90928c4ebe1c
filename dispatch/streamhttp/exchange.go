package streamhttp

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"notesmcp/protocol"
)

const (
	typeJSON   = "application/json"
	typeEvents = "text/event-stream"

	transferTimeout = 30 * time.Second // to read a body, or to write one message
	keepAlive       = 15 * time.Second // the longest silence on a stream
)

// An exchange is one HTTP request and its reply. As a [dispatch.Peer] it turns
// the reply into an event stream.
type exchange struct {
	w      http.ResponseWriter
	r      *http.Request
	tap    protocol.Tap
	caller Caller
	id     *jsonrpc2.ID // of the body's request, if it is one and has been read

	mu    sync.Mutex
	pulse *time.Timer // set once the reply is a stream
	err   error       // why nothing more can be written
}

// revision returns the one that the header names, or else the last one that
// had no such header.
func (x *exchange) revision() protocol.Revision {
	if named := protocol.Revision(x.r.Header.Get(headerRevision)); named.Known() {
		return named
	}
	return protocol.Rev20250326
}

// read decodes the body of a POST.
func (x *exchange) read() (none protocol.Packet, _ *refusal) {
	// A web page cannot send this type without asking first, as it can a form.
	if mediaType, _, _ := mime.ParseMediaType(x.r.Header.Get("Content-Type")); mediaType != typeJSON {
		return none, refuse(http.StatusUnsupportedMediaType, "Content-Type must be %s", typeJSON)
	}
	if !accepts(x.r, typeJSON) || !accepts(x.r, typeEvents) {
		return none, refuse(http.StatusNotAcceptable, "Accept must allow both %s and %s", typeJSON, typeEvents)
	}
	body, err := x.readBody()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return none, &refusal{status: http.StatusRequestEntityTooLarge, err: protocol.TooLarge(protocol.MaxMessage).Messages[0].Fault.Error}
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return none, refuse(http.StatusRequestTimeout, "the body did not arrive within %v", transferTimeout)
	}
	if err != nil {
		return none, refuse(http.StatusBadRequest, "the body was cut short")
	}
	x.trace(protocol.Received, body)
	packet := protocol.Decode(body)
	switch m := packet.Messages[0]; {
	case packet.Batch:
	case m.Fault != nil:
		x.id = m.Fault.ID
		return none, badRequest(m.Fault.Error)
	case m.Request != nil && !m.Request.Notif:
		x.id = &m.Request.ID
	}
	return packet, nil
}

func (x *exchange) readBody() ([]byte, error) {
	if x.r.ContentLength > protocol.MaxMessage {
		return nil, &http.MaxBytesError{Limit: protocol.MaxMessage}
	}
	// Deadlines are set here, not on the server, where they would cut streams
	// short. A ResponseWriter that has none does without.
	control := http.NewResponseController(x.w)
	_ = control.SetReadDeadline(time.Now().Add(transferTimeout))
	body, err := io.ReadAll(http.MaxBytesReader(x.w, x.r.Body, protocol.MaxMessage))
	if err == nil {
		_ = control.SetReadDeadline(time.Time{})
	}
	return body, err
}

// Notify sends a notification ahead of the response.
func (x *exchange) Notify(method string, params json.RawMessage) error {
	return x.send(protocol.Single(protocol.NewNotification(method, params)))
}

// Call fails: outside a session there is no way back for an answer.
func (x *exchange) Call(context.Context, string, json.RawMessage) (json.RawMessage, error) {
	return nil, errors.New("a request to the client needs a session")
}

// reply sends what the dispatcher made of the body.
func (x *exchange) reply(packet protocol.Packet, stateless bool) {
	x.mu.Lock()
	streaming := x.pulse != nil
	x.mu.Unlock()
	// If these writes fail, the client has gone and there is nobody to tell.
	switch empty := len(packet.Messages) == 0; {
	case empty && (streaming || x.id != nil):
		_ = x.write(nil) // a cancelled request: its stream ends with no response
	case empty:
		x.w.WriteHeader(http.StatusAccepted)
	case streaming:
		_ = x.send(packet)
	default:
		x.sendJSON(statusOf(errorOf(packet), stateless), packet)
	}
}

// errorOf returns the error of a reply that is one error response.
func errorOf(reply protocol.Packet) *jsonrpc2.Error {
	if reply.Batch {
		return nil
	}
	return reply.Messages[0].Response.Error
}

// statusOf gives the statuses that the specification asks for. Any other error
// is a message that arrived well, and clients look for it only under 200.
func statusOf(err *jsonrpc2.Error, stateless bool) int {
	switch {
	case err == nil:
	case err.Code == protocol.CodeInvalidRequest, stateless && err.Code == protocol.CodeMissingCapability:
		return http.StatusBadRequest
	case stateless && err.Code == protocol.CodeMethodNotFound:
		return http.StatusNotFound
	}
	return http.StatusOK
}

func (x *exchange) sendJSON(status int, packet protocol.Packet) {
	body := packet.Append(nil)
	x.trace(protocol.Sent, body)
	body = append(body, '\n')
	x.w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	x.writeHeader(status, typeJSON)
	_ = http.NewResponseController(x.w).SetWriteDeadline(time.Now().Add(transferTimeout))
	_, _ = x.w.Write(body)
}

func (x *exchange) writeHeader(status int, contentType string) {
	x.w.Header().Set("Content-Type", contentType)
	x.w.Header().Set("Cache-Control", "no-store")
	x.w.WriteHeader(status)
}

// send writes one event. A packet is one line, so it needs no escaping.
func (x *exchange) send(packet protocol.Packet) error {
	line := packet.Append(nil)
	x.trace(protocol.Sent, line)
	return x.write(slices.Concat([]byte("event: message\ndata: "), line, []byte("\n\n")))
}

// write adds to the event stream, which it starts if need be.
func (x *exchange) write(data []byte) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.err != nil {
		return x.err
	}
	if x.pulse == nil {
		x.w.Header().Set("X-Accel-Buffering", "no") // or nginx would hold events back
		x.writeHeader(http.StatusOK, typeEvents)
		// A comment keeps proxies from hanging up, and finds out a vanished client.
		x.pulse = time.AfterFunc(keepAlive, func() { _ = x.write([]byte(":\n\n")) })
	}
	x.pulse.Stop()
	control := http.NewResponseController(x.w)
	_ = control.SetWriteDeadline(time.Now().Add(transferTimeout))
	if _, x.err = x.w.Write(data); x.err == nil {
		x.err = control.Flush()
	}
	x.pulse.Reset(keepAlive)
	return x.err
}

// end stops writes that come after ServeHTTP has returned.
func (x *exchange) end() {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.err = io.ErrClosedPipe
	if x.pulse != nil {
		x.pulse.Stop()
	}
}

func (x *exchange) trace(direction protocol.Direction, message []byte) {
	if x.tap != nil {
		// A tap expects one line. In JSON a line break can only be white space.
		x.tap(direction, []byte(strings.NewReplacer("\r", " ", "\n", " ").Replace(string(message))))
	}
}
