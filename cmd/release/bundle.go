package main

import (
	"bytes"
	"debug/macho"
	_ "embed"
	"encoding/binary"
	"strings"

	"notesmcp/cmd/internal/cli"
)

//go:embed manifest.json
var manifest string

// bundle returns the contents of the .mcpb file, given each platform's server.
// A manifest can choose a program by operating system but not by processor, so
// macOS gets one program that holds both.
func bundle(servers map[string][]byte) ([]file, error) {
	mac, err := universal(servers["darwin-amd64"], servers["darwin-arm64"])
	return []file{
		{"manifest.json", 0o644, []byte(strings.Replace(manifest, "VERSION", cli.Version, 1))},
		{"server/darwin/notes-mcp", 0o755, mac},
		{"server/linux/notes-mcp", 0o755, servers["linux-amd64"]},
		{"server/win32/notes-mcp.exe", 0o755, servers["windows-amd64"]},
	}, err
}

// universal joins Mach-O programs as Apple's lipo does: a table of processors
// and offsets, then each program at a page boundary.
func universal(programs ...[]byte) ([]byte, error) {
	const pageBits = 14
	const page = 1 << pageBits
	table := []uint32{macho.MagicFat, uint32(len(programs))}
	joined := make([]byte, page)
	for _, program := range programs {
		header, err := macho.NewFile(bytes.NewReader(program))
		if err != nil {
			return nil, err
		}
		joined = append(joined, make([]byte, -len(joined)&(page-1))...)
		table = append(table, uint32(header.Cpu), header.SubCpu, uint32(len(joined)), uint32(len(program)), pageBits)
		joined = append(joined, program...)
	}
	_, err := binary.Encode(joined, binary.BigEndian, table)
	return joined, err
}
