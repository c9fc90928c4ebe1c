package frontmatter

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

var bareKey = regexp.MustCompile(`\A[A-Za-z0-9_-]+\z`)

// key writes what stands before a value.
func (f Format) key(path ...string) string {
	parts := make([]string, len(path))
	for i, part := range path {
		if parts[i] = part; !bareKey.MatchString(part) {
			parts[i] = f.quote(part, "", false)
		}
	}
	return strings.Join(parts, ".") + map[Format]string{YAML: ":", TOML: " =", Logseq: "::"}[f]
}

// quote writes s as a string, with the quotes of the value like where they will do.
func (f Format) quote(s, like string, inBrackets bool) string {
	printable := !strings.ContainsFunc(s, needsEscape)
	switch {
	case f == Logseq:
		return s
	case printable && strings.HasPrefix(like, "'") && (f == YAML || !strings.Contains(s, "'")):
		return "'" + strings.ReplaceAll(s, "'", "''") + "'"
	case printable && f == YAML && !strings.HasPrefix(like, `"`) && isPlain(s, inBrackets):
		return s
	}
	var b strings.Builder // YAML and TOML share these escapes
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			b.WriteString(`\` + string(r))
		case needsEscape(r):
			fmt.Fprintf(&b, `\u%04X`, r)
		default:
			b.WriteRune(r)
		}
	}
	return `"` + b.String() + `"`
}

func needsEscape(r rune) bool {
	return unicode.IsControl(r) || r == '\u2028' || r == '\u2029' || r == '\uFEFF' || r == '\uFFFE' || r == '\uFFFF'
}

// isPlain reports whether s is a string to every YAML reader without quotes,
// unlike "no", "1.10" or "a: b".
func isPlain(s string, inBrackets bool) bool {
	if otherInYAML11.MatchString(s) || inBrackets && strings.ContainsAny(s, ",[]{}?:") {
		return false
	}
	mapping, _ := yamlMapping([]byte("key: "+s), 1)
	if mapping == nil {
		return false
	}
	value := mapping.Content[1]
	return value.Tag == "!!str" && value.Style == 0 && value.Value == s
}

// otherInYAML11 matches what is a string in YAML 1.2, but not to older readers:
// their booleans, two special keys, times and numbers in base 60.
var otherInYAML11 = regexp.MustCompile(`\A(?i:[yn]|yes|no|on|off|<<|=|[-+]?\d[\d_]*(:[0-5]?\d)+(\.[\d_]*)?|\d{4}-\d\d?-\d\d?[t ]+\d\d?:.*)\z`)
