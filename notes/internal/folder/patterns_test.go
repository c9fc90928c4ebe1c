package folder

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func TestPatterns(t *testing.T) {
	for _, c := range []struct{ ignore, exclude, hidden, served string }{
		{"private", "", "private/a.md|x/PRIVATE/y/a.md", "private.md|privateer/a.md"},
		{"/top.md\n./dot.md", "", "top.md|dot.md", "x/top.md|x/dot.md"},
		{"a/*.md", "", "a/b.md", "a/b/c.md|x/a/b.md"},
		{"old.md/", "", "old.md/a.md", "old.md"},
		{"a/**\n!a/keep.md", "", "a/b.md|a/b/c.md", "a/keep.md"},
		{"a/\n!a/keep.md", "", "a/keep.md", "b.md"},
		{"# a.md\n\\#b.md\n\\!c.md", "", "#b.md|!c.md", "# a.md"},
		{"{a,b}.md", "", "{a,b}.md", "a.md"},
		{"[[:digit:]]*", "", "1.md", "d.md"},
		{"[Old] plan.md", "", "[Old] plan.md", "plan.md"},
		{"Cafe\u0301\nStraße", "", "CAFÉ/a.md|STRASSE/a.md", "cafe/a.md"},
		{"a\\ ", "", "a /b.md", "a/b.md"},
		{"!secrets.md", "", "secrets/a.md|secrets.mdx", "secrets.md|x/Secrets.md"},
		{"*\n!*/\n!*.md", "", "secrets.md|secrets/a.md|a.mdx", "x/a.md"},
		{"!.git\n!node_modules", "", ".git/a.md|node_modules/a.md", "a.md"},
		{"!a.md", "a.md", "a.md", "b.md"},
		{"a.md", "!a.md", "a.md", "b.md"},
		{"", "#inbox", "#inbox/a.md", "inbox/a.md"},
	} {
		dir := tree(t)
		write(t, dir, IgnoreFile, c.ignore)
		f := open(t, dir, Options{Exclude: []string{c.exclude}, NoWatch: true})
		for want, paths := range map[bool]string{false: c.hidden, true: c.served} {
			for path := range strings.SplitSeq(paths, "|") {
				if validPath(path) && f.Serves(path) != want {
					t.Errorf("with %q and %q, Serves(%q) = %v", c.ignore, c.exclude, path, !want)
				}
			}
		}
	}
}

func TestIgnoreFileAsPeopleSaveIt(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("thé\r\nb.md\r\n")
	must(t, err)
	for _, text := range []string{"\uFEFFthé\r\nb.md", "thé\rb.md\r", "  thé \t\n\n\nb.md\u00a0\n", "# caf\xe9\nthé\nb.md", utf16} {
		dir := tree(t, "thé/a.md", "b.md", "c.md")
		write(t, dir, IgnoreFile, text)
		wantServed(t, open(t, dir, Options{}), []string{"c.md"}, []string{"thé/a.md", "b.md"})
	}
}

func TestABadIgnoreFileServesNothingUntilMended(t *testing.T) {
	for name, spoil := range map[string]func(path string) error{
		"a folder":            func(path string) error { return os.Mkdir(path, 0o755) },
		"Windows-1252":        func(path string) error { return os.WriteFile(path, []byte("th\xe9"), 0o644) },
		"UTF-16 with no BOM":  func(path string) error { return os.WriteFile(path, []byte("a\x00\n\x00"), 0o644) },
		"a malformed pattern": func(path string) error { return os.WriteFile(path, []byte("[a"), 0o644) },
	} {
		dir := tree(t, "a.md")
		m := newMirror(t, open(t, dir, Options{}))
		must(t, spoil(filepath.Join(dir, IgnoreFile)))
		if _, err := m.Changes(); !errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), IgnoreFile) {
			t.Errorf("%s: Changes = %v", name, err)
		}
		write(t, dir, "b.md", "b")
		must(t, os.Remove(filepath.Join(dir, IgnoreFile)))
		if m.update(t); len(m.notes) != 2 {
			t.Errorf("%s: afterwards, notes = %q", name, m.notes)
		}
	}
}

func TestPatternsAgreeWithGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	var names []string
	for _, folder := range []string{"", "a/", "b/", "a/a/", "a/b/", "ab/b/a/"} {
		names = append(names, folder+"a.md", folder+"b.md")
	}
	dir := tree(t, names...)
	git := func(args ...string) []string {
		cmd := exec.Command("git", append([]string{"--git-dir", filepath.Join(dir, ".git"), "--work-tree", dir}, args...)...)
		cmd.Dir = dir
		out, err := cmd.Output()
		must(t, err)
		return strings.Fields(string(out))
	}
	git("init", "-q")
	f := open(t, dir, Options{NoWatch: true})
	part := rapid.SampledFrom([]string{"a", "b", "a.md", "*", "**", "*.md", "?", "a*", "[!a].md", "[a-b]"})
	line := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"", "", "!", "/", "!/"}).Draw(t, "start") +
			strings.Join(rapid.SliceOfN(part, 1, 3).Draw(t, "parts"), "/") +
			rapid.SampledFrom([]string{"", "", "/"}).Draw(t, "end")
	})
	for seed := range 200 {
		lines := rapid.SliceOfN(line, 1, 4).Example(seed)
		write(t, dir, IgnoreFile, strings.Join(lines, "\n"))
		must(t, f.Refresh())
		got, _ := scanned(t, f, ".")
		if want := git("ls-files", "--others", "--exclude-from", IgnoreFile, "*.md"); !slices.Equal(got, want) {
			t.Fatalf("with %q\nserved   %q\ngit kept %q", lines, got, want)
		}
	}
}
