package links

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"notesmcp/notes/internal/folder"
	"notesmcp/notes/internal/markdown"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may say otherwise
	os.Exit(m.Run())
}

// files is a notebook: texts by path, with attachments among them.
type files map[string]string

func (f files) note(path string) Note {
	return Note{path, markdown.Parse(path, []byte(f[path])).Aliases}
}

func (f files) index() func(key string) []Note {
	named := map[string][]Note{}
	for _, path := range slices.Sorted(maps.Keys(f)) {
		if n := f.note(path); folder.IsNote(path) {
			for _, key := range Keys(path, n.Aliases...) {
				named[key] = append(named[key], n)
			}
		}
	}
	return func(key string) []Note { return named[key] }
}

// follow returns where each link of a note leads.
func (f files) follow(source string) (paths []string) {
	r := NewResolver(f.index())
	for _, link := range markdown.Parse(source, []byte(f[source])).Links {
		paths = append(paths, r.Resolve(source, link))
	}
	return paths
}

func (f files) move(from, to string) (files, error) {
	m := NewMove(f.note(from), to, f.index(), func(path string) bool { _, ok := f[path]; return ok })
	moved := files{}
	for path, text := range f {
		rewritten, err := m.Rewrite(path, []byte(text))
		if err != nil {
			return nil, err
		}
		moved[m.place(path)] = string(rewritten)
	}
	return moved, nil
}

func TestResolve(t *testing.T) {
	f := files{"home/Pantry.md": "---\naliases: [Larder]\n---\n"}
	for _, path := range []string{
		"Index.md", "a/Index.md", "a/b/c/d/Index.md", "z/Index.md", "home/My Pantry.md", "Todo.md", "todo.md", "page.md", "page.mdx",
		"cafe\u0301.md", "guide/README.md", "pages/food___fruit.md", "pages/Why%3F.md", "journals/2031_05_22.md", "x.y.z.md", "map.png.md", "Node.js.md", "p/same.md", "q/same.md",
	} {
		f[path] = ""
	}
	for _, test := range [][3]string{
		{"a/n.md", "[[pantry]]", "home/Pantry.md"},
		{"a/n.md", "[[home/Pantry.md]]", "home/Pantry.md"},
		{"a/n.md", "[[ome/Pantry]]", ""},
		{"a/n.md", "[[Larder]]", "home/Pantry.md"},
		{"a/n.md", "[[caf\u00e9]]", "cafe\u0301.md"},
		{"n.md", "[[Index]]", "Index.md"},
		{"a/n.md", "[[Index]]", "a/Index.md"},
		{"a/b/n.md", "[[Index]]", "a/Index.md"},
		{"a/b/c/n.md", "[[Index]]", "a/b/c/d/Index.md"},
		{"a/n.md", "[[/Index]]", "Index.md"},
		{"a/n.md", "[[../z/Index]]", "z/Index.md"},
		{"n.md", "[[d/Index]]", "a/b/c/d/Index.md"},
		{"n.md", "[[todo]]", "todo.md"},
		{"n.md", "[[Todo]]", "Todo.md"},
		{"n.md", "[[page]]", "page.md"},
		{"n.md", "[[page.mdx]]", "page.mdx"},
		{"n.md", "[[Food/Fruit]]", "pages/food___fruit.md"},
		{"n.md", "[[Why?]]", "pages/Why%3F.md"},
		{"n.md", "[[May 22nd, 2031]]", "journals/2031_05_22.md"},
		{"a/n.md", "[x](@/home/Pantry.md)", "home/Pantry.md"},
		{"n.md", "[[x.y.z]]", "x.y.z.md"},
		{"n.md", "[[Node.js]]", "Node.js.md"},
		{"n.md", "![[map.png]]", ""},
		{"a/n.md", "[[guide]]", "guide/README.md"},
		{"a/n.md", "[x](../home/My%20Pantry.md)", "home/My Pantry.md"},
		{"a/n.md", `[x](..\home\Pantry.md)`, "home/Pantry.md"},
		{"a/n.md", "[x](../home/Pantry)", "home/Pantry.md"},
		{"a/n.md", "[x](/guide/)", "guide/README.md"},
		{"a/n.md", "[x](home/Pantry.md)", "home/Pantry.md"},
		{"a/n.md", "[x](Pantry.md)", "home/Pantry.md"},
		{"a/n.md", "[x](./Pantry.md)", ""},
		{"a/n.md", "[x](same.md)", ""},
		{"a/n.md", "[x](../../Index.md)", ""},
	} {
		source, text, want := test[0], test[1], test[2]
		link := markdown.Parse(source, []byte(text)).Links[0]
		if got := NewResolver(f.index()).Resolve(source, link); got != want {
			t.Errorf("%s in %s leads to %q, want %q", text, source, got, want)
		}
	}
}

