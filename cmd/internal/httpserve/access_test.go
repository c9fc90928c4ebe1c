package httpserve_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"notesmcp/protocol"
	"notesmcp/testscripts/webclient"
)

const diary = "---\ntags: [hidden]\n---\n# Diary\n\n## Monday\n\nThe zebra came, see [[Shared]].\n"

// toolProbes has a call of each tool about the note at PATH.
var toolProbes = map[string]string{
	"search_notes": `{"query":"zebra zebrq shared diary"}`,
	"list_notes":   `{}`,
	"list_tags":    `{}`,
	"get_outline":  `{"path":"PATH"}`,
	"read_section": `{"path":"PATH","heading":"Monday"}`,
	"read_note":    `{"path":"PATH"}`,
	"get_note":     `{"path":"PATH"}`,
	"get_links":    `{"path":"PATH"}`,
	"add_note":     `{"title":"Diary","body":"x","folder":"PATH/..","dry_run":true}`,
	"update_note":  `{"path":"PATH","add_tags":["x"]}`,
	"edit_note":    `{"path":"PATH","operation":"append","text":"x"}`,
	"move_note":    `{"path":"PATH","new_path":"Moved.md"}`,
	"delete_note":  `{"path":"PATH"}`,
	"undo_change":  `{"path":"PATH"}`,
}

var methodProbes = [][2]string{
	{"tools/list", `{}`},
	{"resources/list", `{}`},
	{"resources/templates/list", `{}`},
	{"resources/read", `{"uri":"notes://PATH"}`},
	{"resources/read", `{"uri":"notes://index"}`},
	{"resources/read", `{"uri":"notes://recent"}`},
	{"prompts/get", `{"name":"summarize_note","arguments":{"note_id":"PATH"}}`},
	{"completion/complete", `{"ref":{"type":"ref/prompt","name":"summarize_note"},"argument":{"name":"note_id","value":""}}`},
	{"completion/complete", `{"ref":{"type":"ref/resource","uri":"notes://{slug}"},"argument":{"name":"slug","value":""}}`},
}

// listTools returns the tools that a server offers, all of which must have a probe.
func listTools(t *testing.T, c *webclient.Client) []protocol.Tool {
	var response struct{ Result protocol.ListToolsResult }
	check(t, json.Unmarshal([]byte(c.Call("tools/list", `{}`)), &response))
	if len(response.Result.Tools) != len(toolProbes) {
		t.Fatalf("%d tools, but %d probes", len(response.Result.Tools), len(toolProbes))
	}
	return response.Result.Tools
}

// probes returns every way to ask about the note at path.
func probes(c *webclient.Client, tools []protocol.Tool, path string) (requests []*http.Request) {
	c.ID = 100 // so that replies can be compared
	for _, tool := range tools {
		requests = append(requests, c.ToolRequest(tool.Name, strings.ReplaceAll(toolProbes[tool.Name], "PATH", path)))
	}
	for _, probe := range methodProbes {
		requests = append(requests, c.Request(probe[0], strings.ReplaceAll(probe[1], "PATH", path)))
	}
	return requests
}

// snapshot returns the contents of every file under dir.
func snapshot(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = contents(path)
		}
		return err
	}))
	return files
}

