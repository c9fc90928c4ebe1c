package httpserve_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"notesmcp/cmd/internal/cli"
	"notesmcp/protocol"
	"notesmcp/testscripts/webclient"
)

const (
	modern = protocol.Rev20260728
	older  = protocol.Rev20251125

	token    = "a-token-that-is-long-enough"
	hasToken = "NOTES_TOKEN=" + token
)

// TestMain lets the test binary stand in for notes-mcp, with one thing added:
// it answers each line on stdin with its goroutines and live heap.
func TestMain(m *testing.M) {
	if os.Getenv("NOTES_TEST_AS_PRODUCT") == "" {
		os.Exit(m.Run())
	}
	go func() {
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			var stats runtime.MemStats
			runtime.GC()
			runtime.GC() // the second empties the pools
			runtime.ReadMemStats(&stats)
			fmt.Println(runtime.NumGoroutine(), stats.HeapAlloc)
		}
		os.Exit(3) // the test is gone
	}()
	os.Exit(cli.Main(os.Args[1:]))
}

// A product is a notes-mcp process.
type product struct {
	t      *testing.T
	cmd    *exec.Cmd
	stdin  io.Writer
	url    string
	http   *http.Client
	stdout *bufio.Reader
	logged chan string // the rest of stderr, once it is closed
}

// launch runs notes-mcp with a home folder of its own. Leading words of the
// form NAME=VALUE are variables.
func launch(t *testing.T, words ...string) (*product, *bufio.Reader) {
	t.Helper()
	env := []string{"NOTES_TEST_AS_PRODUCT=1", "NOTES_CACHE=off", "NOTES_TOKEN=", "NOTES_STATE_KEY=", "NOTES_WRITE="}
	env = append(env, "GORACE=atexit_sleep_ms=0") // or, with -race, each exit takes a second
	env = append(env, home(t.TempDir())...)
	for ; len(words) > 0 && words[0][0] != '-' && strings.Contains(words[0], "="); words = words[1:] {
		env = append(env, words[0])
	}
	p := &product{t: t, cmd: exec.Command(must(os.Executable()), words...), logged: make(chan string, 1)}
	p.cmd.Env = append(os.Environ(), env...)
	p.stdin, p.stdout = must(p.cmd.StdinPipe()), bufio.NewReader(must(p.cmd.StdoutPipe()))
	p.http = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 1000}}
	stderr := bufio.NewReader(must(p.cmd.StderrPipe()))
	check(t, p.cmd.Start())
	t.Cleanup(func() {
		_ = p.cmd.Process.Kill() // it may have ended
		_ = p.cmd.Wait()
	})
	return p, stderr
}

func home(dir string) []string { return []string{"HOME=" + dir, "USERPROFILE=" + dir} }

// run runs a command to its end.
func run(t *testing.T, words ...string) (output string, status int) {
	t.Helper()
	p, stderr := launch(t, words...)
	var text strings.Builder
	for line := ""; ; text.WriteString(line) {
		if line, _ = stderr.ReadString('\n'); line == "" {
			break
		}
		if servingAt.MatchString(line) {
			t.Fatalf("%q did not refuse: %s", words, line)
		}
	}
	text.Write(must(io.ReadAll(p.stdout)))
	_ = p.cmd.Wait() // the status says it
	return text.String(), p.cmd.ProcessState.ExitCode()
}

var servingAt = regexp.MustCompile(`url=(\S+/mcp)`)

// serve starts a server on a free loopback port.
func serve(t *testing.T, words ...string) *product {
	t.Helper()
	p, stderr := launch(t, append(words, "--http", "127.0.0.1:0")...)
	for before := ""; p.url == ""; {
		line, err := stderr.ReadString('\n')
		if before += line; err != nil {
			t.Fatalf("the server did not start: %s", before)
		}
		if match := servingAt.FindStringSubmatch(line); match != nil {
			p.url = match[1]
		}
	}
	go func() {
		rest, _ := io.ReadAll(stderr)
		p.logged <- string(rest)
	}()
	t.Cleanup(func() {
		if p.cmd.ProcessState != nil || runtime.GOOS == "windows" {
			return
		}
		p.http.CloseIdleConnections()
		check(t, p.cmd.Process.Signal(syscall.SIGTERM))
		p.wait()
	})
	return p
}

// wait demands a clean exit, and returns what was logged after the start.
func (p *product) wait() string {
	p.t.Helper()
	logged := <-p.logged
	if err := p.cmd.Wait(); err != nil || strings.Contains(logged, "level=ERROR") {
		p.t.Errorf("exit: %v\n%.4000s", err, logged)
	}
	return logged
}

func (p *product) client(revision protocol.Revision, token string) *webclient.Client {
	return &webclient.Client{T: p.t, HTTP: p.http, URL: p.url, Revision: revision, Token: token}
}

// get fetches a path with no token.
func (p *product) get(path string) *webclient.Reply {
	p.t.Helper()
	c := p.client(modern, "")
	c.URL = strings.TrimSuffix(p.url, "/mcp") + path
	return c.Do(c.Raw(http.MethodGet, ""))
}

// folder returns a new folder with files, given as names and contents in turn.
func folder(t *testing.T, files ...string) string {
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		check(t, os.WriteFile(filepath.Join(dir, files[i]), []byte(files[i+1]), 0o600))
	}
	return dir
}

func contents(path ...string) string { return string(must(os.ReadFile(filepath.Join(path...)))) }

// member returns the string at a path in a JSON text.
func member(text string, path ...string) string {
	var value any
	_ = json.Unmarshal([]byte(text), &value) // the caller fails on ""
	for _, name := range path {
		object, _ := value.(map[string]any)
		value = object[name]
	}
	s, _ := value.(string)
	return s
}

func inBothEras(t *testing.T, test func(t *testing.T, revision protocol.Revision)) {
	for _, revision := range []protocol.Revision{older, modern} {
		t.Run(string(revision), func(t *testing.T) { test(t, revision) })
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
