package textedit

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestFind(t *testing.T) {
	for _, c := range []struct {
		text, old string
		want      []Match
	}{
		{"a\r\nb\r\nc", "b\nc", []Match{{3, 7, 2}}},
		{"a\nb", "a\r\nb", []Match{{0, 3, 1}}},
		{"a\r\nb", "\nb", []Match{{1, 4, 1}}},
		{"a\r\nb", "a", []Match{{0, 1, 1}}},
		{"aaaaa", "aa", []Match{{0, 2, 1}, {1, 3, 1}, {2, 4, 1}}},
		{"a", "A", nil},
	} {
		if got := Find(c.text, c.old, 3); !slices.Equal(got, c.want) {
			t.Errorf("Find(%q, %q) = %v, want %v", c.text, c.old, got, c.want)
		}
	}
}

func TestReplaceLines(t *testing.T) {
	for _, c := range []struct{ marked, with, want string }{
		{"a\r\n[]", "b\nc", "a\r\nb\r\nc\r\n"},
		{"a\n[]", "b\r\n", "a\nb\n"},
		{"a\r\nb[]", "c", "a\r\nb\r\nc\r\n"},
		{"a\n[b]", "c", "a\nc"},
		{"[]", "a", "a\n"},
		{"a[]", "", "a"},
		{"[a\r\nb\nc\r\nd\n]", "A\nb\nnew\nc\nd", "A\r\nb\nnew\r\nc\r\nd\n"},
	} {
		start, end := strings.Index(c.marked, "["), strings.Index(c.marked, "]")-1
		text := strings.NewReplacer("[", "", "]", "").Replace(c.marked)
		if got := ReplaceLines(text, start, end, c.with); got != c.want {
			t.Errorf("%q with %q = %q, want %q", c.marked, c.with, got, c.want)
		}
	}
}

func TestTrimBlankLines(t *testing.T) {
	for text, want := range map[string]string{
		"\n \n  a  \n\nb \r\n\r\n\t": "  a  \n\nb \r\n", "a ": "a ", " \n\n": "", "": "",
	} {
		if start, end := TrimBlankLines("#\n"+text, 2, 2+len(text)); text[start-2:end-2] != want {
			t.Errorf("%q gave %q, want %q", text, text[start-2:end-2], want)
		}
	}
}

func texts() *rapid.Generator[string] { return rapid.StringMatching(`([abé]{0,2}\r?\n){0,12}a?`) }

func TestReplaceIgnoresLineEnds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, with := texts().Draw(t, "text"), texts().Draw(t, "with")
		if got := ReplaceLines(text, 0, len(text), LF(text)); got != text {
			t.Fatalf("writing it back gave %q", got)
		}
		if got := Replace(text, 0, len(text), with); LF(got) != LF(with) {
			t.Fatalf("got %q", got)
		}
	})
}

func TestDiffApplies(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		same := func(name string) string { return LF(texts().Draw(t, name)) + "\n" }
		head, tail := same("head"), same("tail")
		before, after := head+same("old")+tail, head+same("new")+tail
		if before == after {
			return
		}
		diff := Diff("a", "a", before, after)
		old, got := strings.SplitAfter(before, "\n"), ""
		at := 0
		for _, line := range strings.SplitAfter(diff, "\n")[2:] {
			var start int
			if n, _ := fmt.Sscanf(line, "@@ -%d", &start); n == 1 {
				got, at = got+strings.Join(old[at:start-1], ""), start-1
			} else if line != "" && line[0] == '+' {
				got += line[1:]
			} else if line != "" {
				if old[at] != line[1:] {
					t.Fatalf("line %d is not %q:\n%s", at+1, line, diff)
				}
				if at++; line[0] == ' ' {
					got += line[1:]
				}
			}
		}
		if got += strings.Join(old[at:], ""); got != after {
			t.Fatalf("applied, it gives %q:\n%s", got, diff)
		}
	})
}

func TestDiffShowsAChangeDeepInALongLine(t *testing.T) {
	long := strings.Repeat("é", 1<<20)
	diff := Diff("a.md", "a.md", long+"\n"+long+"old"+long+"\n", long+"\n"+long+"new"+long+"\n")
	if len(diff) > 1500 || !strings.Contains(diff, "éoldé") || !strings.Contains(diff, "énewé") || strings.Contains(diff, "\uFFFD") {
		t.Errorf("got %d bytes: %.2000s", len(diff), diff)
	}
}

func TestDiffNames(t *testing.T) {
	for _, c := range [][5]string{
		{"", "a.md", "", "x\r\n", "--- /dev/null\n+++ a.md\n@@ -0,0 +1 @@\n+x\n"},
		{"a.md", "", "", "", "--- a.md\n+++ /dev/null\n"},
		{"a.md", "b.md", "x", "x", "rename from a.md\nrename to b.md\n"},
	} {
		if got := Diff(c[0], c[1], c[2], c[3]); got != c[4] {
			t.Errorf("got %q, want %q", got, c[4])
		}
	}
}

func init() {
	_ = flag.Set("rapid.seed", "1") // the command line may say otherwise
}
