package streamhttp

import (
	"bufio"
	"net/http"
	"testing"
	"time"

	"notesmcp/dispatch"
	"notesmcp/protocol"
	"notesmcp/testscripts/webclient"
)

// startSlow returns once the tool "slow" is running.
func startSlow(c *webclient.Client) *webclient.Reply {
	reply := c.Do(c.Request(protocol.MethodCallTool, `{"name":"slow","_meta":{"progressToken":"p"}}`))
	reply.Expect(`{"method":"notifications/progress"}`)
	return reply
}

func TestProgressMakesAStream(t *testing.T) {
	inBothEras(t, Options{}, func(t *testing.T, s *site, revision protocol.Revision) {
		reply := startSlow(s.client(revision, "").Connect())
		if got := reply.Header.Get("X-Accel-Buffering"); got != "no" {
			t.Errorf("X-Accel-Buffering is %q", got)
		}
		reply.Expect(`{"result":{"content":[{"text":"done"}]}}`)
		reply.End()
	})
}

func TestDisconnectCancelsOnlyWhenStateless(t *testing.T) {
	inBothEras(t, Options{}, func(t *testing.T, s *site, revision protocol.Revision) {
		startSlow(s.client(revision, "").Connect()).Body.Close()
		time.Sleep(2 * sessionIdle)
		if cancelled := s.cancelled.Load() == 1; cancelled != (revision == modern) || cancelled == (s.finished.Load() == 1) {
			t.Errorf("%d cancelled, %d finished", s.cancelled.Load(), s.finished.Load())
		}
		s.wantOpen(0, 0)
	})
}

func TestCancelNotification(t *testing.T) {
	withSite(t, Options{}, func(t *testing.T, s *site) {
		c := s.client(older, "").Connect()
		reply := startSlow(c)
		c.Do(c.Raw(http.MethodPost, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":2}}`)).Status(http.StatusAccepted)
		reply.End()
	})
}

func TestQuestion(t *testing.T) {
	const accept = `{"jsonrpc":"2.0","id":1,"result":{"action":"accept"}}`
	ask := func(c *webclient.Client) *webclient.Reply {
		reply := c.Do(c.ToolRequest("ask", `{}`))
		reply.Expect(`{"id":1,"method":"elicitation/create"}`)
		return reply
	}
	withSite(t, Options{}, func(t *testing.T, s *site) {
		c, other := s.client(older, "").Connect(), s.client(older, "").Connect()
		reply := ask(c)
		other.Do(other.Raw(http.MethodPost, `{"jsonrpc":"2.0","id":1,"result":{"action":"decline"}}`))
		for range 2 {
			c.Do(c.Raw(http.MethodPost, accept)).Status(http.StatusAccepted)
		}
		reply.Expect(`{"id":2,"result":{"content":[{"text":"accept"}]}}`)

		ask(other).Body.Close()
		s.wantOpen(0, 2)

		start := time.Now()
		ask(s.client(older, "").Connect()).Expect(`{"id":2,"result":{"isError":true}}`)
		if time.Since(start) != 10*time.Minute {
			t.Errorf("gave up after %v", time.Since(start))
		}
	})
}

func TestChanges(t *testing.T) {
	inBothEras(t, Options{}, func(t *testing.T, s *site, revision protocol.Revision) {
		stream := s.client(revision, "").Connect().Listen("test://a")
		go func() {
			time.Sleep(2 * sessionIdle) // an open stream keeps its session
			s.server.Changed(dispatch.Change{Updated: []string{"test://b", "test://a"}})
		}()
		stream.Expect(`{"method":"notifications/resources/updated","params":{"uri":"test://a"}}`)
	})
}

func TestQuietStreamIsKeptAlive(t *testing.T) {
	withSite(t, Options{}, func(t *testing.T, s *site) {
		start := time.Now()
		line, err := bufio.NewReader(s.client(older, "").Connect().Listen("test://a").Body).ReadString('\n')
		if line != ":\n" || time.Since(start) != keepAlive {
			t.Errorf("got %q, %v after %v", line, err, time.Since(start))
		}
	})
}

func TestClientThatStopsReadingIsDropped(t *testing.T) {
	inBothEras(t, Options{}, func(t *testing.T, s *site, revision protocol.Revision) {
		s.client(revision, "").Connect().Listen("test://a")
		time.Sleep(2 * sessionIdle)
		s.wantOpen(0, 0)
	})
}

func TestClose(t *testing.T) {
	inBothEras(t, Options{}, func(t *testing.T, s *site, revision protocol.Revision) {
		c := s.client(revision, "").Connect()
		stream, call := c.Listen("test://a"), startSlow(c)
		s.handler.Close()
		if revision == modern {
			stream.Expect(`{"id":1,"result":{}}`)
		}
		stream.End()
		c.Do(c.ToolRequest("whoami", `{}`)).Status(http.StatusServiceUnavailable)
		call.Expect(`{"result":{"content":[{"text":"done"}]}}`)
		call.End()
		s.wantOpen(0, 0)
	})
}
