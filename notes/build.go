package notes

import (
	"runtime"
	"sync"
	"time"

	"notesmcp/notes/internal/folder"
	"notesmcp/notes/internal/index"
)

// isRacy reports whether f, read just after now, could be written again without
// its times changing. File systems stamp files from a coarse clock: a timer
// tick, or one or two whole seconds on the oldest.
func isRacy(f folder.File, now time.Time) bool {
	tick := 50 * time.Millisecond
	if f.Changed%int64(time.Second) == 0 {
		tick = 2 * time.Second
	}
	age := now.Sub(time.Unix(0, f.Changed))
	return age < tick && age > -time.Minute // a file server's clock may be ahead
}

const (
	batchBytes = 6 << 20 // of notes, for one worker at a time
	// roundTime is how often a long build shows what it has so far.
	roundTime = 8 * time.Second
)

// indexFiles adds files to the index, in parallel.
func (nb *Notebook) indexFiles(files []folder.File) error {
	nb.done.Store(0)
	nb.total.Store(int64(len(files)))
	for queue := splitBatches(files); len(queue) > 0; {
		batches := nb.buildRound(queue)
		queue = queue[len(batches):]
		if err := nb.life.Err(); err != nil {
			return err
		}
		x, err := nb.index.Load().Add(batches)
		if err != nil {
			return err
		}
		nb.index.Store(x)
	}
	return nil
}

func splitBatches(files []folder.File) (batches [][]folder.File) {
	const fileCost, smallest = 1 << 10, 256 << 10
	var total int64
	for _, f := range files {
		total += f.Size + fileCost
	}
	limit := min(max(total/int64(4*runtime.GOMAXPROCS(0)), smallest), batchBytes)
	for len(files) > 0 {
		n := 0
		for size := int64(0); n < len(files) && size < limit; n++ {
			size += files[n].Size + fileCost
		}
		batches, files = append(batches, files[:n]), files[n:]
	}
	return batches
}

// buildRound builds as much of the start of queue as fits in a round.
func (nb *Notebook) buildRound(queue [][]folder.File) []*index.Batch {
	const maxWorkers = 8 // each holds some 20 MB
	batches := make([]*index.Batch, len(queue))
	began, taken := time.Now(), 0
	var mu sync.Mutex
	take := func() (int, bool) {
		mu.Lock()
		defer mu.Unlock()
		if taken == len(queue) || taken > 0 && time.Since(began) > roundTime {
			return 0, false
		}
		taken++
		return taken - 1, true
	}
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), maxWorkers, len(queue)) {
		workers.Go(func() {
			var builder index.Builder
			for i, ok := take(); ok; i, ok = take() {
				batches[i] = nb.buildBatch(&builder, queue[i])
			}
		})
	}
	workers.Wait()
	return batches[:taken]
}

func (nb *Notebook) buildBatch(builder *index.Builder, files []folder.File) *index.Batch {
	var buffer []byte
	for _, listed := range files {
		if nb.life.Err() != nil {
			break
		}
		now := time.Now()
		raw, file, err := nb.folder.Read(listed.Path, buffer)
		if err == nil {
			buffer, err = raw, builder.Add(file, raw, isRacy(file, now))
		}
		if err != nil {
			nb.skip(listed.Path, err)
		}
		nb.done.Add(1)
	}
	return builder.Finish()
}
