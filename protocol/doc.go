// Package protocol is the wire of the Model Context Protocol: its messages,
// its revisions, its framing on a byte stream, and a small client. It knows
// nothing of handlers; package dispatch builds a server on it.
//
// MCP is JSON-RPC 2.0, on a stream one message a line. A request has an id,
// and gets one response with the same id:
//
//	→ {"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo","arguments":{"text":"hi"}}}
//	← {"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"hi"}]}}
//
// A notification has no id and gets no response. Both ends may send either.
//
// # Reading order
//
// [Decode] turns the bytes of a line, or of an HTTP body, into a [Packet] of
// messages, and [Packet.Append] turns them back. [ParseParams] reads a
// request's params, and types such as [Tool] and [CallToolResult] are what
// results are made of. A [Conn] moves packets over a stream. A [Client] is a
// Conn that knows the lifecycle.
//
// # Revisions
//
// Up to 2025-11-25 a client opens with an initialize request, which settles
// the revision and both sides' capabilities for the connection. In 2026-07-28
// there is no such state: each request says it all again in params._meta.
// That, and every other difference, is a [Feature] in one table. Types here
// have the fields of the newest revision, and their For methods leave out what
// an older one does not declare.
package protocol
