package testscripts

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"notesmcp/protocol"
)

const clientInfo = `{"name":"mcp-conform","version":"1"}`

// A client speaks just enough MCP to spare scripts the ceremony.
type client struct {
	*process
	meta   *value // what each request adds to _meta, on a stateless revision
	lastID int
}

func startClient(cmd *exec.Cmd, timeout time.Duration) (*client, error) {
	p, err := startProcess(cmd, timeout)
	if err != nil {
		return nil, fmt.Errorf("cannot start the server: %w", err)
	}
	return &client{process: p}, nil
}

// dismiss ends the server, if there is one, without judging how it goes.
func (c *client) dismiss() {
	if c != nil {
		_ = c.stop(exitGrace)
	}
}

func stateless(revision string) bool { return protocol.Revision(revision).Has(protocol.Stateless) }

// handshake settles on a revision, and returns the result of initialize if
// that revision has one.
func (c *client) handshake(revision, capabilities string) (result *value, err error) {
	c.meta = nil
	if stateless(revision) {
		c.meta, err = parseValue(fmt.Sprintf(`{"io.modelcontextprotocol/protocolVersion":%s,`+
			`"io.modelcontextprotocol/clientCapabilities":%s,"io.modelcontextprotocol/clientInfo":%s}`,
			quote(revision), capabilities, clientInfo))
		return nil, err
	}
	err = c.send(fmt.Sprintf(`{"jsonrpc":"2.0","id":"hello","method":"initialize",`+
		`"params":{"protocolVersion":%s,"capabilities":%s,"clientInfo":%s}}`, quote(revision), capabilities, clientInfo))
	if err != nil {
		return nil, err
	}
	reply, err := c.await(isReplyTo(`"hello"`), c.timeout)
	if err != nil {
		return nil, err
	}
	if !reply.json.get("result", "protocolVersion").isText(revision) {
		return nil, fmt.Errorf("the server did not accept %s: %s", revision, display(reply.line))
	}
	return reply.json.get("result"), c.send(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
}

func isReplyTo(id string) func(message) bool {
	return func(m message) bool { return m.json.get("method") == nil && m.json.get("id").String() == id }
}

// call sends a request under the next id. Empty params are left out.
func (c *client) call(method, params string) error {
	object, err := parseObject(params)
	if err != nil {
		return err
	}
	if c.meta != nil {
		if object.get("_meta") == nil {
			object.set("_meta", &value{kind: "object"})
		}
		meta := object.get("_meta")
		for i, key := range c.meta.keys {
			if meta.is("object") && meta.get(key) == nil {
				meta.set(key, c.meta.items[i])
			}
		}
	}
	c.lastID++
	line := fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%s`, c.lastID, quote(method))
	if len(object.keys) > 0 {
		line += `,"params":` + object.String()
	}
	return c.send(line + "}")
}

// request is call, and waits for the reply.
func (c *client) request(method, params string) (message, error) {
	if err := c.call(method, params); err != nil {
		return message{}, err
	}
	return c.await(isReplyTo(fmt.Sprint(c.lastID)), c.timeout)
}

// result returns the result of a request, or nil unless it simply succeeded.
func (c *client) result(method, params string) *value {
	reply, _ := c.request(method, params)
	result := reply.json.get("result")
	if result.get("isError").String() == "true" || result.get("resultType").isText("input_required") {
		return nil
	}
	return result
}

// mostPages is where a list stops being followed. A list may rightly be longer.
const mostPages = 100

// list follows a list's cursors, and returns {"items":[…],"pages":[…]}: all
// that the pages hold under key, and the result of each page.
func (c *client) list(method, key string) (*value, error) {
	items, pages := &value{kind: "array"}, &value{kind: "array"}
	seen := map[string]bool{}
	for params := ""; len(pages.items) < mostPages; {
		reply, err := c.request(method, params)
		if err != nil {
			return nil, err
		}
		page := reply.json.get("result")
		if !page.get(key).is("array") {
			return nil, fmt.Errorf("the reply to %s has no array in result.%s", method, key)
		}
		items.items, pages.items = append(items.items, page.get(key).items...), append(pages.items, page)
		cursor := page.get("nextCursor")
		if !cursor.is("string") {
			break
		}
		if seen[cursor.text] {
			return nil, fmt.Errorf("%s never ends: it gave the cursor %s twice", method, display(cursor.String()))
		}
		seen[cursor.text] = true
		params = `{"cursor":` + cursor.String() + `}`
	}
	return &value{kind: "object", keys: []string{"items", "pages"}, items: []*value{items, pages}}, nil
}

// parseObject reads an object that may be left out.
func parseObject(text string) (*value, error) {
	if strings.TrimSpace(text) == "" {
		return &value{kind: "object"}, nil
	}
	v, err := parseValue(text)
	if !v.is("object") {
		return nil, errors.Join(fmt.Errorf("want a JSON object, not %s", display(text)), err)
	}
	return v, nil
}
