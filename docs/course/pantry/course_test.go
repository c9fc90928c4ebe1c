package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"notesmcp/testscripts"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"pantry": main}) }

var (
	fencePattern = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	pipePattern  = regexp.MustCompile(`^\$ echo '(.*)' \| go run \./docs/course/pantry\n(.*)\n$`)
	wrapPattern  = regexp.MustCompile(`\n +`)
)

// TestCourse plays every fenced block of every lesson.
func TestCourse(t *testing.T) {
	source := words(readAll(t, "main.go", "pantry.go", "tools.go"))
	lessons, _ := filepath.Glob("../[0-9]*.md")
	if len(lessons) == 0 {
		t.Fatal("no lessons")
	}
	for _, lesson := range lessons {
		t.Run(filepath.Base(lesson), func(t *testing.T) {
			web := httptest.NewServer(newHandler(newServer()))
			defer web.Close()
			captured, wire := map[string]string{}, ""
			for _, fence := range fencePattern.FindAllStringSubmatch(readAll(t, lesson), -1) {
				switch kind, block := fence[1], fence[2]; {
				case kind == "wire":
					wire += block
				case kind == "console" && pipePattern.MatchString(block):
					playWire(t, pipePattern.ReplaceAllString(block, "→ $1\n← $2\n"))
				case kind == "http":
					playHTTP(t, web.URL, block, captured)
				case kind != "go" || !strings.Contains(source, words(block)):
					t.Errorf("this block is neither an exchange nor part of the server:\n%s", block)
				}
			}
			playWire(t, wire)
		})
	}
}

func TestPantryConforms(t *testing.T) {
	testscripts.Conform(t, testscripts.Config{Command: []string{"pantry"}, Protocol: "2026-07-28"})
}

func readAll(t *testing.T, paths ...string) (text string) {
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		text += string(data)
	}
	return text
}

func words(text string) string { return strings.Join(strings.Fields(text), " ") }

// exactly returns a regular expression for shown text. A shape would let a
// field be missing from a lesson without a "..." to say so.
func exactly(shown string) string {
	return "^" + strings.NewReplacer(`"\.\.\."`, `.*`, `\.\.\.`, `.*`).Replace(
		regexp.MustCompile(`<=(\w+)>`).ReplaceAllString(regexp.QuoteMeta(shown), `(?P<$1>.+)`)) + "$"
}

// playWire runs a conversation as a script. The server must write nothing else.
func playWire(t *testing.T, wire string) {
	script := "start pantry\n"
	for line := range strings.Lines(wrapPattern.ReplaceAllString(wire, "")) {
		switch arrow, text, _ := strings.Cut(strings.TrimSpace(line), " "); arrow {
		case "→":
			script += "send " + text + "\n"
		case "←":
			script += fmt.Sprintf("expect %s\nstdout '%s'\n", text, strings.ReplaceAll(exactly(text), "'", "''"))
		default:
			t.Fatalf("no arrow: %s", line)
		}
	}
	path := filepath.Join(t.TempDir(), "lesson.txtar")
	if err := os.WriteFile(path, []byte(script+"close\n! expect \"...\"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if r := testscripts.RunFile(t.Context(), path, testscripts.Config{}); r.Status != testscripts.Passed {
		t.Error(r.Detail())
	}
}

// side returns the first line, the headers and the body on the lines that have a mark.
func side(block, mark string) (first string, headers []string, body string) {
	text := ""
	for line := range strings.Lines(block) {
		if rest, ok := strings.CutPrefix(line, mark); ok {
			text += strings.TrimPrefix(rest, " ")
		}
	}
	head, body, _ := strings.Cut(strings.TrimSpace(text), "\n\n")
	lines := strings.Split(head, "\n")
	return lines[0], lines[1:], body
}

func playHTTP(t *testing.T, url, block string, captured map[string]string) {
	first, headers, body := side(os.Expand(block, func(name string) string { return captured[name] }), ">")
	method, path, _ := strings.Cut(first, " ")
	request, err := http.NewRequestWithContext(t.Context(), method, url+path, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	for _, header := range headers {
		name, text, _ := strings.Cut(header, ": ")
		request.Header.Set(name, text)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	received, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}

	compare := func(shown, got string) {
		pattern := regexp.MustCompile(exactly(shown))
		match := pattern.FindStringSubmatch(got)
		if match == nil {
			t.Fatalf("%s\ngot  %s\nwant %s", block, got, shown)
		}
		for i, name := range pattern.SubexpNames() {
			captured[name] = match[i]
		}
	}
	status, headers, body := side(block, "<")
	compare(status, response.Status)
	for _, header := range headers {
		name, text, _ := strings.Cut(header, ": ")
		compare(text, response.Header.Get(name))
	}
	compare(body, strings.TrimSpace(string(received)))
}
