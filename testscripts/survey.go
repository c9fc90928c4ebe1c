package testscripts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"notesmcp/protocol"
)

// Revisions returns the protocol revisions that the built-in checks know, newest first.
func Revisions() (revisions []string) {
	for _, revision := range protocol.Revisions() {
		revisions = append(revisions, string(revision))
	}
	return revisions
}

// mostTries bounds the search for a tool, resource or prompt that answers.
const mostTries = 5

// A survey is what is known of a server on one revision before the checks run.
type survey struct {
	revision string
	// facts are the checks' variables and conditions. An empty one is false.
	facts map[string]string
	// requests are harmless ones that the server has answered.
	requests []request
}

type request struct{ method, params string }

// surveyAll finds the revisions that a server speaks, and surveys those to be checked.
func surveyAll(ctx context.Context, config Config) ([]*survey, error) {
	var surveys []*survey
	var spoken []string
	var latestHandshake string
	var refusal Result
	revisions := Revisions()
	if i := slices.Index(revisions, config.Protocol); i > 0 {
		revisions = slices.Insert(slices.Delete(revisions, i, i+1), 0, config.Protocol)
	}
	for _, revision := range revisions {
		if config.Protocol != "" && len(surveys) > 0 && (stateless(revision) || revision < latestHandshake) {
			continue // it would tell the checks nothing more
		}
		c, err := config.start(ctx, nil)
		if err != nil {
			return nil, err
		}
		greeting, err := greet(c, revision)
		if err == nil && (config.Protocol == "" || config.Protocol == revision) {
			s, err := newSurvey(c, revision, greeting)
			if err != nil {
				c.dismiss()
				return nil, err
			}
			surveys = append(surveys, s)
		}
		c.dismiss()
		if err == nil {
			spoken = append(spoken, revision)
			if !stateless(revision) {
				latestHandshake = max(latestHandshake, revision)
			}
			continue
		}
		refusal = c.evidence()
		refusal.Reason = err.Error()
		if c.stalled && !stateless(revision) {
			refusal.Reason += "; one that is slow to start needs a longer timeout"
			break // silence to server/discover is allowed, but not to initialize
		}
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case len(spoken) == 0:
		return nil, fmt.Errorf("the server answers on no revision of MCP: %s", refusal.Detail())
	case len(surveys) == 0:
		return nil, fmt.Errorf("the server does not speak %s, only %s", config.Protocol, strings.Join(spoken, ", "))
	}
	for _, s := range surveys {
		s.facts["latestHandshake"] = latestHandshake
	}
	return surveys, nil
}

// greet returns the result in which a server accepts a revision and declares its capabilities.
func greet(c *client, revision string) (*value, error) {
	greeting, err := c.handshake(revision, "{}")
	if err != nil || !stateless(revision) {
		return greeting, err
	}
	reply, err := c.request("server/discover", "")
	if err != nil {
		return nil, err
	}
	greeting = reply.json.get("result")
	versions := greeting.get("supportedVersions").elements()
	listed := slices.ContainsFunc(versions, func(v *value) bool { return v.isText(revision) })
	// A stateless server with a broken discovery is still to be checked, and to fail.
	if listed || len(versions) == 0 && (greeting.get("capabilities") != nil || c.result("tools/list", "").get("resultType") != nil) {
		return greeting, nil
	}
	return nil, errors.New("server/discover does not offer " + revision)
}

func newSurvey(c *client, revision string, greeting *value) (*survey, error) {
	s := &survey{revision: revision, facts: map[string]string{"revision": revision, "clientInfo": clientInfo, "params": "{}"}}
	if stateless(revision) {
		s.facts["stateless"], s.facts["params"] = "true", `{"_meta":`+c.meta.String()+`}`
	}
	if err := s.findProbe(c); err != nil {
		return nil, err
	}
	capabilities := greeting.get("capabilities")
	for _, name := range []string{"tools", "resources", "prompts", "completions", "logging"} {
		s.note(name, capabilities.get(name).is("object"))
		if capabilities.get(name, "listChanged").String() == "true" {
			s.facts["listChanged"] = name + "ListChanged"
		}
	}
	s.note("subscribe", capabilities.get("resources", "subscribe").String() == "true")
	if s.facts["tools"] != "" {
		s.findTool(c, s.list(c, "tools/list", "tools", "toolList"))
	}
	if s.facts["resources"] != "" {
		s.findResource(c, s.list(c, "resources/list", "resources", "resourceList"))
		s.list(c, "resources/templates/list", "resourceTemplates", "templateList")
	}
	if s.facts["prompts"] != "" {
		s.findPrompt(c, s.list(c, "prompts/list", "prompts", "promptList"))
	}
	// Last, since these may be the end of a frail server.
	const unknown = `{"name":"mcp-conform-unknown","uri":"mcp-conform://unknown"}`
	for _, r := range []request{{"mcp-conform/unknown", ""}, {"resources/read", unknown}, {"prompts/get", unknown}} {
		if _, err := c.request(r.method, r.params); err != nil {
			break
		}
		s.requests = append(s.requests, r)
	}
	return s, nil
}

