// Package clients_test uses notes-mcp through the official Go SDK's client: in
// both eras, over both transports.
package clients_test

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const token = "a-token-for-this-test-only"

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

type bearer struct{}

func (bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+token)
	return http.DefaultTransport.RoundTrip(r)
}

func overStdio(_ *testing.T, server *exec.Cmd) mcp.Transport {
	return &mcp.CommandTransport{Command: server}
}

func overHTTP(t *testing.T, server *exec.Cmd) mcp.Transport {
	server.Args = append(server.Args, "--http", "127.0.0.1:0")
	server.Env = append(os.Environ(), "NOTES_TOKEN="+token)
	log := bufio.NewReader(must(server.StderrPipe()))
	check(server.Start())
	t.Cleanup(func() {
		_ = server.Process.Kill()
		_ = server.Wait() // it reports the kill
	})
	url := regexp.MustCompile(`http:\S+/mcp`).FindString(must(log.ReadString('\n')))
	return &mcp.StreamableClientTransport{Endpoint: url, HTTPClient: &http.Client{Transport: bearer{}}}
}

func TestOfficialClient(t *testing.T) {
	bin := t.TempDir()
	build := exec.Command("go", "build", "-C", "../../..", "-o", bin, "./cmd/notes-mcp")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for name, transport := range map[string]func(*testing.T, *exec.Cmd) mcp.Transport{"stdio": overStdio, "http": overHTTP} {
		for _, revision := range []string{"2025-11-25", "2026-07-28"} {
			t.Run(name+"/"+revision, func(t *testing.T) {
				dir := t.TempDir()
				server := exec.Command(filepath.Join(bin, "notes-mcp"), "--dir", dir, "--write", "--cache", "off")
				use(t, transport(t, server), revision, filepath.Join(dir, "shed.md"))
			})
		}
	}
}

func use(t *testing.T, transport mcp.Transport, revision, note string) {
	const uri = "notes://shed"
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	check(os.WriteFile(note, []byte("# Shed\n\nRepainted the shed in May.\n"), 0o666))

	// The client's callbacks say what they got, and expect waits for it.
	events := make(chan string, 100)
	expect := func(want string) {
		t.Helper()
		for {
			select {
			case got := <-events:
				if strings.Contains(got, want) {
					return
				}
			case <-ctx.Done():
				t.Fatalf("never got %q", want)
			}
		}
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "check", Version: "1"}, &mcp.ClientOptions{
		ResourceUpdatedHandler: func(_ context.Context, r *mcp.ResourceUpdatedNotificationRequest) {
			events <- "updated " + r.Params.URI
		},
		ElicitationHandler: func(_ context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			events <- r.Params.Message
			return &mcp.ElicitResult{Action: "accept"}, nil
		},
	})
	client.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, r mcp.Request) (mcp.Result, error) {
			events <- method
			return next(ctx, method, r)
		}
	})
	session := must(client.Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: revision}))
	defer session.Close()

	contains := func(got, want string) {
		t.Helper()
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want %q in it", got, want)
		}
	}
	call := func(name string, arguments map[string]any) string {
		return fmt.Sprint(must(session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: arguments})).StructuredContent)
	}
	read := func() string {
		return must(session.ReadResource(ctx, &mcp.ReadResourceParams{URI: uri})).Contents[0].Text
	}
	contains(session.InitializeResult().ProtocolVersion, revision)
	if tools := must(session.ListTools(ctx, nil)).Tools; len(tools) != 14 {
		t.Errorf("%d tools, want 14", len(tools))
	}
	if !slices.ContainsFunc(must(session.ListResources(ctx, nil)).Resources, func(r *mcp.Resource) bool { return r.URI == uri }) {
		t.Errorf("%s is not listed", uri)
	}
	contains(call("search_notes", map[string]any{"query": "when did we repaint"}), "path:shed.md")
	contains(call("read_section", map[string]any{"path": "shed", "heading": "shed"}), "in May")
	contains(read(), "in May")
	prompt := must(session.GetPrompt(ctx, &mcp.GetPromptParams{Name: "summarize_note", Arguments: map[string]string{"note_id": "shed"}}))
	contains(prompt.Messages[0].Content.(*mcp.TextContent).Text, "in May")

	check(session.Subscribe(ctx, &mcp.SubscribeParams{URI: uri}))
	if revision >= "2026-07-28" {
		expect("notifications/subscriptions/acknowledged") // Subscribe does not wait for it
	}
	edited := time.Now()
	check(os.WriteFile(note, []byte("# Shed\n\nRepainted the shed in June.\n"), 0o666))
	expect("updated " + uri)
	t.Logf("heard of an outside edit after %v", time.Since(edited).Round(time.Millisecond))
	contains(read(), "in June")

	contains(call("delete_note", map[string]any{"path": "shed.md"}), "change:")
	expect(`Delete the note "shed.md"?`)
	if _, err := os.Stat(note); !os.IsNotExist(err) {
		t.Errorf("the note is still there: %v", err)
	}
}
