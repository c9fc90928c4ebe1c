// Package webclient is the Streamable HTTP client of this module's tests. It
// builds correct requests, which a test may then spoil, and hands back each
// message as the text that was on the wire.
package webclient

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"

	"notesmcp/protocol"
	"notesmcp/testscripts"
)

// A Test is the part of testing.TB that a client needs.
type Test interface {
	Helper()
	Context() context.Context
	Fatalf(format string, args ...any)
}

// A Client talks to one endpoint, and ends its test if it cannot.
type Client struct {
	T            Test
	HTTP         *http.Client
	URL, Token   string
	Revision     protocol.Revision
	Capabilities string // the members of a JSON object
	Session      string
	ID           int // of the latest request
}

// Connect does the handshake, if the revision has one.
func (c *Client) Connect() *Client {
	c.T.Helper()
	if c.Revision.Has(protocol.Stateless) {
		return c
	}
	params := fmt.Sprintf(`{"protocolVersion":%q,"capabilities":{%s},"clientInfo":{"name":"test","version":"1"}}`, c.Revision, c.Capabilities)
	reply := c.Do(c.Request(protocol.MethodInitialize, params)).Status(http.StatusOK)
	reply.Expect(fmt.Sprintf(`{"result":{"protocolVersion":%q}}`, c.Revision))
	c.Session = reply.Header.Get("Mcp-Session-Id")
	c.Do(c.Raw(http.MethodPost, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)).Status(http.StatusAccepted)
	return c
}

// Raw returns an HTTP request with the headers that do not depend on its body.
func (c *Client) Raw(method, body string) *http.Request {
	c.T.Helper()
	req, err := http.NewRequestWithContext(c.T.Context(), method, c.URL, strings.NewReader(body))
	c.check(err)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	req.Header.Set("Mcp-Protocol-Version", string(c.Revision))
	if c.Token != "" {
		req.Header.Set("Authorization", "Bearer "+c.Token)
	}
	if c.Session != "" {
		req.Header.Set("Mcp-Session-Id", c.Session)
	}
	return req
}

// Request returns the POST of a JSON-RPC request, as the revision wants it.
func (c *Client) Request(method, params string) *http.Request {
	c.T.Helper()
	var members map[string]any
	c.check(json.Unmarshal([]byte(params), &members))
	stateless := c.Revision.Has(protocol.Stateless)
	if stateless {
		meta := map[string]any{
			"io.modelcontextprotocol/protocolVersion":    c.Revision,
			"io.modelcontextprotocol/clientCapabilities": json.RawMessage("{" + c.Capabilities + "}"),
		}
		given, _ := members["_meta"].(map[string]any)
		maps.Copy(meta, given)
		members["_meta"] = meta
	}
	c.ID++
	body, err := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": c.ID, "method": method, "params": members})
	c.check(err)
	req := c.Raw(http.MethodPost, string(body))
	if stateless {
		req.Header.Set("Mcp-Method", method)
		for _, key := range []string{"name", "uri"} {
			if name, ok := members[key].(string); ok {
				req.Header.Set("Mcp-Name", name)
			}
		}
	}
	return req
}

// ToolRequest returns the POST of a tools/call.
func (c *Client) ToolRequest(name, arguments string) *http.Request {
	c.T.Helper()
	return c.Request(protocol.MethodCallTool, fmt.Sprintf(`{"name":%q,"arguments":%s}`, name, arguments))
}

// Call sends a request, and returns its response.
func (c *Client) Call(method, params string) string {
	c.T.Helper()
	return c.Do(c.Request(method, params)).Expect(fmt.Sprintf(`{"id":%d}`, c.ID))
}

// Tool calls a tool that must succeed, and returns the response.
func (c *Client) Tool(name, arguments string) string {
	c.T.Helper()
	return c.Do(c.ToolRequest(name, arguments)).Expect(fmt.Sprintf(`{"id":%d,"result":{"content":["..."],"isError":"<absent>"}}`, c.ID))
}

// Listen opens the stream that tells of changes to the list of resources, and
// to those at the URIs.
func (c *Client) Listen(uris ...string) *Reply {
	c.T.Helper()
	if c.Revision.Has(protocol.Stateless) {
		params, err := json.Marshal(protocol.Params{Filter: &protocol.Filter{Resources: true, URIs: uris}})
		c.check(err)
		stream := c.Do(c.Request(protocol.MethodListen, string(params)))
		stream.Expect(`{"method":"notifications/subscriptions/acknowledged"}`)
		return stream
	}
	for _, uri := range uris {
		c.Do(c.Request(protocol.MethodSubscribe, fmt.Sprintf(`{"uri":%q}`, uri))).Expect(`{"result":{}}`)
	}
	return c.Do(c.Raw(http.MethodGet, "")).Status(http.StatusOK)
}

// Do sends a request. A JSON body is read at once; a stream stays open until
// it is read to its end or closed, or the test ends.
func (c *Client) Do(req *http.Request) *Reply {
	c.T.Helper()
	resp, err := c.HTTP.Do(req)
	c.check(err)
	if resp.Header.Get("Content-Type") == "text/event-stream" {
		return &Reply{resp, c.T, bufio.NewReader(resp.Body), "data: "}
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	c.check(err)
	return &Reply{resp, c.T, bufio.NewReaderSize(strings.NewReader(string(body)), 0), ""}
}

func (c *Client) check(err error) {
	c.T.Helper()
	if err != nil {
		c.T.Fatalf("%v", err)
	}
}

// A Reply is an HTTP response and the messages in it.
type Reply struct {
	*http.Response
	t      Test
	lines  *bufio.Reader
	prefix string // of the lines that are messages
}

// Status demands the status.
func (r *Reply) Status(want int) *Reply {
	r.t.Helper()
	if r.StatusCode != want {
		r.t.Fatalf("status %d, want %d", r.StatusCode, want)
	}
	return r
}

// Next returns the next message, or "" at the end.
func (r *Reply) Next() string {
	for {
		line, err := r.lines.ReadString('\n')
		if message, ok := strings.CutPrefix(line, r.prefix); ok || err != nil {
			return strings.TrimSpace(message)
		}
	}
}

// Expect returns the next message, which must have the shape.
func (r *Reply) Expect(shape string) string {
	r.t.Helper()
	message := r.Next()
	if err := testscripts.Match(shape, message); err != nil {
		r.t.Fatalf("status %d: %v\n got %.2000s\nwant %s", r.StatusCode, err, message, shape)
	}
	return message
}

// End demands that no more messages come.
func (r *Reply) End() {
	r.t.Helper()
	if message := r.Next(); message != "" {
		r.t.Fatalf("got %s, want the end of the reply", message)
	}
}
