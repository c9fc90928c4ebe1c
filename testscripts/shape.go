package testscripts

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strings"
)

// ellipsis stands for any value, any run of elements or any run of characters.
const ellipsis = "..."

// captures holds the values that a shape's "<=name>" wildcards stood for.
type captures map[string]*value

// Match reports how the JSON text message differs from shape, or nil if it has
// that shape. The package comment lists the wildcards.
func Match(shape, message string) error {
	want, err := parseShape(shape)
	if err != nil {
		return err
	}
	got, err := parseValue(message)
	if err != nil {
		return fmt.Errorf("the message is not JSON: %w", err)
	}
	return captures{}.match("", want, got)
}

func parseShape(text string) (*value, error) {
	want, err := parseValue(text)
	if err != nil {
		return nil, fmt.Errorf("the shape is not JSON: %w", err)
	}
	return want, checkRegexps(want)
}

// checkRegexps keeps a mistyped expression from passing for one that does not match.
func checkRegexps(shape *value) (err error) {
	if m := regexpPattern.FindStringSubmatch(shape.text); m != nil {
		_, err = regexp.Compile(m[1])
	}
	for _, item := range shape.items {
		err = errors.Join(err, checkRegexps(item))
	}
	return err
}

// match compares got, which is nil for an absent field, with the shape want.
func (c captures) match(path string, want, got *value) error {
	switch {
	case want.is("string"):
		if !c.matchString(want.text, got) {
			return mismatch(path, want, got)
		}
	case operator(want) != "":
		return c.matchOperator(path, want, got)
	case !got.is(want.kind):
		return mismatch(path, want, got)
	case want.is("object"):
		for i, key := range want.keys {
			if err := c.match(path+"."+key, want.items[i], got.get(key)); err != nil {
				return err
			}
		}
	case want.is("array"):
		return c.matchArray(path, want, got)
	case want.text != got.text && !sameNumber(want.text, got.text):
		return mismatch(path, want, got)
	}
	return nil
}

// try is match for a shape that may fail harmlessly: then it captures nothing.
func (c captures) try(want, got *value) bool {
	found := captures{}
	if found.match("", want, got) != nil {
		return false
	}
	maps.Copy(c, found)
	return true
}

func mismatch(path string, want, got *value) error {
	return fault(path, "got %s, want %s", display(got.String()), display(want.String()))
}

func fault(path, format string, args ...any) error {
	text := fmt.Sprintf(format, args...)
	if path != "" {
		text = strings.TrimPrefix(path, ".") + ": " + text
	}
	return errors.New(text)
}

func sameNumber(a, b string) bool {
	x, _, errA := big.ParseFloat(a, 10, 256, big.ToNearestEven)
	y, _, errB := big.ParseFloat(b, 10, 256, big.ToNearestEven)
	return errA == nil && errB == nil && x.Cmp(y) == 0
}

var (
	wildcardPattern = regexp.MustCompile(`^<([a-z0-9|]*)(?:=(\w+))?>$`)
	regexpPattern   = regexp.MustCompile(`(?s)^</(.*)/>$`)
)

func (c captures) matchString(want string, got *value) bool {
	if want == ellipsis {
		return got != nil
	}
	if got.isText(want) {
		return true
	}
	if m := wildcardPattern.FindStringSubmatch(want); m != nil {
		kinds, name := strings.Split(m[1], "|"), m[2]
		ok := m[1] == "" && name != "" && got != nil ||
			slices.ContainsFunc(kinds, func(kind string) bool { return hasKind(got, kind) })
		if ok && name != "" && got != nil {
			c[name] = got
		}
		return ok
	}
	if m := regexpPattern.FindStringSubmatch(want); m != nil && (got.is("string") || got.is("number")) {
		ok, _ := regexp.MatchString(m[1], got.text) // parseShape has compiled it
		return ok
	}
	return got.is("string") && matchText(strings.Split(want, ellipsis), got.text)
}

