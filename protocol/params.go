package protocol

import (
	"encoding/json"
	"errors"
	"reflect"

	"github.com/sourcegraph/jsonrpc2"
)

// Params holds the params of any request that a client sends. Each method has
// only a few, and a name means the same in all, so one type serves.
type Params struct {
	Meta RequestMeta `json:"_meta,omitzero"`

	// initialize
	ProtocolVersion Revision            `json:"protocolVersion,omitempty"`
	Capabilities    *ClientCapabilities `json:"capabilities,omitempty"`
	ClientInfo      *Implementation     `json:"clientInfo,omitempty"`

	Cursor    string          `json:"cursor,omitempty"`    // the lists
	Name      string          `json:"name,omitempty"`      // tools/call, prompts/get
	Arguments json.RawMessage `json:"arguments,omitempty"` // the same
	URI       string          `json:"uri,omitempty"`       // resources/read, subscribe, unsubscribe
	Level     Level           `json:"level,omitempty"`     // logging/setLevel
	Filter    *Filter         `json:"notifications,omitempty"`
	RequestID json.RawMessage `json:"requestId,omitempty"` // notifications/cancelled

	// completion/complete
	Ref      *Reference          `json:"ref,omitempty"`
	Argument *CompletionArgument `json:"argument,omitempty"`

	// A request sent again after an [InputRequiredResult].
	InputResponses map[string]json.RawMessage `json:"inputResponses,omitempty"`
	RequestState   string                     `json:"requestState,omitempty"`
}

// RequestMeta is a request's _meta. All but the progress token stands in for
// the handshake when [Stateless].
type RequestMeta struct {
	ProgressToken   json.RawMessage     `json:"progressToken,omitempty"`
	ProtocolVersion *string             `json:"io.modelcontextprotocol/protocolVersion,omitempty"`
	Capabilities    *ClientCapabilities `json:"io.modelcontextprotocol/clientCapabilities,omitempty"`
	ClientInfo      *Implementation     `json:"io.modelcontextprotocol/clientInfo,omitempty"`
	LogLevel        Level               `json:"io.modelcontextprotocol/logLevel,omitempty"`
}

// ParseParams reads a request's params. With an error, which names the member
// of the wrong type, it still returns the members that it could read.
func ParseParams(req *jsonrpc2.Request) (*Params, *jsonrpc2.Error) {
	p := new(Params)
	if req.Params == nil || isNull(*req.Params) {
		return p, nil
	}
	err := json.Unmarshal(*req.Params, p)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return p, Errorf(CodeInvalidParams, "%s must be %s", wrong.Field, describe(wrong.Type))
	}
	if err != nil {
		return p, Errorf(CodeInvalidParams, "params must be an object")
	}
	if isNull(p.Arguments) {
		p.Arguments = nil
	} else if p.Arguments[0] != '{' {
		return p, Errorf(CodeInvalidParams, "arguments must be an object")
	}
	return p, nil
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "an array"
	}
	return "an object"
}

// Stateless reports whether a request with these params puts itself under the
// rules of the [Stateless] revision.
func (p *Params) Stateless(method string) bool {
	return p.Meta.ProtocolVersion != nil || p.Meta.Capabilities != nil || method == MethodDiscover
}

// Check returns the error for a [Stateless] request with this _meta, or nil.
func (m *RequestMeta) Check() *jsonrpc2.Error {
	switch {
	case m.ProtocolVersion == nil:
		return Errorf(CodeInvalidParams, "_meta needs io.modelcontextprotocol/protocolVersion")
	case Revision(*m.ProtocolVersion) != Rev20260728:
		return UnsupportedRevision(*m.ProtocolVersion)
	case m.Capabilities == nil:
		return Errorf(CodeInvalidParams, "_meta needs io.modelcontextprotocol/clientCapabilities")
	case m.LogLevel != "":
		return m.LogLevel.Check()
	}
	return nil
}
