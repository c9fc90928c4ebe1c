package notes

import (
	"cmp"
	"context"

	"notesmcp/notes/internal/index"
)

// Embedding says how far the notes are embedded.
type Embedding struct {
	Passages, Embedded int
	Refused            int   // by the model, however much they were shortened
	Failure            error // why the model cannot be used just now
}

func (e Embedding) waiting() int { return e.Passages - e.Embedded - e.Refused }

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

// shortfall says why passages have no vector, or is empty if that is not worth saying.
func (e Embedding) shortfall() string {
	switch {
	case e.waiting() > 0 && e.Failure != nil:
		return asEmbedError(e.Failure).Reason
	case e.waiting() > 0:
		return "they are still being embedded"
	case e.Refused > e.Passages/10:
		return "the embedding model refused them"
	}
	return ""
}
