// Package fold compares names as people do: file names, headings and tags are
// the same whatever their letter case and Unicode form.
package fold

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// String returns the form that s shares with its other spellings.
func String(s string) string {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			// Going through upper case joins letters with two small forms: σ and ς.
			return strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, norm.NFC.String(s))
		}
	}
	return strings.ToLower(s)
}

// Unique drops, in place, each name that is another spelling of an earlier one.
func Unique(names []string) []string {
	seen := map[string]bool{}
	kept := names[:0]
	for _, name := range names {
		if key := String(name); !seen[key] {
			seen[key] = true
			kept = append(kept, name)
		}
	}
	return kept
}
