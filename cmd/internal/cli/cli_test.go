package cli

import (
	"encoding/json"
	"flag"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"notesmcp/notes"
)

// Most of this package is tested by the scripts in testscripts/commandline.
// Here is what needs a terminal, a shell or another operating system.

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may say otherwise
	m.Run()
}

func TestSafeKeepsJSONAndDropsControls(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("a\\\"\r\n\t\x00\x1b\x7f\u009b\u202e\u2066é🌱"))).Draw(t, "text")
		if shown := safeLine(text); strings.ContainsFunc(shown, func(r rune) bool {
			return r != '\t' && unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
		}) {
			t.Fatalf("%q is shown as %q", text, shown)
		}
		var back string
		if err := json.Unmarshal([]byte(safe(indented(text))), &back); err != nil || back != text {
			t.Fatalf("%q came back as %q, %v", text, back, err)
		}
	})
}

func TestHitInColour(t *testing.T) {
	hit := notes.Hit{Path: "a.md", Snippets: []notes.Snippet{{Line: 3, Text: "[ripe]\nplums\x1b", Marks: [][2]int{{7, 12}}}}}
	want := "\x1b[35ma.md\x1b[0m:\x1b[32m3\x1b[0m: [ripe] \x1b[1;31mplums\x1b[0m\\u001b\n"
	if got := (output{colour: true}).hit(hit); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// onTerminal returns what show writes to a terminal without colour.
func onTerminal(t *testing.T, show func(output)) string {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	show(output{File: w, terminal: true})
	w.Close()
	shown, _ := io.ReadAll(r)
	return string(shown)
}

func TestProgressBarIsErased(t *testing.T) {
	got := onTerminal(t, func(o output) {
		draw, erase := o.progress("Reading")
		draw(1, 10)
		erase()
	})
	bar := "Reading [===                           ] 1/10"
	if !strings.HasPrefix(got, "\r"+bar+"\r"+strings.Repeat(" ", len(bar))) || !strings.HasSuffix(got, "\r") {
		t.Errorf("got %q", got)
	}
}

func TestLongListIsCutOnTerminal(t *testing.T) {
	got := onTerminal(t, func(o output) { printList(o, "Links", make([]int, 25), func(int) string { return "item" }) })
	if strings.Count(got, "item") != 20 || !strings.Contains(got, "and 5 more") {
		t.Errorf("got %q", got)
	}
}

func TestShellReadsWordsBack(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip(err)
	}
	words := []string{"", "a b", "Ana's", `$HOME`, "`id`", `a\b"`, "*", "~", "=x", "#", "a;b\nc", "é", "--"}
	out, err := exec.Command("sh", "-c", shellLine("linux", []string{"printf", "%s|"}, words)).Output()
	if want := strings.Join(words, "|") + "|"; err != nil || string(out) != want {
		t.Errorf("got %q, %v; want %q", out, err, want)
	}
}

func TestConfigForPowerShell(t *testing.T) {
	e := entry{Type: "stdio", Command: `C:\Program Files\notes-mcp.exe`, Args: []string{"--dir", `C:\Ana's $notes\Bo’s`}}
	_, got, err := forHost("codex", e, "windows")
	if want := `codex mcp add notes '--' 'C:\Program Files\notes-mcp.exe' --dir 'C:\Ana''s $notes\Bo’’s'`; err != nil || got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func FuzzPairs(f *testing.F) {
	f.Add("a=1\x00a.b={\x00a.b.c=[1]\x00a==")
	f.Fuzz(func(t *testing.T, line string) {
		pairs, err := parsePairs(strings.Split(line, "\x00"))
		if err != nil {
			return
		}
		for _, params := range []map[string]any{methodParams(pairs), toolArguments(pairs, map[string]any{"a": "array"})} {
			if _, err := json.Marshal(params); err != nil || len(params) == 0 {
				t.Errorf("%q gives %v, %v", line, params, err)
			}
		}
	})
}
