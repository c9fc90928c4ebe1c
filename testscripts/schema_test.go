package testscripts_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"notesmcp/protocol"
)

// resultTypes names the official schema's definition of each method's result.
var resultTypes = map[string]string{
	protocol.MethodInitialize:    "InitializeResult",
	protocol.MethodDiscover:      "DiscoverResult",
	protocol.MethodPing:          "EmptyResult",
	protocol.MethodSetLevel:      "EmptyResult",
	protocol.MethodSubscribe:     "EmptyResult",
	protocol.MethodUnsubscribe:   "EmptyResult",
	protocol.MethodListen:        "SubscriptionsListenResult",
	protocol.MethodListTools:     "ListToolsResult",
	protocol.MethodCallTool:      "CallToolResult",
	protocol.MethodListResources: "ListResourcesResult",
	protocol.MethodListTemplates: "ListResourceTemplatesResult",
	protocol.MethodReadResource:  "ReadResourceResult",
	protocol.MethodListPrompts:   "ListPromptsResult",
	protocol.MethodGetPrompt:     "GetPromptResult",
	protocol.MethodComplete:      "CompleteResult",
}

// TestOfficialSchemas uses all that the product and the fixture offer, and holds
// every message that they send to the official schema of the revision.
func TestOfficialSchemas(t *testing.T) {
	data := os.Getenv("NOTES_TEST_DATA")
	if data == "" {
		t.Skip("NOTES_TEST_DATA is not set")
	}
	bin := buildProduct(t, "./fixture")
	for _, revision := range protocol.Revisions() {
		official := loadOfficialSchema(t, filepath.Join(data, "mcp-schema", string(revision)+".json"))
		if official.check("Implementation", map[string]any{"name": "a", "version": "1", "extra": ""}) == nil {
			t.Fatal("the schema lets an undeclared field through")
		}
		t.Run(string(revision)+"/fixture", func(t *testing.T) {
			official.checkTour(t, takeTour(t, revision, exec.Command(filepath.Join(bin, "fixture")), nil))
		})
		t.Run(string(revision)+"/notes-mcp", func(t *testing.T) {
			server := exec.Command(filepath.Join(bin, "notes-mcp"), "--dir", t.TempDir(), "--write", "--cache", "off")
			official.checkTour(t, takeTour(t, revision, server, notebookCalls))
		})
	}
}

// notebookCalls has each of the product's tools succeed.
var notebookCalls = [][2]string{
	{"list_notes", `{}`},
	{"add_note", `{"title":"Shed","body":"## Paint\nRed. #diy [[Garden]] [[Nowhere]]"}`},
	{"add_note", `{"title":"Garden","body":"See [[Shed]].","tags":["outside"]}`},
	{"search_notes", `{"query":"red paint"}`},
	{"search_notes", `{"query":"zzzzzz"}`},
	{"list_notes", `{"limit":1}`},
	{"get_outline", `{"path":"Shed"}`},
	{"read_section", `{"path":"Shed","heading":"Paint"}`},
	{"read_note", `{"path":"Shed","max_lines":1}`},
	{"get_note", `{"path":"Shed"}`},
	{"list_tags", `{}`},
	{"get_links", `{"path":"Shed"}`},
	{"update_note", `{"path":"Shed.md","add_tags":["wood"],"dry_run":true}`},
	{"edit_note", `{"path":"Shed.md","operation":"append","text":"Dry."}`},
	{"move_note", `{"path":"Garden.md","new_path":"Yard.md"}`},
	{"delete_note", `{"path":"Yard.md"}`},
	{"undo_change", `{"path":"Yard.md"}`},
}

// A tour is a client's visit to every part of a server.
type tour struct {
	*testing.T
	client *protocol.Client

	mu       sync.Mutex
	methods  map[string]string // of the client's requests, by id
	received [][]byte
}

