package notes_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"notesmcp/notes"
)

// thesaurus is an Embedder with a dimension for each of a few topics.
type thesaurus struct {
	name string

	mu    sync.Mutex
	sent  []string // the passages
	fault func(ctx context.Context, texts []string, query bool) error
}

func (th *thesaurus) Model() string { return th.name }

func (th *thesaurus) embed(ctx context.Context, texts []string, query bool) (vectors [][]float32, err error) {
	th.mu.Lock()
	fault := th.fault
	if !query {
		th.sent = append(th.sent, texts...)
	}
	th.mu.Unlock()
	if fault != nil {
		if err := fault(ctx, texts, query); err != nil {
			return nil, err
		}
	}
	for _, text := range texts {
		vector := []float32{0.1}
		for _, topic := range []string{"budget cost overrun e1234 inv", "dog puppy", "boat yacht"} {
			vector = append(vector, 0)
			for word := range strings.FieldsSeq(topic) {
				vector[len(vector)-1] += float32(strings.Count(strings.ToLower(text), word))
			}
		}
		vectors = append(vectors, vector)
	}
	return vectors, nil
}

func (th *thesaurus) EmbedPassages(ctx context.Context, texts []string) ([][]float32, error) {
	return th.embed(ctx, texts, false)
}

func (th *thesaurus) EmbedQuery(ctx context.Context, text string) ([]float32, error) {
	vectors, err := th.embed(ctx, []string{text}, true)
	if err != nil {
		return nil, err
	}
	return vectors[0], nil
}

// take returns the passages sent since the last call, sorted.
func (th *thesaurus) take() []string {
	th.mu.Lock()
	defer th.mu.Unlock()
	sent := th.sent
	th.sent = nil
	slices.Sort(sent)
	return sent
}

func (th *thesaurus) fail(fault func(ctx context.Context, texts []string, query bool) error) {
	th.mu.Lock()
	defer th.mu.Unlock()
	th.fault = fault
}

// withMeaning runs test on a fake clock, where a search waits for a busy machine.
func withMeaning(t *testing.T, files texts, test func(*testing.T, *notes.Notebook, *thesaurus)) {
	synctest.Test(t, func(t *testing.T) {
		model := new(thesaurus)
		nb, err := notes.OpenFS(files.fs(), notes.Options{Embedder: model})
		if err != nil {
			t.Fatal(err)
		}
		defer nb.Close()
		test(t, nb, model)
	})
}

func wantSent(t *testing.T, model *thesaurus, want ...string) {
	t.Helper()
	if got := model.take(); !slices.Equal(got, want) {
		t.Fatalf("sent %q, want %q", got, want)
	}
}

func TestFusion(t *testing.T) {
	filler := strings.Repeat("The dog sleeps. ", 40)
	for _, c := range []struct {
		name  string
		query notes.Query
		files texts
		want  string
		shown notes.Snippet // of the first hit
	}{
		{name: "no word in common", query: notes.Query{Text: "budget concerns"}, want: "a.md",
			files: texts{"a.md": "# Plan\n\nA dog.\n\n## Risks\n\nA **cost** overrun.\n", "b.md": "A yacht."},
			shown: notes.Snippet{Line: 7, Heading: "Risks", Text: "A cost overrun."}},
		{name: "one note", query: notes.Query{Text: "budget"}, files: texts{"a.md": "cost"}, want: "a.md"},
		{name: "inside a long line", query: notes.Query{Text: "boat"}, want: "a.md",
			files: texts{"a.md": "\n" + filler + "Dog.\n\n" + strings.Repeat("The dog sleeps. ", 100) + strings.Repeat("A yacht! ", 100), "b.md": "dog"}},
		{name: "both beat one", query: notes.Query{Text: "budget meeting"}, want: "b.md a.md",
			files: texts{"a.md": "meeting dog", "b.md": "meeting cost", "c.md": "yacht"}},
		{name: "filter", query: notes.Query{Text: "budget", Filter: notes.Filter{Folder: "home"}}, want: "home/b.md",
			files: texts{"a.md": "cost", "home/b.md": "cost of a dog", "home/c.md": "yacht"}},
		{name: "all words", query: notes.Query{Text: "budget", Match: notes.All}, files: texts{"a.md": "cost"}},
		{name: "phrase", query: notes.Query{Text: `"the budget"`}, want: "b.md a.md",
			files: texts{"a.md": "cost", "b.md": filler + "the budget", "c.md": "yacht"}},
		{name: "identifier", query: notes.Query{Text: "INV-204"}, want: "b.md a.md",
			files: texts{"a.md": "cost", "b.md": filler + "INV-204", "c.md": "yacht"}},
		{name: "identifier of one word", query: notes.Query{Text: "E1234"}, want: "b.md a.md",
			files: texts{"a.md": "cost", "b.md": filler + "E1234", "c.md": "yacht"}},
		{name: "a title alone", query: notes.Query{Text: "dog"}, files: texts{"Puppy.md": "", "b.md": "yacht"}, want: "Puppy.md"},
	} {
		t.Run(c.name, func(t *testing.T) {
			withMeaning(t, c.files, func(t *testing.T, nb *notes.Notebook, _ *thesaurus) {
				found := mustSearch(t, nb, c.query)
				if got := hitPaths(found); got != c.want || strings.Contains(found.Notice, "keywords") {
					t.Fatalf("found %q, want %q; %s", got, c.want, found.Notice)
				}
				if c.shown.Text != "" && fmt.Sprint(found.Hits[0].Snippets) != fmt.Sprint([]notes.Snippet{c.shown}) {
					t.Errorf("shown %+v, want %+v", found.Hits[0].Snippets, c.shown)
				}
				if c.query.Text == "boat" && !strings.Contains(found.Hits[0].Snippets[0].Text, "yacht") {
					t.Errorf("shown %+v", found.Hits[0].Snippets)
				}
			})
		})
	}
}

