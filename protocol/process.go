package protocol

import (
	"io"
	"os/exec"
	"sync"
	"time"
)

// exitGrace is how long a server may take to exit once its input is closed.
const exitGrace = 5 * time.Second

// Start runs cmd as a stdio server, and returns the stream to it. Closing the
// stream closes the server's input, waits for it to exit, kills it if it does
// not, and returns what cmd.Wait does.
func Start(cmd *exec.Cmd) (io.ReadWriteCloser, error) {
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if cmd.WaitDelay == 0 {
		cmd.WaitDelay = time.Second // a child of the server may hold its stderr open
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return process{stdout, stdin, sync.OnceValue(func() error {
		_ = stdin.Close()
		defer time.AfterFunc(exitGrace, func() { _ = cmd.Process.Kill() }).Stop()
		return cmd.Wait()
	})}, nil
}

type process struct {
	io.Reader
	io.Writer
	stop func() error
}

func (p process) Close() error { return p.stop() }
