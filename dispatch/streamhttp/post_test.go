package streamhttp

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"notesmcp/protocol"
)

func TestEveryRevisionOnOneEndpoint(t *testing.T) {
	withSite(t, Options{}, func(t *testing.T, s *site) {
		for _, revision := range protocol.Revisions() {
			c := s.client(revision, "").Connect()
			if (c.Session == "") != (revision == modern) {
				t.Errorf("%s has session %q", revision, c.Session)
			}
			if response := c.Tool("write", `{}`); strings.Contains(response, "resultType") != (revision == modern) {
				t.Errorf("%s got %s", revision, response)
			}
		}
	})
}

func TestStatuses(t *testing.T) {
	const (
		meta   = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
		list   = `{"jsonrpc":"2.0","id":7,"method":"tools/list","params":{` + meta + `}}`
		ping   = `{"jsonrpc":"2.0","id":7,"method":"ping"}`
		listed = "Mcp-Method: tools/list"
		routed = "Mcp-Method: tools/call\nMcp-Name: routed\n"
	)
	request := func(method, members string) string {
		return `{"jsonrpc":"2.0","id":7,"method":"` + method + `","params":{` + members + `}}`
	}
	route := func(arguments string) string {
		return request("tools/call", `"name":"routed","arguments":`+arguments+`,`+meta)
	}
	failure := func(code int) string { return fmt.Sprintf(`{"id":7,"error":{"code":%d}}`, code) }
	const success = `{"id":7,"result":{}}`
	for _, c := range []struct {
		name     string
		revision protocol.Revision
		headers  string // lines that replace the client's; an empty value removes one
		body     string
		status   int
		reply    string
	}{
		{"not JSON", modern, "", `{`, 400, `{"id":"<absent>","error":{"code":-32700}}`},
		{"not JSON, older", protocol.Rev20250618, "", ``, 400, `{"id":null,"error":{"code":-32700}}`},
		{"not a request", older, "", `{"id":7}`, 400, failure(-32600)},
		{"a form", modern, "Content-Type: text/plain", list, 415, `{"error":{}}`},
		{"a charset", modern, "Content-Type: Application/JSON; charset=utf-8\n" + listed, list, 200, success},
		{"no streams", modern, "Accept: application/json", list, 406, `{"error":{}}`},
		{"anything", modern, "Accept: */*\n" + listed, list, 200, success},
		{"notification", modern, "", `{"jsonrpc":"2.0","method":"what/ever"}`, 202, ""},
		{"notification, older", older, "", `{"jsonrpc":"2.0","method":"what/ever"}`, 202, ""},
		{"response", modern, "", `{"jsonrpc":"2.0","id":1,"result":{}}`, 400, `{"error":{"code":-32600}}`},
		{"stray response", older, "", `{"jsonrpc":"2.0","id":1,"result":{}}`, 202, ""},
		{"batch", protocol.Rev20250326, "", "[" + ping + "]", 200, "[" + success + "]"},
		{"batch, too late", older, "", "[" + ping + "]", 400, `{"error":{"code":-32600}}`},
		{"stateless in a batch", protocol.Rev20250326, "", "[" + list + "]", 400, `{"error":{"code":-32600}}`},
		{"no session", older, "Mcp-Session-Id:", ping, 400, failure(-32600)},
		{"unknown session", older, "Mcp-Session-Id: x", ping, 404, failure(-32600)},
		{"session ignored", modern, "Mcp-Session-Id: x\n" + listed, list, 200, success},
		{"no version, older", older, "Mcp-Protocol-Version:", ping, 200, success},
		{"unknown version, older", older, "Mcp-Protocol-Version: 1999-01-01", ping, 400, failure(-32022)},
		{"unknown version", modern, "Mcp-Protocol-Version: 2099-07-28\n" + listed, strings.Replace(list, "2026", "2099", 1), 400, failure(-32022)},
		{"no version", modern, "Mcp-Protocol-Version:\n" + listed, list, 400, failure(-32020)},
		{"two versions", older, listed, list, 400, failure(-32020)},
		{"no _meta", modern, listed, request("tools/list", ""), 400, failure(-32602)},
		{"unknown method", modern, "Mcp-Method: x", request("x", meta), 404, failure(-32601)},
		{"removed method", modern, "Mcp-Method: initialize", request("initialize", meta), 404, failure(-32601)},
		{"unknown method, older", older, "", request("x", ""), 200, failure(-32601)},
		{"unknown tool", modern, "Mcp-Method: tools/call\nMcp-Name: x", request("tools/call", `"name":"x",`+meta), 200, failure(-32602)},
		{"no capability", modern, "Mcp-Method: tools/call\nMcp-Name: ask", request("tools/call", `"name":"ask",`+meta), 400, failure(-32021)},
		{"no method header", modern, "", list, 400, failure(-32020)},
		{"false method header, older", older, listed, ping, 400, failure(-32020)},
		{"two method headers", modern, listed + "\nMcp-Method: tools/call", list, 400, failure(-32020)},
		{"false name", modern, routed, request("tools/call", `"name":"write",`+meta), 400, failure(-32020)},
		{"encoded URI", modern, "Mcp-Method: resources/read\nMcp-Name: =?base64?dGVzdDovL2E=?=", request("resources/read", `"uri":"test://a",`+meta), 200, success},
		{"arguments", modern, routed + "Mcp-Param-Region: =?base64?w6k=?=\nMcp-Param-Size: 42.0\nMcp-Param-Fast: false", route(`{"region":"é","deep":{"size":42,"fast":false}}`), 200, success},
		{"no arguments", modern, routed, route(`{}`), 200, success},
		{"argument not encoded", modern, routed + "Mcp-Param-Region: é", route(`{"region":"é"}`), 400, failure(-32020)},
		{"argument badly encoded", modern, routed + "Mcp-Param-Region: =?base64?w6k?=", route(`{"region":"é"}`), 400, failure(-32020)},
		{"argument not mirrored", modern, routed, route(`{"deep":{"size":42}}`), 400, failure(-32020)},
		{"argument differs", modern, routed + "Mcp-Param-Size: 43", route(`{"deep":{"size":42}}`), 400, failure(-32020)},
		{"argument only in the header", modern, routed + "Mcp-Param-Region: x", route(`{}`), 400, failure(-32020)},
		{"at the size limit", older, "", ping + strings.Repeat(" ", protocol.MaxMessage-len(ping)), 200, success},
	} {
		t.Run(c.name, func(t *testing.T) {
			withSite(t, Options{}, func(t *testing.T, s *site) {
				client := s.client(c.revision, "").Connect()
				req, replaced := client.Raw(http.MethodPost, c.body), map[string]bool{}
				for line := range strings.Lines(c.headers) {
					name, value, _ := strings.Cut(line, ":")
					if !replaced[name] {
						req.Header.Del(name)
					}
					if replaced[name], value = true, strings.TrimSpace(value); value != "" {
						req.Header.Add(name, value)
					}
				}
				reply := client.Do(req).Status(c.status)
				if c.reply != "" {
					reply.Expect(c.reply)
				}
				reply.End()
			})
		})
	}
}

