package testscripts_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"
)

// model starts an embedding server that knows a few synonyms, at ${MODEL}. It
// adds each input to the file sent as a line, and fails as the file fault says.
func startModel(ts *testscript.TestScript, _ bool, _ []string) {
	faultFile, sentFile := ts.MkAbs("fault"), ts.MkAbs("sent")
	var mu sync.Mutex
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Input []string }
		if json.NewDecoder(r.Body).Decode(&request) != nil || r.URL.Path != "/v1/embeddings" || r.Header.Get("Authorization") != "Bearer sesame" {
			http.Error(w, "who are you?", http.StatusUnauthorized)
			return
		}
		mu.Lock()
		sent, _ := os.ReadFile(sentFile)
		type item struct {
			Index     int   `json:"index"`
			Embedding []int `json:"embedding"`
		}
		var data []item
		for i, text := range slices.Backward(request.Input) { // the API promises no order
			sent = fmt.Appendln(sent, strings.ReplaceAll(text, "\n", " | "))
			count := func(a, b string) int { return 9 * (strings.Count(text, a) + strings.Count(text, b)) }
			data = append(data, item{i, []int{1, count("budget", "cost"), count("dog", "puppy")}})
		}
		err := os.WriteFile(sentFile, sent, 0o666)
		mu.Unlock()
		fault, _ := os.ReadFile(faultFile)
		if kind, passagesOnly := strings.CutPrefix(string(fault), "passages: "); !passagesOnly || strings.Contains(request.Input[0], "\n") {
			switch {
			case kind == "down" || err != nil:
				panic(http.ErrAbortHandler)
			case kind == "slow":
				<-r.Context().Done()
			case kind == "broken":
				http.Error(w, "no memory for /models/private.gguf", http.StatusInternalServerError)
				return
			case kind == "busy":
				w.Header().Set("Retry-After", "600")
				w.WriteHeader(http.StatusTooManyRequests)
			case kind == "html":
				fmt.Fprint(w, "<html>")
			case kind == "too few":
				data = data[1:]
			case kind == "too many":
				data = append(data, data[0])
			case kind == "too long":
				data[0].Embedding = append(data[0].Embedding, 1)
			case kind == "zeros":
				clear(data[0].Embedding)
			}
		}
		_ = json.NewEncoder(w).Encode(map[string][]item{"data": data}) // the client may have gone
	}))
	ts.Defer(func() {
		server.CloseClientConnections()
		server.Close()
	})
	ts.Setenv("MODEL", server.URL)
}
