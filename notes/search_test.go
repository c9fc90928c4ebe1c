package notes_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"notesmcp/notes"
)

type texts map[string]string

func (files texts) fs() fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return fsys
}

func inMemory(t testing.TB, fsys fs.FS) *notes.Notebook {
	t.Helper()
	nb, err := notes.OpenFS(fsys, notes.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { nb.Close() })
	return nb
}

type failer interface {
	Helper()
	Fatalf(string, ...any)
}

func mustSearch(t failer, nb *notes.Notebook, q notes.Query) notes.Results {
	t.Helper()
	found, err := nb.Search(context.Background(), q)
	if err != nil {
		t.Fatalf("search for %q: %v", q.Text, err)
	}
	return found
}

func hitPaths(found notes.Results) string {
	var paths []string
	for _, hit := range found.Hits {
		paths = append(paths, hit.Path)
	}
	return strings.Join(paths, " ")
}

func TestRanking(t *testing.T) {
	mentions := texts{"z.md": "# Firewalls\n\nA firewall filters packets. Open ports on the firewall with care."}
	for i := range 10 {
		mentions[fmt.Sprintf("%d.md", i)] = "Asked about the firewall."
	}
	for _, c := range []struct {
		name, query string
		match       notes.Match
		files       texts
		want        string // the hits, or the first of them before "…"
		snippet     string // in the first
		notice      string
	}{
		{name: "question", query: "when did we repaint the shed", want: "b.md …", snippet: "[Repainted] the [shed] in May",
			files: texts{"a.md": "When did we last go to the sea? We did.", "b.md": "Repainted the shed in May", "c.md": "The shed has a rake."}},
		{name: "about beats mention", query: "firewall", files: mentions, want: "z.md …"},
		{name: "irregular verb", query: "what did we buy", files: texts{"a.md": "We bought a kettle.", "b.md": "We did."}, want: "a.md"},
		{name: "nearness", query: "solar panel", want: "b.md a.md",
			files: texts{"a.md": "solar " + strings.Repeat("word ", 100) + "panel", "b.md": strings.Repeat("word ", 100) + "solar panel"}},
		{name: "repeated word", query: "owls or wrens, but wrens above all", files: texts{"a.md": "owls", "b.md": "wrens"}, want: "b.md a.md"},
		{name: "a note's very name", query: "kiln", want: "Kiln.md …",
			files: texts{"Kiln.md": strings.Repeat("Fire it slowly. ", 20), "a.md": "the kiln", "b.md": "kiln hire"}},
		{name: "ties", query: "same", files: texts{"b.md": "same", "c.md": "same", "a1.md": "same"}, want: "a1.md b.md c.md"},
		{name: "Chinese", query: "图书", files: texts{"a.md": "明天去图书馆", "b.md": "书和图"}, want: "a.md …", snippet: "明天去[图书]馆"},
		{name: "one character", query: "猫", files: texts{"a.md": "我的猫很小"}, want: "a.md", snippet: "我的[猫]很小"},
		{name: "Latin in Chinese", query: "Go", files: texts{"a.md": "用Go写"}, want: "a.md", snippet: "用[Go]写"},
		{name: "Thai", query: "ห้องสมุด", files: texts{"a.md": "พรุ่งนี้ไปห้องสมุดกัน", "b.md": "สวัสดี"}, want: "a.md …", snippet: "[ห้องสมุด]"},
		{name: "Korean", query: "도서관", files: texts{"a.md": "내일 도서관에 간다"}, want: "a.md", snippet: "[도서관]에"},
		{name: "half width", query: "ガイド", files: texts{"a.md": "ｶﾞｲﾄﾞを読む"}, want: "a.md"},
		{name: "identifier", query: "INV-204", want: "b.md a.md", snippet: "[INV-204]",
			files: texts{"a.md": "# INV 204\n\nINV 204, INV-1 and 204", "b.md": "We paid a lot of things, and INV-204 too."}},
		{name: "identifier in a question", query: "what is the status of INV-204", want: "b.md …",
			files: texts{"a.md": "# Status\n\nThe status of INV-205 and room 204.", "b.md": "Paid INV-204."}},
		{name: "part of one", query: "retry", files: texts{"a.md": "max_retry_count", "b.md": "maxRetryCount"}, want: "b.md a.md"},
		{name: "version", query: "3.11.2", files: texts{"a.md": "3.2.11 3.11 2", "b.md": "now on 3.11.2."}, want: "b.md a.md"},
		{name: "path", query: "cmd/serve", files: texts{"serve.md": "cmd serve cmd", "b.md": "see ./cmd/serve/main.go"}, want: "b.md serve.md"},
		{name: "phrase", query: `keys "end-to-end encryption"`, want: "b.md a.md", snippet: "[end-to-end] [encryption]",
			files: texts{"a.md": "# Keys\n\nKeys, end-to-end encrypted. Encryption keys.", "b.md": "It has end-to-end encryption."}},
		{name: "phrase across blocks", query: `"red door"`, match: notes.All, files: texts{"a.md": "red\n\ndoor"}, notice: `"red door"`},
		{name: "C#", query: "C#", files: texts{"a.md": "in C", "b.md": "in C#.", "d.md": "in C++"}, want: "b.md"},
		{name: "C++", query: "C++", files: texts{"a.md": "in C", "b.md": "in C#.", "d.md": "in C++17"}, want: "d.md"},
		{name: "C", query: "C", files: texts{"a.md": "in C", "b.md": "in C#.", "d.md": "in C++"}, want: "a.md"},
		{name: "accent", query: "pinata", files: texts{"a.md": "A Piñata."}, want: "a.md", snippet: "[Piñata]"},
		{name: "decomposed", query: "café", files: texts{"a.md": "the cafe\u0301 shut"}, want: "a.md", snippet: "[cafe\u0301]"},
		{name: "spelling", query: "enrcyption", files: texts{"a.md": "encryption"}, want: "a.md", notice: `searched for "encryption"`},
		{name: "missing", query: "shed zeppelin", files: texts{"a.md": "shed"}, want: "a.md", notice: `No note has "zeppelin"`},
		{name: "stop words", query: "to be or not to be", want: "b.md a.md",
			files: texts{"a.md": "Be kind, not rude, or go to bed to rest.", "b.md": "He said: to be or not to be, and left."}},
		{name: "IT", query: "IT", files: texts{"a.md": "Call IT."}, want: "a.md"},
		{name: "name", query: "compost", files: texts{"Compost.md": "# Heap\n\nTurn it weekly."}, want: "Compost.md", snippet: "Turn it weekly."},
		{name: "alias and property", query: "larder oak", match: notes.All, files: texts{"a.md": "---\naliases: [Larder]\nwood: oak\n---\n"}, want: "a.md"},
		{name: "as read", query: "Multi-AZ", files: texts{"a.md": `Use Multi\-AZ<a name="x"></a> [here](zone.md)`}, want: "a.md", snippet: "Use [Multi-AZ] here"},
		{name: "German among English", query: "Haus", want: "de.md",
			files: texts{"de.md": "Die Häuser sind alt und nicht schön.", "en.md": "The die is cast."}},
		{name: "German compound", query: "Gestein", files: texts{"a.md": "Das ist in den Sedimentgesteinen."}, want: "a.md"},
		{name: "French stems stay French", query: "car", want: "fr.md",
			files: texts{"fr.md": "Les cars sont dans la rue et pas ici.", "us.md": "We care for the garden."}},
		{name: "Hungarian base form", query: "kert", files: texts{"a.md": "Ez egy fa és nem a kertben van."}, want: "a.md"},
		{name: "Russian", query: "книга", files: texts{"a.md": "Читаем книги"}, want: "a.md"},
		{name: "no syntax", query: `shed* -rake NOT NEAR( x: "`, files: texts{"a.md": "shed rake"}, want: "a.md"},
		{name: "signs only", query: "***", files: texts{"a.md": "a *** b"}, notice: "match=literal"},
		{name: "all", query: "red doors", match: notes.All, files: texts{"a.md": "red", "b.md": "a door, red"}, want: "b.md"},
		{name: "literal", query: "A.B(", match: notes.Literal, want: "b.md", snippet: "x: [a.b(]c)",
			files: texts{"a.md": "a b (", "b.md": "---\nx: a.b(c)\n---\n"}},
		{name: "literal lines", query: "É\nb", match: notes.Literal, files: texts{"a.md": "e\u0301\r\nB"}, want: "a.md"},
	} {
		t.Run(c.name, func(t *testing.T) {
			found := mustSearch(t, inMemory(t, c.files.fs()), notes.Query{Text: c.query, Match: c.match})
			first, open := strings.CutSuffix(c.want, " …")
			if got := hitPaths(found); got != first && (!open || !strings.HasPrefix(got, first+" ")) {
				t.Fatalf("hits are %q, want %q", got, c.want)
			}
			if c.snippet != "" && !strings.Contains(found.Hits[0].Snippets[0].Mark("[", "]"), c.snippet) {
				t.Errorf("snippet is %q, want %q in it", found.Hits[0].Snippets[0].Mark("[", "]"), c.snippet)
			}
			if !strings.Contains(found.Notice, c.notice) {
				t.Errorf("notice is %q, want %q in it", found.Notice, c.notice)
			}
		})
	}
}

