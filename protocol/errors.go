package protocol

import (
	"fmt"

	"github.com/sourcegraph/jsonrpc2"
)

// Error codes: the five of JSON-RPC, then those that MCP adds.
const (
	CodeParseError     = jsonrpc2.CodeParseError     // -32700: not JSON
	CodeInvalidRequest = jsonrpc2.CodeInvalidRequest // -32600: JSON, but not a request
	CodeMethodNotFound = jsonrpc2.CodeMethodNotFound // -32601
	CodeInvalidParams  = jsonrpc2.CodeInvalidParams  // -32602
	CodeInternalError  = jsonrpc2.CodeInternalError  // -32603

	CodeResourceNotFound    = -32002 // only with [NotFoundCode]
	CodeHeaderMismatch      = -32020 // an HTTP header disagrees with the body
	CodeMissingCapability   = -32021
	CodeUnsupportedRevision = -32022
)

// Errorf returns an error with the code and a formatted message.
func Errorf(code int64, format string, args ...any) *jsonrpc2.Error {
	return &jsonrpc2.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// MethodNotFound is the error for a method that is not served.
func MethodNotFound(method string) *jsonrpc2.Error {
	return Errorf(CodeMethodNotFound, "Method not found: %.100s", method)
}

// ResourceNotFound is revision r's error for a URI that names no resource.
func ResourceNotFound(r Revision, uri string) *jsonrpc2.Error {
	err := Errorf(CodeInvalidParams, "Resource not found")
	if r.Has(NotFoundCode) {
		err.Code = CodeResourceNotFound
	}
	return withData(err, map[string]any{"uri": uri})
}

// MissingCapability is the error for a request that cannot be served without
// capabilities that the client did not declare.
func MissingCapability(required ClientCapabilities) *jsonrpc2.Error {
	err := Errorf(CodeMissingCapability, "Missing required client capability")
	return withData(err, map[string]any{"requiredCapabilities": required})
}

// UnsupportedRevision is the error for a request that names a revision in
// which it cannot be served.
func UnsupportedRevision(requested string) *jsonrpc2.Error {
	err, supported := Errorf(CodeUnsupportedRevision, "Unsupported protocol version"), Revisions()
	if Revision(requested).Known() {
		// Offering the same revision again would send the client in circles.
		err.Message += ": " + requested + " begins with initialize, and has no version in _meta"
		supported = []Revision{Rev20260728}
	}
	return withData(err, map[string]any{"supported": supported, "requested": requested})
}

func withData(err *jsonrpc2.Error, data map[string]any) *jsonrpc2.Error {
	err.Data = new(mustMarshal(data))
	return err
}
