package embeddings

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"notesmcp/notes"
)

func TestURLs(t *testing.T) {
	for given, want := range map[string]string{
		"http://localhost:11434":                "http://localhost:11434/v1/embeddings",
		" http://localhost:11434/v1/\n":         "http://localhost:11434/v1/embeddings",
		"https://localhost/ai/embeddings?api=2": "https://localhost/ai/embeddings?api=2",
		"localhost:11434":                       "",
		"127.0.0.1:8080":                        "",
		"file:///v1":                            "",
	} {
		got := ""
		if c, err := New(Config{URL: given, Model: "m"}); err == nil {
			got = c.config.URL
		}
		if got != want {
			t.Errorf("%q became %q, want %q", given, got, want)
		}
	}
}

func client(t *testing.T, handler http.HandlerFunc) *Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	c, err := New(Config{URL: server.URL, Model: "m", Key: "sesame\n", QueryPrefix: "q: ", DocumentPrefix: "d: "})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestRequests(t *testing.T) {
	seen := make(chan string, 2)
	c := client(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		seen <- fmt.Sprintf("%s %s %s %s", r.Method, r.URL, r.Header.Get("Authorization"), body)
		fmt.Fprint(w, `{"data":[{"embedding":[1]}]}`)
	})
	_, first := c.EmbedQuery(t.Context(), `a"`)
	_, second := c.EmbedPassages(t.Context(), []string{"b"})
	if err := errors.Join(first, second); err != nil {
		t.Fatal(err)
	}
	for _, input := range []string{`"q: a\""`, `"d: b"`} {
		if got, want := <-seen, `POST /v1/embeddings Bearer sesame {"model":"m","input":[`+input+`]}`; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestReplies(t *testing.T) {
	for _, c := range []struct {
		status       int
		header, body string
		want         string // the vectors, or part of the error
		tooLarge     bool
		pause        time.Duration
	}{
		{status: 200, body: `{"data":[{"index":1,"embedding":[2]},{"index":0,"embedding":[1]}]}`, want: "[[1] [2]]"},
		{status: 200, body: `{"data":[{"embedding":[1]},{"embedding":[2]}]}`, want: "[[1] [2]]"},
		{status: 200, body: `{"data":[{"index":1,"embedding":[1]},{"index":1,"embedding":[2]}]}`, want: "numbered"},
		{status: 200, body: `{"data":[{"index":1,"embedding":[1]},{"index":2,"embedding":[2]}]}`, want: "numbered"},
		{status: 200, body: `{"data":[{"embedding":[1]}]}`, want: "1 vectors instead of 2"},
		{status: 200, body: `<html>`, want: "not a list of vectors"},
		{status: 200, body: strings.Repeat(" ", 2*bytesPerVector) + `{}`, want: "not a list of vectors"},
		{status: 400, body: "too\nlong", want: "400 Bad Request: too long", tooLarge: true},
		{status: 500, want: "500", tooLarge: true},
		{status: 401, body: "bad key sesame", want: "bad key …"},
		{status: 307, header: "Location: /elsewhere", want: "307"},
		{status: 429, header: "Retry-After: 120", want: "429", pause: 2 * time.Minute},
		{status: 503, header: "Retry-After: " + time.Now().Add(time.Hour).UTC().Format(http.TimeFormat), want: "503", pause: time.Hour},
		{status: 503, header: "Retry-After: soon", want: "503"},
	} {
		vectors, err := client(t, func(w http.ResponseWriter, r *http.Request) {
			if name, value, ok := strings.Cut(c.header, ": "); ok {
				w.Header().Set(name, value)
			}
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
		}).EmbedPassages(t.Context(), []string{"a", "b"})
		got, e := fmt.Sprint(vectors, err), new(notes.EmbedError)
		errors.As(err, &e)
		if !strings.Contains(got, c.want) || e.TooLarge != c.tooLarge || e.RetryAfter.Round(2*time.Minute) != c.pause {
			t.Errorf("%d %s %.80s: got %s, %+v", c.status, c.header, c.body, got, *e)
		}
	}
}
