package notes

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"notesmcp/notes/internal/vectors"
)

const (
	mostTexts = 32
	// A local server does one request at a time, so a query may wait for a whole
	// batch. Batches shrink until they take less than batchTime.
	batchTime    = time.Second
	batchTimeout = 2 * time.Minute // the model may have to be loaded first
	longestPause = time.Minute
	trialText    = "test"
)

// sender is the state of working through the passages that lack a vector.
type sender struct {
	texts     int // in the next batch
	failures  int // in a row; written under meaning.mu
	position  int // in meaning.notes, modulo their number
	unvisited int // notes from position on that may have such passages

	lastCut   *embeddedNote // a long note fills many batches, and is cut once
	lastTexts []passageText
}

// newSender starts at a random note, so that servers which share a cache share the work.
func newSender() sender { return sender{texts: 8, position: rand.IntN(1 << 30)} }

// sendBatch embeds some passages, if it is time to, and returns when to call it
// again; zero if there is no need.
func (m *meaning) sendBatch() time.Time {
	m.mu.RLock()
	due := m.retryAt
	if m.quietUntil.After(due) {
		due = m.quietUntil
	}
	m.mu.RUnlock()
	switch {
	case !m.wanted.Load() || m.index == nil || m.idle:
		return time.Time{}
	case time.Now().Before(due):
		return due
	}
	s := &m.sender
	// Every try reads the notes anew, under the exclusions as they are now.
	if err := m.nb.folder.Refresh(); err != nil {
		m.fail(&EmbedError{Reason: "the notes cannot be read", Detail: err.Error()})
		return time.Now()
	}
	batch, texts := m.nextBatch()
	if len(batch) == 0 {
		m.update(m.rest)
		return time.Time{}
	}
	began := time.Now()
	packed, failure := m.embed(texts)
	if took := time.Since(began); failure != nil || took > batchTime {
		s.texts = max(len(texts)/2, 1)
	} else if took < batchTime/2 {
		s.texts = min(s.texts+s.texts/2+1, mostTexts)
	}
	if failure != nil && failure.TooLarge {
		if len(texts) > 1 {
			return time.Now()
		}
		packed, failure = m.embedShorter(texts[0])
	}
	if failure != nil {
		m.fail(failure)
		return time.Now()
	}
	m.update(func() {
		for i, p := range batch {
			if p.vector, p.refused = packed[i], packed[i].IsZero(); p.refused {
				m.status.Refused++
			} else {
				m.status.Embedded++
			}
		}
		m.status.Failure, s.failures = nil, 0
	})
	m.file.dirty = true
	return time.Now()
}

// nextBatch returns the first passages that are waiting, with their texts. It
// passes over a note that has changed, which the next index will bring back.
func (m *meaning) nextBatch() (batch []*passage, texts []string) {
	s := &m.sender
	for ahead := 0; ahead < s.unvisited && len(batch) < s.texts; {
		e := m.notes[(s.position+ahead)%len(m.notes)]
		checked := false
		for i := 0; e.note != nil && i < len(e.passages) && len(batch) < s.texts; i++ {
			if !e.passages[i].waiting() {
				continue
			}
			if !checked {
				if checked = m.cut(e); !checked {
					break
				}
			}
			batch, texts = append(batch, &e.passages[i]), append(texts, s.lastTexts[i].input())
		}
		if len(batch) == 0 {
			s.position, s.unvisited = (s.position+1)%len(m.notes), s.unvisited-1
		} else {
			ahead++
		}
	}
	return batch, texts
}

// cut puts the texts of e's passages in lastTexts, if it may still be sent.
func (m *meaning) cut(e *embeddedNote) bool {
	s := &m.sender
	text, ok := m.read(e.note)
	if ok && s.lastCut != e {
		s.lastCut, s.lastTexts = e, cutPassages(e.note, text)
	}
	return ok && len(s.lastTexts) == len(e.passages)
}

func (m *meaning) embed(texts []string) ([]vectors.Vector, *EmbedError) {
	ctx, cancel := context.WithTimeout(m.nb.life, batchTimeout)
	defer cancel()
	embeddings, err := m.embedder.EmbedPassages(ctx, texts)
	if err != nil {
		return nil, asEmbedError(err)
	}
	if len(embeddings) != len(texts) {
		return nil, &EmbedError{Reason: fmt.Sprintf("the embedding model gave %d vectors for %d texts", len(embeddings), len(texts))}
	}
	size := m.size
	packed := make([]vectors.Vector, len(texts))
	for i, embedding := range embeddings {
		if packed[i], err = vectors.Pack(embedding); err != nil {
			return nil, badVector(err)
		}
		if size != 0 && len(embedding) != size {
			return nil, wrongSize(len(embedding), size)
		}
		size = len(embedding)
	}
	m.update(func() { m.size = size })
	return packed, nil
}

// embedShorter is for a text that was refused on its own. Servers answer a text
// that is too long as they answer a fault of theirs, so a trial tells which it
// was. The vector is zero if the model works, but takes no start of the text.
func (m *meaning) embedShorter(text string) ([]vectors.Vector, *EmbedError) {
	if _, failure := m.embed([]string{trialText}); failure != nil {
		return nil, failure
	}
	// First whole, since the fault may just have passed.
	for limit := len(text); limit == len(text) || limit >= 100; limit /= 2 {
		packed, failure := m.embed([]string{text[:breakBefore([]byte(text), limit)]})
		if failure == nil || !failure.TooLarge {
			return packed, failure
		}
	}
	return make([]vectors.Vector, 1), nil
}

// fail pauses the work, twice as long each time.
func (m *meaning) fail(failure *EmbedError) {
	if m.nb.life.Err() != nil {
		return
	}
	if m.sender.failures == 0 {
		m.nb.options.Logger.Warn("embedding is paused", "cause", failure)
	}
	m.update(func() {
		m.status.Failure = failure
		m.retryAt = time.Now().Add(min(time.Second<<min(m.sender.failures, 10), longestPause))
		m.sender.failures++
		m.keepQuiet(failure)
	})
}

// keepQuiet obeys, under the lock, a failure's request for a pause.
func (m *meaning) keepQuiet(failure *EmbedError) {
	if failure.RetryAfter > 0 {
		m.quietUntil = time.Now().Add(min(failure.RetryAfter, time.Hour))
	}
}
