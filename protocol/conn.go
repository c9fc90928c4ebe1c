package protocol

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"log"
	"sync"
	"sync/atomic"
	"time"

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

// cancelGrace is how long a cancelled call waits for its messages to be written.
const cancelGrace = 250 * time.Millisecond

// Call sends a request and waits for its result. An error response is returned
// as a *jsonrpc2.Error. If ctx ends first, the other end is told to stop.
func (c *Conn) Call(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	id := jsonrpc2.ID{Num: c.lastID.Add(1)}
	var result json.RawMessage
	// A write cannot be cancelled, and the other end may have stopped reading.
	done := make(chan error, 1)
	go func() {
		err := c.rpc.Call(ctx, method, nil, &result, jsonrpc2.PickID(id), jsonrpc2.ExtraField(rawParams, params))
		if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
			if method != MethodInitialize { // the one request that must not be cancelled
				_ = c.Notify(MethodCancelled, mustMarshal(Params{RequestID: AppendID(nil, id)}))
			}
		}
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return result, err
	case <-time.After(cancelGrace):
		return nil, context.Cause(ctx)
	}
}

// Writing reports whether a packet is being written. If that lasts after Close,
// the stream is one whose writes cannot be interrupted, such as standard output.
func (c *Conn) Writing() bool {
	idle := c.stream.writing.TryLock()
	if idle {
		c.stream.writing.Unlock()
	}
	return !idle
}

// Close closes the connection, and fails the calls that wait on it. It returns
// what closing the stream did, even if the end of input has closed it already.
func (c *Conn) Close() error {
	_ = c.rpc.Close()
	return c.stream.Close()
}