func TestWantsNote(t *testing.T) {
	for text, want := range map[string]bool{
		"[[a]]": true, "[[a.b.c]]": true, "[x](a.md)": true,
		"![[map.PNG]]": false, "![[Books.base]]": false, "[[{{date}}]]": false, "![[a.*]]": false, "[x](a.png)": false, "[x](/site/page/)": false,
	} {
		if got := WantsNote(markdown.Parse("a.md", []byte(text)).Links[0]); got != want {
			t.Errorf("WantsNote(%s) = %v", text, got)
		}
	}
}

func TestMove(t *testing.T) {
	for _, test := range []struct {
		from, to      string
		others        []string
		source        string
		before, after string
	}{
		{
			"home/Pantry.md", "food/It's (big).md", nil, "a/n.md",
			"---\nup: \"[[Pantry]]\"\nalso: ['[[Pantry]]']\n---\n|[[pantry#Shelf\\|food]]| ![[Pantry]] [[home/Pantry.md]] `[[Pantry]]`\r\n" +
				"[x](../home/Pantry.md#top 'title') [x](<../home/Pantry>) [x](/home/Pantry.md) [x][r] [r]\n\n[r]: ../home/Pantry.md",
			"---\nup: \"[[It's (big)]]\"\nalso: ['[[It''s (big)]]']\n---\n|[[It's (big)#Shelf\\|food]]| ![[It's (big)]] [[food/It's (big).md]] `[[Pantry]]`\r\n" +
				"[x](../food/It%27s%20%28big%29.md#top 'title') [x](<../food/It%27s %28big%29>) [x](/food/It%27s%20%28big%29.md) [x][r] [r]\n\n[r]: ../food/It%27s%20%28big%29.md",
		},
		{"Pantry.md", "home/Pantry.md", nil, "n.md", "[[pantry]] [x](Pantry.md) [x](./Pantry.md)", "[[pantry]] [x](home/Pantry.md) [x](./home/Pantry.md)"},
		{"todo.md", "Todo.md", nil, "n.md", "[[todo]] [x](todo.md)", "[[Todo]] [x](Todo.md)"},
		{"a.md", "Soup #2 é 10%.md", nil, "n.md", "[x](a.md)", "[x](Soup%20%232%20é%2010%25.md)"},
		{"é.md", "ü/é.md", nil, "n.md", "[x](%c3%a9.md)", "[x](%C3%BC/%c3%a9.md)"},
		{"g/index.md", "h/index.md", nil, "n.md", "[x](g/) [x](/g) [[g]]", "[x](h/) [x](/h) [[h]]"},
		{"a___b.md", "a___c.md", nil, "n.md", "[[a/b]] [x]([[a/b]])", "[[a/c]] [x]([[a/c]])"},
		{"a.md", "d/b.md", nil, "n.md", "[[a]] [[a|c]]\n\n[a]: a.md 'A'\n[a|c]: a.md", "[[b]] [[b|c]]\n\n[b]: d/b.md 'A'\n[b|c]: d/b.md"},
		{"a.b.md", "a.c.md", nil, "n.md", "[[shown|dendron://v/a.b#top]]", "[[shown|dendron://v/a.c#top]]"},

		// The new name must neither capture links to another note, nor lose its own to one.
		{"x.md", "a/Index.md", []string{"Index.md"}, "a/n.md", "[[Index]] [[x]]", "[[/Index]] [[Index]]"},
		{"x.md", "z/Index.md", []string{"a/Index.md"}, "a/n.md", "[[Index]] [[x]]", "[[Index]] [[z/Index]]"},

		// The moved note's own links.
		{
			"a/n.md", "b/c/n.md", []string{"a/Index.md", "b/Index.md", "a/map.png", "files/top.png"}, "a/n.md",
			`[[Index]] [x](Index.md) [x](n.md#top) [x](gone.md) ![](map.png) <img src="./img/a%20b.png"> [x](../) ![[../p.pdf]]`,
			`[[a/Index]] [x](../../a/Index.md) [x](n.md#top) [x](../../a/gone.md) ![](../../a/map.png) <img src="../../a/img/a%20b.png"> [x](../../) ![[../../p.pdf]]`,
		},
		{
			"a/n.md", "b/n.md", []string{"files/top.png"}, "a/n.md",
			"![[map.png]] ![](top.png) ![](files/top.png) ![](/x.png) [x](https://a.b/c) [x]({{base}}/y) [[gone]]",
			"![[map.png]] ![](top.png) ![](files/top.png) ![](/x.png) [x](https://a.b/c) [x]({{base}}/y) [[gone]]",
		},
	} {
		f := files{test.from: ""}
		for _, path := range test.others {
			f[path] = ""
		}
		f[test.source] = test.before
		moved, err := f.move(test.from, test.to)
		if test.source == test.from {
			test.source = test.to
		}
		if got := moved[test.source]; err != nil || got != test.after {
			t.Errorf("%s to %s: %v\n got %q\nwant %q", test.from, test.to, err, got, test.after)
		}
	}
}

