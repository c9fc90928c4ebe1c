package streamhttp

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"

	"notesmcp/protocol"
)

const (
	headerSession  = "Mcp-Session-Id"
	headerRevision = "Mcp-Protocol-Version"
	headerMethod   = "Mcp-Method"
	headerName     = "Mcp-Name"
	headerParam    = "Mcp-Param-"
)

func checkRevision(r *http.Request) *refusal {
	if named := r.Header.Get(headerRevision); named != "" && !protocol.Revision(named).Known() {
		return badRequest(protocol.UnsupportedRevision(named))
	}
	return nil
}

// checkStateless checks that a request says all that stands in for the
// handshake, in its body and again in its headers.
func (c call) checkStateless(h http.Header) *refusal {
	if version := c.params.Meta.ProtocolVersion; version != nil {
		if refused := compare(h, headerRevision, *version, true); refused != nil {
			return refused
		}
	}
	if err := c.params.Meta.Check(); err != nil {
		return badRequest(err)
	}
	return c.checkHeaders(h, true)
}

// checkHeaders compares the body with the headers that mirror it. A proxy that
// routes or authorizes by the one must not be deceived about the other, so even
// a revision that needs no such headers may not send false ones.
func (c call) checkHeaders(h http.Header, required bool) *refusal {
	if refused := compare(h, headerMethod, c.Method, required); refused != nil {
		return refused
	}
	switch c.Method {
	case protocol.MethodReadResource:
		return compare(h, headerName, c.params.URI, required && c.params.URI != "")
	case protocol.MethodCallTool, protocol.MethodGetPrompt:
		if refused := compare(h, headerName, c.params.Name, required && c.params.Name != ""); refused != nil {
			return refused
		}
	}
	if c.tool == nil || !bytes.Contains(c.tool.InputSchema, []byte(`"x-mcp-header"`)) {
		return nil
	}
	// The schema has been compiled and the arguments decoded: both are JSON.
	var schema, arguments any
	_ = json.Unmarshal(c.tool.InputSchema, &schema)
	_ = json.Unmarshal(c.params.Arguments, &arguments)
	return compareParams(h, schema, arguments, required)
}

// compareParams checks each argument whose schema names a header for it.
func compareParams(h http.Header, schema, value any, required bool) *refusal {
	keywords, _ := schema.(map[string]any)
	if name, ok := keywords["x-mcp-header"].(string); ok {
		return compare(h, headerParam+name, value, required && value != nil)
	}
	properties, _ := keywords["properties"].(map[string]any)
	members, _ := value.(map[string]any)
	for name, property := range properties {
		if refused := compareParams(h, property, members[name], required); refused != nil {
			return refused
		}
	}
	return nil
}

// compare checks that a header holds the JSON value that the body has.
func compare(h http.Header, name string, body any, required bool) *refusal {
	mismatch := func(problem string) *refusal {
		return badRequest(protocol.Errorf(protocol.CodeHeaderMismatch, "Header mismatch: %s %s", name, problem))
	}
	values := h.Values(name)
	switch {
	case len(values) == 0 && required:
		return mismatch("is missing")
	case len(values) == 0:
		return nil
	case len(values) > 1:
		return mismatch("is sent more than once")
	}
	text, ok := values[0], true
	if name != headerMethod && name != headerRevision {
		text, ok = decodeHeader(text)
	}
	if !ok {
		return mismatch("must be plain ASCII, or =?base64?…?= around valid Base64")
	}
	if !spells(text, body) {
		return mismatch("differs from the body")
	}
	return nil
}

// decodeHeader undoes the encoding of a value that a header cannot hold as it is.
func decodeHeader(value string) (text string, ok bool) {
	rest, opens := strings.CutPrefix(value, "=?base64?")
	if encoded, closes := strings.CutSuffix(rest, "?="); opens && closes {
		decoded, err := base64.StdEncoding.Strict().DecodeString(encoded)
		return string(decoded), err == nil
	}
	return value, !strings.ContainsFunc(value, func(r rune) bool { return r > '~' || r < ' ' && r != '\t' })
}

// spells reports whether text stands for a JSON string, boolean or number.
func spells(text string, value any) bool {
	switch value := value.(type) {
	case string:
		return text == value
	case bool:
		return text == strconv.FormatBool(value)
	case float64:
		var number *float64
		return json.Unmarshal([]byte(text), &number) == nil && number != nil && *number == value
	}
	return false
}
