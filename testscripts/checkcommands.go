package testscripts

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"unicode/utf8"
)

// checkCommands adds what the built-in checks need to the commands of all scripts.
// A check that does not say start gets a server that is past its handshake.
//
//	need FACT…       skip unless the survey found these; !FACT for the opposite
//	list METHOD KEY  follow a list's cursors, and leave all of it for expect
//	tour             send every harmless request, and leave the replies unread
//	settle           make round trips, after which an earlier line's reply is overdue
//	hangup           end the server, to see all that it writes
//	verify NAME      judge what no shape can
func checkCommands() map[string]command {
	table := commands()
	maps.Copy(table, map[string]command{
		"need":   {run: (*conversation).need, offline: true},
		"list":   {run: (*conversation).list},
		"tour":   {run: (*conversation).tour},
		"settle": {run: (*conversation).settle},
		"hangup": {run: (*conversation).hangup},
		"verify": {run: (*conversation).verify},
	})
	return table
}

// inapplicable is the error that skips a check.
type inapplicable string

func (e inapplicable) Error() string { return string(e) }

func (c *conversation) need(in input) error {
	for _, word := range in.words {
		fact, negated := strings.CutPrefix(word, "!")
		if holds := c.survey.facts[fact] != ""; holds == negated {
			return inapplicable(cmp.Or(map[string]string{
				"!latestHandshake":    "the server speaks both eras",
				"!completions":        "the server declares completions",
				"tool":                "no read-only tool answers without arguments",
				"toolWithArguments":   "no read-only tool has a required argument",
				"outputSchema":        "no read-only tool with an output schema answers without arguments",
				"toolList":            "no list of tools",
				"resourceList":        "no list of resources",
				"templateList":        "no list of templates",
				"promptList":          "no list of prompts",
				"pagedList":           "no list has a second page",
				"listedResource":      "no resource is listed",
				"resource":            "no resource could be read",
				"prompt":              "no prompt could be had",
				"promptWithArguments": "no prompt has a required argument",
				"completable":         "no prompt has an argument",
				"completion":          "no argument could be completed",
			}[word], "the server does not declare "+fact))
		}
	}
	return nil
}

func (c *conversation) list(in input) error {
	list, err := c.server.list(in.words[0], in.words[1])
	if err == nil {
		c.server.putBack(message{json: list})
	}
	return err
}

func (c *conversation) tour(input) error {
	for _, r := range c.survey.requests {
		// A missing reply is another check's business.
		reply, err := c.server.request(r.method, r.params)
		if err != nil {
			break
		}
		c.server.putBack(reply)
	}
	return nil
}

func (c *conversation) settle(input) error {
	// The first may overtake an earlier line. Whether the server lives on is another check's business.
	if _, err := c.server.request(c.survey.facts["probe"], ""); err == nil {
		_, _ = c.server.request(c.survey.facts["probe"], "")
	}
	c.settled = true
	return nil
}

func (c *conversation) hangup(input) error {
	c.server.dismiss()
	return nil
}

func (c *conversation) verify(in input) error {
	items := c.last.json.get("items").elements()
	switch name := in.words[0]; name {
	case "json", "utf8":
		return verifyLines(name, c.server.unreadMessages())
	case "unique":
		return verifyUnique(in.words[1], items)
	case "progress":
		return verifyProgress(c.server.unreadMessages())
	case "structured":
		return verifyStructured(c.survey, c.last.json.get("result", "structuredContent"))
	case "serialized":
		return verifySerialized(c.last.json.get("result"))
	default:
		return verifySchemas(c.survey.revision, name, in.words[1], items)
	}
}

func verifyLines(property string, messages []message) error {
	for _, m := range messages {
		if property == "json" && m.json == nil {
			return notJSON(m)
		}
		if property == "utf8" && !utf8.ValidString(m.line) {
			return fmt.Errorf("not UTF-8: %s", display(strconv.Quote(m.line)))
		}
	}
	return nil
}

func verifyUnique(field string, items []*value) error {
	seen := map[string]bool{}
	for _, item := range items {
		if v := item.get(field); v.is("string") {
			if seen[v.text] {
				return fmt.Errorf("two have the %s %s", field, display(v.String()))
			}
			seen[v.text] = true
		}
	}
	return nil
}

func verifyProgress(messages []message) error {
	var steps []float64
	for _, m := range messages {
		if m.json.get("method").isText("notifications/progress") {
			step, err := strconv.ParseFloat(m.json.get("params", "progress").String(), 64)
			if err != nil || len(steps) > 0 && step <= steps[len(steps)-1] {
				return fmt.Errorf("progress does not rise: %s", display(m.line))
			}
			steps = append(steps, step)
		}
	}
	if len(steps) == 0 {
		return inapplicable("the tool reports no progress")
	}
	return nil
}

func verifySerialized(result *value) error {
	structured := result.get("structuredContent")
	if structured == nil {
		return inapplicable("the tool returns no structured content")
	}
	for _, block := range result.get("content").elements() {
		if text := block.get("text"); text.is("string") {
			if v, err := parseValue(text.text); err == nil && equal(v, structured) {
				return nil
			}
		}
	}
	return errors.New("no text block holds the JSON of structuredContent")
}
