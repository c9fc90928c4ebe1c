package httpserve

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"notesmcp/dispatch"
	"notesmcp/notes"
)

const (
	maxNotebooks = 256             // callers' notebooks that are open at once
	notebookIdle = 5 * time.Minute // how long an unused one stays open
)

// An Opener opens the notebook in a subfolder of the served folder, which need
// not exist yet, or for "" the served folder itself.
type Opener func(subfolder string) (*notes.Notebook, error)

type notebookKey struct{}

// Notebook returns the notebook of the caller whose request ctx belongs to. It
// stays open until ctx ends.
func Notebook(ctx context.Context) (*notes.Notebook, error) {
	switch source := ctx.Value(notebookKey{}).(type) {
	case *notes.Notebook:
		return source, nil
	case *shelf:
		if caller := dispatch.Caller(ctx); caller != "" { // "" would open everybody's notes
			return source.borrow(ctx, caller)
		}
	}
	return nil, errors.New("the request has no notebook")
}

// A shelf keeps the notebooks of recent callers open. Each holds an index and
// a watcher, so there are only so many, and one that is in use never closes.
type shelf struct {
	open Opener
	log  *slog.Logger

	mu      sync.Mutex
	books   map[string]*shelved // nil once closed
	closing sync.WaitGroup
}

type shelved struct {
	notebook *notes.Notebook
	users    int
	lastUse  time.Time
	idle     *time.Timer
}

func (s *shelf) borrow(ctx context.Context, caller string) (*notes.Notebook, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.books[caller] == nil {
		if err := s.add(caller); err != nil {
			return nil, err
		}
	}
	book := s.books[caller]
	book.users++
	context.AfterFunc(ctx, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		book.users--
		book.lastUse = time.Now()
		book.idle.Reset(notebookIdle)
	})
	return book.notebook, nil
}

func (s *shelf) add(caller string) error {
	if s.books == nil {
		return dispatch.Failf("The server is stopping.")
	}
	if len(s.books) >= maxNotebooks && !s.makeRoom() {
		return dispatch.Failf("The server is at its limit of %d notebooks in use at once. Try again later.", maxNotebooks)
	}
	notebook, err := s.open(caller)
	if err != nil {
		return err
	}
	book := &shelved{notebook: notebook}
	book.idle = time.AfterFunc(notebookIdle, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.books[caller] == book && book.users == 0 {
			s.remove(caller)
		}
	})
	s.books[caller] = book
	return nil
}

// makeRoom removes the notebook that has been unused for longest, if any is.
func (s *shelf) makeRoom() bool {
	oldest := ""
	for caller, book := range s.books {
		if book.users == 0 && (oldest == "" || book.lastUse.Before(s.books[oldest].lastUse)) {
			oldest = caller
		}
	}
	if oldest != "" {
		s.remove(oldest)
	}
	return oldest != ""
}

func (s *shelf) remove(caller string) {
	book := s.books[caller]
	delete(s.books, caller)
	book.idle.Stop()
	s.closing.Go(func() { // closing may save an index, which nobody should wait for
		if err := book.notebook.Close(); err != nil {
			s.log.Warn("closing a notebook", "subfolder", caller, "error", err)
		}
	})
}

func (s *shelf) close() {
	s.mu.Lock()
	for caller := range s.books {
		s.remove(caller)
	}
	s.books = nil
	s.mu.Unlock()
	s.closing.Wait()
}
