package streamhttp

import (
	"context"
	"mime"
	"net/http"
	"strings"

	"notesmcp/dispatch"
	"notesmcp/protocol"
)

// Options configure a [Handler]. The zero value serves anybody who calls the
// server by a loopback name, so it suits only a loopback address.
type Options struct {
	// Hosts are further names, without ports, that Host and Origin may hold.
	Hosts []string
	// Auth checks each request's bearer token; nil asks for none.
	Auth *Auth
	// RateLimit is how many requests a second each caller may make, with up to
	// ten seconds' worth at once; 0 is no limit.
	RateLimit int
}

// A Handler is the MCP endpoint. The contexts of the server's handlers have
// the values of the HTTP request's, and [dispatch.Caller] gives [Caller.ID].
type Handler struct {
	server   *dispatch.Server
	options  Options
	limiter  limiter
	sessions sessions
	running  context.Context // ends at Close
	stop     context.CancelFunc
}

// New returns a handler for server.
func New(server *dispatch.Server, options Options) *Handler {
	h := &Handler{
		server:   server,
		options:  options,
		limiter:  limiter{perSecond: options.RateLimit, callers: map[string]*usage{}},
		sessions: sessions{byID: map[string]*session{}},
	}
	h.running, h.stop = context.WithCancel(context.Background())
	return h
}

// Close ends streams, unanswered questions and sessions, and refuses further
// requests. Calls that are running finish. Pass it to
// [http.Server.RegisterOnShutdown], since Shutdown waits for every stream.
func (h *Handler) Close() {
	h.stop()
	h.sessions.close()
}

// ServeHTTP serves the endpoint, whatever the request's path.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	x := &exchange{w: w, r: r, tap: h.server.Tap}
	defer x.end()
	if refused := h.serve(x); refused != nil {
		x.refuse(refused)
	}
}

func (h *Handler) serve(x *exchange) (refused *refusal) {
	if refused = checkHost(x.r, h.options.Hosts); refused != nil {
		return refused
	}
	if x.caller, refused = h.options.Auth.authenticate(x.r); refused != nil {
		return refused
	}
	leave, refused := h.limiter.enter(x.caller.ID)
	if refused != nil {
		return refused
	}
	defer leave()
	if h.running.Err() != nil {
		return refuse(http.StatusServiceUnavailable, "the server is stopping")
	}

	ctx := dispatch.WithCaller(x.r.Context(), x.caller.ID)
	hasSession := x.r.Header.Get(headerSession) != "" && !x.revision().Has(protocol.Stateless)
	switch method := x.r.Method; {
	case method == http.MethodPost:
		return h.post(ctx, x)
	case method == http.MethodGet && hasSession:
		return h.get(ctx, x)
	case method == http.MethodDelete && hasSession:
		return h.delete(x)
	}
	return refuse(http.StatusMethodNotAllowed, "POST a JSON-RPC message; GET and DELETE need the %s of an older revision", headerSession).
		with("Allow", http.MethodPost)
}

// get streams a session's change notifications.
func (h *Handler) get(ctx context.Context, x *exchange) *refusal {
	if !accepts(x.r, typeEvents) {
		return refuse(http.StatusNotAcceptable, "Accept must allow %s", typeEvents)
	}
	s, refused := h.join(x)
	if refused != nil {
		return refused
	}
	defer h.sessions.leave(s)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer h.whenOver(x.caller, cancel)()
	// The headers go out only once no change can be missed.
	s.Deliver(ctx, x, func() { _ = x.write(nil) })
	return nil
}

func (h *Handler) delete(x *exchange) *refusal {
	s, refused := h.join(x)
	if refused != nil {
		return refused
	}
	h.sessions.remove(s)
	x.w.WriteHeader(http.StatusNoContent)
	return nil
}

// join finds the session that a request names.
func (h *Handler) join(x *exchange) (*session, *refusal) {
	if refused := checkRevision(x.r); refused != nil {
		return nil, refused
	}
	id := x.r.Header.Get(headerSession)
	if id == "" {
		return nil, refuse(http.StatusBadRequest, "%s is missing: send initialize first, or use %s, which needs no session", headerSession, protocol.Rev20260728)
	}
	s := h.sessions.join(id, x.caller.ID)
	if s == nil {
		return nil, refuse(http.StatusNotFound, "the session has ended: send initialize again")
	}
	return s, nil
}

// whenOver calls end when a stream has no more right to last: the handler is
// closed, or the caller's token expires.
func (h *Handler) whenOver(caller Caller, end func()) (forget func()) {
	ctx, cancel := h.running, func() {}
	if !caller.Expiry.IsZero() {
		ctx, cancel = context.WithDeadline(ctx, caller.Expiry)
	}
	stop := context.AfterFunc(ctx, end)
	return func() {
		stop()
		cancel()
	}
}

// accepts reports whether the client takes a reply of the media type.
func accepts(r *http.Request, mediaType string) bool {
	ranges := strings.Join(r.Header.Values("Accept"), ",")
	kind, _, _ := strings.Cut(mediaType, "/")
	for item := range strings.SplitSeq(ranges, ",") {
		if name, _, _ := mime.ParseMediaType(item); name == mediaType || name == kind+"/*" || name == "*/*" {
			return true
		}
	}
	return ranges == ""
}
