package notes

import (
	"context"
	"sync"
	"time"

	"notesmcp/notes/internal/index"
	"notesmcp/notes/internal/vectors"
)

const (
	// meaningPatience is all that a search waits for the model.
	meaningPatience = 2 * time.Second
	// A query is left to run for longer, since hanging up can make a server give
	// up loading its model.
	queryTimeout = 30 * time.Second
	// A search waits for so few passages, so that an edit shows in it.
	smallBacklog = 8 * mostTexts
)

// An inquiry is a query on its way to being a vector.
type inquiry struct {
	m        *meaning
	deadline func() time.Time // it starts to run when it is first asked for
	done     chan struct{}

	// Set before done is closed.
	query   *vectors.Query
	size    int
	failure *EmbedError
}

// begin starts the part of a search that goes by meaning, and returns nil if it
// has none. m may be nil.
func (m *meaning) begin(q Query) *inquiry {
	if m == nil || q.Match == All || q.Match == Literal {
		return nil
	}
	m.wanted.Store(true)
	return m.inquire(q.Text)
}

// inquire starts to embed a query. While the model is known to be slow, or has
// asked for a pause, it fails at once.
func (m *meaning) inquire(text string) *inquiry {
	in := &inquiry{m: m, done: make(chan struct{}), deadline: sync.OnceValue(func() time.Time { return time.Now().Add(meaningPatience) })}
	m.mu.RLock()
	if time.Now().Before(m.quietUntil) {
		in.failure = &EmbedError{Reason: "the embedding model's server asked for a pause"}
	} else if m.overdue.Load() > 0 {
		in.failure = tooSlow()
	}
	m.mu.RUnlock()
	if in.failure != nil {
		close(in.done)
		return in
	}
	go func() {
		defer close(in.done)
		ctx, cancel := context.WithTimeout(m.nb.life, queryTimeout)
		defer cancel()
		late := time.AfterFunc(meaningPatience, func() { m.overdue.Add(1) })
		embedding, err := m.embedder.EmbedQuery(ctx, text[:breakBefore([]byte(text), passageBytes)])
		if !late.Stop() {
			m.overdue.Add(-1)
		}
		if err != nil {
			in.failure = asEmbedError(err)
			m.update(func() { m.keepQuiet(in.failure) })
			return
		}
		if in.query, err = vectors.NewQuery(embedding); err != nil {
			in.failure = badVector(err)
			return
		}
		in.size = len(embedding)
		m.mu.RLock()
		paused := time.Now().Before(m.retryAt)
		m.mu.RUnlock()
		if paused {
			m.update(func() { m.retryAt = time.Time{} })
			m.follow()
		}
	}()
	return in
}

// wait returns nil once in.query is ready.
func (in *inquiry) wait(ctx context.Context) *EmbedError {
	ctx, cancel := context.WithDeadline(ctx, in.deadline())
	defer cancel()
	select {
	case <-in.done:
	case <-ctx.Done():
	}
	select {
	case <-in.done:
		return in.failure
	default:
		return tooSlow()
	}
}

// fits says, under the lock, if the query cannot be compared with the passages.
func (in *inquiry) fits() *EmbedError {
	if in.m.size != 0 && in.size != in.m.size {
		return wrongSize(in.size, in.m.size)
	}
	return nil
}

// nearest returns the notes of x that are nearest to the query, among those
// that keep accepts. Its notice says what kept any from being compared.
func (in *inquiry) nearest(ctx context.Context, x *index.Index, keep func(*index.Note) bool, found *findings) []neighbour {
	if in == nil {
		return nil
	}
	m, failure := in.m, in.wait(ctx)
	if failure == nil {
		ctx, cancel := context.WithDeadline(ctx, in.deadline())
		defer cancel()
		_ = m.await(ctx, func() bool {
			now := time.Now()
			paused := now.Before(m.retryAt) || now.Before(m.quietUntil)
			return m.follows(x) && (m.idle || paused || m.status.waiting() > smallBacklog)
		})
		m.mu.RLock()
		defer m.mu.RUnlock()
		failure = in.fits()
	}
	if failure != nil {
		found.notice("Searched by keywords only: %s.", failure.Reason)
		return nil
	}
	if why := m.status.shortfall(); why != "" {
		found.notice("Only %d of %d passages were searched by meaning, the rest by keywords: %s.", m.status.Embedded, m.status.Passages, why)
	} else if !m.follows(x) {
		found.notice("Some notes were searched by keywords only: they are still being embedded.")
	}
	return m.scan(in.query, x, keep)
}
