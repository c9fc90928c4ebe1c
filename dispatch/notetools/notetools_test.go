package notetools_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"notesmcp/dispatch"
	"notesmcp/dispatch/notetools"
	"notesmcp/notes"
	"notesmcp/protocol"
)

// The behaviour of each tool is tested by the scripts in testscripts/product.
// Here are the rules that hold for all of them.

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newServer(options notetools.Options) *dispatch.Server {
	server := &dispatch.Server{Name: "notes", Version: "1"}
	notetools.Register(server, options)
	return server
}

// connect returns a client whose requests the server handles with ctx's values.
func connect(ctx context.Context, t *testing.T, server *dispatch.Server, options protocol.ClientOptions) *protocol.Client {
	near, far := net.Pipe()
	done := make(chan struct{})
	go func() {
		_ = server.Serve(ctx, far) // it ends with the test's context
		close(done)
	}()
	options.Revision = protocol.Rev20251125
	client := must(protocol.Connect(ctx, near, options))
	t.Cleanup(func() {
		client.Close()
		<-done
	})
	return client
}

func call[Result any](t *testing.T, client *protocol.Client, method, params string) (result Result) {
	t.Helper()
	if err := client.Call(t.Context(), method, json.RawMessage(params), &result); err != nil {
		t.Fatalf("%s %s: %v", method, params, err)
	}
	return result
}

func open(t *testing.T, files map[string]string) *notes.Notebook {
	dir, fsys := t.TempDir(), fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(dir, fsys); err != nil {
		t.Fatal(err)
	}
	nb := must(notes.Open(dir, notes.Options{Write: true}))
	t.Cleanup(func() { nb.Close() })
	return nb
}

func listTools(t *testing.T, write bool) []protocol.Tool {
	client := connect(t.Context(), t, newServer(notetools.Options{Write: write}), protocol.ClientOptions{})
	return call[protocol.ListToolsResult](t, client, protocol.MethodListTools, "{}").Tools
}

func TestBudgets(t *testing.T) {
	for _, want := range []struct {
		write        bool
		tools, bytes int
	}{{false, 8, 4500}, {true, 14, 8000}} {
		var paidFor []map[string]any
		for _, tool := range listTools(t, want.write) {
			paidFor = append(paidFor, map[string]any{"name": tool.Name, "description": tool.Description, "inputSchema": tool.InputSchema})
		}
		size := len(must(protocol.Marshal(paidFor)))
		t.Logf("%d tools take %d bytes", len(paidFor), size)
		if len(paidFor) != want.tools || size > want.bytes {
			t.Errorf("want %d tools in at most %d bytes", want.tools, want.bytes)
		}
	}
}

func TestHostsCutNoText(t *testing.T) {
	const most = 2048
	folders := slices.Repeat([]string{"a/folder/that/may/be/written"}, 500)
	if text := newServer(notetools.Options{Write: true, WriteIn: folders, Reminder: strings.Repeat("x", 200)}).Instructions; utf8.RuneCountInString(text) > most {
		t.Errorf("the instructions have %d characters", utf8.RuneCountInString(text))
	}
	for _, tool := range listTools(t, true) {
		if tool.Description == "" || len(tool.Description) > most {
			t.Errorf("%s has a description of %d bytes", tool.Name, len(tool.Description))
		}
	}
}

// lint returns what in a schema makes some host drop the tool or the server.
func lint(schema map[string]any, at string) (faults []string) {
	for _, keyword := range []string{"anyOf", "oneOf", "allOf", "$ref", "$schema", "format", "default", "exclusiveMinimum", "exclusiveMaximum"} {
		if _, ok := schema[keyword]; ok {
			faults = append(faults, at+" has "+keyword)
		}
	}
	kind, _ := schema["type"].(string)
	items, hasItems := schema["items"].(map[string]any)
	properties, hasProperties := schema["properties"].(map[string]any)
	if kind == "" || kind == "array" && !hasItems || kind == "object" && !hasProperties {
		faults = append(faults, at+" needs one type, with its items or properties")
	}
	if hasItems {
		faults = append(faults, lint(items, at+"[]")...)
	}
	for name, property := range properties {
		faults = append(faults, lint(property.(map[string]any), at+"."+name)...)
	}
	return faults
}

