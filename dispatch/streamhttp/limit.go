package streamhttp

import (
	"maps"
	"net/http"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	burstSeconds = 10   // a caller may spend this many seconds of its rate at once
	maxOpen      = 1000 // requests and streams that one caller may have open
)

// A limiter keeps one caller from crowding out the others.
type limiter struct {
	perSecond int // 0 for any rate

	mu      sync.Mutex
	callers map[string]*usage
	swept   time.Time
}

type usage struct {
	bucket *rate.Limiter
	open   int
	last   time.Time
}

// enter admits one request, which must call leave when it ends.
func (l *limiter) enter(caller string) (leave func(), _ *refusal) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	l.sweep(now)
	u := l.callers[caller]
	if u == nil {
		u = &usage{bucket: rate.NewLimiter(rate.Limit(l.perSecond), l.perSecond*burstSeconds)}
		l.callers[caller] = u
	}
	u.last = now
	if u.open >= maxOpen {
		return nil, refuse(http.StatusTooManyRequests, "over the limit of %d open requests", maxOpen).with("Retry-After", "1")
	}
	if l.perSecond > 0 && !u.bucket.AllowN(now, 1) {
		return nil, refuse(http.StatusTooManyRequests, "over the limit of %d requests a second", l.perSecond).with("Retry-After", "1")
	}
	u.open++
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		u.open--
	}, nil
}

// sweep forgets callers whose bucket has filled again: they are as good as new.
func (l *limiter) sweep(now time.Time) {
	const refill = burstSeconds * time.Second
	if now.Sub(l.swept) < refill {
		return
	}
	l.swept = now
	maps.DeleteFunc(l.callers, func(_ string, u *usage) bool { return u.open == 0 && now.Sub(u.last) >= refill })
}
