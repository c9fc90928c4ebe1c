package protocol

import (
	"bytes"
	"encoding/json"
	"unicode/utf8"

	"github.com/sourcegraph/jsonrpc2"
)

// Limits on what is read.
const (
	MaxMessage = 4 << 20  // bytes in a packet that a server reads
	MaxReply   = 64 << 20 // bytes in a packet that the [Client] reads
	MaxDepth   = 128      // arrays and objects inside each other
	MaxBatch   = 100      // messages in a batch
)

// Decode reads one line or one HTTP body. It cannot fail: what is not a valid
// message comes back as a [Fault], so the caller can answer it and read on.
// The packet does not refer to data.
func Decode(data []byte) Packet {
	// Some shells put a byte order mark before what they pipe.
	data = bytes.Trim(bytes.TrimPrefix(data, []byte("\ufeff")), whitespace)
	if !utf8.Valid(data) {
		// encoding/json would silently put U+FFFD in place of the bad bytes.
		return Single(fault(nil, CodeParseError, "Parse error: the message is not UTF-8"))
	}
	if tooDeep(data) {
		var id *jsonrpc2.ID
		if json.Valid(data) && data[0] == '{' {
			id = readableID(splitEnvelope(data).id)
		}
		return Single(invalid(id, "JSON is nested more than %d deep", MaxDepth))
	}
	if !json.Valid(data) {
		return Single(fault(nil, CodeParseError, "Parse error: %v", json.Unmarshal(data, new(any))))
	}
	data = bytes.Clone(data)
	if data[0] != '[' {
		return Single(decodeMessage(data))
	}
	batch := Packet{Batch: true}
	for item := range parts(data) {
		if len(batch.Messages) == MaxBatch {
			return Single(invalid(nil, "the batch is over the limit of %d messages", MaxBatch))
		}
		batch.Messages = append(batch.Messages, decodeMessage(item))
	}
	if len(batch.Messages) == 0 {
		return Single(invalid(nil, "the batch is empty"))
	}
	return batch
}

// TooLarge returns what stands for a packet of more than limit bytes.
func TooLarge(limit int) Packet {
	m := invalid(nil, "the message is over the limit of %d MiB", limit>>20)
	m.Fault.tooLarge = true
	return Single(m)
}

// An envelope is the members of a message, each nil if absent.
type envelope struct{ version, id, method, params, result, failure json.RawMessage }

// splitEnvelope reads a valid JSON object. Unmarshal would scan it twice more,
// and take "ID" or "Method" for the real names.
func splitEnvelope(object []byte) (e envelope) {
	for name, value := range members(object) {
		switch name {
		case "jsonrpc":
			e.version = value
		case "id":
			e.id = value
		case "method":
			e.method = value
		case "params":
			e.params = value
		case "result":
			e.result = value
		case "error":
			e.failure = value
		}
	}
	return e
}

func decodeMessage(data []byte) Message {
	if data[0] != '{' {
		return invalid(nil, "a message must be a JSON object")
	}
	e := splitEnvelope(data)
	id := readableID(e.id)
	if e.method == nil && (e.result != nil || e.failure != nil) {
		return decodeResponse(id, e.result, e.failure)
	}

	version, _ := parseString(e.version)
	method, hasMethod := parseString(e.method)
	params := e.params
	if isNull(params) {
		params = nil
	}
	switch {
	case version != "2.0":
		return invalid(id, `"jsonrpc" must be "2.0"`)
	case !hasMethod:
		return invalid(id, `"method" must be a string`)
	case params != nil && params[0] != '{' && params[0] != '[':
		return invalid(id, `"params" must be an object`)
	case e.id == nil:
		return NewNotification(method, params)
	case id == nil:
		return invalid(nil, `"id" must be a string or an integer`)
	}
	return NewRequest(*id, method, params)
}

// decodeResponse never gives a fault: a response must not be answered, or two
// peers could trade errors for ever.
func decodeResponse(id *jsonrpc2.ID, result, failure json.RawMessage) Message {
	if id == nil {
		id = &jsonrpc2.ID{Str: nullID}
	}
	if result != nil && isNull(failure) {
		return NewResult(*id, result)
	}
	var err *jsonrpc2.Error
	if json.Unmarshal(failure, &err) != nil || err == nil {
		err = Errorf(CodeInternalError, "the peer sent a malformed error: %.200s", failure)
	}
	return NewError(*id, err)
}

func fault(id *jsonrpc2.ID, code int64, format string, args ...any) Message {
	return Message{Fault: &Fault{ID: id, Error: Errorf(code, format, args...)}}
}

func invalid(id *jsonrpc2.ID, format string, args ...any) Message {
	return fault(id, CodeInvalidRequest, "Invalid request: "+format, args...)
}

func readableID(raw json.RawMessage) *jsonrpc2.ID {
	if id, ok := ParseID(raw); ok {
		return &id
	}
	return nil
}
