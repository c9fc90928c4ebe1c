// Canned is the server that mcp-conform's checks are tested against. It is right
// in every point that they check, until it is given a fault. It shares no code
// with dispatch, so the checks cannot just agree with that.
//
// A fault replaces -old by -new in the output for each line at which the input
// so far matches -when. At the end of input the line is "EOF". In -new, EXIT, HANG
// and LATE do what they say, LONG is a long text and HUNDRED is so many elements.
package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"
)

type server struct {
	lean    bool // speaks only the stateless revision, and declares no completions
	verbose bool // the client has set a log level
}

type request struct {
	JSONRPC string
	ID      json.RawMessage
	Method  string
	Params  struct {
		Name, URI, Cursor, Level, ProtocolVersion string

		Ref           struct{ Name string }
		Arguments     map[string]string
		Notifications json.RawMessage
		Meta          map[string]any `json:"_meta"`
	}
}

func main() {
	var s server
	flag.BoolVar(&s.lean, "lean", false, "leave out the handshake and completions")
	when := flag.String("when", "", "a regular expression for the input")
	old := flag.String("old", "", "a regular expression for the output")
	replacement := flag.String("new", "", "what to put in its place")
	record := flag.String("record", "", "a file for the input")
	flag.Parse()
	trigger, target := regexp.MustCompile("(?:"+*when+").*$"), regexp.MustCompile(*old)
	escapes := strings.NewReplacer(`\n`, "\n", `\xff`, "\xff", `\e`, "\x1b", "LONG", strings.Repeat("x", 2049), "HUNDRED", strings.Repeat(`"x",`, 100))
	input, history := bufio.NewReader(os.Stdin), ""
	for done := false; !done; {
		line, err := input.ReadString('\n')
		output := s.answerLine(line)
		if done = err != nil; done {
			line = "EOF"
		}
		history += "\n" + strings.TrimSuffix(line[:min(len(line), 1000)], "\n")
		if *when != "" && trigger.MatchString(history) {
			output = target.ReplaceAllString(output, escapes.Replace(*replacement))
		}
		if strings.Contains(output, "EXIT") {
			os.Exit(3)
		}
		if strings.Contains(output, "HANG") {
			time.Sleep(time.Minute)
		}
		if late, ok := strings.CutPrefix(output, "LATE"); ok {
			time.AfterFunc(100*time.Millisecond, func() { fmt.Print(late) })
		} else {
			fmt.Print(output)
		}
	}
	if file, err := os.OpenFile(*record, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		fmt.Fprintln(file, history)
	}
}

func (s *server) answerLine(line string) string {
	var batch []json.RawMessage
	switch {
	case strings.TrimSpace(line) == "":
		return ""
	case !json.Valid([]byte(line)):
		return failure(nil, -32700)
	case json.Unmarshal([]byte(line), &batch) != nil:
		return s.answer([]byte(line))
	}
	var replies []string
	for _, message := range batch {
		replies = append(replies, strings.Fields(s.answer(message))...)
	}
	return "[" + strings.Join(replies, ",") + "]\n"
}

func failure(id json.RawMessage, code int) string {
	data := `{"supported":["2026-07-28"],"requested":"2999-01-01"}`
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":"no","data":%s}}`+"\n", cmp.Or(string(id), "null"), code, data)
}

func notification(method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/%s","params":%s}`+"\n", method, params)
}

func (s *server) answer(message []byte) string {
	var r request
	if json.Unmarshal(message, &r) != nil || r.JSONRPC != "2.0" || string(r.ID) == "null" {
		return failure(r.ID, -32600)
	}
	const prefix = "io.modelcontextprotocol/"
	meta := r.Params.Meta
	revision, level := meta[prefix+"protocolVersion"], meta[prefix+"logLevel"]
	switch {
	case r.ID == nil:
		return ""
	case (revision != nil || s.lean) && meta[prefix+"clientCapabilities"] == nil, level == "loud", r.Params.Level == "loud":
		return failure(r.ID, -32602)
	case revision != nil && revision != "2026-07-28":
		return failure(r.ID, -32022)
	case r.Method == "subscriptions/listen":
		return notification("subscriptions/acknowledged",
			fmt.Sprintf(`{"_meta":{"%ssubscriptionId":%s},"notifications":%s}`, prefix, r.ID, r.Params.Notifications))
	}
	fields, code := s.result(r, revision != nil)
	if code != 0 {
		return failure(r.ID, code)
	}
	if revision != nil {
		fields = strings.TrimPrefix(fields+`,"resultType":"complete","ttlMs":0,"cacheScope":"private","_meta":{"`+prefix+`serverInfo":`+info+`}`, ",")
	}
	before := ""
	if r.Method == "tools/call" && (s.verbose || level != nil) {
		before += notification("message", `{"level":"error","data":"called"}`)
	}
	if token := meta["progressToken"]; token != nil {
		for step := range 2 {
			before += notification("progress", fmt.Sprintf(`{"progressToken":%q,"progress":%d}`, token, step))
		}
	}
	return fmt.Sprintf(`%s{"jsonrpc":"2.0","id":%s,"result":{%s}}`+"\n", before, r.ID, fields)
}

