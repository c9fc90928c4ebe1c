// Package listen is the HTTP mode that the echo servers share.
package listen

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
)

// Usage describes the flag that selects the mode.
const Usage = "serve on a loopback port, and print its URL, until standard input closes"

// Serve does what [Usage] says.
func Serve(handler http.Handler) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("http://%s/mcp\n", listener.Addr())
	go func() { log.Fatal(http.Serve(listener, handler)) }()
	_, _ = io.Copy(io.Discard, os.Stdin)
}
