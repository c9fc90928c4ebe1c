package dispatch

import (
	"cmp"
	"context"
	"log"
	"sync"

	"notesmcp/protocol"
)

// A Server holds tools, resources and prompts, and serves them to any number
// of clients. The zero value works. Set the fields before serving; tools,
// resources and prompts may be added and removed at any time.
type Server struct {
	Name, Title, Version string

	// Instructions tell a model how to use the server.
	Instructions string

	// Watch, if set, is the source of changes to resources. It runs once for
	// each client that listens for them, while it listens, and with that
	// client's context; so callers need not hear of the same things. It returns
	// when ctx ends.
	//
	// Its first call of changed, if need be with an empty Change, says that it
	// is watching. The client is told that it is subscribed only then, or after
	// a quarter of a second.
	Watch func(ctx context.Context, changed func(Change))

	// StateKey signs the state that goes out with a question; see [Ask].
	// Replicas need the same key. If it is empty, a random one is made.
	StateKey []byte

	PageSize int          // items on a page of a list; 0 means 200
	Logger   Logger       // for unexpected errors; nil means package log's
	Tap      protocol.Tap // sees every packet; may be nil

	tools     registry[*tool]
	resources registry[*resource]
	templates registry[*template]
	prompts   registry[*prompt]

	mu        sync.Mutex
	listeners map[*listener]bool
	randomKey []byte
}

func (s *Server) info() protocol.Implementation {
	return protocol.Implementation{Name: cmp.Or(s.Name, "server"), Title: s.Title, Version: cmp.Or(s.Version, "0")}
}

// A Logger is the one method of *slog.Logger that a server uses. Naming that
// type would add 90 KB to programs that have no other use for it.
type Logger interface {
	Error(message string, keysAndValues ...any)
}

func (s *Server) logError(message string, keysAndValues ...any) {
	if s.Logger == nil {
		log.Println(message+":", keysAndValues)
		return
	}
	s.Logger.Error(message, keysAndValues...)
}

func (s *Server) hasTools() bool       { return s.tools.used() }
func (s *Server) hasPrompts() bool     { return s.prompts.used() }
func (s *Server) hasResources() bool   { return s.resources.used() || s.templates.used() }
func (s *Server) hasCompletions() bool { return s.prompts.used() || s.templates.used() }

func (s *Server) capabilities() protocol.ServerCapabilities {
	c := protocol.ServerCapabilities{Logging: &struct{}{}}
	if s.hasTools() {
		c.Tools = &protocol.ListCapability{ListChanged: true}
	}
	if s.hasPrompts() {
		c.Prompts = &protocol.ListCapability{ListChanged: true}
	}
	if s.hasResources() {
		c.Resources = &protocol.ListCapability{ListChanged: true, Subscribe: true}
	}
	if s.hasCompletions() {
		c.Completions = &struct{}{}
	}
	return c
}
