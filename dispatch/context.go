package dispatch

import (
	"context"

	"notesmcp/protocol"
)

type (
	callKey   struct{}
	callerKey struct{}
)

// callIn returns the call that ctx belongs to, or nil.
func callIn(ctx context.Context) *call {
	c, _ := ctx.Value(callKey{}).(*call)
	return c
}

// WithCaller returns a context that says who is calling. A transport that
// authenticates its clients uses it; answers to [Ask] then hold for that caller
// alone.
func WithCaller(ctx context.Context, caller string) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// Caller returns what [WithCaller] put in ctx, or "".
func Caller(ctx context.Context) string {
	caller, _ := ctx.Value(callerKey{}).(string)
	return caller
}

// Progress tells the client, if it asked, how far the request has come. Total
// is 0 if it is not known. The spec wants done to grow, so a report in which it
// has not is dropped.
func Progress(ctx context.Context, done, total float64, message string) {
	c := callIn(ctx)
	if c == nil {
		return
	}
	if _, asked := protocol.ParseID(c.params.Meta.ProgressToken); !asked { // a token has the form of an id
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.progress == nil || done > *c.progress {
		c.progress = &done
		report := protocol.ProgressParams{ProgressToken: c.params.Meta.ProgressToken, Progress: done, Total: total, Message: message}
		c.notify(ctx, protocol.MethodProgress, report.For(c.revision))
	}
}

// Log sends the client a log message, if it wants those of that level. Data is
// anything that encodes as JSON.
func Log(ctx context.Context, level protocol.Level, data any) {
	if c := callIn(ctx); c != nil && c.level.Admits(level) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.notify(ctx, protocol.MethodLog, protocol.LogParams{Level: level, Data: data})
	}
}
