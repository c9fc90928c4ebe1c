package notes

import "context"

// A gate admits as many callers at a time as its capacity. It is for work that
// keeps a core busy and takes memory in proportion to a note: more of it at once
// would end no sooner, and dozens of calls on a large note would take gigabytes.
type gate chan struct{}

// enter waits for room. Unless it fails, the caller must leave.
func (g gate) enter(ctx context.Context) error {
	select {
	case g <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (g gate) leave() { <-g }
