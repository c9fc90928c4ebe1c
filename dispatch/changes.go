package dispatch

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sort"
	"sync"
	"time"

	"notesmcp/protocol"
)

const (
	mergeTime        = 25 * time.Millisecond  // changes this close together are reported once
	watchStartTime   = 250 * time.Millisecond // how long a subscriber waits for Server.Watch to begin
	maxSubscriptions = 1024                   // URIs for one listener
)

// A Change says what has changed on a server.
type Change struct {
	Tools, Prompts, Resources bool     // the list of them
	Updated                   []string // the URIs of resources whose contents did
}

// Changed tells every client that listens for such a change. It never waits for
// one. For changes that only some callers may know of, see [Server.Watch].
func (s *Server) Changed(change Change) {
	s.mu.Lock()
	listeners := slices.Collect(maps.Keys(s.listeners))
	s.mu.Unlock()
	for _, l := range listeners {
		l.changed(change)
	}
}

// A listener is one client's interest in changes: a subscriptions/listen request
// or, on older revisions, the session. It keeps a set of what is yet to be said,
// not a queue. So a burst is merged, and a slow client costs bounded memory and
// holds nobody up.
type listener struct {
	server *Server
	id     json.RawMessage // of the subscriptions/listen request
	wake   chan struct{}   // there is news

	mu       sync.Mutex
	lists    map[string]bool   // the list_changed notifications that are wanted
	uris     map[string]string // subscriptions: percent-decoded, and as the client wrote them
	news     map[notice]bool
	delivery *delivery // nil while there is no way to the client
	closed   bool
}

// A notice is a notification that is yet to be sent.
type notice struct{ method, uri string }

// A delivery is a span of time in which a listener can reach its client.
// Server.Watch runs only within one.
type delivery struct {
	ctx      context.Context
	end      context.CancelFunc
	watchers sync.WaitGroup
	watching context.Context // nil unless Server.Watch runs; ends when it has begun
}

func newListener(s *Server, id json.RawMessage) *listener {
	return &listener{server: s, id: id, wake: make(chan struct{}, 1)}
}

// want adds to what the listener hears of.
func (l *listener) want(f protocol.Filter) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return
	}
	if l.news == nil {
		l.lists, l.uris, l.news = map[string]bool{}, map[string]string{}, map[notice]bool{}
		l.server.enrol(l, true)
	}
	for _, method := range listNotifications(f.Tools, f.Prompts, f.Resources) {
		l.lists[method] = true
	}
	for _, uri := range f.URIs {
		l.uris[unescape(uri)] = uri
	}
	l.startWatch()
}

func (l *listener) unsubscribe(uri string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.news, notice{protocol.MethodResourceUpdated, l.uris[unescape(uri)]})
	delete(l.uris, unescape(uri))
}

// hasRoom reports whether uri can be subscribed to.
func (l *listener) hasRoom(uri string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.uris) < maxSubscriptions || l.uris[unescape(uri)] != ""
}

func (l *listener) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	if l.news != nil {
		l.server.enrol(l, false)
	}
}

func (s *Server) enrol(l *listener, listening bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.listeners == nil {
		s.listeners = map[*listener]bool{}
	}
	if listening {
		s.listeners[l] = true
	} else {
		delete(s.listeners, l)
	}
}

func listNotifications(tools, prompts, resources bool) (methods []string) {
	if tools {
		methods = append(methods, protocol.MethodToolsChanged)
	}
	if prompts {
		methods = append(methods, protocol.MethodPromptsChanged)
	}
	if resources {
		methods = append(methods, protocol.MethodResourcesChanged)
	}
	return methods
}

// changed notes the part of a change that the listener wants.
func (l *listener) changed(change Change) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, method := range listNotifications(change.Tools, change.Prompts, change.Resources) {
		if l.lists[method] {
			l.news[notice{method: method}] = true
		}
	}
	for _, uri := range change.Updated {
		if subscribed, ok := l.uris[unescape(uri)]; ok {
			l.news[notice{protocol.MethodResourceUpdated, subscribed}] = true
		}
	}
	if len(l.news) > 0 {
		select {
		case l.wake <- struct{}{}:
		default:
		}
	}
}

// attach begins a delivery, which ends the one before it. The function that it
// returns must be called: it sends news to the peer until ctx ends.
func (l *listener) attach(ctx context.Context) func(Peer) {
	d := new(delivery)
	d.ctx, d.end = context.WithCancel(ctx)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.delivery != nil {
		l.delivery.end()
	}
	l.delivery = d
	l.startWatch()

	return func(peer Peer) {
		for l.awaitNews(d.ctx) {
			for _, n := range l.takeNews() {
				l.server.notify(peer, n.method, protocol.ChangeParams{Meta: protocol.Meta{SubscriptionID: l.id}, URI: n.uri})
			}
		}
		l.mu.Lock()
		if l.delivery == d {
			l.delivery = nil
		}
		l.mu.Unlock()
		l.changed(Change{}) // news that is left is for the next delivery
		d.watchers.Wait()
	}
}

// awaitNews waits for news, and a moment for more. It is false if ctx ends.
func (l *listener) awaitNews(ctx context.Context) bool {
	select {
	case <-ctx.Done():
	case <-l.wake:
		select {
		case <-ctx.Done():
		case <-time.After(mergeTime):
		}
	}
	return ctx.Err() == nil
}

func (l *listener) takeNews() []notice {
	l.mu.Lock()
	defer l.mu.Unlock()
	news := slices.Collect(maps.Keys(l.news))
	sort.Slice(news, func(i, j int) bool {
		return cmp.Or(cmp.Compare(news[i].method, news[j].method), cmp.Compare(news[i].uri, news[j].uri)) < 0
	})
	clear(l.news)
	return news
}

// startWatch runs Server.Watch for the rest of the delivery, if its changes are
// wanted. The caller holds l.mu.
func (l *listener) startWatch() {
	d := l.delivery
	wanted := l.lists[protocol.MethodResourcesChanged] || len(l.uris) > 0
	if !wanted || d == nil || d.watching != nil || l.server.Watch == nil {
		return
	}
	watching, begun := context.WithTimeout(d.ctx, watchStartTime)
	d.watching = watching
	d.watchers.Go(func() {
		defer begun()
		if err := l.watch(d.ctx, begun); err != nil {
			l.server.logError("watch failed", "error", err)
		}
	})
}

func (l *listener) watch(ctx context.Context, begun func()) (err error) {
	defer recoverInto(&err)
	l.server.Watch(ctx, func(change Change) {
		begun()
		l.changed(change)
	})
	return nil
}

// awaitWatch returns once no change made from now on can be missed.
func (l *listener) awaitWatch() {
	l.mu.Lock()
	var watching context.Context
	if l.delivery != nil {
		watching = l.delivery.watching
	}
	l.mu.Unlock()
	if watching != nil {
		<-watching.Done()
	}
}
