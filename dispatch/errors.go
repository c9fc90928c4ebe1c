package dispatch

import (
	"errors"
	"fmt"

	"github.com/sourcegraph/jsonrpc2"

	"notesmcp/protocol"
)

// ErrNotFound is what a resource's handler returns, wrapped or not, for a URI
// that names nothing that the caller may see.
var ErrNotFound = errors.New("resource not found")

// Fail marks err as an expected failure, whose text is meant for the caller.
// From a tool it becomes a result with isError, which the model reads; from any
// other handler, error -32602. Fail(nil) is nil.
func Fail(err error) error {
	if err == nil {
		return nil
	}
	return failure{err}
}

// Failf is Fail(fmt.Errorf(format, args...)).
func Failf(format string, args ...any) error { return Fail(fmt.Errorf(format, args...)) }

type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

func invalidParams(format string, args ...any) error {
	return protocol.Errorf(protocol.CodeInvalidParams, format, args...)
}

func badCursor() error {
	return invalidParams("Invalid cursor: send a nextCursor as it came, or none to start over")
}

// explain turns a handler's error into what the client gets: a result or a
// protocol error.
func (c *call) explain(err error) (any, *jsonrpc2.Error) {
	if errors.Is(err, ErrNotFound) && c.request.Method == protocol.MethodReadResource {
		return nil, protocol.ResourceNotFound(c.revision, c.params.URI)
	}
	if expected, ok := errors.AsType[failure](err); ok {
		if c.request.Method == protocol.MethodCallTool {
			return protocol.CallToolResult{Content: []protocol.Content{protocol.Text(expected.Error())}, IsError: true}, nil
		}
		return nil, protocol.Errorf(protocol.CodeInvalidParams, "%v", expected)
	}
	if coded, ok := errors.AsType[*jsonrpc2.Error](err); ok {
		return nil, coded
	}
	c.server.logError("request failed", "method", c.request.Method, "name", c.params.Name, "error", err)
	return nil, protocol.Errorf(protocol.CodeInternalError, "Internal error")
}
