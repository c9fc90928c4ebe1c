package testscripts

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// A conversation is the state of one running script.
type conversation struct {
	config Config
	script *script
	ts     *testscript.TestScript

	baseEnv []string // the variables that the script began with
	setEnv  []string // those that it has set since
	server  *process
	meta    *value // what call adds to _meta, on a stateless revision
	lastID  int
}

// A command gets the rest of its line, or testscript's words if it is not raw.
type command struct {
	run       func(c *conversation, in input) error
	raw       bool
	negatable bool
}

type input struct {
	negated bool
	words   []string
	text    string // of a raw command, with variables expanded
	line    int    // of a raw command, counted from 0
}

func commands() map[string]command {
	return map[string]command{
		"start":     {run: (*conversation).start},
		"setenv":    {run: (*conversation).setenv},
		"handshake": {run: (*conversation).handshake, raw: true},
		"send":      {run: (*conversation).send, raw: true},
		"call":      {run: (*conversation).call, raw: true},
		"expect":    {run: (*conversation).expect, raw: true, negatable: true},
		"close":     {run: (*conversation).close, negatable: true},
	}
}

func (c *conversation) execute(name string, cmd command, in input) (err error) {
	if in.negated && !cmd.negatable {
		return fmt.Errorf("unsupported: ! %s", name)
	}
	if cmd.raw {
		if in.line, err = strconv.Atoi(in.words[0]); err != nil {
			return err
		}
		if in.text, err = c.expand(in.words[1]); err != nil {
			return err
		}
	}
	if c.server == nil && name != "start" && name != "setenv" {
		if err := c.start(input{}); err != nil {
			return err
		}
	}
	return cmd.run(c, in)
}

// setenv is testscript's env, which scripts go on calling by that name. The
// original does not reveal its variables, and the server needs them.
func (c *conversation) setenv(in input) error {
	for _, word := range in.words {
		name, text, ok := strings.Cut(word, "=")
		if !ok {
			c.ts.Logf("%s=%s", name, c.ts.Getenv(name))
			continue
		}
		c.ts.Setenv(name, text)
		c.setEnv = append(c.setEnv, word)
	}
	return nil
}

func (c *conversation) start(in input) error {
	words, dir, env := in.words, c.ts.MkAbs("."), c.baseEnv
	if len(words) == 0 {
		// The caller's command expects the caller's surroundings.
		words, dir, env = c.config.Command, "", os.Environ()
	}
	if len(words) == 0 {
		return errors.New("no server: begin with start COMMAND, or set Config.Command")
	}
	c.stop()
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir, cmd.Env = dir, append(env[:len(env):len(env)], c.setEnv...)
	server, err := startProcess(cmd, c.config.timeout())
	c.server, c.meta, c.lastID = server, nil, 0
	return err
}

func (c *conversation) stop() {
	if c.server != nil {
		_ = c.server.stop(exitGrace) // a script that cares says close
	}
}

const clientInfo = `{"name":"mcp-conform","version":"1"}`

