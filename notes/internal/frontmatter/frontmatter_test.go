package frontmatter

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestParse(t *testing.T) {
	for _, test := range []struct{ text, properties, body, problem string }{
		{text: "---\na: 1\n---\nBody", properties: `{"a":1}`, body: "Body"},
		{text: "--- \r\na: 1\r\n---  \r\nBody", properties: `{"a":1}`, body: "Body"},
		{text: "---\na: 1\n---", properties: `{"a":1}`},
		{text: "---\na: 1\n...\nBody", properties: `{"a":1}`, body: "Body"},
		{text: "---\n# only this\n---\nBody", properties: `null`, body: "Body"},
		{text: "Body\n---\na: 1\n---\n", properties: `null`, body: "Body\n---\na: 1\n---\n"},
		{
			text:       "---\nzip: 01234\ndue: 2031-02-03\nv: 1.10\nn: .nan\nok: true\nno: no\nnone:\nt: {{date}}\nm: &m {k: [1, b]}\nsame: *m\n---\n",
			properties: `{"due":"2031-02-03","m":{"k":[1,"b"]},"n":".nan","no":"no","none":null,"ok":true,"same":{"k":[1,"b"]},"t":"{{date}}","v":1.10,"zip":"01234"}`,
		},
		{
			text:       "+++\nday = 2031-02-03\nat = 2031-02-03T04:05:06Z\nn = nan\n[t]\nk = [1, 2.5]\n+++\n",
			properties: `{"at":"2031-02-03T04:05:06Z","day":"2031-02-03","n":"nan","t":{"k":[1,2.5]}}`,
		},
		{
			text:       "type:: [[Book]], [[May 1st, 2031]]\nnote:: a, b\ntags:: one two, #three\n- Body",
			properties: `{"note":"a, b","tags":["one two","#three"],"type":["[[Book]]","[[May 1st, 2031]]"]}`,
			body:       "type:: [[Book]], [[May 1st, 2031]]\nnote:: a, b\ntags:: one two, #three\n- Body",
		},
		{text: "std::vector is fast", properties: `null`, body: "std::vector is fast"},

		{text: "---\na: 1\ntitle: Plan: phase two\n---\nBody", body: "Body", problem: "not valid YAML: line 3"},
		{text: "---\na: 1\na: 2\n---\nBody", body: "Body", problem: `line 3: the key "a" appears twice`},
		{text: "---\na: 1\ntitle:\u00A0Plan: two\n---\nBody", body: "Body", problem: "line 3: a no-break space"},
		{text: "---\ntitle:Plan\n---\nBody", body: "Body", problem: "a space after each colon"},
		{text: "+++\na = 1\nb = \n+++\nBody", body: "Body", problem: "not valid TOML: line 3"},
		{text: "---\nText\n---\nMore", body: "---\nText\n---\nMore", problem: "it is a rule"},
		{text: "---\na: 1\n", body: "---\na: 1\n", problem: "never closed"},
		{text: "---\na: &a [*a]\n---\n", problem: "deep"},
		{text: "---\na: " + strings.Repeat("[", 20000) + "\n---\n", problem: "depth"},
		{text: "+++\na = " + strings.Repeat("[", 40) + strings.Repeat("]", 40) + "\n+++\n", problem: "deep"},
		{text: "---\na: " + strings.Repeat("x", maxSize) + "\n---\n", problem: "256 KiB"},
		{text: "---\n" + aliasBomb() + "---\n", problem: "aliases expand"},
	} {
		b := Parse([]byte(test.text))
		properties, err := json.Marshal(b.Properties)
		if test.problem != "" {
			test.properties = "null"
		}
		if err != nil || string(properties) != test.properties || test.text[b.BodyStart:] != test.body {
			t.Errorf("%.80q: properties %s (%v) and body %.80q", test.text, properties, err, test.text[b.BodyStart:])
		}
		if (b.Err != nil) != (test.problem != "") || !strings.Contains(fmt.Sprint(b.Err), test.problem) {
			t.Errorf("%.80q: error %v, want %q", test.text, b.Err, test.problem)
		}
	}
}

func aliasBomb() string {
	lines := "k0: &k0 [x]\n"
	for i := 1; i < 12; i++ {
		lines += fmt.Sprintf("k%d: &k%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*k%d,", i-1), 10))
	}
	return lines
}

func properties(lines string) Properties { return Parse([]byte(inYAML(lines))).Properties }

func TestEveryWayToWriteTags(t *testing.T) {
	for _, lines := range []string{
		"tags: a, b", "tags: a,b,", "tags: a b", "tags: [a, b]", "tags:\n- a\n- b\n-", "Tags: [a, b, A]",
		`tags: ["#a", '#b']`, `tags: "#a #b"`, `tags: "#a, #b"`, "tags: a\ntag: b", `tags: ["[[a]]", b]`,
	} {
		if got := properties(lines).Tags(); !slices.Equal(got, []string{"a", "b"}) {
			t.Errorf("%q gives %q", lines, got)
		}
	}
}

func TestAliasesAndTitle(t *testing.T) {
	p := properties("Title: |\n  Two\n  lines\naliases: ['One, whole']\nalias: b, c d")
	if got, want := append(p.Aliases(), p.Title()), []string{"One, whole", "b", "c d", "Two lines"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAllFlattens(t *testing.T) {
	var got []string
	for key, value := range properties("b: {c: [1, {d: true}]}\na:\n" + strings.Repeat("k", maxFlatKey+1) + ": 1").All() {
		got = append(got, key+"="+value)
	}
	if want := []string{"a=", "b.c=1", "b.c.d=true"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDate(t *testing.T) {
	if got, err := properties("date: {{date}}").Date(); !got.IsZero() || err != nil {
		t.Errorf("a template's date is %v, %v", got, err)
	}
	day := time.Date(2031, 2, 3, 0, 0, 0, 0, time.Local)
	for text, want := range map[string]time.Time{
		"2031-02-03": day, "2031/2/3": day, "February 3, 2031": day, "3 Feb 2031": day, `"[[2031-02-03]]"`: day,
		"2031-02-03 00:00":            day,
		"2031-02-03T01:00:00.0+01:00": time.Date(2031, 2, 3, 0, 0, 0, 0, time.UTC),
		"2031-02-03 01:00:00 +0100":   time.Date(2031, 2, 3, 0, 0, 0, 0, time.UTC),
		"03/02/2031":                  {}, "soon": {},
	} {
		if got, err := properties("date: " + text).Date(); !got.Equal(want) || (err != nil) != want.IsZero() {
			t.Errorf("%s gives %v, %v; want %v", text, got, err, want)
		}
	}
}
