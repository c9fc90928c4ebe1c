package streamhttp

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"notesmcp/dispatch"
	"notesmcp/protocol"
	"notesmcp/testscripts/webclient"
)

const (
	modern = protocol.Rev20260728
	older  = protocol.Rev20251125
)

// A site is a real HTTP server on an in-memory network, inside a synctest
// bubble: hours pass at once, and a goroutine left behind fails the test.
type site struct {
	t       *testing.T
	server  *dispatch.Server
	handler *Handler
	http    *http.Client
	conns   chan net.Conn

	finished, cancelled atomic.Int32 // calls of the tool "slow"
}

func withSite(t *testing.T, options Options, test func(t *testing.T, s *site)) {
	synctest.Test(t, func(t *testing.T) {
		s := &site{t: t, server: &dispatch.Server{Name: "test", Version: "1"}, conns: make(chan net.Conn)}
		s.addOffers()
		s.handler = New(s.server, options)
		s.http = &http.Client{Transport: &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return s.dial(), nil }}}
		web := &http.Server{Handler: s.handler}
		go func() { _ = web.Serve(s) }()
		defer web.Close()
		defer s.handler.Close()
		test(t, s)
	})
}

func (s *site) dial() net.Conn {
	client, server := net.Pipe()
	s.conns <- server
	return client
}

func (s *site) Accept() (net.Conn, error) {
	if conn, ok := <-s.conns; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (s *site) Close() error   { close(s.conns); return nil }
func (s *site) Addr() net.Addr { return &net.TCPAddr{} }

func (s *site) client(revision protocol.Revision, token string) *webclient.Client {
	return &webclient.Client{T: s.t, HTTP: s.http, URL: "http://localhost/mcp", Revision: revision, Token: token, Capabilities: `"elicitation":{}`}
}

// open counts the requests that are being served, and the sessions.
func (s *site) open() (requests, sessions int) {
	synctest.Wait()
	s.handler.limiter.mu.Lock()
	defer s.handler.limiter.mu.Unlock()
	s.handler.sessions.mu.Lock()
	defer s.handler.sessions.mu.Unlock()
	for _, u := range s.handler.limiter.callers {
		requests += u.open
	}
	return requests, len(s.handler.sessions.byID)
}

func (s *site) wantOpen(requests, sessions int) {
	s.t.Helper()
	if r, n := s.open(); r != requests || n != sessions {
		s.t.Fatalf("%d requests and %d sessions are open, want %d and %d", r, n, requests, sessions)
	}
}

func (s *site) addOffers() {
	add := func(name string, readOnly bool, run func(ctx context.Context) (string, error)) {
		dispatch.AddTool(s.server, dispatch.Tool{Name: name, Annotations: &protocol.ToolAnnotations{ReadOnlyHint: readOnly}},
			func(ctx context.Context, _ struct{}) (string, error) { return run(ctx) })
	}
	add("whoami", true, func(ctx context.Context) (string, error) { return dispatch.Caller(ctx), nil })
	add("write", false, func(context.Context) (string, error) { return "written", nil })
	add("slow", true, func(ctx context.Context) (string, error) {
		dispatch.Progress(ctx, 1, 2, "")
		select {
		case <-time.After(time.Minute):
			s.finished.Add(1)
		case <-ctx.Done():
			s.cancelled.Add(1)
		}
		return "done", ctx.Err()
	})
	add("ask", true, func(ctx context.Context) (string, error) {
		var answer protocol.ElicitResult
		form := protocol.ElicitParams{Message: "Sure?", RequestedSchema: json.RawMessage(`{"type":"object","properties":{}}`)}
		err := dispatch.Ask(ctx, dispatch.Elicit("sure", form, &answer))
		return answer.Action, err
	})
	dispatch.AddTool(s.server, dispatch.Tool{Name: "routed", InputSchema: json.RawMessage(`{"type":"object","properties":{
		"region":{"type":"string","x-mcp-header":"Region"},
		"deep":{"type":"object","properties":{"size":{"type":"integer","x-mcp-header":"Size"},"fast":{"type":"boolean","x-mcp-header":"Fast"}}}}}`)},
		func(context.Context, map[string]any) (string, error) { return "routed", nil })
	s.server.AddResource(protocol.Resource{URI: "test://a", Name: "a"}, func(context.Context) ([]protocol.ResourceContents, error) {
		return []protocol.ResourceContents{protocol.TextResource("test://a", "text/plain", "a")}, nil
	})
}

// scoped accepts tokens such as "ann+read+write", each for an hour.
func scoped() *Auth {
	return &Auth{ReadScope: "read", WriteScope: "write", MetadataURL: "https://localhost/metadata", Verify: func(_ context.Context, token string) (Caller, error) {
		words := strings.Split(token, "+")
		if len(words) < 2 {
			return Caller{}, errors.New("internal detail")
		}
		return Caller{ID: words[0], Scopes: words[1:], Expiry: time.Now().Add(time.Hour)}, nil
	}}
}

func inBothEras(t *testing.T, options Options, test func(t *testing.T, s *site, revision protocol.Revision)) {
	for _, revision := range []protocol.Revision{older, modern} {
		t.Run(string(revision), func(t *testing.T) {
			withSite(t, options, func(t *testing.T, s *site) { test(t, s, revision) })
		})
	}
}
