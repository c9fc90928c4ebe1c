package dispatch_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"notesmcp/dispatch"
	"notesmcp/protocol"
)

func add[In, Out any](s *dispatch.Server, t dispatch.Tool, out Out) {
	t.Name = "t"
	dispatch.AddTool(s, t, func(context.Context, In) (Out, error) { return out, nil })
}

func reply(t *testing.T, s *dispatch.Server, arguments string) string {
	t.Helper()
	var out strings.Builder
	if err := s.Serve(t.Context(), stream{strings.NewReader(toolCall(1, "t", arguments)), &out}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

type paging struct {
	Limit  uint8    `json:"limit,omitzero" min:"1" max:"50"`
	Hidden string   `json:"kinds"`
	Rest   []string `json:"rest"`
}

type tree struct {
	paging
	Kinds    []string             `json:"kinds" doc:"A \"<list>\"." enum:"a,b" max:"2"`
	When     time.Time            `json:"when,omitzero"`
	Any      any                  `json:"any,omitempty"`
	Raw      json.RawMessage      `json:"raw,omitempty"`
	Scores   map[string][]float64 `json:"scores"`
	Next     *tree                `json:"next,omitempty"`
	Children []tree               `json:"children,omitempty"`
	Untagged bool
	Skipped  int `json:"-"`
	private  int
}

func TestSchemasComeFromTypes(t *testing.T) {
	s := new(dispatch.Server)
	add[tree](s, dispatch.Tool{}, tree{})
	want := `{"type":"object","properties":{` +
		`"limit":{"type":"integer","minimum":1,"maximum":50},` +
		`"kinds":{"type":"array","description":"A \"<list>\".","maxItems":2,"items":{"type":"string","enum":["a","b"]}},` +
		`"rest":{"type":"array","items":{"type":"string"}},"when":{"type":"string"},"any":{},"raw":{},` +
		`"scores":{"type":"object","properties":{},"additionalProperties":{"type":"array","items":{"type":"number"}}},` +
		`"next":{"type":"object"},"children":{"type":"array","items":{"type":"object"}},"Untagged":{"type":"boolean"}},` +
		`"required":["kinds","rest","scores","Untagged"]`
	tool, _ := s.Tool("t")
	if got := string(tool.InputSchema); got != want+`,"additionalProperties":false}` {
		t.Errorf("input schema\n got %s\nwant %s", got, want)
	}
	if got := string(tool.OutputSchema); got != want+"}" {
		t.Errorf("output schema\n got %s\nwant %s", got, want)
	}
}

func TestResultsHaveNoNullLists(t *testing.T) {
	shared := &tree{Scores: map[string][]float64{"a": nil}, Next: &tree{}, Children: []tree{{private: 1}}}
	s := new(dispatch.Server)
	add[none](s, dispatch.Tool{}, shared)
	const blank = `{"rest":[],"kinds":[],"scores":{},"Untagged":false}`
	want := `"structuredContent":{"rest":[],"kinds":[],"scores":{"a":[]},"next":` + blank + `,"children":[` + blank + `],"Untagged":false}`
	if got := reply(t, s, "{}"); !strings.Contains(got, want) || strings.Contains(got, "null") {
		t.Errorf("got %s", got)
	}
	if shared.Rest != nil || shared.Scores["a"] != nil || shared.Next.Kinds != nil || shared.Children[0].Kinds != nil {
		t.Errorf("the handler's value was changed: %+v", shared)
	}
}

func TestBadRegistrationsPanic(t *testing.T) {
	type badBound struct {
		B bool `max:"1"`
	}
	for name, register := range map[string]func(*dispatch.Server){
		"input is no struct":  func(s *dispatch.Server) { add[string](s, dispatch.Tool{}, "") },
		"output is no struct": func(s *dispatch.Server) { add[none](s, dispatch.Tool{}, 7) },
		"a channel":           func(s *dispatch.Server) { add[struct{ C chan int }](s, dispatch.Tool{}, "") },
		"a bound on a bool":   func(s *dispatch.Server) { add[badBound](s, dispatch.Tool{}, "") },
		"a broken schema":     func(s *dispatch.Server) { add[none](s, dispatch.Tool{InputSchema: []byte("{")}, "") },
		"a number in a prompt": func(s *dispatch.Server) {
			dispatch.AddPrompt[struct{ N int }](s, dispatch.Prompt{Name: "p"}, nil)
		},
		"a query in a template": func(s *dispatch.Server) {
			s.AddTemplate(dispatch.Template{ResourceTemplate: protocol.ResourceTemplate{URITemplate: "a://b{?c}"}}, nil)
		},
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if text, _ := recover().(string); !strings.HasPrefix(text, "dispatch: ") {
					t.Errorf("panic %q", text)
				}
			}()
			register(new(dispatch.Server))
		})
	}
}

func TestAHandlerGetsOnlyWhatWasValidated(t *testing.T) {
	type nested struct {
		Inner struct {
			N int `json:"n,omitempty" max:"9"`
		} `json:"inner"`
	}
	s := new(dispatch.Server)
	dispatch.AddTool(s, dispatch.Tool{Name: "t"}, func(_ context.Context, in nested) (nested, error) { return in, nil })
	for arguments, want := range map[string]string{
		`{"inner":{"n":10},"inner":{}}`: `"structuredContent":{"inner":{}}`,
		`{"inner":{"N":10}}`:            `unknown argument \"inner.N\" (the arguments are n)`,
	} {
		if got := reply(t, s, arguments); !strings.Contains(got, want) {
			t.Errorf("%s: want %s in %s", arguments, want, got)
		}
	}
}

func TestHandWrittenSchemas(t *testing.T) {
	s := &dispatch.Server{Logger: slog.New(slog.DiscardHandler)}
	add[map[string]any](s, dispatch.Tool{InputSchema: []byte(`{
		"type": "object",
		"$defs": {"count": {"type": "integer"}},
		"properties": {"n": {"$ref": "#/$defs/count"}, "maybe": {"type": ["string", "null"]}},
		"required": ["maybe"]
	}`)}, "ran")
	for arguments, want := range map[string]string{
		`{"n":"3","maybe":null,"extra":[1.5]}`: "ran",
		`{"n":"x","maybe":null}`:               "n: expected integer",
	} {
		if got := reply(t, s, arguments); !strings.Contains(got, want) {
			t.Errorf("%s: want %q in %s", arguments, want, got)
		}
	}

	file := filepath.Join(t.TempDir(), "schema.json")
	if err := os.WriteFile(file, []byte("{}"), 0o600); err != nil {
		t.Fatal(err)
	}
	add[map[string]any](s, dispatch.Tool{InputSchema: []byte(`{"$ref":"file://` + filepath.ToSlash(file) + `"}`)}, "ran")
	if got := reply(t, s, "{}"); !strings.Contains(got, "-32603") {
		t.Errorf("a $ref to a file gave %s", got)
	}
}