// matchText reports whether text is the pieces in order, with anything between them.
func matchText(pieces []string, text string) bool {
	text, ok := strings.CutPrefix(text, pieces[0])
	if !ok || len(pieces) == 1 {
		return ok && text == ""
	}
	for _, piece := range pieces[1 : len(pieces)-1] {
		if _, text, ok = strings.Cut(text, piece); !ok {
			return false
		}
	}
	return strings.HasSuffix(text, pieces[len(pieces)-1])
}

func hasKind(v *value, kind string) bool {
	switch kind {
	case "absent":
		return v == nil
	case "integer":
		if !v.is("number") {
			return false
		}
		n, _, err := big.ParseFloat(v.text, 10, 256, big.ToNearestEven)
		return err == nil && n.IsInt()
	}
	return v.is(kind)
}

// operator returns the name of the operator that an array shape opens with.
func operator(want *value) string {
	if want.is("array") && len(want.items) > 1 && want.items[0].is("string") {
		switch name := want.items[0].text; name {
		case "<or>", "<and>", "<not>", "<each>":
			return name
		}
	}
	return ""
}

func (c captures) matchOperator(path string, want, got *value) error {
	shapes := want.items[1:]
	switch operator(want) {
	case "<or>":
		var misses []string
		for _, shape := range shapes {
			if c.try(shape, got) {
				return nil
			}
			misses = append(misses, captures{}.match(path, shape, got).Error())
		}
		if !got.is("object") && !got.is("array") {
			return mismatch(path, want, got)
		}
		return errors.New(strings.Join(misses, "\nor "))
	case "<not>":
		if slices.ContainsFunc(shapes, func(shape *value) bool { return captures{}.try(shape, got) }) {
			return mismatch(path, want, got)
		}
	case "<and>":
		for _, shape := range shapes {
			if err := c.match(path, shape, got); err != nil {
				return err
			}
		}
	case "<each>":
		if !got.is("array") {
			return fault(path, "got %s, want an array", display(got.String()))
		}
		for i, item := range got.items {
			for _, shape := range shapes {
				if err := c.match(fmt.Sprintf("%s[%d]", path, i), shape, item); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// matchArray matches element by element. After an ellipsis it takes the first
// place where the rest fits, going back only to the latest ellipsis.
func (c captures) matchArray(path string, want, got *value) error {
	if !slices.ContainsFunc(want.items, isEllipsis) {
		if len(want.items) != len(got.items) {
			return fault(path, "got %d elements, want %d: %s", len(got.items), len(want.items), display(got.String()))
		}
		for i, shape := range want.items {
			if err := c.match(fmt.Sprintf("%s[%d]", path, i), shape, got.items[i]); err != nil {
				return err
			}
		}
		return nil
	}
	w, g, retryW, retryG := 0, 0, -1, 0
	for w < len(want.items) || g < len(got.items) {
		switch {
		case w < len(want.items) && isEllipsis(want.items[w]):
			w++
			retryW, retryG = w, g
		case w < len(want.items) && g < len(got.items) && c.try(want.items[w], got.items[g]):
			w, g = w+1, g+1
		case retryW >= 0 && retryG < len(got.items):
			retryG++
			w, g = retryW, retryG
		default:
			return mismatch(path, want, got)
		}
	}
	return nil
}

func isEllipsis(v *value) bool { return v.isText(ellipsis) }

// refit returns a shape that got has, keeping as much of want as still fits.
func refit(want, got *value) *value {
	switch {
	case captures{}.try(want, got):
		return want
	case got == nil:
		return stringValue("<absent>")
	case want.is("object") && got.is("object"):
		fitted := &value{kind: "object"}
		for i, key := range want.keys {
			fitted.set(key, refit(want.items[i], got.get(key)))
		}
		return fitted
	case want.is("array") && got.is("array") && operator(want) == "" && len(want.items) == len(got.items):
		fitted := &value{kind: "array"}
		for i := range want.items {
			fitted.items = append(fitted.items, refit(want.items[i], got.items[i]))
		}
		return fitted
	}
	return got
}
