// Package dispatch is an MCP server: it takes requests in any revision, runs
// ordinary Go functions, and shapes what they return for that revision.
//
// A tool is a function from a struct to a result. The struct is also the
// tool's input schema, which every call is checked against:
//
//	type greeting struct {
//		Name string `json:"name" doc:"Who to greet."`
//	}
//
//	s := &dispatch.Server{Name: "greeter", Version: "1.0.0"}
//	dispatch.AddTool(s, dispatch.Tool{Name: "greet"},
//		func(ctx context.Context, in greeting) (string, error) {
//			return "Hello, " + in.Name, nil
//		})
//	err := s.ServeStdio(context.Background())
//
// [AddPrompt], [Server.AddResource] and [Server.AddTemplate] work alike.
// A handler reaches the client through its context, with [Progress], [Log] and
// [Ask]. It reports a failure that the caller can mend with [Fail]; any other
// error is logged, and the client learns only that there was one.
//
// # The way of a request
//
// A transport decodes a packet and gives it to the client's [Session]
// (serve.go, or package streamhttp). The session settles the request's revision
// and finds it a place in line (session.go, line.go). The method table
// (methods.go) names the function that serves it, which calls the handler
// (tools.go, resources.go, prompts.go, complete.go) once its arguments have
// passed (reading.go, arguments.go). On the way back the result is encoded,
// once, or the error is given its code (call.go, errors.go, responses.go).
//
// Two things do not fit one request and one reply: questions to the client
// (ask.go, state.go), and notifications of changes (changes.go, subscribe.go).
package dispatch
