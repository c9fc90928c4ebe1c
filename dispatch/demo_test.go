package dispatch_test

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"notesmcp/dispatch"
	"notesmcp/protocol"
	"notesmcp/testscripts"
)

var update = flag.Bool("update", false, "rewrite the scripts' failing expectations")

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may say otherwise
	testscript.Main(m, map[string]func(){"demo": func() {
		if err := newDemo().ServeStdio(context.Background()); err != nil {
			log.Fatal(err)
		}
	}})
}

func TestScripts(t *testing.T) {
	testscripts.Run(t, "testdata/*.txtar", testscripts.Config{Update: *update})
}

type (
	none struct{}

	text struct {
		Text string `json:"text"`
	}

	search struct {
		Query  string   `json:"query" doc:"Words." min:"1" max:"20"`
		Match  string   `json:"match,omitempty" enum:"best,all"`
		Limit  int      `json:"limit,omitempty" min:"1"`
		DryRun bool     `json:"dry_run,omitempty"`
		Tags   []string `json:"tags,omitempty"`
		Folder *string  `json:"folder,omitempty"`
	}

	found struct {
		Hits []text `json:"hits"`
	}

	summary struct {
		Note  string `json:"note_id" doc:"The note."`
		Style string `json:"style,omitempty" enum:"brief,full"`
	}
)

// A store is one text that tools read and write.
type store struct {
	mu   sync.Mutex
	text string
}

func (s *store) get() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text
}

func (s *store) set(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.text = text
}

// newDemo returns a server that has one of everything.
func newDemo() *dispatch.Server {
	s := &dispatch.Server{Name: "demo", Title: "Demo", Version: "1", Instructions: "Try things."}
	addPlainTools(s)
	addStore(s)
	addPages(s)
	dispatch.AddPrompt(s, dispatch.Prompt{Name: "summarize", Title: "Summarize", Complete: count},
		func(_ context.Context, in summary) (protocol.GetPromptResult, error) {
			if in.Note == "gone" {
				return protocol.GetPromptResult{}, dispatch.Failf("no note %q", in.Note)
			}
			message := protocol.PromptMessage{Role: "user", Content: protocol.Text(in.Note + "/" + in.Style)}
			return protocol.GetPromptResult{Messages: []protocol.PromptMessage{message}}, nil
		})
	return s
}

// count completes anything with 150 values.
func count(_ context.Context, _, typed string) (values []string, _ int, _ error) {
	for i := range 150 {
		values = append(values, fmt.Sprint(typed, i))
	}
	return values, 0, nil
}

func addPlainTools(s *dispatch.Server) {
	dispatch.AddTool(s, dispatch.Tool{Name: "echo"}, func(_ context.Context, in text) (string, error) { return in.Text, nil })
	dispatch.AddTool(s, dispatch.Tool{Name: "search", Title: "Search", Annotations: &protocol.ToolAnnotations{ReadOnlyHint: true}},
		func(_ context.Context, in search) (dispatch.Structured[found], error) {
			got, err := json.Marshal(in)
			return dispatch.Structured[found]{Text: strings.ReplaceAll(string(got), `"`, "'")}, err
		})
	dispatch.AddTool(s, dispatch.Tool{Name: "fail"}, func(_ context.Context, in text) (string, error) {
		switch in.Text {
		case "expected":
			return "", fmt.Errorf("not for the client: %w", dispatch.Failf("try again"))
		case "coded":
			return "", protocol.Errorf(7, "seven")
		case "unexpected":
			return "", errors.New("secret detail")
		}
		panic("secret panic")
	})
	dispatch.AddTool(s, dispatch.Tool{Name: "media"}, func(context.Context, none) ([]protocol.Content, error) {
		return []protocol.Content{
			protocol.Text(""),
			protocol.Image([]byte("png"), "image/png"),
			protocol.Audio(nil, "audio/wav"),
			protocol.Embed(protocol.BlobResource("demo://blob", "application/zip", []byte("zip"))),
			protocol.Link(protocol.Resource{URI: "demo://text", Name: "text"}),
		}, nil
	})
	dispatch.AddTool(s, dispatch.Tool{Name: "chatter"}, func(ctx context.Context, _ none) (string, error) {
		for _, done := range []float64{0, 1, 1, 2} {
			dispatch.Progress(ctx, done, 2, "working")
		}
		dispatch.Log(ctx, protocol.LevelDebug, "detail")
		dispatch.Log(ctx, protocol.LevelWarning, "trouble")
		return "done", nil
	})
	dispatch.AddTool(s, dispatch.Tool{Name: "hang"}, func(ctx context.Context, _ none) (string, error) {
		dispatch.Progress(ctx, 0, 0, "")
		<-ctx.Done()
		return "", ctx.Err()
	})
	dispatch.AddTool(s, dispatch.Tool{Name: "interview"}, interview)
}

