package folder

import (
	"os"
	"path/filepath"
	"testing"
)

func openLarge(b *testing.B, o Options) *Folder {
	data := os.Getenv("NOTES_TEST_DATA")
	if data == "" {
		b.Skip("NOTES_TEST_DATA is not set")
	}
	f, err := Open(filepath.Join(data, "aws-docs", "notes"), o)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { f.Close() })
	return f
}

func BenchmarkFirstScan(b *testing.B) {
	for name, o := range map[string]Options{"watching": {}, "comparing": {NoWatch: true}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, _, err := openLarge(b, o).Scan(b.Context(), "."); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkRead(b *testing.B) {
	f := openLarge(b, Options{})
	files, _, err := f.Scan(b.Context(), ".")
	if err != nil {
		b.Fatal(err)
	}
	v := f.view.Load()
	portable := func(name string, buf []byte) ([]byte, File, error) {
		at, err := v.locate(name, false)
		if err != nil {
			return nil, File{}, err
		}
		return v.readResolved(at.real, buf)
	}
	for name, read := range map[string]func(string, []byte) ([]byte, File, error){"native": f.Read, "portable": portable} {
		b.Run(name, func(b *testing.B) {
			var buf []byte
			for i := 0; b.Loop(); i++ {
				if buf, _, err = read(files[i%len(files)].Path, buf); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkNoChanges(b *testing.B) {
	f := openLarge(b, Options{})
	for b.Loop() {
		paths, err := f.Changes()
		for i := 0; err == nil && i < len(paths); i++ {
			_, _, err = f.Scan(b.Context(), paths[i])
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