func TestFusionInACrowd(t *testing.T) {
	long := strings.Repeat("The dog sleeps. ", 70)
	files := texts{"cost.md": "A cost overrun.", "log1.md": long + "E1234", "log2.md": long + long + "E1234"}
	for i := range 500 {
		files[fmt.Sprintf("%d.md", i)] = "A yacht of 2024. " + long
	}
	withMeaning(t, files, func(t *testing.T, nb *notes.Notebook, _ *thesaurus) {
		if err := nb.Embed(t.Context(), nil); err != nil {
			t.Fatal(err)
		}
		for query, want := range map[string]string{
			"E1234":       "log1.md log2.md cost.md", // every holder is first
			"budget 2024": "cost.md",                 // a common number is no identifier
		} {
			if got := hitPaths(mustSearch(t, nb, notes.Query{Text: query})); !strings.HasPrefix(got, want) {
				t.Errorf("%s: found %s, want %s first", query, got, want)
			}
		}
	})
}

// noisy is a thesaurus to which, as to a real model, unrelated texts are not all equally far.
type noisy struct{ thesaurus }

func (n *noisy) EmbedPassages(ctx context.Context, texts []string) ([][]float32, error) {
	vectors, err := n.thesaurus.EmbedPassages(ctx, texts)
	for i, text := range texts {
		vectors[i][1] += float32(crc32.ChecksumIEEE([]byte(text))%100) / 200
	}
	return vectors, err
}

