// Pantry is the server that the course talks to. It counts what is on a shelf,
// in memory, and uses each part of MCP once.
package main

import (
	"context"
	"flag"
	"log"
	"net/http"
	"time"

	"notesmcp/dispatch"
	"notesmcp/dispatch/streamhttp"
)

func main() {
	overHTTP := flag.Bool("http", false, "serve at http://127.0.0.1:8000/mcp, and not on stdio")
	flag.Parse()
	server := newServer()
	if *overHTTP {
		web := &http.Server{Addr: "127.0.0.1:8000", Handler: newHandler(server), ReadHeaderTimeout: 10 * time.Second}
		log.Fatal(web.ListenAndServe())
	}
	if err := server.ServeStdio(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func newServer() *dispatch.Server {
	// One item a page is absurd, and shows paging.
	server := &dispatch.Server{Name: "pantry", Version: "1.0", PageSize: 1}
	p := &pantry{server: server, jars: map[string]int{"beans": 4, "rice": 2}}
	p.addResources()
	p.addTools()
	p.addPrompts()
	return server
}

func newHandler(server *dispatch.Server) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/mcp", streamhttp.New(server, streamhttp.Options{}))
	return mux
}
