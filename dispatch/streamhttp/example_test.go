package streamhttp_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"notesmcp/dispatch"
	"notesmcp/dispatch/streamhttp"
)

func Example() {
	type greeting struct {
		Name string `json:"name" doc:"Whom to greet."`
	}
	server := &dispatch.Server{Name: "greeter", Version: "1.0.0"}
	dispatch.AddTool(server, dispatch.Tool{Name: "greet", Description: "Greets somebody."},
		func(_ context.Context, in greeting) (string, error) { return "Hello, " + in.Name + ".", nil })

	handler := streamhttp.New(server, streamhttp.Options{Auth: streamhttp.Token("example-secret")})
	web := httptest.NewServer(handler)
	defer web.Close()
	defer handler.Close()

	// On 2026-07-28 one POST is a whole conversation.
	req, err := http.NewRequest(http.MethodPost, web.URL, strings.NewReader(`{
		"jsonrpc": "2.0", "id": 1, "method": "tools/call",
		"params": {"name": "greet", "arguments": {"name": "Ada"}, "_meta": {
			"io.modelcontextprotocol/protocolVersion": "2026-07-28",
			"io.modelcontextprotocol/clientCapabilities": {}}}}`))
	if err != nil {
		log.Fatal(err)
	}
	req.Header.Set("Authorization", "Bearer example-secret")
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	req.Header.Set("MCP-Protocol-Version", "2026-07-28")
	req.Header.Set("Mcp-Method", "tools/call")
	req.Header.Set("Mcp-Name", "greet")
	resp, err := web.Client().Do(req)
	if err != nil {
		log.Fatal(err)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n%s", resp.Status, body)
	// Output:
	// 200 OK
	// {"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"Hello, Ada."}],"resultType":"complete","_meta":{"io.modelcontextprotocol/serverInfo":{"name":"greeter","version":"1.0.0"}}}}
}
