// Ours is the echo server on this project's dispatcher.
package main

import (
	"context"
	"flag"
	"log"
	"strings"

	"notesmcp/dispatch"
	"notesmcp/dispatch/streamhttp"
	"notesmcp/testscripts/peers/internal/listen"
)

type echoInput struct {
	Text  string `json:"text"`
	Times int    `json:"times,omitempty"`
}

func echo(_ context.Context, in echoInput) (string, error) {
	return strings.Repeat(in.Text, max(in.Times, 1)), nil
}

func main() {
	overHTTP := flag.Bool("http", false, listen.Usage)
	flag.Parse()
	server := &dispatch.Server{Name: "ours", Version: "1.0.0"}
	dispatch.AddTool(server, dispatch.Tool{Name: "echo", Description: "Send a text back."}, echo)
	if *overHTTP {
		listen.Serve(streamhttp.New(server, streamhttp.Options{}))
	} else if err := server.ServeStdio(context.Background()); err != nil {
		log.Fatal(err)
	}
}
