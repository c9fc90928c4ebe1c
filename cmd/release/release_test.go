package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"debug/macho"
	"encoding/binary"
	"encoding/json"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"testing"

	"notesmcp/cmd/internal/cli"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// machO returns the smallest Mach-O program for a processor, followed by filler.
func machO(cpu macho.Cpu, filler int) []byte {
	header := macho.FileHeader{Magic: macho.Magic64, Cpu: cpu, Type: macho.TypeExec}
	return append(must(binary.Append(nil, binary.LittleEndian, header)), bytes.Repeat([]byte{7}, filler)...)
}

func TestUniversalHoldsEachProgramOnAPage(t *testing.T) {
	programs := [][]byte{machO(macho.CpuAmd64, 20_001), machO(macho.CpuArm64, 99)}
	joined := must(universal(programs...))
	fat := must(macho.NewFatFile(bytes.NewReader(joined)))
	if len(fat.Arches) != len(programs) {
		t.Fatalf("%d programs, want %d", len(fat.Arches), len(programs))
	}
	for i, arch := range fat.Arches {
		if arch.Offset%(1<<arch.Align) != 0 || !bytes.Equal(joined[arch.Offset:][:arch.Size], programs[i]) {
			t.Errorf("program %d is misplaced: %+v", i, arch.FatArchHeader)
		}
	}
}

func TestBundleHoldsWhatItsManifestRuns(t *testing.T) {
	files := must(bundle(map[string][]byte{
		"darwin-amd64": machO(macho.CpuAmd64, 4), "darwin-arm64": machO(macho.CpuArm64, 4),
		"linux-amd64": []byte("linux"), "windows-amd64": []byte("windows"),
	}))
	archive := must(packZip(files))
	fsys := must(zip.NewReader(bytes.NewReader(archive), int64(len(archive))))
	text := must(fs.ReadFile(fsys, "manifest.json"))
	var parsed struct{ Version string }
	if err := json.Unmarshal(text, &parsed); err != nil || parsed.Version != cli.Version {
		t.Errorf("version = %q, %v", parsed.Version, err)
	}
	commands := regexp.MustCompile(`\$\{__dirname\}/([^"]+)`).FindAllSubmatch(text, -1)
	if len(commands) != 3 {
		t.Errorf("the manifest runs %d programs, want 3", len(commands))
	}
	for _, command := range commands {
		if info := must(fs.Stat(fsys, string(command[1]))); info.Mode() != 0o755 || info.Size() == 0 {
			t.Errorf("%s: mode %v, %d bytes", command[1], info.Mode(), info.Size())
		}
	}
}

func TestTarKeepsNamesModesAndBytes(t *testing.T) {
	files := []file{{"top/notes-mcp", 0o755, []byte("program")}, {"top/docs/a.md", 0o644, []byte("# A\n")}}
	archive := tar.NewReader(must(gzip.NewReader(bytes.NewReader(must(packTarGz(files))))))
	for _, want := range files {
		header := must(archive.Next())
		if header.Name != want.name || header.FileInfo().Mode() != want.mode || !slices.Equal(must(io.ReadAll(archive)), want.data) {
			t.Errorf("got %+v, want %+v", header, want)
		}
	}
}
