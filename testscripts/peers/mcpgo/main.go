// Mcpgo is an echo server on mcp-go, to compare with.
package main

import (
	"context"
	"flag"
	"log"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"notesmcp/testscripts/peers/internal/listen"
)

func echo(_ context.Context, req mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	return mcp.NewToolResultText(strings.Repeat(req.GetString("text", ""), max(req.GetInt("times", 1), 1))), nil
}

func main() {
	overHTTP := flag.Bool("http", false, listen.Usage)
	flag.Parse()
	s := server.NewMCPServer("mcpgo", "1.0.0", server.WithInputSchemaValidation())
	s.AddTool(mcp.NewTool("echo", mcp.WithDescription("Send a text back."),
		mcp.WithString("text", mcp.Required()), mcp.WithNumber("times")), echo)
	if *overHTTP {
		listen.Serve(server.NewStreamableHTTPServer(s))
	} else if err := server.ServeStdio(s); err != nil {
		log.Fatal(err)
	}
}