func TestWordsDoNotBuryTheNearestNote(t *testing.T) {
	files := texts{"cost.md": "A cost overrun."}
	for i := range 300 {
		files[fmt.Sprintf("%d.md", i)] = "A yacht."
	}
	for i := range 12 {
		files[fmt.Sprintf("%d.md", i)] = "Grave concerns and serious doubts about the yacht."
	}
	nb, err := notes.OpenFS(files.fs(), notes.Options{Embedder: new(noisy)})
	if err != nil {
		t.Fatal(err)
	}
	defer nb.Close()
	if err := nb.Embed(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	hits := mustSearch(t, nb, notes.Query{Text: "grave budget concerns and serious doubts"}).Hits
	if h := hits[2]; h.Path != "cost.md" || h.Snippets[0].Text != "A cost overrun." || h.Score > hits[1].Score || h.Score < hits[3].Score {
		t.Errorf("found %+v", hits)
	}
}

func TestPassagesFollowHeadings(t *testing.T) {
	note := "---\ntitle: Trip\nkey: value\n---\nIntro [here](x.md).\n\n## Parent\n### Child\n```\n# code\n```\n#\nUnder nothing.\n## Empty\n"
	withMeaning(t, texts{"a.md": note}, func(t *testing.T, nb *notes.Notebook, model *thesaurus) {
		mustSearch(t, nb, notes.Query{Text: "trip"})
		wantSent(t, model, "Trip\nIntro here.", "Trip\nUnder nothing.", "Trip > Child\n# code", "Trip > Empty")
	})
}

func TestPassagesAreShortAndLoseNothing(t *testing.T) {
	piece := rapid.SampledFrom([]string{"word", "é", "图书。", "🌱", " ", ". ", "\nx", "\n\nx", "\r\nx"})
	rapid.Check(t, func(t *rapid.T) {
		body := "x"
		for range rapid.IntRange(0, 12).Draw(t, "runs") {
			body += strings.Repeat(piece.Draw(t, "piece"), rapid.IntRange(1, 700).Draw(t, "times"))
		}
		model := new(thesaurus)
		nb, err := notes.OpenFS(texts{"T.md": body}.fs(), notes.Options{Embedder: model})
		if err != nil {
			t.Fatal(err)
		}
		defer nb.Close()
		if err := nb.Embed(context.Background(), nil); err != nil {
			t.Fatal(err)
		}
		joined := ""
		for _, text := range model.sent {
			if text = strings.TrimPrefix(text, "T\n"); len(text) > 1200 || !utf8.ValidString(text) {
				t.Fatalf("sent %q", text)
			}
			joined += text
		}
		if !slices.Equal(bytes.Join(bytes.Fields([]byte(joined)), nil), bytes.Join(bytes.Fields([]byte(body)), nil)) {
			t.Fatalf("sent %q", model.sent)
		}
	})
}

func TestASlowModelIsWaitedForOnce(t *testing.T) {
	withMeaning(t, texts{"a.md": "cost", "b.md": "budget"}, func(t *testing.T, nb *notes.Notebook, model *thesaurus) {
		loaded := time.Now().Add(10 * time.Second)
		model.fail(func(ctx context.Context, _ []string, _ bool) error {
			time.Sleep(time.Until(loaded))
			return ctx.Err()
		})
		for _, wait := range []time.Duration{2 * time.Second, 0} {
			began := time.Now()
			found := mustSearch(t, nb, notes.Query{Text: "budget"})
			if time.Since(began) != wait || hitPaths(found) != "b.md" || !strings.Contains(found.Notice, "in time") {
				t.Fatalf("after %v: %+v", time.Since(began), found)
			}
			synctest.Wait()
		}
		time.Sleep(9 * time.Second)
		if found := mustSearch(t, nb, notes.Query{Text: "budget"}); hitPaths(found) != "b.md a.md" || found.Notice != "" {
			t.Fatalf("once loaded: %+v", found)
		}
	})
}

func TestRetriesBackOffAndObeyRetryAfter(t *testing.T) {
	withMeaning(t, texts{"a.md": "cost"}, func(t *testing.T, nb *notes.Notebook, model *thesaurus) {
		model.fail(func(context.Context, []string, bool) error { return errors.New("/secret/path") })
		if found := mustSearch(t, nb, notes.Query{Text: "budget"}); !strings.HasPrefix(found.Notice, "Searched by keywords only: the embedding model failed.") {
			t.Fatal(found.Notice)
		}
		time.Sleep(10 * time.Minute)
		if tries := len(model.take()); tries != 15 { // after 1, 2, 4… seconds, then every minute
			t.Errorf("%d tries in ten minutes", tries)
		}

		model.fail(func(context.Context, []string, bool) error {
			return &notes.EmbedError{Reason: "busy", RetryAfter: 5 * time.Minute}
		})
		mustSearch(t, nb, notes.Query{Text: "budget"})
		model.fail(nil)
		time.Sleep(4 * time.Minute)
		if found := mustSearch(t, nb, notes.Query{Text: "budget"}); !strings.Contains(found.Notice, "pause") {
			t.Fatal(found.Notice)
		}
		wantSent(t, model)
		time.Sleep(time.Minute + time.Second)
		wantSent(t, model, "a\ncost")
	})
}

func TestOneBadTextDoesNotStopTheRest(t *testing.T) {
	files := texts{"long.md": "A puppy. " + strings.Repeat("word ", 200), "poison.md": "never"}
	for i := range 50 {
		files[fmt.Sprintf("%d.md", i)] = "cost"
	}
	withMeaning(t, files, func(t *testing.T, nb *notes.Notebook, model *thesaurus) {
		model.fail(func(_ context.Context, texts []string, _ bool) error {
			if len(texts) > 5 || slices.ContainsFunc(texts, func(s string) bool { return len(s) > 400 || strings.Contains(s, "poison") }) {
				return &notes.EmbedError{Reason: "too large", TooLarge: true}
			}
			return nil
		})
		if found := mustSearch(t, nb, notes.Query{Text: "dog"}); hitPaths(found) != "long.md" {
			t.Errorf("%+v", found)
		}
		report, err := nb.Doctor(t.Context(), nil)
		if want := (notes.Embedding{Passages: 52, Embedded: 51, Refused: 1}); err != nil || *report.Embedding != want {
			t.Errorf("%+v, %v", report.Embedding, err)
		}
	})
	withMeaning(t, texts{"a.md": "cost"}, func(t *testing.T, nb *notes.Notebook, model *thesaurus) {
		model.fail(func(_ context.Context, texts []string, _ bool) error {
			if strings.Contains(texts[0], "cost") {
				return &notes.EmbedError{TooLarge: true}
			}
			return nil
		})
		if found := mustSearch(t, nb, notes.Query{Text: "budget"}); !strings.Contains(found.Notice, "refused them") {
			t.Errorf("with every text refused: %+v", found)
		}
	})
}

func TestALargeBacklogIsNotWaitedFor(t *testing.T) {
	files := texts{"a.md": strings.Repeat("# H\ncost\n", 1000)}
	withMeaning(t, files, func(t *testing.T, nb *notes.Notebook, model *thesaurus) {
		model.fail(func(_ context.Context, texts []string, query bool) error {
			if !query {
				time.Sleep(time.Duration(len(texts)) * 100 * time.Millisecond)
			}
			return nil
		})
		began := time.Now()
		if found := mustSearch(t, nb, notes.Query{Text: "cost"}); time.Since(began) != 0 || !strings.HasPrefix(found.Notice, "Only 0 of 1000 passages") {
			t.Errorf("after %v: %s", time.Since(began), found.Notice)
		}
		done := 0
		if err := nb.Embed(t.Context(), func(n, _ int) { done = n }); err != nil || done != 1000 || len(model.take()) != 1000 {
			t.Errorf("%d done: %v", done, err)
		}
	})
}
