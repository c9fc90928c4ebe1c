package testscripts

import (
	"fmt"
	"strings"
	"testing"
)

var matchTests = []struct{ shape, message, complaint string }{
	{`{"a":1}`, `{"b":2,"a":1.0}`, ""},
	{`{"a":{"b":[1,2]}}`, `{"a":{"b":[1,3]}}`, "a.b[1]: got 3, want 2"},
	{`{"a":null}`, `{}`, "a: got nothing, want null"},
	{`{"a":[]}`, `{"a":null}`, "a: got null, want []"},
	{`9007199254740993`, `9007199254740992`, "got 9007199254740992"},
	{`1`, `"1"`, `got "1"`},
	{`true`, `false`, "got false"},

	{`{"a":"..."}`, `{"a":null}`, ""},
	{`{"a":"..."}`, `{}`, "got nothing"},
	{`"a...c...c"`, `"a\nbcc"`, ""},
	{`"a...c...c"`, `"abc"`, "want"},
	{`"ab...bc"`, `"abc"`, "want"},
	{`"a"`, `"ab"`, "want"},
	{`"</^v\\d$/>"`, `"v1"`, ""},
	{`"</^\\d+$/>"`, `-1`, "want"},
	{`["<not>","</(/>"]`, `"x"`, "missing closing )"},

	{`["<string>","<number>","<integer>","<boolean>","<object>","<array>","<null>"]`, `["",0.5,1e2,false,{},[],null]`, ""},
	{`"<integer>"`, `0.5`, "want"},
	{`{"a":"<string|absent>"}`, `{}`, ""},
	{`{"a":"<string|absent>"}`, `{"a":null}`, "got null"},
	{`{"a":"<=x>"}`, `{}`, "got nothing"},
	{`"<b>"`, `"<b>"`, ""},
	{`"<>"`, `"x"`, "want"},

	{`[1]`, `[1,2]`, "got 2 elements, want 1"},
	{`["..."]`, `[]`, ""},
	{`["...",1,2,"..."]`, `[1,1,2,3]`, ""},
	{`["...",2,"...",1]`, `[1,2]`, "want"},
	{`[1,"..."]`, `[2,1]`, "want"},
	{`["<each>",{"a":1}]`, `[{"a":1},{"a":2}]`, "[1].a: got 2"},
	{`["<each>",1]`, `null`, "want an array"},
	{`["<or>",1,2]`, `2`, ""},
	{`["<or>",{"a":1},{"b":1}]`, `{"a":2}`, "a: got 2, want 1\nor b: got nothing, want 1"},
	{`["<and>","a...","...z"]`, `"ab"`, `want "...z"`},
	{`["<not>",1,2]`, `2`, "want"},

	{`{a:1}`, `{}`, "the shape is not JSON"},
	{`{}`, `{} {}`, "the message is not JSON"},
}

func TestMatch(t *testing.T) {
	for _, tt := range matchTests {
		err := Match(tt.shape, tt.message)
		if (err == nil) != (tt.complaint == "") || !strings.Contains(fmt.Sprint(err), tt.complaint) {
			t.Errorf("Match(%s, %s) = %v, want %q", tt.shape, tt.message, err, tt.complaint)
		}
	}
}

// Whatever the shape and the message, an update makes the one fit the other.
func FuzzRefit(f *testing.F) {
	for _, tt := range matchTests {
		f.Add(tt.shape, tt.message)
	}
	f.Fuzz(func(t *testing.T, shape, message string) {
		want, err := parseShape(shape)
		got, _ := parseValue(message)
		// A message that itself holds wildcards has no shape that is only it.
		if err != nil || got == nil || strings.Contains(got.String(), `"<`) {
			return
		}
		if fitted := refit(want, got); !(captures{}).try(fitted, got) {
			t.Errorf("%s refitted to %s is %s, which does not fit", shape, message, fitted)
		}
	})
}
