package protocol

import (
	"bytes"
	"encoding/json"
	"errors"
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
	data = bytes.Trim(bytes.TrimPrefix(data, []byte("\ufeff")), " \t\r\n")
	if !utf8.Valid(data) {
		// encoding/json would silently put U+FFFD in place of the bad bytes.
		return Single(fault(nil, CodeParseError, "Parse error: the message is not UTF-8"))
	}
	if TooDeep(data) {
		var head struct{ ID json.RawMessage }
		_ = json.Unmarshal(data, &head) // the id is a courtesy
		return Single(invalid(readableID(head.ID), "JSON is nested more than %d deep", MaxDepth))
	}
	if !bytes.HasPrefix(data, []byte("[")) {
		return Single(decodeMessage(data))
	}
	var items [MaxBatch + 1]json.RawMessage // an array, so that the rest is dropped unread
	if err := json.Unmarshal(data, &items); err != nil {
		return Single(fault(nil, CodeParseError, "Parse error: %v", err))
	}
	if items[0] == nil || items[MaxBatch] != nil {
		return Single(invalid(nil, "a batch must hold 1 to %d messages", MaxBatch))
	}
	batch := Packet{Batch: true}
	for i := 0; items[i] != nil; i++ {
		batch.Messages = append(batch.Messages, decodeMessage(items[i]))
	}
	return batch
}

// TooLarge returns what stands for a packet of more than limit bytes.
func TooLarge(limit int) Packet {
	m := invalid(nil, "the message is over the limit of %d MiB", limit>>20)
	m.Fault.tooLarge = true
	return Single(m)
}

func decodeMessage(data []byte) Message {
	// A map, because a struct would take "ID" or "Method" for its fields too.
	var members map[string]json.RawMessage
	err := json.Unmarshal(data, &members)
	if _, bad := errors.AsType[*json.SyntaxError](err); bad {
		return fault(nil, CodeParseError, "Parse error: %v", err)
	}
	if members == nil {
		return invalid(nil, "a message must be a JSON object")
	}
	id := readableID(members["id"])
	if members["method"] == nil && (members["result"] != nil || members["error"] != nil) {
		return decodeResponse(id, members["result"], members["error"])
	}

	version, _ := parseString(members["jsonrpc"])
	method, hasMethod := parseString(members["method"])
	params := members["params"]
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
	case members["id"] == nil:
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

// isNull reports whether a member is null or absent.
func isNull(raw json.RawMessage) bool { return len(raw) == 0 || string(raw) == "null" }

// parseString reads a string from valid JSON.
func parseString(raw json.RawMessage) (string, bool) {
	if len(raw) < 2 || raw[0] != '"' {
		return "", false
	}
	if bytes.IndexByte(raw, '\\') < 0 {
		return string(raw[1 : len(raw)-1]), true
	}
	var s string
	err := json.Unmarshal(raw, &s)
	return s, err == nil
}

// TooDeep reports whether the brackets of JSON nest past [MaxDepth].
func TooDeep(data []byte) bool {
	if bytes.Count(data, []byte("{"))+bytes.Count(data, []byte("[")) <= MaxDepth {
		return false
	}
	depth, inString := 0, false
	for i := 0; i < len(data) && depth <= MaxDepth; i++ {
		switch c := data[i]; {
		case c == '"':
			inString = !inString
		case inString && c == '\\':
			i++
		case inString:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
	}
	return depth > MaxDepth
}
