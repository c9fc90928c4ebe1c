package main

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"notesmcp/notes"
	"notesmcp/protocol"
	"notesmcp/testscripts/webclient"
)

// A route makes a feature's request. Only that is timed: the check that it
// returns looks at the reply afterwards.
type route func(feature) (check func() error)

func throughAPI(f feature) func() error {
	err := f.api()
	return func() error {
		if f.fails && errors.Is(err, notes.ErrNotFound) {
			return nil
		}
		return err
	}
}

// command returns a run of the program on the folder, free of the user's settings.
func (b *bench) command(args ...string) *exec.Cmd {
	cmd := exec.Command(b.program, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "NOTES_") })
	cmd.Env = append(cmd.Env, "NOTES_DIR="+b.dir, "NOTES_CACHE="+b.cache)
	return cmd
}

func overStdio(cmd *exec.Cmd) (_ route, stop func() error, err error) {
	stream, err := protocol.Start(cmd)
	if err != nil {
		return nil, nil, err
	}
	client, err := protocol.Connect(context.Background(), stream, protocol.ClientOptions{Revision: protocol.Rev20251125})
	if err != nil {
		return nil, nil, err
	}
	return func(f feature) func() error {
		var result json.RawMessage
		if err := client.Call(context.Background(), f.method, f.params, &result); err != nil {
			return func() error { return err }
		}
		return func() error { return f.check(result) }
	}, client.Close, nil
}

func overHTTP(cmd *exec.Cmd) (_ route, stop func() error, err error) {
	token := rand.Text()
	cmd.Args = append(cmd.Args, "--http", "127.0.0.1:0", "--rate-limit", "0")
	cmd.Env = append(cmd.Env, "NOTES_TOKEN="+token)
	logged, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, nil, err
	}
	stop = func() error {
		defer cmd.Wait() //nolint:errcheck // it reports the kill
		return cmd.Process.Kill()
	}
	line, _ := bufio.NewReader(logged).ReadString('\n')
	url := regexp.MustCompile(`http://127\.0\.0\.1:\d+/mcp`).FindString(line)
	if url == "" {
		return nil, nil, errors.Join(fmt.Errorf("the server did not start: %s", line), stop())
	}
	client := &webclient.Client{T: fatal{stop}, HTTP: new(http.Client), URL: url, Token: token, Revision: protocol.Rev20251125}
	client.Connect()
	return func(f feature) func() error {
		params, _ := json.Marshal(f.params)
		message := client.Do(client.Request(f.method, string(params))).Next()
		return func() error {
			var response struct{ Result json.RawMessage }
			if json.Unmarshal([]byte(message), &response) != nil || response.Result == nil {
				return fmt.Errorf("no result: %.300s", message)
			}
			return f.check(response.Result)
		}
	}, stop, nil
}

// fatal stands in for the test that a webclient ends when it cannot go on.
type fatal struct{ stopServer func() error }

func (fatal) Helper()                  {}
func (fatal) Context() context.Context { return context.Background() }
func (f fatal) Fatalf(format string, args ...any) {
	log.Fatal(errors.Join(fmt.Errorf(format, args...), f.stopServer()))
}

// check demands the expected outcome, within the feature's bounds.
func (f feature) check(raw json.RawMessage) error {
	var result object
	if err := json.Unmarshal(raw, &result); err != nil {
		return err
	}
	if failed := result["isError"] == true; failed != f.fails {
		return fmt.Errorf("unexpected result: %.300s", raw)
	}
	for name, member := range result {
		if characters, items := size(member); characters > f.characters || items > f.items {
			return fmt.Errorf("%s has %d characters and a list of %d; the bounds are %d and %d", name, characters, items, f.characters, f.items)
		}
	}
	return nil
}

// size returns the characters in all the strings of a JSON value, and the
// length of its longest list.
func size(value any) (characters, items int) {
	var inner []any
	switch v := value.(type) {
	case string:
		return utf8.RuneCountInString(v), 0
	case []any:
		inner, items = v, len(v)
	case object:
		inner = slices.Collect(maps.Values(v))
	}
	for _, v := range inner {
		c, n := size(v)
		characters, items = characters+c, max(items, n)
	}
	return characters, items
}
