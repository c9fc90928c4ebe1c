package protocol_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"notesmcp/protocol"
)

// play acts as a server. In its script, a line with → is a part of what the
// client must send next, and one with ← is sent.
func play(t *testing.T, script string) io.ReadWriteCloser {
	near, far := net.Pipe()
	done := make(chan struct{})
	t.Cleanup(func() { <-done })
	go func() {
		defer close(done)
		defer far.Close()
		in := bufio.NewReader(far)
		for line := range strings.Lines(strings.TrimSpace(script)) {
			switch arrow, text, _ := strings.Cut(strings.TrimSpace(line), " "); arrow {
			case "←":
				fmt.Fprintln(far, text)
			case "→":
				if got, err := in.ReadString('\n'); !strings.Contains(got, text) {
					t.Errorf("the client sent %q (%v), want %s", got, err, text)
					return
				}
			}
		}
	}()
	return near
}

const (
	handshake = `
		→ "id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18"
		← {"jsonrpc":"2.0","id":1,"result":{"protocolVersion":"2025-06-18"}}
		→ {"jsonrpc":"2.0","method":"notifications/initialized"}`
	fallback = `
		→ "id":2,"method":"initialize","params":{"protocolVersion":"2025-11-25"
		← {"jsonrpc":"2.0","id":2,"result":{"protocolVersion":"2024-11-05"}}
		→ notifications/initialized`
)

func TestConnect(t *testing.T) {
	for _, c := range []struct {
		name         string
		revision     protocol.Revision
		script, want string
	}{
		{"a stateless server", "", `
			→ "method":"server/discover","params":{"_meta":{"io.modelcontextprotocol/clientCapabilities":{}
			← {"jsonrpc":"2.0","id":1,"result":{"supportedVersions":["2026-07-28"]}}`, "2026-07-28"},
		{"one that refuses the probe", "", `
			→ server/discover
			← {"jsonrpc":"2.0","id":1,"error":{"code":-32601,"message":"no"}}` + fallback, "2024-11-05"},
		{"one that refuses it with no id", "", `
			→ server/discover
			← {"jsonrpc":"2.0","id":null,"error":{"code":-32600,"message":"no"}}
			→ notifications/cancelled` + fallback, "2024-11-05"},
		{"one that ignores the probe", "", `
			→ server/discover
			→ notifications/cancelled` + fallback, "2024-11-05"},
		{"the revision asked for", protocol.Rev20250618, handshake, "2025-06-18"},
		{"another revision", protocol.Rev20250618, `
			→ initialize
			← {"jsonrpc":"2.0","id":1,"result":{"protocolVersion":"2024-11-05"}}`, `the server offers revision "2024-11-05"`},
		{"no such revision", "2000-01-01", "", "unknown revision"},
		{"a server that exits", protocol.Rev20250618, "→ initialize", "initialize: jsonrpc2: connection is closed"},
	} {
		synctest.Test(t, func(t *testing.T) {
			client, err := protocol.Connect(t.Context(), play(t, c.script), protocol.ClientOptions{Revision: c.revision})
			got := fmt.Sprint(err)
			if err == nil {
				got = string(client.Server.ProtocolVersion)
				client.Close()
			}
			if !strings.HasPrefix(got, c.want) {
				t.Errorf("%s: got %s, want %s", c.name, got, c.want)
			}
		})
	}
}

func TestCall(t *testing.T) {
	const call = handshake + "\n" + `→ {"jsonrpc":"2.0","id":2,"method":"m","params":{"name":"<é>"}}`
	for _, c := range []struct{ name, script, want string }{
		{"noise before the result", `
			← Server listening!
			← {"jsonrpc":"2.0","id":"other","result":{}}
			← {"jsonrpc":"2.0","id":-3,"method":"ping"}
			→ {"jsonrpc":"2.0","id":-3,"result":{}}
			← {"jsonrpc":"2.0","id":4,"method":"roots/list"}
			→ "id":4,"error":{"code":-32601
			← [{"jsonrpc":"2.0","id":2,"result":{"a":1}}]`, "map[a:1] <nil>"},
		{"an error", `
			← {"jsonrpc":"2.0","id":2,"error":{"code":7,"message":"seven"}}`, "code 7"},
		{"an error with no id", `
			← {"jsonrpc":"2.0","error":{"code":-32600,"message":"too large"}}
			→ notifications/cancelled`, "too large"},
		{"a result that cannot be read", `
			← {"jsonrpc":"2.0","id":2,"result":` + strings.Repeat("[", 200) + strings.Repeat("]", 200) + `}
			→ notifications/cancelled`, "nested more than 128"},
		{"no answer", `
			→ "method":"notifications/cancelled","params":{"requestId":2}`, "deadline exceeded"},
	} {
		synctest.Test(t, func(t *testing.T) {
			client, err := protocol.Connect(t.Context(), play(t, call+c.script), protocol.ClientOptions{Revision: protocol.Rev20250618})
			if err != nil {
				t.Fatal(err)
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			var result map[string]any
			err = client.Call(ctx, "m", protocol.Params{Name: "<é>"}, &result)
			if got := fmt.Sprint(result, err); !strings.Contains(got, c.want) {
				t.Errorf("%s: got %s, want %s", c.name, got, c.want)
			}
			client.Close()
			if err := client.Call(t.Context(), "m", nil, nil); !errors.Is(err, jsonrpc2.ErrClosed) {
				t.Errorf("%s: a call after Close gave %v", c.name, err)
			}
		})
	}
}

func TestConnectReportsHowAServerExited(t *testing.T) {
	cmd := exec.Command(os.Args[0], "-no-such-flag")
	server, err := protocol.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	_, err = protocol.Connect(t.Context(), server, protocol.ClientOptions{})
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 2 {
		t.Errorf("got %v", err)
	}
}

func TestACallEndsThoughTheServerDoesNotRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		defer far.Close()
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if _, err := protocol.Connect(ctx, near, protocol.ClientOptions{Revision: protocol.Rev20251125}); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("Connect returned %v", err)
		}
	})
}
