package notes_test

import (
	"context"
	"os"
	"testing"
	"time"

	"notesmcp/notes"
)

// The system wakes only one of those who watch.
func TestAWatcherThatLeavesTakesNoNewsWithIt(t *testing.T) {
	s := newShelf(t)
	nb := s.open(false)
	defer nb.Close()
	watch := func(ctx context.Context) <-chan notes.Changes {
		reports := make(chan notes.Changes, 8)
		go nb.Watch(ctx, func(c notes.Changes) { reports <- c })
		<-reports
		time.Sleep(50 * time.Millisecond) // until it waits
		return reports
	}
	for _, name := range []string{"a.md", "b.md", "c.md", "d.md"} {
		leaving, leave := context.WithCancel(t.Context())
		staying, stop := context.WithCancel(t.Context())
		watch(leaving)
		reports := watch(staying)
		s.check(os.WriteFile(s.path(name), nil, 0o644))
		time.Sleep(5 * time.Millisecond)
		leave()
		select {
		case <-reports:
		case <-time.After(5 * time.Second):
			t.Errorf("nobody heard of %s", name)
		}
		stop()
	}
}
