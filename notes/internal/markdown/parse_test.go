package markdown

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

const dendron = "---\nid: x1\ncreated: 1\nupdated: 2\n---\n"

// check parses each text with both kinds of line end, and compares what show makes of it.
func check(t *testing.T, name string, show func(d *Doc, text string) []string, tests map[string]string) {
	t.Helper()
	for text, want := range tests {
		for _, text := range []string{text, strings.ReplaceAll(text, "\n", "\r\n")} {
			if got := strings.Join(show(Parse(name, []byte(text)), text), "|"); got != want {
				t.Errorf("%q\n got %q\nwant %q", text, got, want)
			}
		}
	}
}

func showHeadings(d *Doc, _ string) (shown []string) {
	for _, h := range d.Headings {
		shown = append(shown, fmt.Sprintf("%d %s %d-%d", h.Level, h.Title, h.Line, h.EndLine))
	}
	return shown
}

func showText(d *Doc, _ string) (shown []string) {
	for _, b := range d.Blocks {
		shown = append(shown, fmt.Sprintf("%d:%s", b.Line, b.Text))
	}
	return shown
}

func showLinks(d *Doc, text string) (shown []string) {
	for _, l := range d.Links {
		s := fmt.Sprintf("%d:%s", l.Line, l.Target)
		if written := text[l.Start:l.End]; written != l.Target {
			s += "=" + written
		}
		shown = append(shown, s)
	}
	return shown
}

func TestHeadings(t *testing.T) {
	check(t, "a.md", showHeadings, map[string]string{
		"# A\n## B\ntext\n### C\n## D\n# E":      "1 A 1-5|2 B 2-4|3 C 4-4|2 D 5-5|1 E 6-6",
		"---\n# a comment\na: 1\n---\n# A\n\n":   "1 A 5-6",
		"## Learn C#\n## Closed ##\n#\n":         "2 Learn C# 1-1|2 Closed 2-2|1  3-3",
		"Two\nlines\n===\ntext\n":                "1 Two lines 1-4",
		"[a]: b\n===\n":                          "",
		"   ```\n# x\n```\n":                     "",
		"````\n```\n# x\n````\n":                 "",
		"```\n~~~\n# x\n```\n":                   "",
		"```\n# x\n":                             "",
		"- item\n\n  ```\n  # x\n  ```\n":        "",
		"<!--\n# x\n-->\n":                       "",
		"- ## In an outline\n> # Quoted":         "2 In an outline 1-1|1 Quoted 2-2",
		`# Multi\-AZ *set*up<a name="x"></a>`:    "1 Multi-AZ setup 1-1",
		"# [Tool](a.md) [![badge](b.svg)](c.md)": "1 Tool 1-1",
		"---\nA rule opens this.\n\n# A\n\n---":  "1 A 4-6",
		"---\n\n# A\n\n---":                      "1 A 3-5",
	})
}