func TestSnippetsHaveTrueLinesAndHeadings(t *testing.T) {
	note := "---\ntags: [x]\n---\n# Garden\n\nIntro.\n\nShed *work*\n---\n\n- rake\n- **ladder** on the wall\n\n```\n" +
		strings.Repeat("some code here\n", 300) + "sprinkler()\n```\n\n## Pond\n\n" + strings.Repeat("Still water. ", 2000) + "A heron came.\n"
	for _, lineEnd := range []string{"\n", "\r\n"} {
		nb := inMemory(t, texts{"a.md": strings.ReplaceAll(note, "\n", lineEnd)}.fs())
		for _, match := range []notes.Match{notes.Best, notes.Literal} {
			for word, want := range map[string]notes.Snippet{
				"ladder": {Line: 12, Heading: "Shed work"}, "sprinkler": {Line: 315, Heading: "Shed work"}, "heron": {Line: 320, Heading: "Pond"},
			} {
				got := mustSearch(t, nb, notes.Query{Text: word, Match: match}).Hits[0].Snippets[0]
				if got.Line != want.Line || got.Heading != want.Heading || !strings.Contains(got.Mark("[", "]"), "["+word+"]") || len(got.Text) > 1300 {
					t.Errorf("%s for %q with %q: %+v, want %+v", match, word, lineEnd, got, want)
				}
			}
		}
	}
}

