// Gosdk is an echo server on the official Go SDK, to compare with.
package main

import (
	"context"
	"flag"
	"log"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"notesmcp/testscripts/peers/internal/listen"
)

type echoInput struct {
	Text  string `json:"text"`
	Times int    `json:"times,omitempty"`
}

func echo(_ context.Context, _ *mcp.CallToolRequest, in echoInput) (*mcp.CallToolResult, any, error) {
	text := strings.Repeat(in.Text, max(in.Times, 1))
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, nil
}

func main() {
	overHTTP := flag.Bool("http", false, listen.Usage)
	flag.Parse()
	server := mcp.NewServer(&mcp.Implementation{Name: "gosdk", Version: "1.0.0"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "echo", Description: "Send a text back."}, echo)
	if *overHTTP {
		find := func(*http.Request) *mcp.Server { return server }
		listen.Serve(mcp.NewStreamableHTTPHandler(find, &mcp.StreamableHTTPOptions{JSONResponse: true}))
	} else if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}
