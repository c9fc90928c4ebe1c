package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

// An entry tells a host how to reach the server: by a command, or at a URL.
type entry struct {
	Type    string            `json:"type,omitempty"`
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
}

// config prints the entry on stdout and what to do with it on stderr, so that
// the entry can be piped.
func (a *app) config(_ context.Context, words []string) error {
	e, err := a.entry()
	if err != nil {
		return err
	}
	advice, text, err := forHost(words[0], e, runtime.GOOS)
	if err != nil {
		return err
	}
	if strings.Contains(e.Command, string(filepath.Separator)+"go-build") {
		advice = "This program is a temporary copy made by `go run`. Run `go install ./cmd/notes-mcp`, then ask that one.\n" + advice
	}
	if a.own && e.URL == "" {
		advice = "No --dir was given, so the server will keep its own notebook in " + a.dir + ".\n" + advice
	}
	if a.embed.Key != "" && e.URL == "" {
		advice = "The entry holds no key: have the host set NOTES_EMBED_KEY for the server.\n" + advice
	}
	a.stderr.print(advice + "\n\n")
	return a.stdout.print(text)
}

func (a *app) entry() (entry, error) {
	if a.http.Addr == "" {
		// A mistyped folder or pattern is easier to see here than in a host's log.
		if err := a.checkFolder(); err != nil {
			return entry{}, err
		}
		command, err := a.serverCommand()
		if err != nil {
			return entry{}, err
		}
		return entry{Type: "stdio", Command: command[0], Args: command[1:]}, nil
	}
	url, token, err := a.http.Endpoint()
	e := entry{Type: "http", URL: url}
	if token != "" {
		e.Headers = map[string]string{"Authorization": "Bearer " + token}
	}
	return e, err
}

// forHost writes an entry in a host's own form, for the user's scope rather than a project's.
func forHost(host string, e entry, goos string) (advice, text string, err error) {
	const name = "notes"
	run := "Run this command:"
	if goos == "windows" {
		run = "Run this command in PowerShell:"
	}
	remote := []string{e.URL}
	for header, value := range e.Headers {
		remote = append(remote, "--header", header+": "+value)
	}
	file := func(key string) string {
		return indented(map[string]map[string]entry{key: {name: e}})
	}

	switch host {
	case "claude-desktop":
		if e.URL != "" {
			return "", "", usageError("Claude Desktop's configuration file takes only servers that it starts itself: leave out --http")
		}
		e.Type = ""
		return "Merge this into claude_desktop_config.json (Settings > Developer > Edit Config), then quit and reopen Claude:", file("mcpServers"), nil
	case "cursor":
		if e.URL != "" {
			e.Type = ""
		}
		return "Merge this into ~/.cursor/mcp.json:", file("mcpServers"), nil
	case "vscode":
		return `Run "MCP: Open User Configuration" from the Command Palette, and merge this in:`, file("servers"), nil
	case "claude-code":
		add := []string{"claude", "mcp", "add", "--scope", "user", "--transport", e.Type, name}
		if e.URL != "" {
			return run, shellLine(goos, add, remote), nil
		}
		return run, shellLine(goos, add, []string{"--", e.Command}, e.Args), nil
	case "gemini":
		add := []string{"gemini", "mcp", "add", "--scope", "user", "--transport", e.Type, name}
		if e.URL != "" {
			return run, shellLine(goos, add, remote), nil
		}
		return run, shellLine(goos, add, []string{e.Command, "--"}, e.Args), nil
	case "codex":
		if e.URL == "" {
			return run, shellLine(goos, []string{"codex", "mcp", "add", name, "--", e.Command}, e.Args), nil
		}
		// `codex mcp add` takes no header. A JSON string is also a TOML string.
		text = fmt.Sprintf("[mcp_servers.%s]\nurl = %s", name, indented(e.URL))
		for header, value := range e.Headers {
			text += fmt.Sprintf("\nhttp_headers = { %s = %s }", header, indented(value))
		}
		return "Add this to ~/.codex/config.toml:", text, nil
	}
	return "", "", usageError(fmt.Sprintf("unknown host %q: name %s", host, hosts))
}

const hosts = "claude-desktop, claude-code, cursor, vscode, codex or gemini"

// indented returns plain data as JSON for a person to read.
func indented(value any) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return strings.TrimSuffix(b.String(), "\n")
}

// shellLine quotes words for a POSIX shell, or on Windows for PowerShell.
func shellLine(goos string, groups ...[]string) string {
	plain, quote, escaped := regexp.MustCompile(`^[\w/.:-][\w/.:=-]*$`), regexp.MustCompile(`'`), `'\''`
	if goos == "windows" {
		// PowerShell drops a bare --, splits -a.b, and ends a string at a curly quote too.
		plain, quote, escaped = regexp.MustCompile(`^(--)?\w[\w-]*$`), regexp.MustCompile(`['‘’‚‛]`), `$0$0`
	}
	var line []string
	for _, words := range groups {
		for _, word := range words {
			if !plain.MatchString(word) {
				word = "'" + quote.ReplaceAllString(word, escaped) + "'"
			}
			line = append(line, word)
		}
	}
	return strings.Join(line, " ")
}
