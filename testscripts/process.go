package testscripts

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"sync"
	"time"
)

const (
	// mostBytes and mostUnread bound the output that no script has taken yet,
	// for the sake of a server that never stops writing.
	mostBytes  = 64 << 20
	mostUnread = 10_000
	// mostTranscript is how many of the latest lines a failure shows.
	mostTranscript = 20
	// mostStderr is how much of the end of a server's log is kept.
	mostStderr = 64 << 10
	// exitGrace is how long a server has to leave when its script is over.
	exitGrace = time.Second
)

// A message is one line of a server's output.
type message struct {
	line string
	json *value // nil if the line is not JSON
}

// A process is a running server. It deals in raw lines and not in a client's
// types, since scripts must send what no client would and see what none accepts.
type process struct {
	cmd       *exec.Cmd
	stdin     io.WriteCloser
	timeout   time.Duration
	stalled   bool          // a wait has timed out
	dismissed bool          // its input was ended while it ran
	arrived   chan struct{} // signals that unread has grown
	exited    chan struct{} // closed when the process is gone and its output is read
	flooded   bool          // it was killed for writing too much; to be read after exited

	mu         sync.Mutex
	unread     []message
	transcript []string
	stderr     []byte
}

func startProcess(cmd *exec.Cmd, timeout time.Duration) (*process, error) {
	p := &process{cmd: cmd, timeout: timeout, arrived: make(chan struct{}, 1), exited: make(chan struct{})}
	output, stdout := io.Pipe()
	cmd.Stdout, cmd.Stderr = stdout, stderrWriter{p}
	cmd.WaitDelay = exitGrace // a child of the server may hold the pipes open
	killAsGroup(cmd)
	var err error
	if p.stdin, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = cmd.Wait() // the outcome is in cmd.ProcessState
		stdout.Close()
	}()
	go p.read(output)
	return p, nil
}

func (p *process) read(output io.Reader) {
	defer close(p.exited)
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, mostBytes)
	for lines.Scan() && !p.flooded {
		m := message{line: lines.Text()}
		m.json, _ = parseValue(m.line)
		p.record("← ", m.line)
		p.mu.Lock()
		p.unread = append(p.unread, m)
		size := 0
		for _, m := range p.unread {
			size += len(m.line)
		}
		p.flooded = size > mostBytes || len(p.unread) > mostUnread
		p.mu.Unlock()
		select {
		case p.arrived <- struct{}{}:
		default:
		}
	}
	if p.flooded = p.flooded || lines.Err() != nil; p.flooded {
		_ = p.cmd.Cancel() // fails only if it has just exited
		_, _ = io.Copy(io.Discard, output)
	}
}

func (p *process) record(arrow, line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.transcript = append(p.transcript, arrow+display(line))
	if len(p.transcript) > mostTranscript {
		p.transcript = p.transcript[1:]
		p.transcript[0] = "…"
	}
}

type stderrWriter struct{ *process }

func (w stderrWriter) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stderr = append(w.stderr, data...)
	w.stderr = w.stderr[max(0, len(w.stderr)-mostStderr):]
	return len(data), nil
}

// send writes one line. A server that has gone is no error here: the next
// wait reports it, with its exit status, whichever came first.
func (p *process) send(line string) error {
	p.record("→ ", line)
	written := make(chan struct{})
	go func() {
		_, _ = io.WriteString(p.stdin, line+"\n")
		close(written)
	}()
	select {
	case <-written:
		return nil
	case <-time.After(p.timeout):
		p.stalled = true
		return fmt.Errorf("the server did not read its input within %v", p.timeout)
	}
}

// take removes and returns the oldest unread message that is wanted.
func (p *process) take(wanted func(message) bool) (message, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.unread, wanted)
	if i < 0 {
		return message{}, false
	}
	m := p.unread[i]
	p.unread = slices.Delete(p.unread, i, i+1)
	return m, true
}

// unreadMessages returns the messages that have come and have not been taken.
func (p *process) unreadMessages() []message {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.unread)
}

// putBack makes m the oldest unread message.
func (p *process) putBack(m message) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.unread = slices.Insert(p.unread, 0, m)
}

// forget clears the record, so that the next script sees only its own lines.
func (p *process) forget() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.unread, p.transcript, p.stderr = nil, nil, nil
}

// await is take for a message that may be yet to come.
func (p *process) await(wanted func(message) bool, patience time.Duration) (message, error) {
	deadline := time.After(patience)
	for {
		gone := p.gone()
		if m, ok := p.take(wanted); ok {
			return m, nil
		}
		if gone {
			return message{}, p.whyGone()
		}
		select {
		case <-p.arrived:
		case <-p.exited:
		case <-deadline:
			p.stalled = true
			return message{}, fmt.Errorf("no such message came within %v", patience)
		}
	}
}

func (p *process) whyGone() error {
	switch {
	case p.flooded:
		return fmt.Errorf("the server was stopped: it wrote over %d lines or %d MiB that nothing expected", mostUnread, mostBytes>>20)
	case p.dismissed && p.cmd.ProcessState.Success():
		return errors.New("no such message came")
	}
	return fmt.Errorf("no such message came before the server ended (%v)", p.cmd.ProcessState)
}

func (p *process) gone() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// stop ends the server's input, and kills it if it outstays patience.
func (p *process) stop(patience time.Duration) error {
	p.dismissed = p.dismissed || !p.gone()
	p.stdin.Close()
	select {
	case <-p.exited:
		return nil
	case <-time.After(patience):
		_ = p.cmd.Cancel() // fails only if it has just exited
		<-p.exited
		return errors.New("the server did not exit at the end of its input")
	}
}

// evidence returns a result that holds only the transcript and the server's log.
func (p *process) evidence() Result {
	p.mu.Lock()
	defer p.mu.Unlock()
	return Result{Transcript: slices.Clone(p.transcript), Stderr: string(p.stderr)}
}
