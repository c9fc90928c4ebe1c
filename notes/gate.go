package notes

import "context"

// A gate admits as many callers at a time as its capacity. With a capacity of
// one it is a lock, for which the wait can be cancelled.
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
