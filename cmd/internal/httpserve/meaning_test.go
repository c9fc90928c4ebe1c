package httpserve_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestPerUserCallersFindOnlyTheirOwnNotesByMeaning(t *testing.T) {
	// To this model all texts mean the same.
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Input []string }
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil || strings.Contains(fmt.Sprint(request), "zebra") {
			t.Errorf("the model got %q, %v", request.Input, err)
		}
		fmt.Fprintf(w, `{"data":[%s]}`, strings.TrimSuffix(strings.Repeat(`{"embedding":[1]},`, len(request.Input)), ","))
	}))
	t.Cleanup(model.Close)
	i, dir := newIssuer(t, openID), folder(t, "Top.md", "Nobody's zebra.")
	p := serve(t, i.flags("--dir", dir, "--write", "--per-user", "--cache", t.TempDir(), "--embed-url", model.URL, "--embed-model", "m")...)
	for _, name := range []string{"ann", "bob"} {
		c := p.client(modern, i.token(name, readWrite))
		c.Tool("add_note", `{"title":"`+name+`","body":"A cost overrun."}`)
		found := c.Tool("search_notes", `{"query":"budget"}`)
		if !strings.Contains(found, name+".md") || strings.Count(found, `"path"`) != 1 {
			t.Errorf("%s found %s", name, found)
		}
	}
}
