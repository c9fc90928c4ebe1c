package dispatch

import (
	"context"
	"errors"
	"io"
	"os"
	"runtime"
	"sync"
	"time"

	"notesmcp/protocol"
)

// ServeStdio is [Server.Serve] on standard input and output, which it leaves
// open. Nothing else may write to standard output.
func (s *Server) ServeStdio(ctx context.Context) error {
	return s.Serve(ctx, stdio{os.Stdin, os.Stdout})
}

type stdio struct {
	io.Reader
	io.Writer
}

func (stdio) Close() error { return nil }

// Serve serves one client on a byte stream, and closes it. The handlers'
// contexts are made from ctx.
//
// At the end of input, it answers the requests in flight and returns nil. If
// ctx ends or the stream fails, it cancels them, waits for their handlers, and
// returns the cause. Where closing the stream does not interrupt a read or write,
// as on standard input and output, Serve leaves behind what is blocked in one.
func (s *Server) Serve(ctx context.Context, rwc io.ReadWriteCloser) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	// With no handshake, a piped line is served in the revision that most know.
	session := s.NewSession(protocol.Rev20250618)
	deliver := session.listener.attach(ctx)
	run := workers(ctx)

	conn := protocol.NewConn(rwc, protocol.ConnOptions{
		Limit: protocol.MaxMessage,
		Tap:   s.Tap,
		Receive: func(conn *protocol.Conn, p protocol.Packet) {
			session.receive(ctx, p, conn, run, func(reply protocol.Packet) {
				if err := conn.Reply(reply); err != nil {
					stop(err)
				}
			})
		},
		End: func(err error) {
			session.Drain()
			session.busy.Wait()
			stop(err)
		},
	})
	var delivering sync.WaitGroup
	delivering.Go(func() { deliver(conn) })

	<-ctx.Done()
	session.Close()
	_ = conn.Close()
	finished := make(chan struct{})
	go func() {
		session.busy.Wait()
		delivering.Wait()
		close(finished)
	}()
	awaitUnlessBlocked(finished, conn)
	if err := context.Cause(ctx); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// awaitUnlessBlocked waits for finished, but not for a client that has stopped
// reading from the closed conn.
func awaitUnlessBlocked(finished <-chan struct{}, conn *protocol.Conn) {
	for {
		select {
		case <-finished:
			return
		case <-time.After(time.Second):
			if conn.Writing() {
				return
			}
		}
	}
}

// workers returns a function that runs a job on another goroutine, which then
// waits for more until ctx ends. A new goroutine for each call would spend a
// quarter of a small call's time on growing its stack.
func workers(ctx context.Context) func(job func()) {
	jobs := make(chan func())
	work := func(job func()) {
		for {
			job()
			select {
			case job = <-jobs:
			case <-ctx.Done():
				return
			}
		}
	}
	return func(job func()) {
		select {
		case jobs <- job:
		default:
			go work(job)
		}
		// Otherwise this thread would now block in the next read, and the job
		// would wait for another to wake, with cold caches.
		runtime.Gosched()
	}
}
