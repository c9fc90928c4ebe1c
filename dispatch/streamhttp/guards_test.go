package streamhttp

import (
	"net/http"
	"testing"
	"time"

	"notesmcp/protocol"
)

func TestHostAndOrigin(t *testing.T) {
	withSite(t, Options{Hosts: []string{"notes.test"}, Auth: Token("secret")}, func(t *testing.T, s *site) {
		client := s.client(modern, "") // 401 shows that a request got past this guard, which comes first
		for _, c := range []struct {
			host, origin string
			status       int
		}{
			{"localhost:8000", "", 401},
			{"127.0.0.1", "http://localhost:6274", 401},
			{"[::1]:8000", "http://[::1]", 401},
			{"Notes.Test:443", "https://notes.test", 401},
			{"other.test", "", 403},
			{"other.test", "http://other.test", 403},
			{"localhost.other.test", "", 403},
			{"127.0.0.1.other.test", "", 403},
			{"my.notes.test", "", 403},
			{"localhost", "https://other.test", 403},
			{"localhost", "http://localhost@other.test", 403},
			{"localhost", "null", 403},
		} {
			req := client.ToolRequest("whoami", `{}`)
			if req.Host = c.host; c.origin != "" {
				req.Header.Set("Origin", c.origin)
			}
			if got := client.Do(req).StatusCode; got != c.status {
				t.Errorf("Host %q, Origin %q: status %d, want %d", c.host, c.origin, got, c.status)
			}
		}
	})
}

func TestToken(t *testing.T) {
	withSite(t, Options{Auth: Token("secret")}, func(t *testing.T, s *site) {
		client := s.client(modern, "")
		for header, status := range map[string]int{
			"Bearer secret": 200, "bearer  secret": 200,
			"": 401, "Bearer": 401, "secret": 401, "Basic secret": 401, "Bearer Secret": 401, "Bearer secre": 401, "Bearer secret x": 401,
		} {
			req := client.ToolRequest("write", `{}`)
			req.Header.Set("Authorization", header)
			if got := client.Do(req).StatusCode; got != status {
				t.Errorf("Authorization %q: status %d, want %d", header, got, status)
			}
		}
	})
}

func TestScopes(t *testing.T) {
	const metadata = `, resource_metadata="https://localhost/metadata"`
	withSite(t, Options{Auth: scoped()}, func(t *testing.T, s *site) {
		for _, c := range []struct {
			token, tool string
			status      int
			challenge   string
		}{
			{"", "whoami", 401, `Bearer realm="mcp", scope="read"` + metadata},
			{"bad", "whoami", 401, `Bearer realm="mcp", error="invalid_token", scope="read"` + metadata},
			{"ann+other", "whoami", 403, `Bearer realm="mcp", error="insufficient_scope", scope="read"` + metadata},
			{"ann+read", "write", 403, `Bearer realm="mcp", error="insufficient_scope", scope="read write"` + metadata},
			{"ann+read", "routed", 403, `Bearer realm="mcp", error="insufficient_scope", scope="read write"` + metadata}, // no hint: it may write
			{"ann+read", "whoami", 200, ""},
			{"ann+write", "whoami", 200, ""},
			{"ann+write", "write", 200, ""},
		} {
			client := s.client(modern, c.token)
			reply := client.Do(client.ToolRequest(c.tool, `{}`))
			if got := reply.Header.Get("WWW-Authenticate"); reply.StatusCode != c.status || got != c.challenge {
				t.Errorf("%q calling %s: %d %s, want %d %s", c.token, c.tool, reply.StatusCode, got, c.status, c.challenge)
			}
		}
	})
}

func TestStreamEndsWithItsToken(t *testing.T) {
	inBothEras(t, Options{Auth: scoped()}, func(t *testing.T, s *site, revision protocol.Revision) {
		start := time.Now()
		stream := s.client(revision, "ann+read").Connect().Listen("test://a")
		if revision == modern {
			stream.Expect(`{"id":1,"result":{}}`)
		}
		if stream.End(); time.Since(start) != time.Hour {
			t.Errorf("the stream lasted %v", time.Since(start))
		}
	})
}

func TestRateLimit(t *testing.T) {
	withSite(t, Options{Auth: scoped(), RateLimit: 2}, func(t *testing.T, s *site) {
		ann := s.client(modern, "ann+read")
		for range 2 * burstSeconds {
			ann.Tool("whoami", `{}`)
		}
		reply := ann.Do(ann.ToolRequest("whoami", `{}`)).Status(http.StatusTooManyRequests)
		reply.Expect(`{"error":{"message":"...limit of 2 requests a second"}}`)
		if got := reply.Header.Get("Retry-After"); got != "1" {
			t.Errorf("Retry-After is %q", got)
		}
		s.client(modern, "bob+read").Tool("whoami", `{}`)
		time.Sleep(time.Second)
		ann.Tool("whoami", `{}`)

		time.Sleep(time.Minute)
		ann.Tool("whoami", `{}`)
		if s.wantOpen(0, 0); len(s.handler.limiter.callers) != 1 {
			t.Error("an idle caller is still remembered")
		}
	})
}

func TestOpenRequestsAreBounded(t *testing.T) {
	withSite(t, Options{Auth: scoped()}, func(t *testing.T, s *site) {
		ann := s.client(modern, "ann+read")
		for range maxOpen - 1 {
			ann.Listen("test://a")
		}
		last := ann.Listen("test://a")
		ann.Do(ann.ToolRequest("whoami", `{}`)).Status(http.StatusTooManyRequests)
		s.client(modern, "bob+read").Tool("whoami", `{}`)
		last.Body.Close()
		s.wantOpen(maxOpen-1, 0)
		ann.Tool("whoami", `{}`)
	})
}
