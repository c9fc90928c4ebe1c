// Notes-mcp gives any MCP host a folder of Markdown notes. Run "notes-mcp help"
// for its commands.
package main

import (
	"os"

	"notesmcp/cmd/internal/cli"
)

func main() {
	saveMemory()
	os.Exit(cli.Main(os.Args[1:]))
}