func takeTour(t *testing.T, revision protocol.Revision, cmd *exec.Cmd, calls [][2]string) *tour {
	stream, err := protocol.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	v := &tour{T: t, methods: map[string]string{}}
	notified := make(chan string, 1000)
	options := protocol.ClientOptions{Revision: revision, Tap: v.record, Answer: answerAnything,
		Notified: func(method string, _ json.RawMessage) { notified <- method }}
	for _, method := range []string{protocol.MethodElicit, protocol.MethodSample, protocol.MethodRoots} {
		options.Capabilities.Allow(method)
	}
	if v.client, err = protocol.Connect(t.Context(), stream, options); err != nil {
		t.Fatal(err)
	}
	defer v.client.Close()
	await := func(suffix string) {
		for deadline := time.After(time.Minute); ; {
			select {
			case method := <-notified:
				if strings.HasSuffix(method, suffix) {
					return
				}
			case <-deadline:
				t.Fatalf("no notification …%s came", suffix)
			}
		}
	}

	// What a revision lacks gets an error, which is a message to check too.
	v.call(protocol.MethodPing, protocol.Params{}, nil)
	v.call(protocol.MethodSetLevel, protocol.Params{Level: protocol.LevelDebug}, nil)
	v.call(protocol.MethodSubscribe, protocol.Params{URI: "notes://index"}, nil)
	var listening sync.WaitGroup
	listening.Go(func() {
		filter := protocol.Filter{Tools: true, Prompts: true, Resources: true, URIs: []string{"notes://index"}}
		v.call(protocol.MethodListen, protocol.Params{Filter: &filter}, nil)
	})
	if revision.Has(protocol.Stateless) {
		await("acknowledged")
	}
	v.visitTools(calls)
	await("list_changed")
	v.visitResources()
	v.visitPrompts()
	v.call(protocol.MethodUnsubscribe, protocol.Params{URI: "notes://index"}, nil)
	if err := v.client.Close(); err != nil {
		t.Error(err)
	}
	listening.Wait()
	return v
}

func answerAnything(_ context.Context, method string, _ json.RawMessage) (any, error) {
	switch method {
	case protocol.MethodElicit:
		return protocol.ElicitResult{Action: "accept", Content: map[string]any{"confirm": true}}, nil
	case protocol.MethodSample:
		return protocol.SampleResult{Role: "assistant", Content: protocol.Text("Yes."), Model: "none"}, nil
	}
	return protocol.RootsResult{Roots: []protocol.Root{{URI: "file:///"}}}, nil
}

func (v *tour) record(dir protocol.Direction, line []byte) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if dir == protocol.Received {
		v.received = append(v.received, bytes.Clone(line))
	} else if req := protocol.Decode(line).Messages[0].Request; req != nil && !req.Notif {
		v.methods[req.ID.String()] = req.Method
	}
}

// call reports whether the request got a result.
func (v *tour) call(method string, params protocol.Params, result any) bool {
	params.Meta = protocol.RequestMeta{ProgressToken: json.RawMessage("1"), LogLevel: protocol.LevelDebug}
	return v.client.Call(v.Context(), method, params, result) == nil
}

func (v *tour) visitTools(calls [][2]string) {
	var list protocol.ListToolsResult
	if !v.call(protocol.MethodListTools, protocol.Params{}, &list) {
		v.Fatal("tools/list failed")
	}
	for _, call := range calls {
		var result protocol.CallToolResult
		if !v.call(protocol.MethodCallTool, protocol.Params{Name: call[0], Arguments: []byte(call[1])}, &result) || result.IsError {
			v.Fatalf("%s failed: %s", call, result.Text())
		}
		tool := list.Tools[slices.IndexFunc(list.Tools, func(t protocol.Tool) bool { return t.Name == call[0] })]
		if tool.OutputSchema != nil {
			if err := jsonschema.MustCompileString("mcp:///output", string(tool.OutputSchema)).Validate(result.StructuredContent); err != nil {
				v.Errorf("%s: %#v", call, err)
			}
		}
	}
	for _, tool := range append(list.Tools, protocol.Tool{Name: "unknown"}) {
		// The fixture has forms, passed on as written, that need 2025-11-25.
		if !strings.HasPrefix(tool.Name, "test_elicitation_sep") || v.client.Server.ProtocolVersion >= protocol.Rev20251125 {
			v.call(protocol.MethodCallTool, protocol.Params{Name: tool.Name}, nil)
		}
	}
}

func (v *tour) visitResources() {
	var list protocol.ListResourcesResult
	v.call(protocol.MethodListResources, protocol.Params{}, &list)
	for _, resource := range append(list.Resources, protocol.Resource{URI: "unknown://"}) {
		v.call(protocol.MethodReadResource, protocol.Params{URI: resource.URI}, nil)
	}
	var templates protocol.ListTemplatesResult
	v.call(protocol.MethodListTemplates, protocol.Params{}, &templates)
	for _, template := range templates.Templates {
		ref := protocol.Reference{Type: protocol.RefResource, URI: template.URITemplate}
		v.call(protocol.MethodComplete, protocol.Params{Ref: &ref, Argument: &protocol.CompletionArgument{Name: "slug"}}, nil)
	}
}

