package dispatch_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"notesmcp/dispatch"
	"notesmcp/protocol"
)

// The tests that use synctest also show that no goroutine is left: a bubble
// does not end while it has one.

// connect serves a client in this process until the test ends.
func connect(ctx context.Context, t *testing.T, s *dispatch.Server, o protocol.ClientOptions) *protocol.Client {
	t.Helper()
	near, far := net.Pipe()
	var served sync.WaitGroup
	served.Go(func() { _ = s.Serve(context.WithoutCancel(ctx), far) })
	client, err := protocol.Connect(ctx, near, o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		client.Close()
		served.Wait()
	})
	return client
}

func callTool(ctx context.Context, client *protocol.Client, name string) (string, error) {
	var result protocol.CallToolResult
	err := client.Call(ctx, protocol.MethodCallTool, protocol.Params{Name: name}, &result)
	return result.Text(), err
}

// A stream joins a reader and a writer.
type stream struct {
	io.Reader
	io.Writer
}

func (stream) Close() error { return nil }

func toolCall(id int, name, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`+"\n", id, name, arguments)
}

func TestOneHandlerAsksOnEveryRevision(t *testing.T) {
	answers := map[string]any{
		protocol.MethodElicit: protocol.ElicitResult{Action: "accept", Content: map[string]any{"name": "Ada"}},
		protocol.MethodRoots:  protocol.RootsResult{Roots: []protocol.Root{{URI: "file:///home"}}},
		protocol.MethodSample: protocol.SampleResult{Role: "assistant", Content: protocol.Text("Hello")},
	}
	for _, r := range protocol.Revisions() {
		synctest.Test(t, func(t *testing.T) {
			var asked []string
			o := protocol.ClientOptions{Revision: r, Answer: func(_ context.Context, method string, _ json.RawMessage) (any, error) {
				asked = append(asked, method)
				return answers[method], nil
			}}
			for method := range answers {
				o.Capabilities.Allow(method)
			}
			got, err := callTool(t.Context(), connect(t.Context(), t, newDemo(), o), "interview")
			if !r.Has(protocol.Elicitation) {
				if err == nil || asked != nil {
					t.Errorf("%s has no elicitation, but got %q after %v", r, got, asked)
				}
			} else if got != "Hello Ada of file:///home" || len(asked) != 3 {
				t.Errorf("%s: got %q, %v after %v", r, got, err, asked)
			}
		})
	}
}

func TestCallsOverlapWithinABound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const calls, bound = 5000, 64
		var running atomic.Int32
		release := make(chan struct{})
		s := new(dispatch.Server)
		dispatch.AddTool(s, dispatch.Tool{Name: "wait"}, func(context.Context, none) (string, error) {
			running.Add(1)
			<-release
			return "", nil
		})
		in, out := strings.NewReader(strings.Repeat(toolCall(1, "wait", "{}"), calls)), new(strings.Builder)
		served := make(chan error)
		go func() { served <- s.Serve(t.Context(), stream{in, out}) }()
		synctest.Wait()
		if running.Load() != bound || in.Len() == 0 {
			t.Errorf("%d calls run and %d bytes are unread; want %d, and reading to pause", running.Load(), in.Len(), bound)
		}
		close(release)
		if err := <-served; err != nil || strings.Count(out.String(), `"result"`) != calls {
			t.Errorf("%d results, %v", strings.Count(out.String(), `"result"`), err)
		}
	})
}

func TestAnyRunOfCallsSeesWritesInOrder(t *testing.T) {
	type step struct {
		Before int `json:"before"` // how many writes precede it
		Millis int `json:"millis"`
	}
	rapid.Check(t, func(t *rapid.T) {
		var in strings.Builder
		writes := 0
		for id, millis := range rapid.SliceOf(rapid.IntRange(-9, 9)).Draw(t, "durations, negative for a write") {
			name, arguments := "read", fmt.Sprintf(`{"before":%d,"millis":%d}`, writes, max(millis, -millis))
			if millis < 0 {
				name = "write"
				writes++
			}
			in.WriteString(toolCall(id, name, arguments))
		}
		rapid.SyncTest(t, func(t *rapid.T) {
			var written atomic.Int32
			s := new(dispatch.Server)
			for name, adds := range map[string]int32{"read": 0, "write": 1} {
				tool := dispatch.Tool{Name: name, Annotations: &protocol.ToolAnnotations{ReadOnlyHint: adds == 0}}
				dispatch.AddTool(s, tool, func(_ context.Context, in step) (string, error) {
					time.Sleep(time.Duration(in.Millis) * time.Millisecond)
					return fmt.Sprint(int(written.Add(adds)-adds) == in.Before), nil
				})
			}
			var out strings.Builder
			err := s.Serve(context.Background(), stream{strings.NewReader(in.String()), &out})
			if err != nil || strings.Count(out.String(), `"true"`) != strings.Count(in.String(), "\n") {
				t.Fatalf("%v\n%s", err, &out)
			}
		})
	})
}

func TestServeEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		go func() { _, _ = io.WriteString(near, toolCall(1, "hang", "{}")+toolCall(2, "hang", "{}")) }()
		if err := newDemo().Serve(ctx, far); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("Serve returned %v", err)
		}
		if rest, err := io.ReadAll(near); len(rest) > 0 || err != nil {
			t.Errorf("want a closed stream, got %q, %v", rest, err)
		}
	})
}

// Standard output is such a stream, once the host has stopped reading.
func TestServeEndsThoughAWriteCannotBeInterrupted(t *testing.T) {
	for _, request := range []string{toolCall(1, "echo", `{"text":"hi"}`), `{"jsonrpc":"2.0","id":1,"method":"ping"}`} {
		synctest.Test(t, func(t *testing.T) {
			unread, out := io.Pipe()
			defer unread.Close()
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			if err := newDemo().Serve(ctx, stream{strings.NewReader(request), out}); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("Serve returned %v", err)
			}
		})
	}
}

func TestServeWaitsForASlowHandler(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, finished := new(dispatch.Server), false
		dispatch.AddTool(s, dispatch.Tool{Name: "slow"}, func(context.Context, none) (string, error) {
			time.Sleep(time.Hour)
			finished = true
			return "", nil
		})
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if err := s.Serve(ctx, stream{strings.NewReader(toolCall(1, "slow", "{}")), io.Discard}); !finished {
			t.Errorf("Serve returned %v before its handler", err)
		}
	})
}

func TestTheReplyToABatchIsBounded(t *testing.T) {
	s, text := new(dispatch.Server), strings.Repeat("x", 1<<20)
	dispatch.AddTool(s, dispatch.Tool{Name: "large"}, func(context.Context, none) (string, error) { return text, nil })
	call := strings.TrimSpace(toolCall(1, "large", "{}"))
	session := s.NewSession(protocol.Rev20250326)
	defer session.Close()
	results := 0
	for _, m := range session.Handle(t.Context(), protocol.Decode([]byte("["+strings.Repeat(call+",", 19)+call+"]")), nil).Messages {
		if err := m.Response.Error; err == nil {
			results++
		} else if !strings.Contains(err.Message, "16 MiB") {
			t.Errorf("the error does not name the limit: %v", err)
		}
	}
	if results != 15 {
		t.Errorf("got %d results of just over 1 MiB, want 15", results)
	}
}

func TestServeReportsABrokenStream(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		broken := errors.New("broken")
		r, w := io.Pipe()
		r.CloseWithError(broken)
		in := strings.NewReader(toolCall(1, "hang", "{}") + toolCall(2, "media", "{}"))
		if err := newDemo().Serve(t.Context(), stream{in, w}); !errors.Is(err, broken) {
			t.Errorf("after a failed write, Serve returned %v", err)
		}
		r, w = io.Pipe()
		w.CloseWithError(broken)
		if err := newDemo().Serve(t.Context(), stream{r, io.Discard}); !errors.Is(err, broken) {
			t.Errorf("after a failed read, Serve returned %v", err)
		}
	})
}

func TestListsArePagedForEachCaller(t *testing.T) {
	s := &dispatch.Server{PageSize: 2}
	for _, name := range []string{"e", "d", "admin", "c", "b", "d"} {
		dispatch.AddTool(s, dispatch.Tool{Name: name, Allow: func(ctx context.Context) error {
			if name == "admin" && dispatch.Caller(ctx) != "root" {
				return dispatch.Failf("refused")
			}
			return nil
		}}, func(context.Context, none) (string, error) { return "ran", nil })
	}
	for caller, want := range map[string][]string{"root": {"e d", "admin c", "b", "ran"}, "guest": {"e d", "c b", "refused"}} {
		client := connect(dispatch.WithCaller(t.Context(), caller), t, s, protocol.ClientOptions{})
		var got []string
		for cursor := ""; got == nil || cursor != ""; {
			var page protocol.ListToolsResult
			if err := client.Call(t.Context(), protocol.MethodListTools, protocol.Params{Cursor: cursor}, &page); err != nil {
				t.Fatal(err)
			}
			var names []string
			for _, tool := range page.Tools {
				names = append(names, tool.Name)
			}
			got, cursor = append(got, strings.Join(names, " ")), page.NextCursor
		}
		outcome, _ := callTool(t.Context(), client, "admin")
		if got = append(got, outcome); !slices.Equal(got, want) {
			t.Errorf("%s got %q, want %q", caller, got, want)
		}
		for _, cursor := range []string{"x", "-2", "1", "100"} {
			if client.Call(t.Context(), protocol.MethodListTools, protocol.Params{Cursor: cursor}, nil) == nil {
				t.Errorf("cursor %q was accepted", cursor)
			}
		}
		if client.Call(t.Context(), protocol.MethodListPrompts, nil, nil) == nil || client.Server.Capabilities.Prompts != nil {
			t.Error("a server with no prompts offers them")
		}
	}
}

func TestRequestStateIsBound(t *testing.T) {
	const (
		first  = `"arguments":{"a":"1","b":"<"}`
		answer = `,"inputResponses":{"k":{"roots":[]}},"requestState":`
	)
	send := func(key, caller, members string) string {
		s := &dispatch.Server{StateKey: []byte(key)}
		dispatch.AddTool(s, dispatch.Tool{Name: "t"}, func(ctx context.Context, _ map[string]string) (string, error) {
			return "answered", dispatch.Ask(ctx, dispatch.Roots("k", new(protocol.RootsResult)).About("x"))
		})
		var out strings.Builder
		_ = s.Serve(dispatch.WithCaller(context.Background(), caller), stream{strings.NewReader(
			`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t",` + members + `,"_meta":{` +
				`"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{"roots":{}}}}}`), &out})
		return out.String()
	}
	for _, c := range []struct {
		name, key, againKey, caller, arguments string
		after                                  time.Duration
		want                                   string
	}{
		{"a replica", "k", "k", "ada", first, 9 * time.Minute, "answered"},
		{"arguments written anew", "k", "k", "ada", `"arguments":{"b":"\u003c", "a":"1"}`, 0, "answered"},
		{"other arguments", "k", "k", "ada", `"arguments":{"a":"2","b":"<"}`, 0, "not issued"},
		{"another caller", "k", "k", "bob", first, 0, "not issued"},
		{"another key", "k", "other", "ada", first, 0, "not issued"},
		{"another server with no key", "", "", "ada", first, 0, "not issued"},
		{"too late", "k", "k", "ada", first, 11 * time.Minute, "expired"},
	} {
		synctest.Test(t, func(t *testing.T) {
			var asked struct {
				Result struct{ RequestState json.RawMessage }
			}
			if err := json.Unmarshal([]byte(send(c.key, "ada", first)), &asked); err != nil {
				t.Fatal(err)
			}
			time.Sleep(c.after)
			if got := send(c.againKey, c.caller, c.arguments+answer+string(asked.Result.RequestState)); !strings.Contains(got, c.want) {
				t.Errorf("%s: want %q in %s", c.name, c.want, got)
			}
		})
	}
}

func TestAQuestionDoesNotWaitForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := protocol.ClientOptions{Revision: protocol.Rev20251125, Answer: func(ctx context.Context, _ string, _ json.RawMessage) (any, error) {
			<-ctx.Done()
			return nil, ctx.Err()
		}}
		o.Capabilities.Allow(protocol.MethodElicit)
		if got, err := callTool(t.Context(), connect(t.Context(), t, newDemo(), o), "clear"); !strings.HasPrefix(got, "No answer") {
			t.Errorf("got %q, %v", got, err)
		}
	})
}

func FuzzServe(f *testing.F) {
	f.Add(toolCall(1, "search", `{"query":"a","limit":"1e2","tags":"[\"a\"]"}`) + toolCall(2, "interview", "null"))
	f.Add(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-03-26"}}` + "\r\n[{},1]\n\n{")
	f.Add(`{"jsonrpc":"2.0","id":-1,"method":"resources/list","params":{"cursor":"MTptb3Jl"}}`)
	f.Add(`{"jsonrpc":"2.0","id":"","method":"tools/call","params":{"name":"clear","requestState":"e30.","inputResponses":{"sure":null},` +
		`"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{"elicitation":{}}}}}`)
	s := newDemo()
	for _, unruly := range []string{"hang", "fail", "set"} {
		s.RemoveTool(unruly)
	}
	f.Fuzz(func(t *testing.T, input string) {
		var out strings.Builder
		last := "\n" + `{"jsonrpc":"2.0","id":"last","method":"ping"}`
		if err := s.Serve(t.Context(), stream{strings.NewReader(input + last), &out}); err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(out.String()) {
			if !json.Valid([]byte(line)) || strings.Contains(line, `"code":-32603`) {
				t.Errorf("sent %s", line)
			}
		}
		if !strings.Contains(out.String(), `"id":"last","result":{}`) {
			t.Errorf("the connection did not live on:\n%s", &out)
		}
	})
}