// interview asks in two rounds, and in the first two things at once.
func interview(ctx context.Context, _ none) (string, error) {
	var name protocol.ElicitResult
	var roots protocol.RootsResult
	err := dispatch.Ask(ctx, dispatch.Elicit("name", protocol.ElicitParams{Message: "Name?"}, &name), dispatch.Roots("roots", &roots))
	if err != nil {
		return "", err
	}
	var greeting protocol.SampleResult
	request := protocol.PromptMessage{Role: "user", Content: protocol.Text("Greet me.")}
	err = dispatch.Ask(ctx, dispatch.Sample("greeting", protocol.SampleParams{Messages: []protocol.PromptMessage{request}, MaxTokens: 9}, &greeting))
	if err != nil {
		return "", fmt.Errorf("wrapped: %w", err)
	}
	return fmt.Sprintf("%s %v of %s", *greeting.Content.Text, name.Content["name"], roots.Roots[0].URI), nil
}

func addStore(s *dispatch.Server) {
	kept := &store{text: "first"}
	writes := &protocol.ToolAnnotations{}
	dispatch.AddTool(s, dispatch.Tool{Name: "set", Annotations: writes}, func(_ context.Context, in text) (string, error) {
		time.Sleep(20 * time.Millisecond) // time for a later read to overtake, if it could
		kept.set(in.Text)
		s.Changed(dispatch.Change{Resources: true, Updated: []string{"demo://text", "demo://page/a/b"}})
		return "set", nil
	})
	dispatch.AddTool(s, dispatch.Tool{Name: "clear", Annotations: writes}, func(ctx context.Context, _ none) (string, error) {
		var sure protocol.ElicitResult
		question := dispatch.Elicit("sure", protocol.ElicitParams{Message: "Clear " + kept.get() + "?"}, &sure)
		if err := dispatch.Ask(ctx, question.About(kept.get())); err != nil || sure.Action != "accept" {
			return "kept", err
		}
		kept.set("")
		return "cleared", nil
	})
	s.AddResource(protocol.Resource{URI: "demo://text", Name: "text", Title: "Text"}, func(context.Context) ([]protocol.ResourceContents, error) {
		return []protocol.ResourceContents{protocol.TextResource("demo://text", "text/plain", kept.get())}, nil
	})
}

func addPages(s *dispatch.Server) {
	s.AddTemplate(dispatch.Template{
		ResourceTemplate: protocol.ResourceTemplate{URITemplate: "demo://page/{name}", Name: "page"},
		Complete:         count,
		List: func(_ context.Context, cursor string) ([]protocol.Resource, string, error) {
			if cursor == "" {
				return []protocol.Resource{{URI: "demo://page/1", Name: "1"}}, "more", nil
			}
			return []protocol.Resource{{URI: "demo://page/2", Name: cursor}}, "", nil
		},
	}, func(_ context.Context, uri string, vars map[string]string) ([]protocol.ResourceContents, error) {
		if vars["name"] == "gone" {
			return nil, fmt.Errorf("on disk: %w", dispatch.ErrNotFound)
		}
		return []protocol.ResourceContents{protocol.TextResource(uri, "text/plain", vars["name"])}, nil
	})
}
