package frontmatter

import (
	"flag"
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"
)

func TestOnlyUnmistakableTextGoesUnquoted(t *testing.T) {
	for _, s := range []string{"garden", "2031 plan", "C#", "a:b", "home/garden", "thé", "nothing", "Plan 2.0", "🌱"} {
		if !isPlain(s, false) {
			t.Errorf("%q is quoted", s)
		}
	}
	for _, s := range []string{
		"", "No", "y", "OFF", "true", "null", "~", "1.10", "01234", "0x1F", "1_000", "1e3", "12:30", "2031-02-03",
		"2031-02-03 10:00:00 -5", "a: b", "a #b", "#a", " a", "a ", "- a", "[a]", "&a b", "*a", "!a", "'a'", "|", "<<", "=", "@a", "%a",
	} {
		if isPlain(s, false) {
			t.Errorf("%q is not quoted", s)
		}
	}
}

func TestUnquotedTextReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := rapid.StringMatching("[a1 :#&*!|>'\"%@`,.?{}[\\]~=-]{0,5}").Draw(t, "s")
		var read struct {
			Block, Flow []any
			Key         any
		}
		source := "key: " + YAML.quote(s, "", false) + "\nblock:\n  - " + YAML.quote(s, "", false) + "\nflow: [" + YAML.quote(s, "", true) + "]\n"
		if err := yaml.Unmarshal([]byte(source), &read); err != nil || read.Key != s || read.Block[0] != s || read.Flow[0] != s {
			t.Fatalf("%s reads as %#v, %v", source, read, err)
		}
	})
}

func init() {
	_ = flag.Set("rapid.seed", "1") // the command line may say otherwise
}
