package peers

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"notesmcp/protocol"
)

// BenchmarkCall measures the CPU time that a server's process spends on one
// validated tool call, with one call in flight, as a host makes them. What a
// process spends on starting and on a first call is measured apart and taken off.
func BenchmarkCall(b *testing.B) {
	libraries := []string{"ours", "gosdk", "mcpgo"}
	bin := b.TempDir()
	if out, err := exec.Command("go", "build", "-o", bin, "./ours", "./gosdk", "./mcpgo").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	for _, transport := range []string{"stdio", "http"} {
		for _, size := range []struct {
			name  string
			lines int
		}{{"tiny", 1}, {"20KB", 400}} {
			b.Run(transport+"/"+size.name, func(b *testing.B) {
				var servers []*echoServer
				var overheads []time.Duration
				for _, library := range libraries {
					overheads = append(overheads, startEcho(b, filepath.Join(bin, library), transport).stop())
					servers = append(servers, startEcho(b, filepath.Join(bin, library), transport))
				}
				for b.Loop() {
					for _, server := range servers {
						for range callsInATurn {
							server.echo(size.lines)
						}
					}
				}
				b.ReportMetric(0, "ns/op")
				for i, server := range servers {
					spent := (server.stop() - overheads[i]).Microseconds()
					b.ReportMetric(float64(spent)/float64(b.N*callsInATurn), libraries[i]+"-cpu-µs/call")
				}
			})
		}
	}
}

// The servers take turns, so that a change in the machine's load falls on all.
const callsInATurn = 250

// echoLine is 50 bytes of the kind that notes hold.
const echoLine = "- Repainted the \"old\" shed in May; see [[Garden]]\n"

// An echoServer is a running process, spoken to in revision 2025-11-25.
type echoServer struct {
	*testing.B
	cmd          *exec.Cmd
	stdin        io.WriteCloser
	stdout       *bufio.Reader
	url, session string
	lastID       int
}

func startEcho(b *testing.B, program, transport string) *echoServer {
	s := &echoServer{B: b, cmd: exec.CommandContext(b.Context(), program, fmt.Sprint("-http=", transport == "http"))}
	stdout, err := s.cmd.StdoutPipe()
	s.must(err)
	s.stdout = bufio.NewReaderSize(stdout, 64<<10)
	s.stdin, err = s.cmd.StdinPipe()
	s.must(err)
	s.must(s.cmd.Start())
	if transport == "http" {
		_, err = fmt.Fscanln(s.stdout, &s.url)
		s.must(err)
	}
	s.send(`"id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`)
	s.send(`"method":"notifications/initialized"`)
	if !s.call(`{"text":"a","times":"many"}`).IsError {
		b.Fatal("the server does not validate arguments")
	}
	s.echo(1)
	return s
}

func (s *echoServer) echo(lines int) {
	if got := s.call(fmt.Sprintf(`{"text":%q,"times":%d}`, echoLine, lines)).Text(); got != strings.Repeat(echoLine, lines) {
		s.Fatalf("wrong reply %.200q", got)
	}
}

func (s *echoServer) call(arguments string) protocol.CallToolResult {
	s.lastID++
	var reply struct{ Result protocol.CallToolResult }
	s.must(json.Unmarshal(s.send(fmt.Sprintf(`"id":%d,"method":"tools/call","params":{"name":"echo","arguments":%s}`, s.lastID, arguments)), &reply))
	return reply.Result
}

// send sends a message with these members, and returns the reply if it has an id.
func (s *echoServer) send(members string) []byte {
	message := `{"jsonrpc":"2.0",` + members + "}\n"
	if s.url != "" {
		return s.post(message)
	}
	_, err := io.WriteString(s.stdin, message)
	s.must(err)
	if !strings.HasPrefix(members, `"id"`) {
		return nil
	}
	reply, err := s.stdout.ReadBytes('\n')
	s.must(err)
	return reply
}

func (s *echoServer) post(message string) []byte {
	req, err := http.NewRequest(http.MethodPost, s.url, strings.NewReader(message))
	s.must(err)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	if s.session != "" {
		req.Header.Set("Mcp-Session-Id", s.session)
		req.Header.Set("Mcp-Protocol-Version", "2025-11-25")
	}
	resp, err := http.DefaultClient.Do(req)
	s.must(err)
	defer resp.Body.Close()
	if s.session == "" {
		s.session = resp.Header.Get("Mcp-Session-Id")
	}
	reply, err := io.ReadAll(resp.Body)
	s.must(err)
	return reply
}

// stop ends the process, and returns its user and system time.
func (s *echoServer) stop() time.Duration {
	s.must(s.stdin.Close())
	s.must(s.cmd.Wait())
	return s.cmd.ProcessState.UserTime() + s.cmd.ProcessState.SystemTime()
}

func (s *echoServer) must(err error) {
	if err != nil {
		s.Helper()
		s.Fatal(err)
	}
}
