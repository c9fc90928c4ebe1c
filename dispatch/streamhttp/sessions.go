package streamhttp

import (
	"sync"
	"time"
)

const (
	maxSessions = 4096
	sessionIdle = time.Hour // with no request and no open stream
)

// sessions is the table of a handler's sessions. Most clients never say
// goodbye, so it is idleness and lack of room that end them.
type sessions struct {
	mu     sync.Mutex
	byID   map[string]*session
	closed bool
}

// add enters a new session, if there is room or it can be made.
func (t *sessions) add(s *session) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.byID) >= maxSessions {
		t.drop(t.leastMissed())
	}
	if len(t.byID) >= maxSessions || t.closed {
		return false
	}
	s.lastUse = time.Now()
	s.expiry = time.AfterFunc(sessionIdle, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if s.users == 0 {
			t.drop(s)
		}
	})
	t.byID[s.id] = s
	return true
}

// leastMissed returns the oldest idle session of the caller that has the most
// of them, so that a caller who opens many pushes out only its own.
func (t *sessions) leastMissed() (pick *session) {
	idle := map[string]int{}
	for _, s := range t.byID {
		if s.users == 0 {
			idle[s.caller]++
		}
	}
	for _, s := range t.byID {
		if s.users == 0 && (pick == nil || idle[s.caller] > idle[pick.caller] ||
			idle[s.caller] == idle[pick.caller] && s.lastUse.Before(pick.lastUse)) {
			pick = s
		}
	}
	return pick
}

// join returns the caller's session of that id, or nil. It stays until leave.
func (t *sessions) join(id, caller string) *session {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := t.byID[id]
	if s == nil || s.caller != caller {
		return nil
	}
	s.users++
	return s
}

func (t *sessions) leave(s *session) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s.users--
	switch {
	case t.closed && s.users == 0:
		t.drop(s)
	case t.byID[s.id] == s:
		s.lastUse = time.Now()
		s.expiry.Reset(sessionIdle)
	}
}

// remove ends a session now, and cancels what runs in it.
func (t *sessions) remove(s *session) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.drop(s)
}

// close ends each session as soon as it is idle.
func (t *sessions) close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.closed = true
	for _, s := range t.byID {
		if s.Drain(); s.users == 0 {
			t.drop(s)
		}
	}
}

func (t *sessions) drop(s *session) {
	if s == nil || t.byID[s.id] != s {
		return
	}
	delete(t.byID, s.id)
	s.expiry.Stop()
	s.Close()
}
