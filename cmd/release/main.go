// Release builds everything that a release of notes-mcp ships: an archive for
// each platform, a Claude Desktop bundle and their checksums. It needs only Go.
// From the top of the repository:
//
//	go run ./cmd/release [FOLDER]
//
// The folder is dist unless named. The same source and Go version give the same
// bytes.
package main

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"notesmcp/cmd/internal/cli"
)

const name = "notes-mcp-" + cli.Version

func main() {
	out, args := "dist", os.Args[1:]
	if len(args) == 1 {
		out = args[0]
	}
	if len(args) > 1 || strings.HasPrefix(out, "-") {
		fmt.Fprintln(os.Stderr, "usage: go run ./cmd/release [FOLDER]")
		os.Exit(2)
	}
	if err := release(out); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func release(out string) error {
	manual, err := load(os.DirFS("."), 0o644, "README.md", "CHANGELOG.md", "LICENSE", "docs")
	if err != nil {
		return fmt.Errorf("run this from the top of the repository: %w", err)
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var sums []byte
	save := func(base string, pack packer, files []file) error {
		data, err := pack(files)
		if err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(data), base)
		fmt.Println(filepath.Join(out, base))
		return os.WriteFile(filepath.Join(out, base), data, 0o644)
	}

	servers := map[string][]byte{}
	for _, platform := range []string{
		"linux-amd64", "linux-arm64", "linux-arm", "darwin-amd64", "darwin-arm64", "windows-amd64", "windows-arm64",
	} {
		programs, err := build(platform)
		if err != nil {
			return fmt.Errorf("building for %s: %w", platform, err)
		}
		servers[platform] = programs[0].data
		top, extension, pack := name+"-"+platform, ".tar.gz", packTarGz
		if strings.HasPrefix(platform, "windows") {
			extension, pack = ".zip", packZip
		}
		files := append(programs, manual...)
		for i := range files {
			files[i].name = path.Join(top, files[i].name)
		}
		if err := save(top+extension, pack, files); err != nil {
			return err
		}
	}

	files, err := bundle(servers)
	if err != nil {
		return err
	}
	license, err := load(os.DirFS("."), 0o644, "LICENSE")
	if err != nil {
		return err
	}
	if err := save(name+".mcpb", packZip, append(files, license...)); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums, 0o644)
}

// build returns notes-mcp and mcp-conform, in that order, for a GOOS-GOARCH pair.
func build(platform string) ([]file, error) {
	dir, err := os.MkdirTemp("", "release")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	goos, goarch, _ := strings.Cut(platform, "-")
	cmd := exec.Command("go", "build", "-trimpath", "-tags=nethttpomithttp2", "-ldflags=-s -w", "-o", dir, "./cmd/notes-mcp", "./cmd/mcp-conform")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch)
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, err
	}
	suffix := ""
	if goos == "windows" {
		suffix = ".exe"
	}
	return load(os.DirFS(dir), 0o755, "notes-mcp"+suffix, "mcp-conform"+suffix)
}

// load reads the named files, and all those under the named folders.
func load(fsys fs.FS, mode fs.FileMode, names ...string) ([]file, error) {
	var files []file
	for _, root := range names {
		err := fs.WalkDir(fsys, root, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := fs.ReadFile(fsys, name)
			files = append(files, file{name, mode, data})
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}
