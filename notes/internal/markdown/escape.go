package markdown

import (
	"bytes"
	"strconv"

	"github.com/yuin/goldmark/v2/util"
)

// entity decodes the character reference at i. If there is none, end is i.
func entity(src []byte, i int) (text string, end int) {
	const longest = len("&CounterClockwiseContourIntegral;")
	end = i + 1
	for end < min(len(src), i+longest) && (util.IsAlphaNumeric(src[end]) || end == i+1 && src[end] == '#') {
		end++
	}
	if end == len(src) || src[end] != ';' {
		return "", i
	}
	name := src[i+1 : end]
	if !bytes.HasPrefix(name, []byte("#")) {
		e, ok := util.LookUpHTML5EntityByName(string(name))
		if !ok {
			return "", i
		}
		text = string(e.Characters)
	} else if r, ok := codePoint(name[1:]); ok {
		text = string(r)
	} else {
		return "", i
	}
	if text == "\n" || text == "\r" {
		text = " " // the reader's text keeps the source's lines
	}
	return text, end + 1
}

// codePoint reads the number in &#233; or &#xE9;.
func codePoint(digits []byte) (rune, bool) {
	base, most := 10, 7
	if len(digits) > 0 && digits[0]|0x20 == 'x' {
		base, most, digits = 16, 6, digits[1:]
	}
	n, err := strconv.ParseInt(string(digits), base, 32)
	return util.ToValidRune(rune(n)), err == nil && len(digits) <= most
}

// unescape decodes the backslash escapes and character references in src.
func unescape(src []byte) string {
	if !bytes.ContainsAny(src, `\&`) {
		return string(src)
	}
	var out []byte
	for i := 0; i < len(src); i++ {
		if escapes(src, i) {
			i++
		} else if src[i] == '&' {
			if text, end := entity(src, i); end > i {
				out, i = append(out, text...), end-1
				continue
			}
		}
		out = append(out, src[i])
	}
	return string(out)
}

// escapes reports whether src[i] is a backslash that escapes the next byte.
func escapes(src []byte, i int) bool {
	return src[i] == '\\' && i+1 < len(src) && util.IsPunct(src[i+1])
}