func TestMoveRefusesANameThatALinkCannotHold(t *testing.T) {
	for text, to := range map[string]string{
		"[[a]]": "C# notes.md", "![[a]]": "x|y.md", "[[a#b]]": "[x].md",
		"---\nup: see [[a]]\n---\n": "b: c.md", "+++\nup = '[[a]]'\n+++\n": "It's.md",
	} {
		if moved, err := (files{"a.md": "", "n.md": text}).move("a.md", to); err == nil || !strings.Contains(err.Error(), `"n.md"`) {
			t.Errorf("%q to %s gives %q, %v", text, to, moved["n.md"], err)
		}
	}
}

// checkMove fails unless every link leads to the same note after the move.
func checkMove(t interface{ Fatalf(string, ...any) }, f, moved files, from, to string) {
	place := (&Move{from: from, to: to}).place
	for source := range f {
		before, after := f.follow(source), moved.follow(place(source))
		for i, was := range before {
			if len(after) != len(before) || was != "" && after[i] != place(was) {
				t.Fatalf("%s: %q led to %q, and %q leads to %q", source, f[source], before, moved[place(source)], after)
			}
		}
	}
}

func TestEveryLinkSurvivesAMove(t *testing.T) {
	const place = `(a/|b/|A/){0,2}(a|b|index|Index|a___b)`
	paths := rapid.StringMatching(place + `\.(md|mdx)`)
	targets := rapid.StringMatching(`(/|\./|\.\./){0,1}` + place + `(\.md)?`)
	rapid.Check(t, func(t *rapid.T) {
		all := rapid.SliceOfNDistinct(paths, 3, 9, rapid.ID).Draw(t, "paths")
		f, from, to := files{}, all[1], all[0]
		for _, path := range all[1:] {
			for _, target := range rapid.SliceOfN(targets, 0, 8).Draw(t, path) {
				f[path] += fmt.Sprintf("[[%s]] [x](%[1]s)\n", target)
			}
			f[path] += "\n"
		}
		moved, err := f.move(from, to)
		if err != nil {
			t.Fatal(err)
		}
		checkMove(t, f, moved, from, to)
	})
}

func FuzzMove(f *testing.F) {
	f.Add("---\nup: ['[[a]]', \"[x](a.md)\"]\n---\n[[a#b|c]] [x](<a.md> 't') [r] <a href='a.md'> ![](./p.png)\n\n[r]: ../d/a.md", "e/It's (b)")
	f.Fuzz(func(t *testing.T, text, to string) {
		before := files{"d/a.md": text, "d/n.md": text}
		if to += ".md"; !fs.ValidPath(to) || to == "d/n.md" {
			return
		}
		if moved, err := before.move("d/a.md", to); err == nil {
			checkMove(t, before, moved, "d/a.md", to)
		}
	})
}