func TestTapSeesOneLineForEachMessage(t *testing.T) {
	withSite(t, Options{}, func(t *testing.T, s *site) {
		c, seen := s.client(older, "").Connect(), make(chan string, 2)
		s.server.Tap = func(_ protocol.Direction, line []byte) { seen <- string(line) }
		c.Do(c.Raw(http.MethodPost, "{\"jsonrpc\":\"2.0\",\n\"id\":7,\"method\":\"ping\"}"))
		for _, want := range []string{`{"jsonrpc":"2.0", "id":7,"method":"ping"}`, `{"jsonrpc":"2.0","id":7,"result":{}}`} {
			if got := <-seen; got != want {
				t.Errorf("saw %s, want %s", got, want)
			}
		}
	})
}

func TestHugeAndSlowBodies(t *testing.T) {
	const head = "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
	for name, c := range map[string]struct {
		sent   string
		status int
		after  time.Duration
	}{
		"declared huge": {fmt.Sprintf("Content-Length: %d\r\n\r\n", protocol.MaxMessage+1), 413, 0},
		"found huge":    {fmt.Sprintf("Transfer-Encoding: chunked\r\n\r\nffffff\r\n%s", strings.Repeat(" ", protocol.MaxMessage+1)), 413, 0},
		"slow":          {"Content-Length: 100\r\n\r\n{", 408, transferTimeout},
	} {
		t.Run(name, func(t *testing.T) {
			withSite(t, Options{}, func(t *testing.T, s *site) {
				conn, start := s.dial(), time.Now()
				go func() { _, _ = io.WriteString(conn, head+c.sent) }()
				resp, err := http.ReadResponse(bufio.NewReader(conn), nil)
				if err != nil || resp.StatusCode != c.status || time.Since(start) != c.after {
					t.Fatalf("got %v, %v after %v", resp, err, time.Since(start))
				}
				conn.Close()
				s.wantOpen(0, 0)
				time.Sleep(time.Second) // net/http lingers on a connection that it gives up
			})
		})
	}
}

func FuzzPost(f *testing.F) {
	f.Add("2026-07-28", "routed", "=?base64?w6k=?=", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"routed","arguments":{"region":"é"},
		"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}`)
	f.Add("2025-03-26", "", "", `[{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"write"}},1]`)
	f.Add("", "write", "", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"whoami","Name":"write"}}`)
	f.Fuzz(func(t *testing.T, revision, name, region, body string) {
		withSite(t, Options{Auth: scoped()}, func(t *testing.T, s *site) {
			req := s.client(protocol.Rev20250326, "ann+read").Connect().Raw(http.MethodPost, body)
			req.Header.Set(headerRevision, revision)
			req.Header.Set(headerMethod, protocol.MethodCallTool)
			for header, value := range map[string]string{headerName: name, headerParam + "Region": region} {
				if value != "" {
					req.Header.Set(header, value)
				}
			}
			w := httptest.NewRecorder()
			s.handler.ServeHTTP(w, req)
			if w.Code >= 500 || strings.Contains(w.Body.String(), `"text":"written"`) {
				t.Fatalf("a caller that may only read got %d %s", w.Code, w.Body)
			}
		})
	})
}