// findProbe picks the request for checks that need any that succeeds, so that
// a server without ping fails one check and not twenty.
func (s *survey) findProbe(c *client) error {
	methods := []string{"ping", "tools/list", "resources/list", "prompts/list"}
	if stateless(s.revision) {
		methods[0] = "server/discover"
	}
	for _, method := range methods {
		if s.firstAnswered(c, method, []string{""}) == 0 {
			s.facts["probe"] = method
			return nil
		}
	}
	return fmt.Errorf("the server accepts %s, but gives no result for any of %s\n%s",
		s.revision, strings.Join(methods, ", "), c.evidence().Detail())
}

func (s *survey) note(fact string, holds bool) {
	if holds {
		s.facts[fact] = "true"
	}
}

// first records a fact unless an earlier find has.
func (s *survey) first(fact, text string) { s.facts[fact] = cmp.Or(s.facts[fact], text) }

func (s *survey) list(c *client, method, key, fact string) []*value {
	list, err := c.list(method, key)
	if err != nil {
		return nil // a check will say why
	}
	s.note(fact, true)
	s.requests = append(s.requests, request{method: method})
	if len(list.get("pages").items) > 1 {
		s.facts["pagedList"], s.facts["pagedKey"] = method, key
	}
	return list.get("items").items
}

// firstAnswered returns the index of the first params that get a plain result, or -1.
func (s *survey) firstAnswered(c *client, method string, params []string) int {
	i := slices.IndexFunc(params[:min(len(params), mostTries)], func(p string) bool { return c.result(method, p) != nil })
	if i >= 0 {
		s.requests = append(s.requests, request{method, params[i]})
	}
	return i
}

// findTool picks the only tools that are ever called: ones that the server says are read-only.
func (s *survey) findTool(c *client, tools []*value) {
	var callable []*value
	for _, tool := range tools {
		switch {
		case tool.get("annotations", "readOnlyHint").String() != "true", !tool.get("name").is("string"),
			tool.get("execution", "taskSupport").isText("required"):
		case len(tool.get("inputSchema", "required").elements()) > 0:
			s.first("toolWithArguments", tool.get("name").text)
		default:
			callable = append(callable, tool)
		}
	}
	// A tool with an output schema gives more to check.
	unstructured := func(tool *value) string { return fmt.Sprint(tool.get("outputSchema") == nil) }
	slices.SortStableFunc(callable, func(a, b *value) int { return cmp.Compare(unstructured(a), unstructured(b)) })
	var params []string
	for _, tool := range callable {
		params = append(params, `{"name":`+tool.get("name").String()+`,"arguments":{}}`)
	}
	if i := s.firstAnswered(c, "tools/call", params); i >= 0 {
		s.facts["tool"] = callable[i].get("name").text
		if schema := callable[i].get("outputSchema"); schema.is("object") {
			s.facts["outputSchema"] = schema.String()
		}
	}
}

func (s *survey) findResource(c *client, resources []*value) {
	var params []string
	for _, resource := range resources {
		// A client may be meant to fetch a web address by itself.
		if uri := resource.get("uri"); uri.is("string") && !strings.HasPrefix(uri.text, "https:") {
			params = append(params, `{"uri":`+uri.String()+`}`)
			s.first("listedResource", uri.text)
		}
	}
	if i := s.firstAnswered(c, "resources/read", params); i >= 0 {
		s.facts["resource"] = params[i]
	}
}

func (s *survey) findPrompt(c *client, prompts []*value) {
	var params []string
	for _, prompt := range prompts[:min(len(prompts), mostTries)] {
		name, arguments := prompt.get("name"), &value{kind: "object"}
		for _, argument := range prompt.get("arguments").elements() {
			if !name.is("string") || !argument.get("name").is("string") {
				continue
			}
			guess := s.complete(c, name, argument.get("name"))
			if argument.get("required").String() == "true" {
				s.first("promptWithArguments", name.text)
				arguments.set(argument.get("name").text, guess)
			}
		}
		if name.is("string") {
			params = append(params, fmt.Sprintf(`{"name":%s,"arguments":%s}`, name, arguments))
		}
	}
	if i := s.firstAnswered(c, "prompts/get", params); i >= 0 {
		s.facts["prompt"] = params[i]
	}
}

// complete returns a likely value for a prompt's argument.
func (s *survey) complete(c *client, prompt, argument *value) *value {
	params := fmt.Sprintf(`{"ref":{"type":"ref/prompt","name":%s},"argument":{"name":%s,"value":""}}`, prompt, argument)
	s.first("completable", params)
	// The first revision has completion, but no capability to declare it by.
	if s.facts["completions"] != "" || !protocol.Revision(s.revision).Has(protocol.Completions) {
		if result := c.result("completion/complete", params); result != nil {
			s.first("completion", params)
			if values := result.get("completion", "values").elements(); len(values) > 0 {
				return values[0]
			}
		}
	}
	return stringValue("1")
}
