package notes

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"notesmcp/notes/internal/index"
	"notesmcp/notes/internal/markdown"
	"notesmcp/notes/internal/vectors"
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

// An embeddedNote is the passages of one version of a note.
type embeddedNote struct {
	path     string
	bytes    int64
	checksum uint32
	note     *index.Note // in meaning.index; nil if that holds another version
	passages []passage   // as cutPassages numbers them
}

type passage struct {
	key     uint64 // see passageText.key
	vector  vectors.Vector
	refused bool // by the model, in this run
}

func (p *passage) waiting() bool { return p.vector.IsZero() && !p.refused }

func (e *embeddedNote) is(note *index.Note) bool {
	return note != nil && note.Size == e.bytes && note.Checksum == e.checksum
}

func (e *embeddedNote) hasVector() bool {
	return slices.ContainsFunc(e.passages, func(p passage) bool { return !p.vector.IsZero() })
}

// Embedding says how far the notes are embedded.
type Embedding struct {
	Passages, Embedded int
	Refused            int   // by the model, however much they were shortened
	Failure            error // why the model cannot be used just now
}

func (e Embedding) waiting() int { return e.Passages - e.Embedded - e.Refused }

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

// sync makes the passages those of x. Text that was embedded before keeps its
// vector, in whatever note it is now. When ctx ends no more notes are read.
func (m *meaning) sync(ctx context.Context, x *index.Index) {
	old := m.notes
	if m.index == nil {
		old = slices.Collect(m.readCache())
		// A file that is in use must not grow so old that it is pruned.
		m.file.dirty = len(old) > 0 && time.Since(m.file.seen.ModTime()) > 30*24*time.Hour
	}
	next := make([]*embeddedNote, 0, x.Len())
	var cut []*embeddedNote
	rest := old
	drop := func() {
		m.file.dirty = m.file.dirty || rest[0].hasVector()
		rest = rest[1:]
	}
	for _, note := range x.Notes() {
		for len(rest) > 0 && rest[0].path < note.Path {
			drop()
		}
		known := len(rest) > 0 && rest[0].path == note.Path
		if (!known || !rest[0].is(note)) && ctx.Err() == nil {
			if text, ok := m.read(note); ok {
				e := &embeddedNote{path: note.Path, bytes: note.Size, checksum: note.Checksum}
				texts := cutPassages(note, text)
				e.passages = make([]passage, len(texts))
				for i, p := range texts {
					e.passages[i].key = p.key()
				}
				next, cut = append(next, e), append(cut, e)
				continue
			}
		}
		// If it has changed yet again, its old vectors wait for the next index.
		if known {
			next, rest = append(next, rest[0]), rest[1:]
		}
	}
	for len(rest) > 0 {
		drop()
	}
	if reuse(cut, slices.Values(old)) {
		m.file.dirty = true
	}
	m.update(func() {
		m.index, m.notes = x, next
		for _, e := range next {
			if e.note = x.Note(e.path); !e.is(e.note) {
				e.note = nil
			}
		}
		m.recount()
	})
}

// read returns the text of a note, if that is still served and is as indexed.
func (m *meaning) read(note *index.Note) (text []byte, ok bool) {
	raw, _, err := m.nb.folder.Read(note.Path, nil)
	if err != nil || !note.Holds(raw) {
		return nil, false
	}
	text, _ = markdown.Decode(raw)
	return text, true
}

// reuse gives the passages of notes that lack a vector that of the same text in others.
func reuse(notes []*embeddedNote, others iter.Seq[*embeddedNote]) (found bool) {
	lacking := map[uint64][]*passage{}
	for _, e := range notes {
		for i := range e.passages {
			if p := &e.passages[i]; p.vector.IsZero() {
				lacking[p.key] = append(lacking[p.key], p)
			}
		}
	}
	for other := range others {
		if len(lacking) == 0 {
			break
		}
		for _, source := range other.passages {
			if !source.vector.IsZero() {
				for _, p := range lacking[source.key] {
					*p, found = source, true
				}
				delete(lacking, source.key)
			}
		}
	}
	return found
}

// recount is for a change, under the lock, to many passages at once.
func (m *meaning) recount() {
	m.status = Embedding{Failure: m.status.Failure}
	for _, e := range m.notes {
		for i := 0; e.note != nil && i < len(e.passages); i++ {
			m.status.Passages++
			if p := &e.passages[i]; p.refused {
				m.status.Refused++
			} else if !p.waiting() {
				m.status.Embedded++
			}
		}
	}
	m.idle, m.sender.unvisited = false, len(m.notes)
	if m.status.waiting() == 0 {
		m.rest()
	}
}

// rest records, under the lock, that there is nothing to send.
func (m *meaning) rest() {
	m.idle, m.status.Failure, m.sender.failures = true, nil, 0
	m.sender.lastCut, m.sender.lastTexts = nil, nil
}

// Embed embeds all that is not yet embedded, as the first search would start
// doing in the background, and waits for it. It gives up at the embedder's third
// failure in a row. Progress, if not nil, is told of the passages done.
func (nb *Notebook) Embed(ctx context.Context, progress func(done, total int)) error {
	m := nb.meaning
	if m == nil {
		return errorf(ErrInvalid, "no embedding model is set")
	}
	m.wanted.Store(true)
	x, err := nb.fresh(ctx)
	if err != nil {
		return err
	}
	for finished, status := false, (Embedding{}); !finished; {
		if err := m.await(ctx, func() bool {
			finished = m.follows(x) && (m.idle || m.sender.failures >= 3)
			moved := m.status.Embedded != status.Embedded
			status = m.status
			return finished || moved
		}); err != nil {
			return err
		}
		if progress != nil {
			progress(status.Passages-status.waiting(), status.Passages)
		}
		err = status.Failure
	}
	return err
}

// examine returns how far the notes are embedded. It tries the model with a
// query, and sends no note.
func (m *meaning) examine(ctx context.Context, x *index.Index) (*Embedding, error) {
	if m == nil {
		return nil, nil
	}
	trial := m.inquire(trialText)
	if err := m.await(ctx, func() bool { return m.follows(x) }); err != nil {
		return nil, err
	}
	select {
	case <-trial.done: // longer than a search waits, in case the model is being loaded
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	status := m.status
	if failure := cmp.Or(trial.failure, trial.fits()); failure != nil {
		status.Failure = failure
	}
	return &status, nil
}