func TestSectionBytes(t *testing.T) {
	text := "---\na: 1\n---\nOne\n===\nfirst\n> ## Two\nsecond\n# Three"
	var got []string
	for _, h := range Parse("a.md", []byte(text)).Headings {
		got = append(got, text[h.Start:h.BodyStart], text[h.BodyStart:h.End])
	}
	want := []string{"One\n===\n", "first\n> ## Two\nsecond\n", "> ## Two\n", "second\n", "# Three", ""}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTitle(t *testing.T) {
	check(t, "a.md", func(d *Doc, _ string) []string { return []string{d.Title, fmt.Sprint(d.TitleLine)} }, map[string]string{
		"---\ntitle: Front\n---\n# Heading":          "Front|0",
		"+++\ntitle = 'Front'\n+++\n# Heading":       "Front|0",
		"title:: Page\n\n# Heading":                  "Page|0",
		"---\ntitle:\n---\n## Two\n#\n# One":         "One|6",
		"---\ntitle: Plan: phase two\n---\n# Phases": "Phases|4",
		"## Two": "|0",
	})
}

func TestTags(t *testing.T) {
	check(t, "a.md", func(d *Doc, _ string) []string { return d.Tags }, map[string]string{
		"#1920s, #thé and #home/garden.":                           "1920s|thé|home/garden",
		"#123 #1-2 `#fff` page#top \\#no &#35;no # no ##no":        "",
		"https://example.com/#top [a](#b) [[#c]] (#12) [d #e](f)":  "",
		"```\n#fff\n```\n\n    #fff\n\n<!-- #no -->":               "",
		"<b style='color: #fff'>a</b> <code>b #fff</code>":         "",
		"<pre>\n#include\n</pre>\n<style>\n#id {}\n</style>":       "",
		"# Title #one\n- #two\n> **#three** _#four_\n|#five|":      "one|two|three|four|five",
		"今天，#读书 #हिन्दी #🌱 #0🌲":                                    "读书|हिन्दी|🌱|0🌲",
		"---\ntags: [Work]\n---\n#work #WORK #play":                "Work|play",
		"- a\n  #+BEGIN_QUERY\n  (and #no)\n  #+END_QUERY\n  #yes": "yes",
		"#a.b.":                  "a",
		dendron + "#a.b. #.c":    "a.b",
		"#caf\u00e9 #cafe\u0301": "caf\u00e9",
		"tags:: [[two words]], b\n\n- #[[three more words]]": "two words|b|three more words",
		"#" + strings.Repeat("a", 500):                       "",
	})
}

func TestALogseqPageIsKnownByItsTitle(t *testing.T) {
	aliases := func(d *Doc, _ string) []string { return d.Aliases }
	check(t, "a.md", aliases, map[string]string{"title:: T\nalias:: [[A]], B": "A|B|T", "---\ntitle: T\n---": ""})
	check(t, "pages/a.md", aliases, map[string]string{"---\ntitle: T\n---": "T", "# T": ""})
}

func TestCleanTag(t *testing.T) {
	for given, want := range map[string]string{
		" #home/garden ": "home/garden", "2031": "2031", "v1.2": "v1.2", "thé": "thé", strings.Repeat("字", 100): strings.Repeat("字", 100),
		"": "", "#": "", "a b": "", "a,b": "", "a]": "", "/a": "", "a/": "", "a//b": "", "a\nb: c": "", strings.Repeat("a", 101): "",
	} {
		if got, err := CleanTag(given); got != want || (err != nil) != (want == "") {
			t.Errorf("CleanTag(%q) = %q, %v; want %q", given, got, err, want)
		}
	}
}

func TestLinks(t *testing.T) {
	check(t, "a.md", showLinks, map[string]string{
		"[[Pantry]] ![[ Pantry ]]\n| [[pantry#Shelf\\|food]] | [[a\\|b]] |": "1:Pantry|1:Pantry|2:pantry|2:a",
		"[x](../My%20Pantry.md#top) [x](<a b.md> 'title') [x](10%.md)":      "1:../My Pantry.md=../My%20Pantry.md|1:a b.md|1:10%.md",
		`[x](a\_b&#38;c.md?raw) ![x](map.png) [![x](a.png)](b.md)`:          `1:a_b&c.md=a\_b&#38;c.md|1:map.png|1:a.png|1:b.md`,
		"[x][Ref] and\n[ref] [none]\n\n[REF]: a.md\n[unused]:\n  b.md":      "1:a.md|2:a.md|6:b.md",
		"> [x](\n> a.md)":                          "2:a.md",
		"[^1]\n\n[^1]: word":                       "",
		"`[[a]]` \\[[a]]\n\n    [[a]]\n```\n[[a]]": "",
		"<!-- [[a]] --> <code>[[a]]</code>":        "",
		"[x](https://example.com/a.md) [x](//host/a.md) [x](mailto:a@b) [x](#top) [[#top]] [[]]": "",
		"[[1]](a.md)": "1:a.md",
		"<div>\n<img src=\"a b.png\"> <a href='b.md'>[[c]]</a>": "2:a b.png|2:b.md|2:c",

		"---\nup: \"[[Pantry]]\"\nalso: [[Shed]] # [[not]]\nlist:\n- '[[It''s]]'\n- \"[x](a.md)\"\ngrid: [[1, 2]]\n---": "2:Pantry|3:Shed|5:It's=It''s|6:a.md",
		"+++\nup = '[[Pantry]]'\n[[table]]\n+++":    "2:Pantry",
		"---\ntitle: a: b\nup: \"[[Pantry]]\"\n---": "3:Pantry",

		dendron + "[[shown|a.b#c]] [[a.b]]":                                    "6:a.b|6:a.b",
		"[[shown|dendron://vault/a.b]] ![[dendron://v/c#d,1]]":                 "1:a.b|1:c",
		"type:: [[Book]]\n- {{embed [[a]]}} [x]([[b c]]) [x](((1f2e))) #[[d]]": "1:Book|2:a|2:b c|2:d",
	})
}

func TestALongDefinitionIsNotRepeatedWithoutEnd(t *testing.T) {
	text := strings.Repeat("[a] ", 5000) + "[b]\n\n[a]: " + strings.Repeat("a", 20000) + "\n[b]: b.md"
	if links := Parse("a.md", []byte(text)).Links; len(links) > 20 || links[len(links)-1].Target != "b.md" {
		t.Errorf("%d links, the last to %.20q", len(links), links[len(links)-1].Target)
	}
}

func TestReadersText(t *testing.T) {
	check(t, "a.md", showText, map[string]string{
		`Multi\-AZ &amp; **bold** _it_ ~~old~~ ==new== snake_case_name 2 * 3 a==b`:   "1:Multi-AZ & bold it old new snake_case_name 2 * 3 a==b",
		"[text](a.md \"title\") ![alt](b.png) [[a|shown]] [[b]] <https://c.d> `*e*`": "1:text alt shown b https://c.d *e*",
		"> one [two](\n> a.md\n> ) three\\\n> four&#10;five":                         "1:one two\n\n three\nfour five",
		"a<br>b <b>c</b>d <!-- e\nf --> g":                                           "1:a b cd \n g",
		"- a\n\n  ```go\n  *b*\n\n  c\n  ```\n\n[d]: e":                              "1:a|4:*b*\n\nc",
		"import a from 'b'": "1:import a from 'b'",
	})
}

func TestMDX(t *testing.T) {
	const text = "import A from './a.astro'\n\n<A b={{c: 1 > 0}}>\n    See [d](d.mdx) {/* not this */}\n    ```sh\n\n# e\n    ```\n\n    more\n</A>\n## F\n"
	check(t, "a.MDX", showText, map[string]string{text: "3:\nSee d |6:\n# e|10:more\n|12:F"})
	check(t, "a.mdx", showLinks, map[string]string{text: "4:d.mdx"})
}

func TestAComponentsCaptionIsText(t *testing.T) {
	check(t, "a.mdx", showText, map[string]string{
		`<Card title="Tips" icon="star">a</Card>`: "1:Tips a",
		"a<Tab label='b\nc'/>d":                   "1:a b c \nd",
		`<abbr title="no">a</abbr>`:               "1:a",
		`<Card title="a" !`:                       `1:<Card title="a" !`,
		`## A <Badge label="new"/>`:               "1:A ",
	})
	check(t, "a.md", showText, map[string]string{`a <Card title="no">b`: "1:a b"})
}

func TestMDXBlocksOpenAtAnyDepth(t *testing.T) {
	check(t, "a.mdx", showHeadings, map[string]string{"<A>\n    1.  ```sh\n        # no\n        ```\n    ## B\n    2. c\n</A>": "2 B 5-7"})
}

func TestPlain(t *testing.T) {
	for lines, want := range map[string]string{
		"## Learn C# ##\r\n\r\n> 1. **a\r\n> b** [c][d] e[1][2]\r\n": "Learn C#\n\na\nb c e[1][2]\n",
		"      - `a\n      - b` #tag -1 3.5":                         "`a\nb` #tag -1 3.5",
		"[[a|b]] [[c|d.e]] <F g={1}>h":                               "b c h",
		"| a | b |\n|---|:-:|\n":                                     "| a | b |\n\n",
	} {
		if got := Plain([]byte(lines)); string(got) != want {
			t.Errorf("Plain(%q) = %q, want %q", lines, got, want)
		}
	}
}

func TestDecode(t *testing.T) {
	for _, test := range []struct {
		raw, text string
		enc       Encoding
	}{
		{"é\r\n", "é\r\n", UTF8},
		{"\xEF\xBB\xBF---", "---", UTF8BOM},
		{"\xEF\xBB\xBF", "", UTF8BOM},
		{"\xFF\xFE\xE9\x00\x3C\xD8\x31\xDF", "é🌱", UTF16LE},
		{"\xFE\xFF\x00\xE9", "é", UTF16BE},
		{"\xFF\xFE", "", UTF16LE},
		{"a\rb\r", "a\nb\n", UTF8 | bareCR},
		{"caf\xE9", "caf\uFFFD", Invalid},
		{"\xEF\xBB\xBFcaf\xE9", "caf\uFFFD", Invalid},
		{"\xFF\xFEa\x00b", "a\uFFFD", Invalid},
	} {
		text, enc := Decode([]byte(test.raw))
		if string(text) != test.text || enc != test.enc {
			t.Errorf("Decode(%q) = %q, %d; want %q, %d", test.raw, text, enc, test.text, test.enc)
		}
		if raw, err := enc.Encode(text); (err != nil) != (enc == Invalid) || err == nil && string(raw) != test.raw {
			t.Errorf("%q came back as %q, %v", test.raw, raw, err)
		}
	}
}

// A long note's tree is pruned while it is parsed, at points that fall all over the piece.
func TestALongNoteReadsLikeItsPieces(t *testing.T) {
	const times = 9000
	for _, piece := range []string{
		"A\n===\nb\n- c\n  > D\n  > -\n  > e\n  - f\n\n        g\n-\n- [h]\n\n[h]: i\n***\n<p>j\n\n```\nk\n```\n#\n\n",
		"- a\n  - B\n    =\n  - c\n",
	} {
		one, all := Parse("a.md", []byte(piece)), Parse("a.md", []byte(strings.Repeat(piece, times)))
		if len(all.Blocks) != times*len(one.Blocks) || len(all.Headings) != times*len(one.Headings) {
			t.Fatalf("%d blocks and %d headings, from %d and %d", len(all.Blocks), len(all.Headings), len(one.Blocks), len(one.Headings))
		}
		for i, got := range all.Blocks {
			want := one.Blocks[i%len(one.Blocks)]
			if got.Kind != want.Kind || got.Start != want.Start+i/len(one.Blocks)*len(piece) || !bytes.Equal(got.Text, want.Text) {
				t.Fatalf("block %d is %+v, want one like %+v", i, got, want)
			}
		}
	}
}

func TestWhatFollowsHostileTextIsStillRead(t *testing.T) {
	for _, unit := range hostile {
		if unit == "`" {
			continue // that is a fence, and all that follows is code
		}
		text := strings.Repeat(unit, 2000) + "\n\n-->\n\n# End\n"
		if d := Parse("a.md", []byte(text)); len(d.Headings) == 0 || d.Headings[len(d.Headings)-1].Title != "End" {
			t.Errorf("the heading after many %q is lost", unit)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, unit := range hostile {
		f.Add([]byte(unit+unit+"]] x"), false)
	}
	f.Add([]byte("---\nup: '[[a]]'\n---\n> - # T *a*\n>\t[b]( <c> 'd\n> e')\n\nF\n==\n[g]: h\n\n\t~~~\n<a href='i'>&amp; #j [g]"), true)
	var reused Parser
	f.Fuzz(func(t *testing.T, text []byte, mdx bool) {
		name := map[bool]string{false: "a.md", true: "a.mdx"}[mdx]
		d := Parse(name, text)
		lineOf := func(offset int) int { return 1 + bytes.Count(text[:offset], newline) }
		end := d.BodyStart
		for _, b := range d.Blocks {
			if b.Start < end || b.Line != lineOf(b.Start) || b.Line+bytes.Count(b.Text, newline) > lineOf(b.End-1) {
				t.Errorf("block %+v is not where it says", b)
			}
			if end = b.End; utf8.Valid(text) && !utf8.Valid(b.Text) {
				t.Errorf("block text %q is not UTF-8", b.Text)
			}
		}
		for _, h := range d.Headings {
			if h.Start >= h.BodyStart || h.BodyStart > h.End || h.Line != lineOf(h.Start) || h.EndLine != lineOf(h.End-1) {
				t.Errorf("heading %+v is not where it says", h)
			}
		}
		for _, l := range d.Links {
			if l.Start >= l.End || l.End > len(text) || l.Kind == Wiki && l.Line != lineOf(l.Start) {
				t.Errorf("link %+v is not where it says", l)
			}
		}
		show := func(d *Doc) string { return fmt.Sprint(d.Blocks, d.Headings, d.Links, d.Tags) }
		if again := reused.Parse(name, text); show(again) != show(d) {
			t.Errorf("a Parser that is reused gives %s, want %s", show(again), show(d))
		}
		if got, want := bytes.Count(Plain(text), newline), bytes.Count(text, newline); got != want {
			t.Errorf("Plain gives %d line breaks for %d", got, want)
		}
	})
}

func TestTheTreeOfALongListIsLetGo(t *testing.T) {
	var p Parser
	p.Parse("a.md", nil)
	root := p.blocks.parsers[false].Parse([]byte("# A\n" + strings.Repeat("- a\n", 20_000)))
	if items := root.LastChild().ChildCount(); items > 5000 {
		t.Errorf("%d items are still in the tree", items)
	}
}