const (
	info  = `{"name":"canned","version":"1"}`
	tools = `"tools":[` +
		`{"name":"wipe","description":"Wipe.","inputSchema":{"type":"object","properties":{}}},` +
		`{"name":"reset","description":"Reset.","annotations":{"readOnlyHint":false},"inputSchema":{"type":"object","properties":{"all":{"type":"boolean"}},"required":["all"]}},` +
		`{"name":"count","description":"Count.","annotations":{"readOnlyHint":true},"inputSchema":{"type":"object","properties":{}},` +
		`"outputSchema":{"type":"object","properties":{"n":{"type":"integer"}}}},` +
		`{"name":"find","description":"Find.","annotations":{"readOnlyHint":true},` +
		`"inputSchema":{"type":"object","properties":{"format":{"type":"string","x-mcp-header":"Format"},"word":{"type":"string","pattern":"^(?!x)"}},"required":["word"]}}]`
)

// result returns the fields of a request's result, or an error code.
func (s *server) result(r request, stateless bool) (fields string, code int) {
	capabilities := `"capabilities":{"tools":{"listChanged":true},"resources":{"subscribe":true},"prompts":{},"logging":{},"completions":{}},"instructions":"Hello."`
	if s.lean {
		capabilities = strings.Replace(capabilities, `,"completions":{}`, "", 1)
	}
	switch p := r.Params; r.Method + " " + p.Name + p.URI + p.Ref.Name + p.Cursor {
	case "initialize ":
		if p.ProtocolVersion < "2024" || p.ProtocolVersion > "2026" {
			p.ProtocolVersion = "2025-11-25"
		}
		return `"protocolVersion":"` + p.ProtocolVersion + `","serverInfo":` + info + "," + capabilities, 0
	case "server/discover ":
		return `"supportedVersions":["2026-07-28"],` + capabilities, 0
	case "logging/setLevel ":
		s.verbose = p.Level == "debug"
		return "", 0
	case "ping ", "resources/subscribe memo://a", "resources/unsubscribe memo://a":
		return "", 0
	case "tools/list ":
		return tools, 0
	case "tools/call count":
		return `"content":[{"type":"text","text":"{ \"n\": 2.0 }"}],"structuredContent":{"n":2}`, 0
	case "tools/call find":
		return `"content":[],"isError":true`, 0
	case "resources/list ":
		return `"resources":[{"uri":"memo://a","name":"a","size":1}],"nextCursor":"two"`, 0
	case "resources/list two":
		return `"resources":[{"uri":"memo://b%20c","name":"b"}]`, 0
	case "resources/templates/list ":
		return `"resourceTemplates":[{"uriTemplate":"memo://{name}","name":"memo"}]`, 0
	case "resources/read memo://a":
		return `"contents":[{"uri":"memo://a","blob":"YQ=="}]`, 0
	case "prompts/list ":
		return `"prompts":[{"name":"greet","arguments":[{"name":"who","required":true}]},{"name":"part"}]`, 0
	case "prompts/get greet":
		if p.Arguments["who"] != "" {
			return `"messages":[{"role":"user","content":{"type":"text","text":"Hello."}}]`, 0
		}
	case "completion/complete greet":
		if !s.lean {
			return `"completion":{"values":["Ann"]}`, 0
		}
	}
	switch topic, _, _ := strings.Cut(r.Method, "/"); {
	case r.Method == "resources/read" && !stateless:
		return "", -32002
	case topic == "tools", topic == "resources", topic == "prompts", topic == "completion" && !s.lean:
		return "", -32602
	}
	return "", -32601
}
