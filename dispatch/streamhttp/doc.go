// Package streamhttp serves a [dispatch.Server] over MCP's Streamable HTTP
// transport, to clients of every revision on one endpoint:
//
//	handler := streamhttp.New(server, streamhttp.Options{Auth: streamhttp.Token(secret)})
//	http.Handle("/mcp", handler)
//
// Each message from the client is one POST. A notification gets 202. A request
// gets its response as JSON, unless the server has something to say first, such
// as progress or a question: then the reply is a stream of server-sent events,
// and the response is the last of them.
//
// On 2026-07-28 that is all. A request says who sends it in _meta, repeats its
// method and name in headers for the sake of proxies, and is cancelled by
// closing its connection. Nothing is kept between requests, so any replica can
// answer.
//
// Older revisions begin with initialize, whose reply names a session in the
// header Mcp-Session-Id. Every later request carries it: a POST, a GET that
// opens the stream of change notifications, or the DELETE that ends it.
// Sessions are bounded and expire. One that is gone gets 404, which tells the
// client to initialize again. Streams cannot be resumed.
//
// Before its body is read, a request passes three guards in turn: Host and
// Origin (host.go), the bearer token (auth.go) and its caller's limits
// (limit.go).
package streamhttp
