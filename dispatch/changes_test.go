package dispatch_test

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"notesmcp/dispatch"
	"notesmcp/protocol"
)

// An ear is a client that notes the notifications that it gets.
type ear struct {
	*protocol.Client
	mu    sync.Mutex
	heard []string
}

func newEar(ctx context.Context, t *testing.T, s *dispatch.Server, r protocol.Revision) *ear {
	e := new(ear)
	e.Client = connect(ctx, t, s, protocol.ClientOptions{Revision: r, Notified: func(method string, params json.RawMessage) {
		var change protocol.ChangeParams
		_ = json.Unmarshal(params, &change)
		e.mu.Lock()
		defer e.mu.Unlock()
		e.heard = append(e.heard, strings.TrimSpace(strings.TrimPrefix(method, "notifications/")+" "+change.URI))
	}})
	return e
}

// subscribe asks for all changes to the lists and the URIs, as the revision does it.
func (e *ear) subscribe(ctx context.Context, t *testing.T, uris ...string) {
	if e.Server.ProtocolVersion.Has(protocol.Stateless) {
		filter := &protocol.Filter{Tools: true, Prompts: true, Resources: true, URIs: uris}
		go func() { _ = e.Call(ctx, protocol.MethodListen, protocol.Params{Filter: filter}, nil) }()
		e.expect(t, "subscriptions/acknowledged")
		return
	}
	for _, uri := range uris {
		if err := e.Call(ctx, protocol.MethodSubscribe, protocol.Params{URI: uri}, nil); err != nil {
			t.Fatal(err)
		}
	}
}

// expect checks what is heard by a second from now.
func (e *ear) expect(t *testing.T, want ...string) {
	t.Helper()
	time.Sleep(time.Second)
	e.mu.Lock()
	defer e.mu.Unlock()
	if !slices.Equal(e.heard, want) {
		t.Errorf("heard %q, want %q", e.heard, want)
	}
	e.heard = nil
}

func inBothEras(t *testing.T, test func(*testing.T, protocol.Revision)) {
	for _, r := range []protocol.Revision{protocol.Rev20251125, protocol.Rev20260728} {
		t.Run(string(r), func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(t, r) }) })
	}
}

func TestABurstIsMerged(t *testing.T) {
	inBothEras(t, func(t *testing.T, r protocol.Revision) {
		s := newDemo()
		e := newEar(t.Context(), t, s, r)
		s.Changed(dispatch.Change{Resources: true, Updated: []string{"demo://text"}})
		e.expect(t) // it has not asked

		e.subscribe(t.Context(), t, "demo://text")
		for range 1000 {
			s.Changed(dispatch.Change{Updated: []string{"demo://text", "demo://other"}})
		}
		e.expect(t, "resources/updated demo://text")

		s.RemoveTool("echo")
		s.RemovePrompt("summarize")
		s.RemoveResource("demo://text")
		e.expect(t, "prompts/list_changed", "resources/list_changed", "tools/list_changed")
		s.RemoveTool("echo")
		e.expect(t)
	})
}

func TestWatchRunsForEachListenerWhileItListens(t *testing.T) {
	inBothEras(t, func(t *testing.T, r protocol.Revision) {
		var watching atomic.Int32
		edit := make(chan struct{})
		s := newDemo()
		s.Watch = func(ctx context.Context, changed func(dispatch.Change)) {
			time.Sleep(100 * time.Millisecond)
			watching.Add(1)
			defer watching.Add(-1)
			changed(dispatch.Change{})
			<-edit
			changed(dispatch.Change{Updated: []string{"demo://" + dispatch.Caller(ctx)}})
			<-ctx.Done()
		}
		ada := newEar(dispatch.WithCaller(t.Context(), "ada"), t, s, r)
		bob := newEar(dispatch.WithCaller(t.Context(), "bob"), t, s, r)
		expectWatching := func(want int32) {
			t.Helper()
			synctest.Wait()
			if got := watching.Load(); got != want {
				t.Errorf("%d watches run, want %d", got, want)
			}
		}
		ada.expect(t)
		expectWatching(0)
		ada.subscribe(t.Context(), t, "demo://ada", "demo://bob")
		bob.subscribe(t.Context(), t, "demo://ada", "demo://bob")
		expectWatching(2)

		close(edit)
		ada.expect(t, "resources/updated demo://ada")
		bob.expect(t, "resources/updated demo://bob")
		ada.Close()
		expectWatching(1)
	})
}

func TestASlowListenerHoldsNobodyUp(t *testing.T) {
	inBothEras(t, func(t *testing.T, r protocol.Revision) {
		s := newDemo()
		deaf, far := net.Pipe()
		defer deaf.Close()
		go func() { _ = s.Serve(t.Context(), far) }()
		_, _ = io.WriteString(deaf, `{"jsonrpc":"2.0","id":1,"method":"resources/subscribe","params":{"uri":"demo://text"}}`+"\n")
		_, _ = deaf.Read(make([]byte, 100)) // the reply, and never anything more

		e := newEar(t.Context(), t, s, r)
		e.subscribe(t.Context(), t, "demo://text")
		for range 3 {
			s.Changed(dispatch.Change{Updated: []string{"demo://text"}})
			e.expect(t, "resources/updated demo://text")
		}
	})
}

func TestSubscriptionsAreBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := connect(t.Context(), t, newDemo(), protocol.ClientOptions{})
		listen := func(ctx context.Context, uris int) error {
			filter := &protocol.Filter{URIs: slices.Repeat([]string{"demo://text"}, uris)}
			return client.Call(ctx, protocol.MethodListen, protocol.Params{Filter: filter}, nil)
		}
		if err := listen(t.Context(), 1025); err == nil || !strings.Contains(err.Error(), "limit of 1024") {
			t.Errorf("1025 URIs gave %v", err)
		}
		open, cancel := context.WithCancel(t.Context())
		for range 256 {
			go func() { _ = listen(open, 1) }()
			synctest.Wait()
		}
		if err := listen(t.Context(), 1); err == nil || !strings.Contains(err.Error(), "limit of 256") {
			t.Errorf("one more subscription gave %v", err)
		}
		if _, err := callTool(t.Context(), client, "media"); err != nil {
			t.Errorf("a call beside the subscriptions gave %v", err)
		}
		cancel()
	})
}
