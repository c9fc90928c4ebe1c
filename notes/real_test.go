package notes_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"notesmcp/notes"
)

// TestRealFolders reads every note of every folder under NOTES_TEST_DATA.
func TestRealFolders(t *testing.T) {
	dirs, _ := filepath.Glob(filepath.Join(os.Getenv("NOTES_TEST_DATA"), "*", "notes"))
	if len(dirs) == 0 {
		t.Skip("NOTES_TEST_DATA holds no folders")
	}
	for _, dir := range dirs {
		t.Run(filepath.Base(filepath.Dir(dir)), func(t *testing.T) {
			nb, err := notes.Open(dir, notes.Options{})
			if err != nil {
				t.Fatal(err)
			}
			defer nb.Close()
			listed, searched := map[string]bool{}, 0
			for cursor := ""; len(listed) == 0 || cursor != ""; {
				var page []notes.Resource
				if page, cursor, err = nb.Catalog(t.Context(), cursor); err != nil || len(page) == 0 {
					t.Fatal(len(page), err)
				}
				for _, r := range page {
					listed[r.Path] = true
					if checkRealNote(t, nb, dir, r) {
						searched++
					}
				}
			}
			hidden := regexp.MustCompile(`(?i)(^|/)(\.|(secrets(\.[^/]*)?|node_modules|__pycache__)(/|$))`)
			isNote := regexp.MustCompile(`(?i)\.(md|mdx|markdown)$`)
			err = fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
				if err == nil && d.Type().IsRegular() && listed[name] != (isNote.MatchString(name) && !hidden.MatchString(name)) {
					t.Errorf("%s: listed is %v", name, listed[name])
				}
				return err
			})
			if err != nil {
				t.Error(err)
			}
			t.Logf("%d notes, %d of them with a phrase to search for", len(listed), searched)
		})
	}
}

var (
	// What a reader may not see: comments, tags, imports, link targets and titles.
	unseen       = regexp.MustCompile(`(?s)<!--.*?-->|\{/\*.*?\*/\}|<[^>]*>|\]\([^)]*\)|\[\[.*?\]\]|(?m:^(import |\[[^\n]*\]:| *` + "```" + `)[^\n]*)`)
	phrases      = regexp.MustCompile(`(?m)(?:^| )((?:[\pL\pM]+ ){3})|(\p{Han}{4})`)
	firstLetters = regexp.MustCompile(`\pL+`)
)

func checkRealNote(t *testing.T, nb *notes.Notebook, dir string, r notes.Resource) (searched bool) {
	raw, err := os.ReadFile(filepath.Join(dir, r.Path))
	want := strings.TrimPrefix(string(raw), "\ufeff")
	for _, way := range []string{r.Path, r.URI} {
		if got, readErr := nb.Text(t.Context(), way); err != nil || readErr != nil || got != string([]rune(want)) {
			t.Errorf("%s does not read back: %v, %v", way, err, readErr)
		}
	}
	outline, err := nb.Outline(t.Context(), r.Path, "")
	if err != nil {
		t.Errorf("%s: %v", r.Path, err)
	}
	lines := strings.Split(want, "\n")
	for _, h := range outline.Headings {
		// Markup may stand inside a word, so its first letter must do.
		if word := []rune(firstLetters.FindString(h.Title)); len(word) > 0 && !strings.ContainsRune(lines[h.Line-1], word[0]) {
			t.Errorf("%s: line %d is not the heading %q", r.Path, h.Line, h.Title)
		}
	}
	note, _ := nb.Get(t.Context(), r.Path)
	candidates := phrases.FindAllStringSubmatch(unseen.ReplaceAllString(note.Body, "|"), 3)
	for _, phrase := range candidates {
		// The path tells the note from its near duplicates.
		query := `"` + phrase[1] + phrase[2] + `" ` + strings.TrimSuffix(r.Path, filepath.Ext(r.Path))
		found := mustSearch(t, nb, notes.Query{Text: query, Match: notes.All, Limit: 50, Filter: notes.Filter{Folder: filepath.Dir(r.Path)}})
		if slices.ContainsFunc(found.Hits, func(h notes.Hit) bool { return h.Path == r.Path }) {
			return true
		}
	}
	if len(candidates) > 0 {
		t.Errorf("%s is not found by %q", r.Path, candidates[0][0])
	}
	return false
}
