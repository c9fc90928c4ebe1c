package frontmatter

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"pgregory.net/rapid"
)

func TestTOMLValues(t *testing.T) {
	for source, want := range map[string]string{
		"a = 0x1F":                                `{"a":31}`,
		"a = [+1_000, 1.50, -inf, true]":          `{"a":[1000,1.50,"-inf",true]}`,
		"a = 2031-02-03":                          `{"a":"2031-02-03"}`,
		"a = 2031-02-03 04:05:06.7z":              `{"a":"2031-02-03T04:05:06.7Z"}`,
		"a = {b.c = 04:05}":                       `{"a":{"b":{"c":"04:05"}}}`,
		"a = 2031-02-30":                          "line 2: 2031-02-30 is not a date or a time",
		"a = 99999999999999999999":                "line 2: 99999999999999999999 is too large a number",
		"a = 1\n\na = 2":                          `line 4: the key "a" appears twice`,
		"a = 1\nb = 01234":                        "line 3: integers cannot have leading zeroes",
		"a = ":                                    "line 2: expected value, not end of input",
		strings.Repeat("a.", 40) + "a = 1":        "line 2: values are nested more than 32 deep",
		"[" + strings.Repeat("a.", 40) + "a]\n\n": "line 2: values are nested more than 32 deep",
	} {
		properties, err := parseTOML([]byte(source), 2)
		got, _ := json.Marshal(properties)
		if err != nil {
			got = []byte(err.Error())
		}
		if string(got) != want {
			t.Errorf("%s\n got %s\nwant %s", source, got, want)
		}
	}
}

// Which tables may be added to, and how, is the part of TOML that is read here.
func TestTOMLTablesAgreeWithTheDecoder(t *testing.T) {
	const key = `[ab](\.[ab]){0,2}`
	line := rapid.StringMatching(fmt.Sprintf(`\[%[1]s\]|\[\[%[1]s\]\]|%[1]s = ("x"|\[\]|\[\{\}\]|\{%[1]s = "x"(, %[1]s = \{\})?\})`, key))
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(line, 1, 6).Draw(t, "lines")
		for n := range lines {
			source := []byte(strings.Join(lines[:n+1], "\n"))
			var want map[string]any
			wantErr := toml.Unmarshal(source, &want)
			got, err := parseTOML(source, 1)
			if (err == nil) != (wantErr == nil) || err == nil && !reflect.DeepEqual(map[string]any(got), want) {
				t.Fatalf("%s\n got %v, %v\nwant %v, %v", source, got, err, want, wantErr)
			}
		}
	})
}
