// Package testscripts tests a stdio MCP server with scripts that read like the wire.
//
//	# An unknown method is an error, and the connection lives on.
//	start notes-mcp --dir .
//	send {"jsonrpc":"2.0","id":1,"method":"nope"}
//	expect {"id":1,"error":{"code":-32601}}
//	close
//
// A script is a .txtar file for [github.com/rogpeppe/go-internal/testscript],
// with all of its commands, conditions and inline files. [Run] runs a folder
// of them from a Go test, and [Conform] the built-in checks of the
// specification. The command mcp-conform does both without Go.
//
// # Commands
//
//	start [COMMAND…]        start a server in the script's folder; with no words, [Config.Command]
//	handshake [REV] [CAPS]  initialize; on a stateless revision, have call add _meta
//	send LINE               write the line as it stands
//	call METHOD [PARAMS]    send a request, with ids 1, 2, 3…
//	expect SHAPE            wait for a message and compare it; it becomes stdout
//	! expect SHAPE          no message that has come and is still unread has this shape
//	close                   end the input and want exit status 0; the server's log becomes stderr
//	! close                 the same, but want another status
//
// A script that does not say start gets [Config.Command].
//
// The text after handshake, send, call and expect needs no quoting. Only
// ${NAME}, for a variable or a capture, and ${COUNT*TEXT}, for repeated text,
// are replaced. ${CR} is a carriage return.
//
// A shape with a method waits for the next message of that method, one with an
// id for the reply with that id, and any other for the next reply.
//
// # Shapes
//
// A shape is JSON. An object may have more fields than its shape names.
//
//	"..."                   any value; in an array, any run of elements
//	"Found ... notes"       a string, with any text for each ...
//	"</^v\\d+$/>"           a string or number that the regular expression matches
//	"<string>"              a type: also number, integer, boolean, object, array, null
//	"<absent>"              no such field; types combine, as in "<string|absent>"
//	"<=id>", "<string=id>"  capture the value as ${id}
//	["<each>", SHAPE…]      an array whose every element has these shapes
//	["<or>", SHAPE…]        any of the shapes; likewise "<and>" and "<not>"
package testscripts
