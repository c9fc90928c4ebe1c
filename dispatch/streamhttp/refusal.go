package streamhttp

import (
	"net/http"

	"github.com/sourcegraph/jsonrpc2"

	"notesmcp/protocol"
)

// A refusal is the answer to a request that never reaches the dispatcher: an
// HTTP status for proxies, and a JSON-RPC error that says what to do.
type refusal struct {
	status        int
	err           *jsonrpc2.Error
	header, value string
}

func refuse(status int, format string, args ...any) *refusal {
	return &refusal{status: status, err: protocol.Errorf(protocol.CodeInvalidRequest, http.StatusText(status)+": "+format, args...)}
}

func badRequest(err *jsonrpc2.Error) *refusal {
	return &refusal{status: http.StatusBadRequest, err: err}
}

// with adds a header to the reply.
func (r *refusal) with(header, value string) *refusal {
	r.header, r.value = header, value
	return r
}

func (x *exchange) refuse(r *refusal) {
	if r.header != "" {
		x.w.Header().Set(r.header, r.value)
	}
	fault := protocol.Fault{ID: x.id, Error: r.err}
	x.sendJSON(r.status, protocol.Single(fault.Reply(x.revision())))
}
