package notes

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"notesmcp/notes/internal/index"
)

// meaning keeps a vector for each passage of the notebook. One goroutine, run,
// follows the index and changes the vectors; searches read them.
//
// It sleeps until the index is first used, and sends nothing until the first
// search, so a probe of the server costs nothing.
type meaning struct {
	nb       *Notebook
	embedder Embedder

	used, wanted atomic.Bool
	overdue      atomic.Int32 // queries that a search gave up on, and that are still out
	wake         chan struct{}
	stopped      chan struct{}

	sender sender      // belongs to run
	file   vectorsFile // likewise

	mu         sync.RWMutex
	index      *index.Index    // the one that notes follow
	notes      []*embeddedNote // by path
	size       int             // of every vector, once there is one
	status     Embedding
	idle       bool          // no passage of index is left to send
	retryAt    time.Time     // after a failure; a query that succeeds lifts it
	quietUntil time.Time     // as the embedder asked
	changed    chan struct{} // closed and replaced by update
}

func startMeaning(nb *Notebook) *meaning {
	if nb.options.Embedder == nil {
		return nil
	}
	m := &meaning{
		nb: nb, embedder: nb.options.Embedder, sender: newSender(),
		wake: make(chan struct{}, 1), stopped: make(chan struct{}), changed: make(chan struct{}),
	}
	go m.run()
	return m
}

// follow has m look at the index again. m may be nil.
func (m *meaning) follow() {
	if m != nil {
		m.used.Store(true)
		select {
		case m.wake <- struct{}{}:
		default:
		}
	}
}

func (m *meaning) run() {
	defer close(m.stopped)
	life := m.nb.life
	for alarm := (<-chan time.Time)(nil); life.Err() == nil; {
		select {
		case <-m.wake:
		case <-alarm:
		case <-life.Done():
			return
		}
		// In the middle of a refresh, the index lacks the notes that changed.
		var x *index.Index
		_ = m.nb.withTurn(life, func() {
			if m.nb.refresher.whole {
				x = m.nb.index.Load()
			}
		})
		if x != nil && x != m.index {
			m.sync(life, x)
		}
		m.adopt()
		next := slices.DeleteFunc([]time.Time{m.sendBatch(), m.saveIfDue()}, time.Time.IsZero)
		if alarm = nil; len(next) > 0 {
			alarm = time.After(time.Until(slices.MinFunc(next, time.Time.Compare)))
		}
	}
}

// closeMeaning ends the notebook's life, and leaves in the cache the vectors of
// the notes as they are now.
func (nb *Notebook) closeMeaning() {
	m := nb.meaning
	if m == nil {
		return
	}
	soon, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	var x *index.Index
	if m.used.Load() && nb.options.CacheDir != "" {
		x, _ = nb.fresh(soon)
	}
	nb.close()
	<-m.stopped
	m.file.closing.Do(func() {
		if x != nil {
			m.sync(soon, x)
		}
		m.save()
	})
}

// update changes what searches see, and tells those that wait.
func (m *meaning) update(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
	close(m.changed)
	m.changed = make(chan struct{})
}

// await returns once done, which is called under the lock, or ctx says so.
func (m *meaning) await(ctx context.Context, done func() bool) error {
	for {
		m.mu.RLock()
		finished, changed := done(), m.changed
		m.mu.RUnlock()
		if finished {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		case <-m.nb.life.Done():
			return errClosed()
		}
	}
}

// follows reports, under the lock, whether m has caught up with x or what came after it.
func (m *meaning) follows(x *index.Index) bool { return m.index == x || m.index == m.nb.index.Load() }
