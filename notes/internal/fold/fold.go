// Package fold compares names as people do: file names, headings and tags are
// the same whatever their letter case and Unicode form.
package fold

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// String maps to one string all the spellings that a person or some disk takes
// for one name: it drops case, Unicode form and invisible characters.
func String(name string) string {
	if IsASCII(name) {
		return strings.ToLower(name)
	}
	name = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r)) // σ and ς share a capital
	}, norm.NFD.String(name))
	return norm.NFC.String(strings.ReplaceAll(name, "ß", "ss"))
}

// IsASCII reports whether name has only one Unicode form, and no invisible characters.
func IsASCII(name string) bool {
	var bits byte
	for i := range len(name) {
		bits |= name[i]
	}
	return bits < utf8.RuneSelf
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

// A Set holds names, each in all its spellings.
type Set map[string]bool

// SetOf returns the set of names.
func SetOf(names []string) Set {
	set := make(Set, len(names))
	for _, name := range names {
		set[String(name)] = true
	}
	return set
}

// Has reports whether the set has name.
func (s Set) Has(name string) bool { return s[String(name)] }
