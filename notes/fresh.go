package notes

import (
	"context"
	"errors"
	"time"

	"notesmcp/notes/internal/index"
)

// fresh returns the index of the files as they are now.
func (nb *Notebook) fresh(ctx context.Context) (*index.Index, error) {
	return nb.await(ctx, nil)
}

// await is fresh, and reports progress while it waits. If ctx ends first, the
// refresh goes on without the caller.
func (nb *Notebook) await(ctx context.Context, progress func(done, total int)) (*index.Index, error) {
	arrived := nb.begun.Load()
	var tick <-chan time.Time
	if progress != nil {
		ticker := time.NewTicker(100 * time.Millisecond)
		defer ticker.Stop()
		tick = ticker.C
	}
	turn := nb.turn
	var outcome chan turnOutcome
	for reported := int64(0); ; {
		select {
		case turn <- struct{}{}:
			turn, outcome = nil, make(chan turnOutcome, 1)
			nb.takeTurn(arrived, outcome)
		case o := <-outcome:
			switch {
			case nb.life.Err() != nil:
				return nil, errClosed()
			case o.err != nil:
				return nil, explain(o.err)
			}
			nb.useCache()
			nb.meaning.follow()
			return o.index, nil
		case <-tick:
			if done := nb.done.Load(); done > reported {
				progress(int(done), int(max(done, nb.total.Load())))
				reported = done
			}
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// A turnOutcome holds the index as a turn left it. Once the next turn has begun,
// Notebook.index lacks the notes that are being read again.
type turnOutcome struct {
	index *index.Index
	err   error
}

// takeTurn refreshes the index, sends the outcome, and ends the turn. Usually
// nothing has changed, and all that happens before it returns.
func (nb *Notebook) takeTurn(arrived uint64, outcome chan<- turnOutcome) {
	finish := func(err error) {
		outcome <- turnOutcome{nb.index.Load(), err}
		nb.turn.leave()
	}
	// Callers that queued up share a refresh that began after they arrived.
	if nb.refresher.whole && nb.refresher.completed > arrived || nb.life.Err() != nil {
		finish(nil)
		return
	}
	paths, err := nb.changes()
	if err != nil || len(paths) == 0 {
		finish(err)
		return
	}
	go func() {
		err := nb.refresh(paths)
		if errors.Is(err, index.ErrDamaged) {
			nb.forget(err)
			err = nb.refresh([]string{"."})
		}
		finish(err)
	}()
}

// withTurn runs f while no refresh does.
func (nb *Notebook) withTurn(ctx context.Context, f func()) error {
	if err := nb.turn.enter(ctx); err != nil {
		return err
	}
	defer nb.turn.leave()
	f()
	return nil
}
