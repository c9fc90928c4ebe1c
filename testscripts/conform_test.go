package testscripts_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"testing/fstest"

	"notesmcp/testscripts"
)

func TestNotesConforms(t *testing.T) {
	t.Parallel()
	server := filepath.Join(buildProduct(t), "notes-mcp")

	for i, revision := range testscripts.Revisions() {
		t.Run(revision, func(t *testing.T) {
			t.Parallel()
			notes := fstest.MapFS{"Soup #2 é 10%.md": {Data: []byte("# Soup\n\nLeeks. #food\n")}}
			paged := i == 0 // once is enough, since each start of the server reads them all
			for paged && len(notes) <= 1000 {
				notes[fmt.Sprint(len(notes), ".md")] = &fstest.MapFile{Data: []byte("A note.\n")}
			}
			dir := t.TempDir()
			if err := os.CopyFS(dir, notes); err != nil {
				t.Fatal(err)
			}
			config := testscripts.Config{Command: []string{server, "--dir", dir, "--write", "--cache", "off"}, Protocol: revision}
			for _, r := range testscripts.Conform(t, config) {
				// The text block is for a model, and so is not the JSON that the specification suggests.
				if r.Status == testscripts.Warned && r.Name != "call-serialized" {
					t.Errorf("%s warns:\n%s", r.Name, r.Detail())
				}
				if paged && r.Name == "cursor-stable" && r.Status == testscripts.Skipped {
					t.Error("paging went unchecked")
				}
			}
			if entries, err := os.ReadDir(dir); err != nil || len(entries) != len(notes) {
				t.Errorf("the checks left %d files of %d: %v", len(entries), len(notes), err)
			}
		})
	}

	t.Run("the script in the docs", func(t *testing.T) {
		page, err := os.ReadFile("../docs/conformance.md")
		if err != nil {
			t.Fatal(err)
		}
		path := filepath.Join(t.TempDir(), "search.txtar")
		if err := os.WriteFile(path, regexp.MustCompile("(?s)```txtar\n(.*?)```").FindSubmatch(page)[1], 0o600); err != nil {
			t.Fatal(err)
		}
		testscripts.Run(t, path, testscripts.Config{Command: []string{server}})
	})
}
