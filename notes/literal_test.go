package notes

import (
	"flag"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func init() {
	_ = flag.Set("rapid.seed", "1") // the command line may say otherwise
}

func TestLowerInPlaceAgreesWithToLower(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching("([\x00-\x7f]{0,20}[@AZ[`az{ÉЖ図]){0,4}").Draw(t, "text")
		got := []byte(text)
		if lowerInPlace(got); string(got) != strings.ToLower(text) {
			t.Fatalf("got %q", got)
		}
	})
}
