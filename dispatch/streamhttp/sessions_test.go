package streamhttp

import (
	"net/http"
	"testing"
	"time"

	"notesmcp/dispatch"
	"notesmcp/protocol"
)

func TestSessionExpiresAndClientStartsOver(t *testing.T) {
	withSite(t, Options{}, func(t *testing.T, s *site) {
		c := s.client(older, "").Connect()
		for range 3 {
			time.Sleep(sessionIdle - time.Second)
			c.Tool("whoami", `{}`)
		}
		time.Sleep(sessionIdle + time.Second)
		c.Do(c.ToolRequest("whoami", `{}`)).Status(http.StatusNotFound)
		c.Connect().Tool("whoami", `{}`)
		s.wantOpen(0, 1)
	})
}

func TestDeleteEndsAllOfASession(t *testing.T) {
	withSite(t, Options{}, func(t *testing.T, s *site) {
		c := s.client(older, "").Connect()
		stream, call := c.Listen("test://a"), startSlow(c)
		c.Do(c.Raw(http.MethodDelete, "")).Status(http.StatusNoContent)
		stream.End()
		call.End()
		c.Do(c.Raw(http.MethodDelete, "")).Status(http.StatusNotFound)
		s.wantOpen(0, 0)
	})
}

func TestOnlyPostWithoutASession(t *testing.T) {
	inBothEras(t, Options{}, func(t *testing.T, s *site, revision protocol.Revision) {
		c := s.client(revision, "")
		for _, method := range []string{http.MethodGet, http.MethodDelete, http.MethodPut, http.MethodOptions} {
			c.Do(c.Raw(method, "")).Status(http.StatusMethodNotAllowed)
		}
	})
}

func TestFailedInitializeLeavesNoSession(t *testing.T) {
	withSite(t, Options{}, func(t *testing.T, s *site) {
		c := s.client(older, "")
		c.Do(c.Request(protocol.MethodInitialize, `{"protocolVersion":1}`)).Expect(`{"error":{"code":-32602}}`)
		s.wantOpen(0, 0)
	})
}

func TestNewStreamTakesOver(t *testing.T) {
	withSite(t, Options{}, func(t *testing.T, s *site) {
		c := s.client(older, "").Connect()
		first, second := c.Listen("test://a"), c.Listen("test://a")
		first.End()
		s.server.Changed(dispatch.Change{Updated: []string{"test://a"}})
		second.Expect(`{"method":"notifications/resources/updated"}`)
	})
}

func TestSessionBelongsToItsCaller(t *testing.T) {
	withSite(t, Options{Auth: scoped()}, func(t *testing.T, s *site) {
		ann, bob := s.client(older, "ann+read").Connect(), s.client(older, "bob+read")
		bob.Session = ann.Session
		bob.Do(bob.ToolRequest("whoami", `{}`)).Status(http.StatusNotFound)
		bob.Do(bob.Raw(http.MethodGet, "")).Status(http.StatusNotFound)
		bob.Do(bob.Raw(http.MethodDelete, "")).Status(http.StatusNotFound)
		ann.Do(ann.ToolRequest("whoami", `{}`)).Expect(`{"result":{"content":[{"text":"ann"}]}}`)
	})
}

func TestGreedyCallerLosesOnlyItsOwnSessions(t *testing.T) {
	withSite(t, Options{Auth: scoped()}, func(t *testing.T, s *site) {
		ann, first := s.client(older, "ann+read").Connect(), s.client(older, "bob+read").Connect()
		time.Sleep(time.Second)
		for range maxSessions {
			s.handler.sessions.add(newSession(s.server.NewSession(older), "bob"))
		}
		s.client(older, "bob+read").Connect().Tool("whoami", `{}`)
		s.wantOpen(0, maxSessions)
		ann.Tool("whoami", `{}`)
		first.Do(first.ToolRequest("whoami", `{}`)).Status(http.StatusNotFound)
	})
}
