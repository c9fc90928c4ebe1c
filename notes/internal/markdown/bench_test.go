package markdown

import (
	"io/fs"
	"os"
	"strings"
	"testing"
)

// BenchmarkParseFolder parses 29,152 real notes, as a cold start does.
func BenchmarkParseFolder(b *testing.B) {
	folder := os.DirFS(testData(b, "aws-docs/notes"))
	var notes [][]byte
	var size int64
	err := fs.WalkDir(folder, ".", func(path string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, ".md") {
			var text []byte
			text, err = fs.ReadFile(folder, path)
			notes, size = append(notes, text), size+int64(len(text))
		}
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	b.SetBytes(size)
	b.ReportAllocs()
	var p Parser
	for b.Loop() {
		for _, text := range notes {
			p.Parse("a.md", text)
		}
	}
}

// hostile holds what makes Markdown parsers slow when it is repeated.
var hostile = []string{
	"a", "a\n", "a\n\n", "# a\n", "a\n=\n", "- a\n", "> ", "- ", "1. ", ">\n", "> a\n", "> [a]: b\n", "```\n", "\n", "    a\n",
	"[", "]", "[[", "[[a ", "[[a]]", "[[a]](", "![", "![[]()", "[a](", "[a](<", "[a](b \"", "[a](b (", "[a][", "[a]: b\n", "[a]: b '\n", "[a] ",
	"*", "*a ", "a* ", "*a_ ", "**a*", "*#", "#a", "#a ", "#[[", "~~a ", "`", "`a``", "\\", "&", "&#",
	"<", "<a ", "<a b", "<a b=\"", "<a b={", "<a b=c", "<!--", "a<!--", "a<?", "a<script>", "a<code>", "#+BEGIN_SRC ", "{/*",
}

// BenchmarkParseHostile should show about the same MB/s at both sizes.
func BenchmarkParseHostile(b *testing.B) {
	for _, unit := range hostile {
		for _, size := range []int{100_000, 1_000_000} {
			text := []byte("[z]: y\n\n" + strings.Repeat(unit, size/len(unit)) + "x")
			b.Run(strings.ReplaceAll(unit, "/", "∕"), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				b.ReportAllocs()
				for b.Loop() {
					Parse("a.md", text)
					Parse("a.mdx", text)
				}
			})
		}
	}
}

func BenchmarkPlain(b *testing.B) {
	lines := []byte("+ To use **Multi\\-AZ**, see [Setting up](setup.md#first) and run `aws rds modify`\\.\n  It takes a few minutes\\.\n")
	for b.Loop() {
		Plain(lines)
	}
}
