package dispatch

import (
	"context"
	"slices"
	"sync"

	"notesmcp/protocol"
)

// Bounds on the requests of one session.
const (
	maxRunning = 64
	maxWaiting = 256 // past this, no more input is read until one has started
	maxParked  = 256 // out of line: open subscriptions, and questions to the client
)

// A turn says how a request takes its place among the session's others.
type turn int

const (
	atOnce turn = iota // before the next message is read; for what is quick
	shared             // beside others that are shared
	alone              // after all before it, and before all after it
)

// A line starts requests in the order of their arrival, as many at a time as
// their turns allow. So reads overlap, and yet a piped write is seen by the
// read that follows it.
type line struct {
	mu      sync.Mutex
	moved   sync.Cond // waiting got shorter
	waiting []*place
	running int
	solo    bool // what runs is alone
	parked  int
}

// A place is one request's place in line.
type place struct {
	line    *line
	turn    turn
	reached chan struct{} // closed when the request may run
	running bool
}

// join takes the last place in line.
func (l *line) join(t turn) *place {
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.waiting) >= maxWaiting {
		l.moved.Wait()
	}
	p := &place{line: l, turn: t, reached: make(chan struct{})}
	l.waiting = append(l.waiting, p)
	l.advance()
	return p
}

func (l *line) advance() {
	for len(l.waiting) > 0 {
		next := l.waiting[0]
		if l.running > 0 && (l.solo || next.turn == alone || l.running == maxRunning) {
			break
		}
		l.waiting = slices.Delete(l.waiting, 0, 1)
		l.running++
		l.solo = next.turn == alone
		next.running = true
		close(next.reached)
	}
	l.moved.Broadcast()
}

// wait returns nil when the request may run.
func (p *place) wait(ctx context.Context) error {
	select {
	case <-p.reached:
	case <-ctx.Done():
	}
	return ctx.Err()
}

// leave gives up the place, reached or not. It may be called again.
func (p *place) leave() {
	l := p.line
	l.mu.Lock()
	defer l.mu.Unlock()
	if p.running {
		p.running = false
		l.running--
	} else if i := slices.Index(l.waiting, p); i >= 0 {
		l.waiting = slices.Delete(l.waiting, i, i+1)
	}
	l.advance()
}

// park counts a request that is about to leave the line and wait on the client.
func (l *line) park() (unpark func(), err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.parked == maxParked {
		return nil, protocol.Errorf(protocol.CodeInvalidRequest,
			"Invalid request: over the limit of %d open subscriptions and unanswered questions", maxParked)
	}
	l.parked++
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.parked--
	}, nil
}
