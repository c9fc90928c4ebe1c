package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"strings"

	"github.com/sourcegraph/jsonrpc2"

	"notesmcp/protocol"
)

// call is a real client of a real server process, so what it shows is what a host gets.
func (a *app) call(ctx context.Context, operands []string) error {
	name := operands[0]
	pairs, err := parsePairs(operands[1:])
	if err != nil {
		return err
	}
	options, err := a.clientOptions(name)
	if err != nil {
		return err
	}
	command, err := a.callCommand()
	if err != nil {
		return err
	}
	server := exec.Command(command[0], command[1:]...)
	server.Stderr = a.stderr.File
	stream, err := protocol.Start(server)
	if err != nil {
		return err
	}
	var result json.RawMessage
	client, err := protocol.Connect(ctx, stream, options)
	if err == nil {
		result, err = a.request(ctx, client, name, pairs)
		client.Close() // once it has answered, how the server ends is its own affair
	}
	if err != nil {
		return a.explain(err, server)
	}
	return a.printResult(result)
}

func (a *app) clientOptions(name string) (protocol.ClientOptions, error) {
	options := protocol.ClientOptions{
		Revision: protocol.Revision(a.revision),
		Info:     protocol.Implementation{Name: "notes-mcp call", Version: Version},
	}
	if !options.Revision.Known() {
		return options, usageError(fmt.Sprintf("--protocol is %q: want one of %v", a.revision, protocol.Revisions()))
	}
	switch {
	case a.groups.call.Changed("protocol"):
	case name == protocol.MethodDiscover:
		options.Revision = protocol.Rev20260728 // the first to have that method
	case len(a.otherServer) > 0 && protocol.Rev20260728.HasMethod(name):
		options.Revision = "" // the newest that it has
	}
	if a.wire {
		options.Tap = func(direction protocol.Direction, line []byte) {
			fmt.Fprintln(a.stdout, a.stdout.message(direction == protocol.Sent, line))
		}
	}
	return options, nil
}

func (a *app) callCommand() ([]string, error) {
	command, err := a.serverCommand()
	if len(a.otherServer) == 0 {
		return command, err
	}
	if flags := command[2:]; len(flags) > 0 {
		return nil, usageError(flags[0] + " is for our own server; put the other server's flags after its command")
	}
	return a.otherServer, nil
}

// explain words for a person why a server, which has now ended, gave no result.
func (a *app) explain(err error, server *exec.Cmd) error {
	if _, pipeBroke := errors.AsType[*fs.PathError](err); pipeBroke || errors.Is(err, jsonrpc2.ErrClosed) {
		return fmt.Errorf("the server ended before it answered (%v)", server.ProcessState)
	}
	reply, ok := errors.AsType[*jsonrpc2.Error](err)
	switch {
	case !ok:
		return err
	case reply.Data != nil:
		return fmt.Errorf("%s %s (error %d)", reply.Message, *reply.Data, reply.Code)
	case strings.HasPrefix(reply.Message, "Unknown tool") && len(a.otherServer) == 0:
		return fmt.Errorf("%s (error %d)\n\"notes-mcp call tools/list\" lists the tools; those that change notes need --write", reply.Message, reply.Code)
	}
	return fmt.Errorf("%s (error %d)", reply.Message, reply.Code)
}

// request sends a method, or for any other name calls the tool.
func (a *app) request(ctx context.Context, client *protocol.Client, name string, pairs []pair) (result json.RawMessage, err error) {
	if name == protocol.MethodInitialize && !client.Server.ProtocolVersion.Has(protocol.Stateless) {
		return protocol.Marshal(client.Server) // it has been sent, and may be sent only once
	}
	if strings.Contains(name, "/") || name == protocol.MethodInitialize || name == protocol.MethodPing {
		err = client.Call(ctx, name, methodParams(pairs), &result)
		return result, err
	}
	var types map[string]any
	// Our own server takes a lone value for a list, so most calls are spared the long list of tools.
	if mayBeJSON(pairs) || len(a.otherServer) > 0 && len(pairs) > 0 {
		if types, err = argumentTypes(ctx, client, name); err != nil {
			return nil, err
		}
	}
	err = client.Call(ctx, protocol.MethodCallTool, map[string]any{"name": name, "arguments": toolArguments(pairs, types)}, &result)
	return result, err
}

// argumentTypes returns the JSON Schema type of each of a tool's arguments.
func argumentTypes(ctx context.Context, client *protocol.Client, tool string) (map[string]any, error) {
	types, params := map[string]any{}, map[string]string{}
	for seen := map[string]bool{"": true}; ; seen[params["cursor"]] = true {
		var page struct {
			NextCursor string
			Tools      []struct {
				Name        string
				InputSchema struct{ Properties map[string]any }
			}
		}
		if err := client.Call(ctx, protocol.MethodListTools, params, &page); err != nil {
			return nil, err
		}
		for _, t := range page.Tools {
			for name, property := range t.InputSchema.Properties {
				if schema, ok := property.(map[string]any); ok && t.Name == tool {
					types[name] = schema["type"]
				}
			}
		}
		if params["cursor"] = page.NextCursor; seen[page.NextCursor] {
			return types, nil
		}
	}
}

// printResult prints the text of a tool result, a resource or a prompt, and
// anything else as JSON.
func (a *app) printResult(raw json.RawMessage) error {
	type block struct{ Text *string }
	var result struct {
		IsError           bool
		Content, Contents []block
		Messages          []struct{ Content block }
	}
	_ = json.Unmarshal(raw, &result) // a result of another shape is printed as JSON
	blocks := append(result.Content, result.Contents...)
	for _, message := range result.Messages {
		blocks = append(blocks, message.Content)
	}
	var texts []string
	for _, b := range blocks {
		if b.Text != nil {
			texts = append(texts, *b.Text)
		}
	}
	text := strings.Join(texts, "\n")
	if len(blocks) == 0 || len(texts) < len(blocks) {
		text = indented(raw)
	}

	var err error
	switch {
	case a.wire: // it has been shown
	case a.json:
		err = a.stdout.print(string(raw))
	case !result.IsError:
		err = a.stdout.print(text)
	}
	if result.IsError {
		return errors.New(text)
	}
	return err
}