func TestNothingWithoutAToken(t *testing.T) {
	i, dir := newIssuer(t, openID), folder(t, "Diary.md", diary)
	servers := map[string][]string{token: {hasToken, "--dir", dir, "--write"}, i.token("ann", readWrite): i.flags("--dir", dir, "--write")}
	inBothEras(t, func(t *testing.T, revision protocol.Revision) {
		for valid, flags := range servers {
			p := serve(t, flags...)
			c := p.client(revision, valid).Connect() // a session is no substitute for a token
			tools := listTools(t, c)
			c.Do(c.ToolRequest("read_note", `{"path":"Diary"}`)).Expect(`{"result":{"content":[{"text":"...zebra..."}]}}`)
			for _, c.Token = range []string{"", valid[1:]} {
				requests := append(probes(c, tools, "Diary"), c.Raw(http.MethodGet, ""), c.Raw(http.MethodDelete, ""),
					c.Request("initialize", `{}`), c.Request("server/discover", `{}`), c.Request("subscriptions/listen", `{"notifications":{}}`))
				for _, req := range requests {
					req.URL.RawQuery = "access_token=" + valid
					c.Do(req).Status(http.StatusUnauthorized).Expect(`{"result":"<absent>","error":{"message":"Unauthorized..."}}`)
				}
			}
			for _, path := range []string{"/", "/Diary.md", "/mcp/", "/mcp/Diary.md", "//mcp", "/healthz", "/healthz/../mcp", "/debug/vars", "/.well-known/oauth-protected-resource/Diary.md"} {
				if body := p.get(path).Next(); strings.Contains(body, "zebra") || strings.Contains(body, "Diary") {
					t.Errorf("%s gives %s", path, body)
				}
			}
		}
	})
	if want := map[string]string{filepath.Join(dir, "Diary.md"): diary}; !reflect.DeepEqual(snapshot(t, dir), want) {
		t.Error("the folder changed")
	}
}