func (c *conversation) handshake(in input) error {
	revision, rest, _ := strings.Cut(in.text, " ")
	if strings.HasPrefix(revision, "{") {
		revision, rest = "", in.text
	}
	revision = cmp.Or(revision, c.config.protocol())
	capabilities, err := parseObject(rest)
	if err != nil {
		return err
	}
	if revision >= "2026-07-28" {
		c.meta, err = parseValue(fmt.Sprintf(`{"io.modelcontextprotocol/protocolVersion":%s,`+
			`"io.modelcontextprotocol/clientCapabilities":%s,"io.modelcontextprotocol/clientInfo":%s}`,
			quote(revision), capabilities, clientInfo))
		return err
	}
	c.meta = nil
	err = c.server.send(fmt.Sprintf(`{"jsonrpc":"2.0","id":"hello","method":"initialize",`+
		`"params":{"protocolVersion":%s,"capabilities":%s,"clientInfo":%s}}`, quote(revision), capabilities, clientInfo))
	if err != nil {
		return err
	}
	if _, err := c.receive(`{"id":"hello","result":{"protocolVersion":` + quote(revision) + `}}`); err != nil {
		return err
	}
	return c.server.send(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
}

// parseObject reads an object that may be left out.
func parseObject(text string) (*value, error) {
	v, err := parseValue(cmp.Or(strings.TrimSpace(text), "{}"))
	if err != nil || !v.is("object") {
		return nil, errors.Join(fmt.Errorf("want a JSON object, not %s", shorten(text)), err)
	}
	return v, nil
}

func (c *conversation) send(in input) error { return c.server.send(in.text) }

func (c *conversation) call(in input) error {
	method, rest, _ := strings.Cut(in.text, " ")
	if method == "" {
		return errors.New("usage: call METHOD [PARAMS]")
	}
	params, err := parseObject(rest)
	if err != nil {
		return err
	}
	if c.meta != nil {
		if params.get("_meta") == nil {
			params.set("_meta", &value{kind: "object"})
		}
		meta := params.get("_meta")
		for i, key := range c.meta.keys {
			if meta.is("object") && meta.get(key) == nil {
				meta.set(key, c.meta.items[i])
			}
		}
	}
	c.lastID++
	line := fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%s`, c.lastID, quote(method))
	if len(params.keys) > 0 {
		line += `,"params":` + params.String()
	}
	return c.server.send(line + "}")
}

func (c *conversation) expect(in input) error {
	if in.negated {
		want, err := parseShape(in.text)
		if err != nil {
			return err
		}
		if m, ok := c.server.take(func(m message) bool { return captures{}.try(want, m.json) }); ok {
			return fmt.Errorf("unwanted message: %s", shorten(m.line))
		}
		return nil
	}
	m, err := c.receive(cmp.Or(in.text, ellipsisShape))
	if m.json == nil {
		return err
	}
	if c.config.Update && (err != nil || in.text == "") {
		err = c.script.update(in.line, in.text, m.json)
	}
	if err == nil {
		fmt.Fprintln(c.ts.Stdout(), m.line)
	}
	return err
}

const ellipsisShape = `"` + ellipsis + `"`

func parseShape(text string) (*value, error) {
	want, err := parseValue(text)
	if err != nil {
		return nil, fmt.Errorf("the shape is not JSON: %w", err)
	}
	return want, nil
}

// receive waits for the message that a shape speaks of, and holds it to that shape.
func (c *conversation) receive(shape string) (message, error) {
	want, err := parseShape(shape)
	if err != nil {
		return message{}, err
	}
	m, err := c.server.await(func(m message) bool { return m.json == nil || addressed(want, m.json) })
	if err != nil {
		return m, err
	}
	if m.json == nil {
		return m, fmt.Errorf("stdout has a line that is not JSON: %q", shorten(m.line))
	}
	found := captures{}
	err = found.match("", want, m.json)
	for name, v := range found {
		if v.is("string") {
			c.ts.Setenv(name, v.text)
		} else {
			c.ts.Setenv(name, v.String())
		}
	}
	return m, err
}

// addressed reports whether got is the message that want speaks of. Replies
// come in any order, with notifications between them, so a shape picks by its
// method, else by its id, else it takes the next reply.
func addressed(want, got *value) bool {
	if method := want.get("method"); method != nil {
		return captures{}.try(method, got.get("method"))
	}
	id := want.get("id")
	return got.get("method") == nil && (id == nil || captures{}.try(id, got.get("id")))
}

func (c *conversation) close(in input) error {
	if len(in.words) > 0 {
		return errors.New("usage: close")
	}
	if err := c.server.stop(c.config.timeout()); err != nil {
		return err
	}
	_, stderr := c.server.report()
	fmt.Fprint(c.ts.Stderr(), stderr)
	if m, ok := c.server.take(func(m message) bool { return m.json == nil }); ok {
		return fmt.Errorf("stdout has a line that is not JSON: %q", shorten(m.line))
	}
	if state := c.server.cmd.ProcessState; state.Success() == in.negated {
		return fmt.Errorf("the server ended with %v", state)
	}
	return nil
}

var variablePattern = regexp.MustCompile(`^\$\{(?:(\w+)|(\d{1,8})\*([^}]+))\}`)

// expand replaces ${NAME} and ${COUNT*TEXT}. Inside a JSON string a variable
// is escaped, so that a captured value or a Windows path can be sent back.
func (c *conversation) expand(text string) (string, error) {
	var b strings.Builder
	quoted := false
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			quoted = !quoted
		case '\\':
			if i+1 < len(text) {
				b.WriteByte('\\')
				i++
			}
		case '$':
			m := variablePattern.FindStringSubmatch(text[i:])
			if m == nil {
				break
			}
			i += len(m[0]) - 1
			if m[1] == "" {
				count, _ := strconv.Atoi(m[2]) // the pattern allows only digits
				b.WriteString(strings.Repeat(m[3], count))
				continue
			}
			content := c.ts.Getenv(m[1])
			if content == "" {
				return "", fmt.Errorf("%s is empty or not set", m[0])
			}
			if quoted {
				content = quote(content)
				content = content[1 : len(content)-1]
			}
			b.WriteString(content)
			continue
		}
		b.WriteByte(text[i])
	}
	return b.String(), nil
}
