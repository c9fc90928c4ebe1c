package streamhttp

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"notesmcp/dispatch"
	"notesmcp/protocol"
)

// A session ties the HTTP requests of one client of an older revision together.
type session struct {
	*dispatch.Session
	id, caller string

	// Guarded by the table's lock.
	users   int // requests and streams that are open
	lastUse time.Time
	expiry  *time.Timer

	mu        sync.Mutex
	questions map[jsonrpc2.ID]chan *jsonrpc2.Response
	asked     uint64
}

func newSession(inner *dispatch.Session, caller string) *session {
	return &session{Session: inner, id: rand.Text(), caller: caller, questions: map[jsonrpc2.ID]chan *jsonrpc2.Response{}}
}

// answer passes the client's response to the question that waits for it.
func (s *session) answer(response *jsonrpc2.Response) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if waiting, ok := s.questions[response.ID]; ok {
		delete(s.questions, response.ID)
		waiting <- response
	}
}

// An asker is an exchange that can also send requests. They go out on its
// stream, and each response comes back as a POST of its own.
type asker struct {
	*exchange
	session *session
}

func (a asker) Call(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	s, answered := a.session, make(chan *jsonrpc2.Response, 1)
	s.mu.Lock()
	s.asked++
	id := jsonrpc2.ID{Num: s.asked}
	s.questions[id] = answered
	s.mu.Unlock()
	defer s.answer(&jsonrpc2.Response{ID: id}) // withdraws it, if it is still open

	if err := a.send(protocol.Single(protocol.NewRequest(id, method, params))); err != nil {
		return nil, err
	}
	select {
	case response := <-answered:
		if response.Error != nil {
			return nil, response.Error
		}
		return *response.Result, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-a.r.Context().Done():
		return nil, errors.New("the client has hung up")
	}
}
