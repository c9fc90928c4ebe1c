package frontmatter

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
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
	out, err := yaml.Marshal(s)
	return err == nil && string(out) == s+"\n" && s != "<<" && s != "=" && (!inBrackets || !strings.ContainsAny(s, ",[]{}?:"))
}