func TestFiltersComeBeforeTheLimit(t *testing.T) {
	files := texts{"Work/a.md": "---\ndate: 2031-02-03\ntags: [Home/garden]\nby: ['[[Ada]]', Bo]\n---\nOne plan among many other words."}
	for i := range 80 {
		files[fmt.Sprintf("workshop/%d.md", i)] = "---\ndate: 2030-01-01\ntags: homework\n---\nplan plan"
	}
	nb := inMemory(t, files.fs())
	for _, filter := range []notes.Filter{
		{Folder: "work"}, {Folder: "./Work/"}, {Tag: "#home"}, {Where: []string{"By = ada", "by=bo"}}, {After: "2031-02-03", Before: "2031-02-04"},
	} {
		for _, match := range []notes.Match{notes.Best, notes.All, notes.Literal} {
			if got := hitPaths(mustSearch(t, nb, notes.Query{Text: "plan", Match: match, Filter: filter})); got != "Work/a.md" {
				t.Errorf("%s with %+v finds %q", match, filter, got)
			}
		}
	}
	if got := len(mustSearch(t, nb, notes.Query{Text: "plan", Limit: 999}).Hits); got != 50 {
		t.Errorf("a limit of 999 gives %d hits, want 50", got)
	}
}

func TestBadQueriesNameTheCause(t *testing.T) {
	nb := inMemory(t, texts{}.fs())
	for want, q := range map[string]notes.Query{
		"empty":      {Text: " "},
		"4,000":      {Text: strings.Repeat("é", 4001)},
		"literal":    {Text: "a", Match: "fuzzy"},
		"key=value":  {Text: "a", Filter: notes.Filter{Where: []string{"draft"}}},
		"2031-02-03": {Text: "a", Filter: notes.Filter{After: "01/02/2031"}},
	} {
		if _, err := nb.Search(t.Context(), q); !errors.Is(err, notes.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	mustSearch(t, nb, notes.Query{Text: strings.Repeat("é", 4000)})
}

// slowFS takes a while to open each note.
type slowFS struct{ fs.FS }

func (s slowFS) Open(name string) (fs.File, error) {
	if strings.HasSuffix(name, ".md") {
		time.Sleep(50 * time.Millisecond)
	}
	return s.FS.Open(name)
}

func TestSearchMakesDoAfterTwentySeconds(t *testing.T) {
	files := texts{}
	for i := range 4000 {
		files[fmt.Sprintf("%d.md", i)] = "pebble"
	}
	synctest.Test(t, func(t *testing.T) {
		nb := inMemory(t, slowFS{files.fs()})
		var reports []int
		began := time.Now()
		found := mustSearch(t, nb, notes.Query{Text: "pebble", Progress: func(done, _ int) { reports = append(reports, done) }})
		if waited := time.Since(began); waited < 20*time.Second || waited > 22*time.Second {
			t.Errorf("waited %v on the test's clock", waited)
		}
		if !strings.Contains(found.Notice, "still being built") || len(reports) < 2 || !slices.IsSorted(reports) {
			t.Errorf("notice %q after progress %v", found.Notice, reports)
		}
		time.Sleep(time.Hour)
		if found := mustSearch(t, nb, notes.Query{Text: "pebble"}); found.Notice != "" || len(found.Hits) != 10 {
			t.Errorf("once built: %+v", found)
		}
	})
}

func FuzzSearch(f *testing.F) {
	f.Add("# A\n\nThe shed, INV-204。图书馆\n```\nx\n```", `shed "INV-204" 图书 shde`)
	f.Add("---\na: é\n---\nDie Häuser\r\n===\r\n| a | b |\n|-|-|\n", "häuser É")
	f.Fuzz(func(t *testing.T, note, query string) {
		nb := inMemory(t, texts{"a.md": note, "b.md": query}.fs())
		for _, match := range []notes.Match{notes.Best, notes.All, notes.Literal} {
			found, err := nb.Search(t.Context(), notes.Query{Text: query, Match: match})
			if err != nil && !errors.Is(err, notes.ErrInvalid) {
				t.Fatal(err)
			}
			for _, hit := range found.Hits {
				for _, s := range hit.Snippets {
					if s.Mark("", "") != s.Text || !utf8.ValidString(s.Mark("[", "]")) || s.Line < 1 || s.Line > 1+strings.Count(note+query, "\n")+strings.Count(note+query, "\r") {
						t.Fatalf("%s: bad snippet %+v", match, s)
					}
				}
			}
		}
	})
}

func TestAWordThatMostNotesHoldStillCounts(t *testing.T) {
	files := fstest.MapFS{"plain/a.md": {Data: []byte("acme")}, "near.md": {Data: []byte("acme rocket x x")}, "lone.md": {Data: []byte("anvil")}}
	for i := range 1100 {
		text := "acme x x x"
		if i < 20 {
			text = "rocket x x x"
		} else if i < 80 {
			text = "rocket x x x x x x x x"
		}
		files[fmt.Sprintf("z%04d.md", i)] = &fstest.MapFile{Data: []byte(text)}
	}
	nb, err := notes.OpenFS(files, notes.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer nb.Close()
	for _, c := range []struct{ text, folder, want string }{
		{"acme", "", "plain/a.md near.md"},
		{"acme anvil", "", "lone.md plain/a.md"},
		{"acme rocket", "plain", "plain/a.md"},
	} {
		if got := hitPaths(mustSearch(t, nb, notes.Query{Text: c.text, Limit: 2, Filter: notes.Filter{Folder: c.folder}})); got != c.want {
			t.Errorf("%q in %q finds %q, want %q", c.text, c.folder, got, c.want)
		}
	}
	hits := mustSearch(t, nb, notes.Query{Text: "acme rocket"}).Hits
	if hits[0].Path != "near.md" || hits[0].Score <= hits[1].Score || hits[0].Snippets[0].Mark("[", "]") != "[acme] [rocket] x x" {
		t.Errorf("the first hits are %+v", hits[:2])
	}
}
