package notes_test

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"notesmcp/notes"
)

func TestResolve(t *testing.T) {
	nb := inMemory(t, texts{
		"a b.md": "", "a-b.md": "", "x/Deep.md": "", "x/twin.md": "", "y/twin.md": "", "both.md": "", "both.mdx": "",
		"Ada’s cafe\u0301.md": "", "Soup #2 é 10%.md": "", "LOUD.MD": "", ".git/x.md": "", "secrets.md": "",
	}.fs())
	for arg, want := range map[string]string{
		"a b": "a b.md", "a-b.md": "a-b.md", "./x/Deep": "x/Deep.md", `x\Deep.md`: "x/Deep.md", "deep": "x/Deep.md",
		"notes://x%2FDeep": "x/Deep.md", "ada's café": "Ada’s cafe\u0301.md", "LOUD": "LOUD.MD", "both.mdx": "both.mdx",
		"notes://Soup%20%232%20%C3%A9%2010%25": "Soup #2 é 10%.md",
	} {
		if got, err := nb.Resolve(t.Context(), arg); got != want {
			t.Errorf("%q gives %q, %v; want %q", arg, got, err, want)
		}
	}
	for arg, want := range map[string]error{
		"twin": notes.ErrAmbiguous, "both": notes.ErrAmbiguous, "": notes.ErrInvalid, "x": notes.ErrNotFound,
		"../a b.md": notes.ErrNotFound, "/a b.md": notes.ErrNotFound, ".git/x.md": notes.ErrNotFound, "secrets": notes.ErrNotFound,
	} {
		if got, err := nb.Resolve(t.Context(), arg); !errors.Is(err, want) {
			t.Errorf("%q gives %q, %v; want %v", arg, got, err, want)
		}
	}
}

func TestCutReadsAddUpToTheNote(t *testing.T) {
	piece := rapid.SampledFrom([]string{"a\n", "\r\n", "é", strings.Repeat("語", 15_000), strings.Repeat("x\n", 700)})
	rapid.Check(t, func(rt *rapid.T) {
		text := strings.Join(rapid.SliceOfN(piece, 0, 8).Draw(rt, "pieces"), "")
		nb := inMemory(t, texts{"a.md": text}.fs())
		var got strings.Builder
		for r := (notes.Range{MaxLines: rapid.IntRange(200, 2000).Draw(rt, "lines")}); ; {
			e, err := nb.Read(t.Context(), "a.md", r)
			if err != nil || utf8.RuneCountInString(e.Text) > notes.MaxText || e.StartLine != 1+strings.Count(got.String(), "\n") {
				rt.Fatalf("after %d bytes: line %d, %d bytes, %v", got.Len(), e.StartLine, len(e.Text), err)
			}
			got.WriteString(e.Text)
			if r.Cursor = e.NextCursor; !e.Truncated {
				break
			}
		}
		if got.String() != text {
			rt.Fatalf("read %d bytes of %d", got.Len(), len(text))
		}
	})
}

func TestEveryHeadingOfALongOutlineIsReached(t *testing.T) {
	const headings = 5000
	nb := inMemory(t, texts{"a.md": strings.Repeat("## Same\ntext\n", headings)}.fs())
	line := 1
	for cursor := ""; line == 1 || cursor != ""; {
		outline, err := nb.Outline(t.Context(), "a", cursor)
		if err != nil {
			t.Fatal(err)
		}
		for _, h := range outline.Headings {
			if h.Line != line || h.Lines != 2 {
				t.Fatalf("got %+v at line %d", h, line)
			}
			line += 2
		}
		cursor = outline.NextCursor
	}
	section, err := nb.Section(t.Context(), "a", fmt.Sprintf("same @%d", line-2))
	if line != 2*headings+1 || err != nil || section.EndLine != 2*headings {
		t.Errorf("stopped at line %d; the last section is %+v, %v", line, section, err)
	}
}

// FuzzPathsAndURIs shows that a served note is reached by its path and its URI,
// and that no argument reaches a hidden one.
func FuzzPathsAndURIs(f *testing.F) {
	f.Add("Soup #2 é 10%.md", "notes://%2E%2E/x")
	f.Add("index.md", "x/../.hidden/a.md")
	f.Add("a.md.md", "SECRETS")
	f.Add(" a%20b .mdx", "notes://secrets.md")
	f.Fuzz(func(t *testing.T, name, arg string) {
		files := texts{"a.md": "open", ".hidden/a.md": "hidden", "secrets.md": "hidden"}
		if _, taken := files[name]; !taken && fs.ValidPath(name) && name != "." && name != ".notesignore" && !strings.HasPrefix(name, "a.md/") {
			files[name] = "named"
		}
		nb := inMemory(t, files.fs())
		page, _, err := nb.Catalog(t.Context(), "")
		if err != nil {
			t.Skip(err)
		}
		for _, r := range page {
			for _, way := range []string{r.Path, r.URI} {
				if got, err := nb.Resolve(t.Context(), way); got != r.Path {
					t.Errorf("%q gives %q, %v; want %q", way, got, err, r.Path)
				}
			}
		}
		var expected *notes.Error
		if text, err := nb.Text(t.Context(), arg); text == "hidden" || err != nil && !errors.As(err, &expected) {
			t.Errorf("%q gives %q, %v", arg, text, err)
		}
	})
}
