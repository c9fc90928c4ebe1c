package testscripts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// A conversation is the state of one running script.
type conversation struct {
	ctx    context.Context
	config Config
	script *script
	ts     *testscript.TestScript
	server *client
	last   message // what expect took last

	baseEnv []string // the variables that the script began with
	setEnv  []string // those that it has set since

	survey  *survey // set when the script is a built-in check
	started bool    // the check has said start
	settled bool    // the check has said settle
}

// A command gets the rest of its line, or testscript's words if it is not raw.
type command struct {
	run       func(c *conversation, in input) error
	raw       bool
	negatable bool
	offline   bool // needs no running server
}

type input struct {
	negated bool
	words   []string
	text    string // of a raw command, with variables expanded
	line    int    // of a raw command, counted from 0
}

func commands() map[string]command {
	return map[string]command{
		"start":     {run: (*conversation).start, offline: true},
		"setenv":    {run: (*conversation).setenv, offline: true},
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
	if c.server == nil && !cmd.offline {
		if err := c.start(input{}); err != nil {
			return err
		}
		if c.survey != nil {
			if _, err := greet(c.server, c.survey.revision); err != nil {
				return err
			}
			c.server.forget()
			c.started = false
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

func (c *conversation) start(in input) (err error) {
	c.server.dismiss()
	c.started = true
	if len(in.words) == 0 {
		c.server, err = c.config.start(c.ctx, c.setEnv)
		return err
	}
	cmd := exec.CommandContext(c.ctx, c.lookPath(in.words[0]), in.words[1:]...)
	cmd.Dir, cmd.Env = c.ts.MkAbs("."), slices.Concat(c.baseEnv, c.setEnv)
	c.server, err = startClient(cmd, c.config.timeout())
	return err
}

// lookPath finds a program on the script's PATH, where exec would use the caller's.
func (c *conversation) lookPath(name string) string {
	if filepath.Base(name) == name {
		for _, dir := range filepath.SplitList(c.ts.Getenv("PATH")) {
			if path, err := exec.LookPath(c.ts.MkAbs(filepath.Join(dir, name))); err == nil {
				return path
			}
		}
	}
	return name
}

func (c *conversation) handshake(in input) error {
	revision, rest, _ := strings.Cut(in.text, " ")
	if strings.HasPrefix(revision, "{") {
		revision, rest = "", in.text
	}
	capabilities, err := parseObject(rest)
	if err != nil {
		return err
	}
	_, err = c.server.handshake(cmp.Or(revision, c.config.protocol()), capabilities.String())
	return err
}

func (c *conversation) send(in input) error { return c.server.send(in.text) }

func (c *conversation) call(in input) error {
	method, params, _ := strings.Cut(in.text, " ")
	if method == "" {
		return errors.New("usage: call METHOD [PARAMS]")
	}
	return c.server.call(method, params)
}

func (c *conversation) expect(in input) error {
	want, err := parseShape(cmp.Or(in.text, quote(ellipsis)))
	if err != nil {
		return err
	}
	if in.negated {
		if m, ok := c.server.take(func(m message) bool { return m.json != nil && captures{}.try(want, m.json) }); ok {
			return fmt.Errorf("unwanted message: %s", display(m.line))
		}
		return nil
	}
	wanted := func(m message) bool { return c.stray(m) || m.json != nil && addressed(want, m.json) }
	patience := c.server.timeout
	if c.settled {
		patience /= 10 // a server that works side by side may still be about to answer
	}
	if c.last, err = c.server.await(wanted, patience); err != nil {
		return err
	}
	if c.stray(c.last) {
		return notJSON(c.last)
	}
	found := captures{}
	err = found.match("", want, c.last.json)
	if c.config.Update && (err != nil || in.text == "") {
		err = c.script.update(in.line, in.text, c.last.json)
		found.try(refit(want, c.last.json), c.last.json)
	}
	if err != nil {
		return err
	}
	for name, v := range found {
		if v.is("string") {
			c.ts.Setenv(name, v.text)
		} else {
			c.ts.Setenv(name, v.String())
		}
	}
	fmt.Fprintln(c.ts.Stdout(), c.last.line)
	return nil
}

// stray reports whether m is output that fails a script wherever it turns up.
// Among the built-in checks one looks for it, and the rest pass over it.
func (c *conversation) stray(m message) bool { return m.json == nil && c.survey == nil }

func notJSON(m message) error {
	return fmt.Errorf("stdout has a line that is not JSON: %s", display(quote(m.line)))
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
	fmt.Fprint(c.ts.Stderr(), c.server.evidence().Stderr)
	if m, ok := c.server.take(c.stray); ok {
		return notJSON(m)
	}
	// The specification says nothing of the exit status, so no built-in check does.
	if state := c.server.cmd.ProcessState; state.Success() == in.negated && c.survey == nil {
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
				if count > mostBytes/len(m[3]) {
					return "", fmt.Errorf("%s makes more than %d MiB", m[0], mostBytes>>20)
				}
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
