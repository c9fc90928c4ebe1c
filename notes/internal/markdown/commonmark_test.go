package markdown

import (
	"encoding/json"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func testData(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("NOTES_TEST_DATA")
	if dir == "" {
		t.Skip("NOTES_TEST_DATA is not set")
	}
	return filepath.Join(dir, name)
}

type example struct {
	Number         int `json:"example"`
	Markdown, HTML string
}

// examples returns the CommonMark specification's, except those that open with front matter.
func examples(t *testing.T) []example {
	data, err := os.ReadFile(testData(t, "commonmark/spec.json"))
	if err != nil {
		t.Fatal(err)
	}
	var all []example
	if err := json.Unmarshal(data, &all); err != nil || len(all) != 652 {
		t.Fatalf("read %d examples, want 652: %v", len(all), err)
	}
	return slices.DeleteFunc(all, func(e example) bool {
		hasFrontMatter := Parse("a.md", []byte(e.Markdown)).BodyStart > 0
		if hasFrontMatter {
			t.Logf("example %d opens with front matter", e.Number)
		}
		return hasFrontMatter
	})
}

var (
	htmlHeading = regexp.MustCompile(`(?s)<h([1-6])>(.*?)</h[1-6]>`)
	htmlMarkup  = regexp.MustCompile(`(?s)<!-->|<!--->|<!--.*?-->|<\?.*?\?>|<!\[CDATA\[.*?\]\]>|<![A-Z].*?>|<script.*?</script>|<style.*?</style>|</?[a-zA-Z](?:[^>"']|"[^"]*"|'[^']*')*>`)
	htmlImage   = regexp.MustCompile(`<img src="[^"]*" alt="([^"]*)"[^>]*>`)
)

func words(page string) []string {
	return strings.Fields(html.UnescapeString(htmlMarkup.ReplaceAllString(page, "")))
}

func TestHeadingsAgreeWithCommonMark(t *testing.T) {
	for _, e := range examples(t) {
		var got, want []string
		for _, m := range htmlHeading.FindAllStringSubmatch(e.HTML, -1) {
			want = append(want, m[1]+" "+strings.Join(words(m[2]), " "))
		}
		for _, h := range Parse("a.md", []byte(e.Markdown)).Headings {
			got = append(got, fmt.Sprint(h.Level, " ", h.Title))
		}
		if !slices.Equal(got, want) {
			t.Errorf("example %d, %q: headings %q, want %q", e.Number, e.Markdown, got, want)
		}
	}
}

// The scanner is ours, so it is held to the specification's inline rules too.
func TestTextAgreesWithCommonMark(t *testing.T) {
	differsOnPurpose := []int{
		548, 559, 590, // [[these]] are wiki links
		148, 150, 151, 155, 156, 158, 159, 161, 162, 163, 164, 165, 166, 171, 177, 178, 186, 189, // Markdown is read in HTML blocks too
	}
	for _, e := range examples(t) {
		var got string
		for _, b := range Parse("a.md", []byte(e.Markdown)).Blocks {
			got += strings.Join(strings.Fields(string(b.Text)), "")
		}
		want := strings.Join(words(htmlImage.ReplaceAllString(e.HTML, "$1")), "")
		if (got != want) != slices.Contains(differsOnPurpose, e.Number) {
			t.Errorf("example %d, %q: text %q, want %q", e.Number, e.Markdown, got, want)
		}
	}
}