func (v *tour) visitPrompts() {
	var list protocol.ListPromptsResult
	v.call(protocol.MethodListPrompts, protocol.Params{}, &list)
	for _, prompt := range list.Prompts {
		required := map[string]string{}
		for _, argument := range prompt.Arguments {
			if argument.Required {
				required[argument.Name] = "notes://Shed"
			}
		}
		arguments, _ := json.Marshal(required)
		v.call(protocol.MethodGetPrompt, protocol.Params{Name: prompt.Name, Arguments: arguments}, nil)
	}
}

// An officialSchema is a revision's schema, changed to refuse what it does not declare.
type officialSchema struct {
	compiler    *jsonschema.Compiler
	prefix      string
	definitions map[string]any
}

func loadOfficialSchema(t *testing.T, path string) *officialSchema {
	var root map[string]any
	raw, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(raw, &root)
	}
	if err != nil {
		t.Fatal(err)
	}
	section := "$defs"
	if root[section] == nil {
		section = "definitions"
	}
	s := &officialSchema{jsonschema.NewCompiler(), "mcp:///official#/" + section + "/", root[section].(map[string]any)}
	for name, definition := range s.definitions {
		// These stand for any message, and others say what each may hold.
		if !slices.Contains([]string{"JSONRPCRequest", "JSONRPCNotification", "Result", "ResultMetaObject"}, name) {
			closeSchema(definition)
		}
	}
	s.definitions["EmptyResult"] = closeSchema(maps.Clone(s.definitions["Result"].(map[string]any)))
	// The validator's own check refuses a variable right after "://", which RFC 6570 allows.
	s.compiler.Formats["uri-template"] = func(template any) bool {
		return jsonschema.Formats["uri-template"](strings.Replace(fmt.Sprint(template), "://", ":/", 1))
	}
	raw, _ = json.Marshal(root)
	if err := s.compiler.AddResource("mcp:///official", bytes.NewReader(raw)); err != nil {
		t.Fatal(err)
	}
	return s
}

// closeSchema forbids undeclared members wherever a schema declares some. The
// members that hold JSON Schemas stay open, as they declare only a few keywords.
func closeSchema(schema any) any {
	object, _ := schema.(map[string]any)
	if properties, _ := object["properties"].(map[string]any); len(properties) > 0 {
		object["additionalProperties"] = false
		for name, property := range properties {
			if name != "inputSchema" && name != "outputSchema" {
				closeSchema(property)
			}
		}
	}
	alternatives, _ := object["anyOf"].([]any)
	for _, alternative := range alternatives {
		closeSchema(alternative)
	}
	if items := object["items"]; items != nil {
		closeSchema(items)
	}
	return schema
}

func (s *officialSchema) check(definition string, value any) error {
	schema, err := s.compiler.Compile(s.prefix + definition)
	if err != nil {
		return err
	}
	return schema.Validate(value)
}

func (s *officialSchema) checkTour(t *testing.T, v *tour) {
	v.mu.Lock()
	defer v.mu.Unlock()
	seen := map[string]int{}
	for _, line := range v.received {
		var message map[string]any
		if err := json.Unmarshal(line, &message); err != nil {
			t.Fatalf("%v: %s", err, line)
		}
		definition, value := s.classify(message, v.methods[fmt.Sprint(message["id"])])
		seen[definition]++
		for _, err := range []error{s.check("JSONRPCMessage", message), s.check(definition, value)} {
			if err != nil {
				t.Errorf("%.2000s\n%#v", line, err)
			}
		}
	}
	t.Log(seen)
	for _, definition := range []string{"CallToolResult", "ReadResourceResult", "GetPromptResult", "CompleteResult", "ServerNotification"} {
		if seen[definition] == 0 {
			t.Errorf("the tour saw no %s", definition)
		}
	}
}

// classify returns the definition that a message must fit, and the part of it
// that the definition describes.
func (s *officialSchema) classify(message map[string]any, answers string) (string, any) {
	result, _ := message["result"].(map[string]any)
	older := s.definitions["JSONRPCError"] != nil // its definitions leave out the envelope
	switch {
	case result["resultType"] == protocol.ResultInputRequired:
		return "InputRequiredResult", result
	case result != nil:
		return resultTypes[answers], result
	case message["error"] != nil && older:
		return "JSONRPCError", message
	case message["error"] != nil:
		return "Error", message["error"]
	}
	body := maps.Clone(message)
	if older {
		delete(body, "jsonrpc")
		delete(body, "id")
	}
	if message["id"] != nil {
		return "ServerRequest", body
	}
	return "ServerNotification", body
}