func TestReadScopeCannotWrite(t *testing.T) {
	i, dir := newIssuer(t, openID), folder(t, "Diary.md", diary)
	p := serve(t, i.flags("--dir", dir, "--write")...)
	p.client(modern, i.token("ann", readWrite)).Tool("edit_note", `{"path":"Diary","operation":"append","text":"to undo"}`)
	before := snapshot(t, dir)
	for _, revision := range protocol.Revisions() {
		c := p.client(revision, i.token("ann", readWrite)).Connect()
		c.Token = i.token("ann", "notes:read") // it is each request's token that counts
		refused := 0
		for _, req := range probes(c, listTools(t, c), "Diary") {
			reply := c.Do(req)
			if reply.StatusCode == http.StatusForbidden && strings.Contains(reply.Header.Get("WWW-Authenticate"), "notes:write") {
				refused++
			} else {
				reply.Expect(`{"result":{"isError":"<absent>"}}`)
			}
		}
		if refused != 6 {
			t.Errorf("%s: %d tools were refused, want the 6 that write", revision, refused)
		}
		const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{%s,"arguments":{"path":"Diary"}}}`
		for _, body := range []string{
			"[" + fmt.Sprintf(call, `"name":"get_note"`) + "," + fmt.Sprintf(call, `"name":"delete_note"`) + "]",
			fmt.Sprintf(call, `"name":"get_note","name":"delete_note"`),
			fmt.Sprintf(call, `"name":"get_note","Name":"delete_note"`),
			fmt.Sprintf(call, `"name":"delete\u005fnote"`),
		} {
			c.Do(c.Raw(http.MethodPost, body))
		}
	}
	if !reflect.DeepEqual(snapshot(t, dir), before) {
		t.Error("the folder changed")
	}
}

// Bob asks everything before Ann has notes and again after. If the answers are
// the same to the byte, nothing of hers is in them: no text, name, count,
// score, suggestion or sign that something exists.
func TestPerUserCallersLearnNothingOfEachOther(t *testing.T) {
	inBothEras(t, func(t *testing.T, revision protocol.Revision) {
		i, dir := newIssuer(t, openID), folder(t, "Top.md", "Nobody's zebra.")
		p := serve(t, i.flags("--dir", dir, "--write", "--per-user", "--rate-limit", "0", "--cache", t.TempDir())...)
		ann := p.client(revision, i.token("../ann", readWrite)).Connect()
		bob := p.client(revision, i.token("bob", readWrite)).Connect()
		tools := listTools(t, bob)

		ann.Tool("add_note", `{"title":"First","body":"x"}`)
		hers := filepath.Dir(must(filepath.Glob(filepath.Join(dir, strings.Repeat("[0-9a-f]", 32), "First.md")))[0])
		bob.Tool("add_note", `{"title":"Shared","body":"A shared word."}`)
		ask := func() (answers []string) {
			for _, path := range []string{"Diary", "Diary.md", "../" + filepath.Base(hers) + "/Diary.md", filepath.Base(hers) + "/Diary.md", filepath.ToSlash(hers) + "/Diary.md", "../Top.md"} {
				for _, req := range probes(bob, tools, path) {
					answers = append(answers, bob.Do(req).Status(http.StatusOK).Next())
				}
			}
			return append(answers, bob.Tool("get_links", `{"path":"Shared"}`))
		}
		before := ask()
		his, herStream := bob.Listen("notes://Diary", "notes://Shared"), ann.Listen("notes://Diary")

		check(t, os.WriteFile(filepath.Join(hers, "Diary.md"), []byte(diary), 0o600))
		herStream.Expect(`{"method":"notifications/resources/..."}`)
		ann.Tool("add_note", `{"title":"Shared","body":"Another zebra."}`)
		change := member(ann.Tool("edit_note", `{"path":"Diary","operation":"append","text":"More."}`), "result", "structuredContent", "change")
		files := snapshot(t, hers)

		for n, answer := range ask() {
			if answer != before[n] || strings.Contains(answer, "Nobody") || strings.Contains(answer, "First") {
				t.Errorf("before: %s\n after: %s", before[n], answer)
			}
		}
		undo := fmt.Sprintf(`{"change":%q}`, change)
		if answer := bob.Do(bob.ToolRequest("undo_change", undo)).Expect(`{"result":{"isError":true}}`); strings.Contains(answer, "Diary") {
			t.Errorf("her history shows: %s", answer)
		}
		if !reflect.DeepEqual(snapshot(t, hers), files) {
			t.Error("her folder changed")
		}
		ann.Tool("undo_change", undo)

		// His stream works, and this is its first news: it told of no other note or list.
		bob.Tool("edit_note", `{"path":"Shared","operation":"append","text":"x"}`)
		his.Expect(`{"method":"notifications/resources/updated","params":{"uri":"notes://Shared"}}`)
		bob.Tool("add_note", `{"title":"Diary","body":"His own."}`)
		his.Expect(`{"method":"notifications/resources/list_changed"}`)
	})
}

func TestConfirmationIsBoundToItsCaller(t *testing.T) {
	i, dir := newIssuer(t, openID), folder(t, "Diary.md", diary)
	p := serve(t, i.flags("--dir", dir, "--write")...)
	ann, bob := p.client(modern, i.token("ann", readWrite)), p.client(modern, i.token("bob", readWrite))
	ann.Capabilities, bob.Capabilities = `"elicitation":{}`, `"elicitation":{}`
	const call = `{"name":"delete_note","arguments":{"path":"Diary.md"}`
	state := member(ann.Call("tools/call", call+"}"), "result", "requestState")
	confirmed := fmt.Sprintf(`%s,"requestState":%q,"inputResponses":{"confirm":{"action":"accept"}}}`, call, state)
	bob.Do(bob.Request("tools/call", confirmed)).Expect(`{"error":{"code":-32602}}`)
	ann.Do(ann.Request("tools/call", confirmed)).Expect(`{"result":{"structuredContent":{"path":"Diary.md"}}}`)
}

func TestPerUserFolderIsMadeAtTheFirstWrite(t *testing.T) {
	i, dir := newIssuer(t, openID), t.TempDir()
	ann := serve(t, i.flags("--dir", dir, "--write", "--per-user")...).client(modern, i.token("ann", readWrite))
	stream := ann.Listen()
	ann.Tool("search_notes", `{"query":"anything"}`)
	if entries := must(os.ReadDir(dir)); len(entries) > 0 {
		t.Errorf("reading made %v", entries)
	}
	ann.Tool("add_note", `{"title":"First","body":"x"}`)
	stream.Expect(`{"method":"notifications/resources/list_changed"}`)

	// The name is documented, and users' notes are found by it.
	sum := sha256.Sum256([]byte(i.url + "\nann"))
	check(t, os.Remove(filepath.Join(dir, fmt.Sprintf("%.16x", sum), "First.md")))
	stream.Expect(`{"method":"notifications/resources/list_changed"}`)
}