func TestEveryHostAcceptsTheSchemas(t *testing.T) {
	lintJSON := func(schema []byte, at string) []string {
		var parsed map[string]any
		if err := json.Unmarshal(schema, &parsed); err != nil {
			t.Fatal(err)
		}
		return lint(parsed, at)
	}
	bad := `{"type":"object","properties":{"a":{"type":["string","null"]},"b":{"type":"array","items":{"type":"object","default":1}}}}`
	if faults := lintJSON([]byte(bad), "bad"); len(faults) != 3 {
		t.Errorf("the lint finds %q, want 3 faults", faults)
	}
	for _, tool := range listTools(t, true) {
		if faults := lintJSON(tool.InputSchema, tool.Name); faults != nil {
			t.Error(faults)
		}
	}
}

// facts returns the strings and numbers of a structured result, by their place in it.
func facts(value any, at string, found map[string]string) map[string]string {
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			facts(member, at+"."+key, found)
		}
	case []any:
		for i, item := range value {
			facts(item, fmt.Sprintf("%s[%d]", at, i), found)
		}
	case string, float64:
		found[at] = fmt.Sprint(value)
	}
	return found
}

func TestEachFormOfAResultIsCompleteAlone(t *testing.T) {
	var hub strings.Builder
	for i := range 1500 {
		fmt.Fprintf(&hub, "## Part %d\n[[shed]] #t%d\n", i, i)
	}
	nb := open(t, map[string]string{
		"shed.md": "---\nowner: Ana\ntags: [garden]\n---\n# The shed\n\n## Paint\n\nRepainted in May. [[long]] [[gone]]\n",
		"long.md": "# Long\n" + strings.Repeat("word ", 9000),
		"hub.md":  hub.String(),
	})
	server := newServer(notetools.Options{Notebook: notetools.Only(nb), Write: true, Reminder: "A reminder."})
	client := connect(t.Context(), t, server, protocol.ClientOptions{})
	called := map[string]bool{}
	for _, c := range []struct {
		tool, arguments string
		cut             bool
	}{
		{"search_notes", `{"query":"repaint xylophone"}`, false},
		{"list_notes", `{}`, false},
		{"list_notes", `{"limit":1}`, true},
		{"list_tags", `{}`, true},
		{"get_outline", `{"path":"shed"}`, false},
		{"get_outline", `{"path":"hub"}`, true},
		{"read_section", `{"path":"shed","heading":"paint"}`, false},
		{"read_section", `{"path":"long","heading":"long"}`, true},
		{"read_note", `{"path":"shed","start_line":7}`, false},
		{"read_note", `{"path":"long","start_line":2}`, true},
		{"get_note", `{"path":"shed"}`, false},
		{"get_note", `{"path":"long"}`, true},
		{"get_links", `{"path":"long"}`, false},
		{"get_links", `{"path":"shed"}`, true},
		{"add_note", `{"title":"New","body":"Text."}`, false},
		{"update_note", `{"path":"New.md","add_tags":["a"],"dry_run":true}`, false},
		{"edit_note", `{"path":"New.md","operation":"append","text":"More."}`, false},
		{"move_note", `{"path":"long.md","new_path":"longer.md"}`, false},
		{"delete_note", `{"path":"New.md"}`, false},
		{"undo_change", `{"path":"New.md"}`, false},
	} {
		called[c.tool] = true
		t.Run(c.tool, func(t *testing.T) {
			result := call[protocol.CallToolResult](t, client, protocol.MethodCallTool, fmt.Sprintf(`{"name":%q,"arguments":%s}`, c.tool, c.arguments))
			tool, _ := server.Tool(c.tool)
			text := result.Text()
			if err := jsonschema.MustCompileString("output", string(tool.OutputSchema)).Validate(result.StructuredContent); err != nil || len(result.Content) != 1 {
				t.Fatalf("%d blocks, %v: %s", len(result.Content), err, text)
			}
			found := facts(result.StructuredContent, "", map[string]string{})
			if !strings.HasPrefix(text, found[".notice"]) {
				t.Errorf("the text does not start with the notice: %.200s", text)
			}
			if cursor := found[".next_cursor"]; c.cut != (cursor != "") || c.cut != strings.HasPrefix(text, "Cut") {
				t.Errorf("cursor %q, notice %q", cursor, found[".notice"])
			}
			for at, fact := range found {
				// The text gives these by order, by #s, by a range of lines, or by the list itself.
				implied := slices.Contains([]string{".score", ".level", ".lines", ".total"}, at[strings.LastIndex(at, "."):])
				if !implied && !strings.Contains(text, fact) {
					t.Errorf("the text lacks %s = %.100q", at, fact)
				}
			}
		})
	}
	for _, tool := range listTools(t, true) {
		if !called[tool.Name] {
			t.Errorf("%s is not tested", tool.Name)
		}
	}
}

