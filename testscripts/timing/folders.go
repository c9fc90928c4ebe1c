package main

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// A folder is a column of the table.
type folder struct {
	name   string
	source string // what it is a copy of, if anything
	note   string // the one note to time; if empty, an ordinary one and the whole folder
	fill   func(dir string) error
}

// The two folders that show how indexing grows.
const tenth, largest = "10,000 notes", "100,000 notes"

func generated() []folder {
	of := func(name string, count int) folder {
		return folder{name: name, fill: func(dir string) error { return newAuthor().writeNotes(dir, count, "") }}
	}
	return []folder{of("200 notes", 200), of(tenth, 10_000), of(largest, 100_000)}
}

func copies(sources []string) (folders []folder) {
	for _, source := range sources {
		if absolute, err := filepath.Abs(source); err == nil {
			source = absolute
		}
		name := filepath.Base(strings.TrimSuffix(source, string(filepath.Separator)+"notes"))
		folders = append(folders, folder{name: name, source: source, fill: func(dir string) error { return os.CopyFS(dir, os.DirFS(source)) }})
	}
	return folders
}

// hardCases are folders of ordinary notes, and one that is not.
func hardCases() []folder {
	of := func(name string, others int, link string, parts int, part func(a author, i int) string) folder {
		return folder{name: name, note: "Hard.md", fill: func(dir string) error {
			a := newAuthor()
			text := []byte("---\ntags: [hard]\n---\n# Hard case\n\n")
			for i := range parts {
				text = append(text, part(a, i)...)
			}
			text = fmt.Appendf(text, "\n\n## Last\n\n%s\n", a.words(30))
			return cmp.Or(a.writeNotes(dir, others, link), os.WriteFile(filepath.Join(dir, "Hard.md"), text, 0o644))
		}}
	}
	section := func(size int) func(author, int) string {
		return func(a author, i int) string {
			text := fmt.Sprintf("## Part %d\n\n", i)
			for len(text) < size {
				text += a.words(12) + ".\n"
			}
			return text[:size-2] + "\n\n"
		}
	}
	return []folder{
		of("10 MB note", 200, "", 4990, section(2000)),
		of("50,000 headings", 200, "", 50_000, section(50)),
		of("5 MB line", 200, "", 50_000, func(a author, _ int) string { return a.words(40)[:99] + " " }),
		of("5,000 backlinks", 5000, "[[Hard]]", 3, section(500)),
	}
}

// prepare returns the folder's place in home, and fills it unless an earlier
// run left it there in good order.
func (f folder) prepare(home string) (string, error) {
	dir := filepath.Join(home, fmt.Sprintf("%s %08x", f.name, crc32.ChecksumIEEE([]byte(f.source))))
	if _, err := os.Stat(dir + intact); err == nil {
		return dir, os.RemoveAll(filepath.Join(dir, ".notes-mcp"))
	}
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	if err := f.fill(dir); err != nil {
		return "", err
	}
	return dir, cmp.Or(os.RemoveAll(filepath.Join(dir, ".notes-mcp")), markIntact(dir))
}

// intact ends the name of a file beside a folder. It is there while the folder
// is whole, and every write to it has been undone.
const intact = ".intact"

func markIntact(dir string) error { return os.WriteFile(dir+intact, nil, 0o644) }

// An author makes up text, the same in every run. Its words are as unevenly
// common as a language's.
type author struct {
	*rand.Rand
	rank *rand.Zipf
}

func newAuthor() author {
	r := rand.New(rand.NewPCG(1, 2))
	return author{r, rand.NewZipf(r, 1.1, 3, 200_000)}
}

func (a author) words(count int) string {
	const consonants, vowels = "bdfgklmnprstvz", "aeiou"
	var text []byte
	for range count {
		text = append(text, ' ')
		for n := a.rank.Uint64() + 1; n > 0; n /= 70 {
			text = append(text, consonants[n%14], vowels[n/14%5])
		}
	}
	return string(text[1:])
}

// writeNotes writes notes of about 1 kB, 100 to a folder, each with front
// matter, three headings and links.
func (a author) writeNotes(dir string, count int, link string) error {
	for i := range count {
		name := filepath.Join(dir, fmt.Sprintf("Area %d", i/100), fmt.Sprintf("Note %d.md", i))
		text := fmt.Sprintf("---\ntags: [topic/t%d, k%d]\nstatus: s%d\n---\n# %s\n\n%s.\n\n## Details\n\n%s.\n\n## Related\n\nSee [[Note %d]] and [[Note %d]]. %s\n",
			a.IntN(300), a.IntN(20), a.IntN(4), a.words(4), a.words(60), a.words(120), a.IntN(count), a.IntN(count), link)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644)); err != nil {
			return err
		}
	}
	return nil
}
