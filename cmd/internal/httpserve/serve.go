// Package httpserve is what "notes-mcp --http" adds to the streamhttp
// transport: flags that refuse an unsafe set-up, the stored token, TLS, the
// OAuth resource server, a notebook for each caller, and the life of the
// listening server from its health check to its graceful stop.
package httpserve

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"notesmcp/dispatch"
	"notesmcp/dispatch/streamhttp"
)

const (
	endpointPath = "/mcp"
	healthPath   = "/healthz"

	headerTimeout  = 10 * time.Second
	readTimeout    = 30 * time.Second
	idleTimeout    = 2 * time.Minute
	stopTimeout    = 10 * time.Second
	maxHeaderBytes = 64 << 10
	minSecretBytes = 16
)

// Serve answers HTTP requests with server until ctx ends, then lets the calls
// in flight finish. Handlers find their notebook with [Notebook]. The flags
// must have passed Validate.
func Serve(ctx context.Context, f *Flags, server *dispatch.Server, open Opener, log *slog.Logger) error {
	for _, name := range []string{"NOTES_TOKEN", "NOTES_STATE_KEY"} {
		if secret := os.Getenv(name); secret != "" && len(secret) < minSecretBytes {
			log.Warn(name + " is short enough to be guessed; use 32 random characters")
		}
	}
	if key := strings.TrimSpace(os.Getenv("NOTES_STATE_KEY")); key != "" {
		server.StateKey = []byte(key)
	}

	mux := http.NewServeMux()
	mux.HandleFunc("GET "+healthPath, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	auth, err := f.auth(ctx, mux, log)
	if err != nil {
		return err
	}
	if f.PerUser {
		books := &shelf{open: open, log: log, books: map[string]*shelved{}}
		defer books.close()
		ctx = context.WithValue(ctx, notebookKey{}, books)
	} else {
		notebook, err := open("")
		if err != nil {
			return err
		}
		defer notebook.Close()
		ctx = context.WithValue(ctx, notebookKey{}, notebook)
	}
	handler := streamhttp.New(server, streamhttp.Options{Hosts: f.hosts(), Auth: auth, RateLimit: f.rate})
	mux.Handle(endpointPath, handler)

	web := &http.Server{
		Handler:           mux,
		BaseContext:       func(net.Listener) context.Context { return context.WithoutCancel(ctx) },
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       readTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	web.RegisterOnShutdown(handler.Close)
	listener, err := f.listen()
	if err != nil {
		return err
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	log.Info("serving", "url", f.localURL(port), "auth", f.authHint())
	return run(ctx, web, listener)
}

// auth returns the check that the flags ask for, and adds its routes to mux.
func (f *Flags) auth(ctx context.Context, mux *http.ServeMux, log *slog.Logger) (*streamhttp.Auth, error) {
	switch {
	case f.noAuth:
		return nil, nil
	case f.issuer == "":
		token, err := bearerToken()
		return streamhttp.Token(token), err
	}
	resource, err := newResourceServer(ctx, f.issuer, f.publicURL, log)
	if err != nil {
		return nil, err
	}
	// Clients look both at the root and under the public URL's path.
	mux.HandleFunc("GET "+metadataPath, resource.serveMetadata)
	mux.HandleFunc("GET "+metadataPath+"/", resource.serveMetadata)
	return resource.auth(), nil
}

func (f *Flags) authHint() string {
	switch {
	case f.noAuth:
		return "none"
	case f.issuer == "":
		return "the bearer token that notes-mcp config shows"
	}
	return "access tokens of " + f.issuer
}

func (f *Flags) listen() (net.Listener, error) {
	addr := f.Addr
	if host, port, _ := net.SplitHostPort(addr); strings.EqualFold(host, "localhost") {
		addr = net.JoinHostPort("127.0.0.1", port) // it passed for loopback, whatever a resolver says
	}
	if f.tlsCert == "" {
		return net.Listen("tcp", addr)
	}
	certificate, err := tls.LoadX509KeyPair(f.tlsCert, f.tlsKey)
	if err != nil {
		return nil, fmt.Errorf("--tls-cert %s with --tls-key %s: %w", f.tlsCert, f.tlsKey, err)
	}
	// HTTP/2 is not offered, so a build may leave it out (-tags nethttpomithttp2).
	return tls.Listen("tcp", addr, &tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: []string{"http/1.1"}})
}

func run(ctx context.Context, web *http.Server, listener net.Listener) error {
	defer web.Close()
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	stopping, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	if web.Shutdown(stopping) != nil {
		return fmt.Errorf("stopped with requests still unanswered after %v", stopTimeout)
	}
	return nil
}
