// Mcpgo is a server on mcp-go with one of each thing that mcp-conform checks.
// It leaves to the library all that the library will do.
package main

import (
	"context"
	"log"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

type text struct {
	Text string `json:"text"`
}

func main() {
	s := server.NewMCPServer("sample", "1", server.WithInputSchemaValidation(),
		server.WithPaginationLimit(1), server.WithCompletions(), server.WithLogging())
	readOnly := mcp.WithReadOnlyHintAnnotation(true)
	s.AddTool(mcp.NewTool("echo", mcp.WithDescription("Repeat a text."), readOnly, mcp.WithString("text", mcp.Required())),
		func(_ context.Context, r mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return mcp.NewToolResultText(r.GetString("text", "")), nil
		})
	s.AddTool(mcp.NewTool("hello", mcp.WithDescription("Say hello."), readOnly, mcp.WithOutputSchema[text]()),
		func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return mcp.NewToolResultStructuredOnly(text{"Hello."}), nil
		})
	read := func(_ context.Context, r mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
		return []mcp.ResourceContents{mcp.TextResourceContents{URI: r.Params.URI, Text: "Hello."}}, nil
	}
	s.AddResource(mcp.NewResource("memo://hello", "hello"), read)
	s.AddResourceTemplate(mcp.NewResourceTemplate("memo://day/{day}", "day"), read)
	s.AddPrompt(mcp.NewPrompt("greet", mcp.WithArgument("who", mcp.RequiredArgument())),
		func(_ context.Context, r mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			content := mcp.NewTextContent("Greet " + r.Params.Arguments["who"])
			return mcp.NewGetPromptResult("", []mcp.PromptMessage{mcp.NewPromptMessage(mcp.RoleUser, content)}), nil
		})
	if err := server.ServeStdio(s); err != nil {
		log.Fatal(err)
	}
}
