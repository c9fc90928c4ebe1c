// Minimal is a whole MCP server with one validated tool.
package main

import (
	"context"
	"log"

	"notesmcp/dispatch"
)

type echoInput struct {
	Text string `json:"text" doc:"The text to send back."`
}

func echo(_ context.Context, in echoInput) (string, error) {
	return in.Text, nil
}

func main() {
	server := &dispatch.Server{Name: "minimal", Version: "1.0.0"}
	dispatch.AddTool(server, dispatch.Tool{Name: "echo", Description: "Send a text back."}, echo)
	if err := server.ServeStdio(context.Background()); err != nil {
		log.Fatal(err)
	}
}