func TestIndexIsBounded(t *testing.T) {
	fsys := fstest.MapFS{}
	for i := range 2000 {
		fsys[fmt.Sprintf("note %04d.md", i)] = &fstest.MapFile{}
	}
	nb := must(notes.OpenFS(fsys, notes.Options{}))
	defer nb.Close()
	client := connect(t.Context(), t, newServer(notetools.Options{Notebook: notetools.Only(nb)}), protocol.ClientOptions{})
	read := func(uri string) string {
		return call[struct{ Contents []struct{ Text string } }](t, client, protocol.MethodReadResource, `{"uri":"`+uri+`"}`).Contents[0].Text
	}
	index := read(notes.IndexURI)
	listed := strings.Count(index, "\n- ")
	if len(index) > notes.MaxText || listed < 500 || !strings.HasPrefix(index, fmt.Sprintf("The first %d of 2000 notes.", listed)) {
		t.Errorf("%d notes in %d bytes: %.100s", listed, len(index), index)
	}
	if recent := read(notes.RecentURI); strings.Count(recent, "\n") != 10 {
		t.Errorf("recent is %q", recent)
	}
}

func TestEachCallerHearsOnlyOfItsOwnNotebook(t *testing.T) {
	books := map[string]*notes.Notebook{"ana": open(t, nil), "bo": open(t, nil)}
	server := newServer(notetools.Options{Write: true, Notebook: func(ctx context.Context) (*notes.Notebook, error) {
		return books[dispatch.Caller(ctx)], nil
	}})
	clients, heard := map[string]*protocol.Client{}, map[string]chan string{}
	for name := range books {
		updates := make(chan string, 100)
		heard[name] = updates
		clients[name] = connect(dispatch.WithCaller(t.Context(), name), t, server, protocol.ClientOptions{
			Notified: func(method string, params json.RawMessage) {
				if method == protocol.MethodResourceUpdated {
					updates <- string(params)
				}
			},
		})
		for other := range books {
			call[any](t, clients[name], protocol.MethodSubscribe, `{"uri":"notes://`+other+`"}`)
		}
	}
	// Had Bo heard of Ana's note, that would be the first thing that he heard.
	for _, name := range []string{"ana", "bo"} {
		call[any](t, clients[name], protocol.MethodCallTool, `{"name":"add_note","arguments":{"title":"`+name+`","body":"x"}}`)
		if first := <-heard[name]; !strings.Contains(first, `"notes://`+name+`"`) {
			t.Errorf("%s heard %s", name, first)
		}
	}
}

// A gatedFS has a last note that cannot be read until its gate is closed.
type gatedFS struct {
	fs.FS
	gate chan struct{}
}

func (g gatedFS) Open(name string) (fs.File, error) {
	if name == "z.md" {
		<-g.gate
	}
	return g.FS.Open(name)
}

func TestHandshakeIsAtOnceAndSearchWaitsWithProgress(t *testing.T) {
	files := fstest.MapFS{"z.md": {Data: []byte("Plums.")}}
	for i := range 300 {
		files[fmt.Sprintf("%d.md", i)] = &fstest.MapFile{Data: []byte("Apples.")}
	}
	gate := make(chan struct{})
	nb := must(notes.OpenFS(gatedFS{files, gate}, notes.Options{}))
	defer nb.Close()
	release := sync.OnceFunc(func() { close(gate) })
	defer release()
	client := connect(t.Context(), t, newServer(notetools.Options{Notebook: notetools.Only(nb)}), protocol.ClientOptions{
		Notified: func(method string, params json.RawMessage) {
			if method == protocol.MethodProgress && strings.Contains(string(params), `"total":301`) {
				release()
			}
		},
	})
	found := call[protocol.CallToolResult](t, client, protocol.MethodCallTool, `{"name":"search_notes","arguments":{"query":"plums"},"_meta":{"progressToken":1}}`)
	if !strings.HasPrefix(found.Text(), "z.md") {
		t.Errorf("got %q", found.Text())
	}
}
